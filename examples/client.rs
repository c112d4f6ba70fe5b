//! A tour of the Knight Solver API: `cargo run --example client [ADDRESS]`.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use knight_solver::proto::{
    BatchMinMovesRequest, Board, FindTourRequest, MinMovesRequest, Square, StreamMinMovesRequest,
    TourVerdict, knight_solver_client::KnightSolverClient,
    stream_min_moves_response::Result as Reply,
};
use tonic::{Code, Request, Status, metadata::MetadataValue};
use tonic_types::StatusExt;

const TIMEOUT: Duration = Duration::from_secs(10);

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:50051".into());
    let channel =
        tonic::transport::Channel::from_shared(format!("http://{address}"))?.connect_lazy();
    let solver = || KnightSolverClient::new(channel.clone());
    let board = || Some(Board { rows: 8, cols: 8, ..Default::default() });
    let square = |row, col| Some(Square { row, col, ..Default::default() });
    let query = move |start, target| MinMovesRequest {
        board: board(),
        start,
        target,
        ..Default::default()
    };

    let reply =
        retrying(async || solver().min_moves(request(query(square(1, 1), square(4, 5)))).await)
            .await?;
    println!("moves: {}", reply.get_ref().moves);

    // Only the first query needs the board. The last is off it, and fails alone.
    let queries = (0..65).map(move |id| {
        let query = query(square(1, 1), square(id / 8 + 1, id % 8 + 1));
        let query = MinMovesRequest { board: board().filter(|_| id == 0), ..query };
        StreamMinMovesRequest { id: id as u64, query: Some(query) }
    });
    let mut replies =
        solver().stream_min_moves(request(tokio_stream::iter(queries))).await?.into_inner();
    let mut moves = Vec::new();
    while let Some(reply) = replies.message().await? {
        match reply.result.ok_or("an empty reply")? {
            Reply::Answer(answer) => moves.push(answer.moves),
            Reply::Error(error) => println!("stream: query {} failed: {}", reply.id, error.message),
        }
    }
    println!(
        "stream: {} answers, farthest {}",
        moves.len(),
        moves.iter().max().ok_or("no answers")?
    );

    let batch = BatchMinMovesRequest {
        board: board(),
        starts: vec![1, 1],
        targets: vec![1, 1, 2, 3, 8, 8],
        ..Default::default()
    };
    let moves = retrying(async || solver().batch_min_moves(request(batch.clone())).await)
        .await?
        .into_inner()
        .moves;
    println!("batch: {} {} {}", moves[0], moves[1], moves[2]);

    let tour =
        FindTourRequest { board: board(), start: square(1, 1), closed: true, ..Default::default() };
    let mut parts =
        retrying(async || solver().find_tour(request(tour.clone())).await).await?.into_inner();
    let mut whole = parts.message().await?.ok_or("no verdict")?;
    if whole.verdict() != TourVerdict::Found {
        return Err(format!("no tour: {}", whole.reason).into());
    }
    while let Some(part) = parts.message().await? {
        whole.squares.extend(part.squares);
    }
    println!(
        "tour: {} squares from {},{}",
        whole.squares.len() / 2,
        whole.squares[0],
        whole.squares[1]
    );

    if let Err(status) = solver().min_moves(request(query(square(0, 1), square(1, 1)))).await {
        let bad = status.get_details_bad_request().ok_or(status)?;
        println!("bad request: {}", bad.field_violations[0].field);
    }
    Ok(())
}

/// With a deadline, and the header by which a proxy keeps a board and start on one replica.
fn request<T>(message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.set_timeout(TIMEOUT);
    request.metadata_mut().insert("knight-affinity", MetadataValue::from_static("8x8:1:1"));
    request
}

/// tonic reads no service config, so this retries by hand, for as long as a call may take.
async fn retrying<T>(call: impl AsyncFn() -> Result<T, Status>) -> Result<T, Status> {
    let deadline = Instant::now() + TIMEOUT;
    let mut backoff = Duration::from_millis(100);
    loop {
        match call().await {
            Err(status) if may_pass(&status) && Instant::now() < deadline => {
                let hint = status.get_details_retry_info().and_then(|info| info.retry_delay);
                tokio::time::sleep(hint.unwrap_or(backoff)).await;
                backoff = Duration::from_secs(1).min(2 * backoff);
            }
            result => return result,
        }
    }
}

/// tonic reports a broken connection as UNKNOWN, with its cause as the source.
fn may_pass(status: &Status) -> bool {
    status.code() == Code::Unavailable || status.source().is_some()
}
