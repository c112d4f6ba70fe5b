//! Calls that each hold much memory, or memory for long.

use std::time::Instant;

use futures_util::{StreamExt, TryStreamExt, future::join_all, stream};
use knight_solver::proto::{self, stream_min_moves_response::Result as Reply};
use tonic::{Code, Status, Streaming};

use crate::{
    Trial, check,
    common::{
        boards::{Maze, query, square},
        process::Client,
        time,
    },
};

/// A stream that stays open after its one query, if that is answered with one move.
async fn open_stream(
    mut client: Client,
    query: proto::MinMovesRequest,
) -> Result<Streaming<proto::StreamMinMovesResponse>, Status> {
    let message = proto::StreamMinMovesRequest { id: 1, query: Some(query) };
    let replies = client.stream_min_moves(stream::iter([message]).chain(stream::pending())).await?;
    let mut replies = replies.into_inner();
    match replies.message().await?.and_then(|reply| reply.result) {
        Some(Reply::Answer(answer)) if answer.moves == 1 => Ok(replies),
        Some(Reply::Error(error)) => Err(Status::new(error.code.into(), error.message)),
        other => Err(Status::unknown(format!("{other:?}"))),
    }
}

/// Whether at least `floor` were answered, and the rest told to try again.
fn check_answered<T>(outcomes: &[Result<T, Status>], floor: usize) -> bool {
    let answered = outcomes.iter().flatten().count();
    let mut refusals = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
    let fault = refusals.find(|status| status.code() != Code::Unavailable);
    let fault = fault.map(|status| format!("; {status}")).unwrap_or_default();
    let finding = format!("{answered} of {} answered{fault}", outcomes.len());
    check(answered >= floor && fault.is_empty(), finding)
}

/// From a corner of an 8-D board to one move of the knight away.
fn one_move(board: proto::Board) -> proto::MinMovesRequest {
    let at = |row, col| Some(proto::Square { row, col, layers: vec![1; 6] });
    proto::MinMovesRequest {
        board: Some(board),
        start: at(1, 1),
        target: at(2, 3),
        ..Default::default()
    }
}

pub(crate) async fn sparse_masks(threads: usize) -> bool {
    let trial = Trial::new(threads, [0, 512], &["--queue-timeout=1s"]);
    let mut streams = Vec::new();
    // One square in 130, and in 520: on either side of where a mask becomes a set.
    for stride in [130, 520].repeat(6) {
        let mut blocked_mask = vec![0; 12_500_000];
        (1..100_000_000)
            .step_by(stride)
            .for_each(|at: usize| blocked_mask[at / 8] |= 1 << (at % 8));
        let board = proto::Board {
            rows: 10,
            cols: 10,
            layers: vec![10; 6],
            blocked_mask,
            ..Default::default()
        };
        streams.push(open_stream(trial.server.client().await, one_move(board)).await);
    }
    check_answered(&streams, 6) & trial.kept_its_bound()
}

pub(crate) async fn idle_streams(threads: usize) -> bool {
    let trial = Trial::new(threads, [16, 256], &[]);
    let leaps = (1..=16).map(|a| proto::Leap { a, b: a + 1, weight: 0 }).collect();
    let query = proto::MinMovesRequest {
        piece: Some(proto::Piece { leaps, ..Default::default() }),
        ..one_move(proto::Board { infinite: true, ..Default::default() })
    };
    let mut streams = Vec::new();
    for _ in 0..16 {
        let client = trial.server.client().await;
        for _ in 0..100 {
            streams.push(open_stream(client.clone(), query.clone()).await);
        }
    }
    check_answered(&streams, 1500) & trial.kept_its_bound()
}

/// Asks all at once, each on its own connection.
async fn all_at_once(
    trial: &Trial,
    batches: impl Iterator<Item = proto::BatchMinMovesRequest>,
    is_right: impl Fn(&[i64]) -> bool,
    floor: usize,
) -> bool {
    let ask = async |batch: proto::BatchMinMovesRequest| {
        let answers = trial.server.client().await.batch_min_moves(batch).await?;
        is_right(&answers.into_inner().moves).then_some(()).ok_or(Status::unknown("wrong"))
    };
    let began = Instant::now();
    let outcomes = join_all(batches.map(ask)).await;
    let busy = trial.server.cpu_time().as_secs_f64() / began.elapsed().as_secs_f64();
    check_answered(&outcomes, floor)
        & check(busy > 1.0, format!("in {}, with {busy:.1} cores busy", time(began.elapsed())))
        & trial.kept_its_bound()
}

fn holed(side: i64) -> Option<proto::Board> {
    let blocked = square([side, side]).into_iter().collect();
    Some(proto::Board { rows: side, cols: side, blocked, ..Default::default() })
}

pub(crate) async fn distinct_starts(threads: usize) -> bool {
    let trial = Trial::new(threads, [64, 512], &[]);
    let batch = |number: i64| {
        let starts = (0..250_000).map(|at| [1 + 100 * number + at / 2500, 1 + at % 2500]);
        proto::BatchMinMovesRequest {
            board: holed(4000),
            targets: starts.clone().flat_map(|[row, col]| [row + 2, col + 4]).collect(),
            starts: starts.flatten().collect(),
            ..Default::default()
        }
    };
    all_at_once(&trial, (0..30).map(batch), |answers| answers == [2; 250_000], 10).await
}

pub(crate) async fn tables(threads: usize) -> bool {
    let trial = Trial::new(threads, [64, 256], &["--queue-timeout=2m", "--queue-size=2000"]);
    let table = |number: i64| {
        let line =
            |[row, col]: [i64; 2]| (0..500).flat_map(move |at| [row + at, col + 2 * at]).collect();
        proto::BatchMinMovesRequest {
            board: holed(2000),
            starts: line([1 + number, 1]),
            targets: line([501 + number, 1001]),
            all_pairs: true,
            ..Default::default()
        }
    };
    // All the squares are on one line of knight's moves.
    let expected: Vec<_> =
        (0..500).flat_map(|start| (500..1000).map(move |to| to - start)).collect();
    all_at_once(&trial, (0..26).map(table), |answers| answers == expected, 26).await
}

pub(crate) async fn largest_mask(threads: usize) -> bool {
    let trial = Trial::new(threads, [64, 512], &[]);
    let mut maze = Maze::random([10_000; 2], 20);
    (0..5000).for_each(|step| maze.blocked[step * 10_002] = false);
    let query = query(maze.board(), [1, 1], [5000, 9999]);
    let ask = async |method: proto::DistanceMethod| {
        let query = proto::MinMovesRequest { method: method.into(), ..query.clone() };
        let moves = trial.server.client().await.min_moves(query).await?.into_inner().moves;
        (moves == 4999).then_some(()).ok_or(Status::unknown(format!("{moves} moves")))
    };
    let outcomes =
        [ask(proto::DistanceMethod::Unspecified).await, ask(proto::DistanceMethod::Bfs).await];
    check_answered(&outcomes, 2) & trial.kept_its_bound()
}

/// Closed, on a square board with these `holes`.
pub(crate) async fn large_tour(side: i64, holes: &[[i64; 2]]) -> bool {
    let blocked = holes.iter().copied().filter_map(square).collect();
    let trial = Trial::new(2, [0, 1024], &[]);
    let request = proto::FindTourRequest {
        board: Some(proto::Board { rows: side, cols: side, blocked, ..Default::default() }),
        closed: true,
        limit: Some(1),
        ..Default::default()
    };
    let began = Instant::now();
    let find = async {
        trial.server.client().await.find_tour(request).await?.into_inner().message().await
    };
    let length = find.await.map(|first| first.map_or(0, |first| first.length));
    let finding = format!("{length:?} squares in {}", time(began.elapsed()));
    let free = side * side - holes.len() as i64;
    check(length.is_ok_and(|length| length as i64 == free), finding) & trial.kept_its_bound()
}

/// Fields of hitting times and diameters, of which the work memory holds a few, and the cache fewer.
pub(crate) async fn whole_boards(threads: usize) -> bool {
    let trial = Trial::new(threads, [16, 320], &["--queue-timeout=2m"]);
    let ask = async |number: i64| {
        let mut client = trial.server.client().await;
        let board = |side| {
            let blocked = square([50, 50 + number]).into_iter().collect();
            Some(proto::Board { rows: side, cols: side, blocked, ..Default::default() })
        };
        let is_right = if number % 2 == 0 {
            let request = proto::DiameterRequest { board: board(2100), piece: None };
            client.diameter(request).await?.into_inner().moves == 1400
        } else {
            let request = proto::HittingTimeFieldRequest {
                board: board(1000),
                targets: vec![1000, 1000],
                ..Default::default()
            };
            let parts: Vec<_> =
                client.hitting_time_field(request).await?.into_inner().try_collect().await?;
            let times: Vec<_> = parts.into_iter().flat_map(|part| part.mean_moves).collect();
            // One blocked square hardly changes the time on an empty board.
            times.len() == 1_000_000 && (times[0] / 7_585_073.0 - 1.0).abs() < 1e-4
        };
        if is_right { Ok(()) } else { Err(Status::unknown("a wrong answer")) }
    };
    check_answered(&join_all((0..32).map(ask)).await, 32) & trial.kept_its_bound()
}
