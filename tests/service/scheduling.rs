//! What a server answers while long queries have its threads.

use std::time::Duration;

use futures_util::future::join_all;
use knight_solver::proto::*;
use tonic::Code;
use tonic_types::StatusExt;

use crate::{
    binary::knight_with_input,
    harness::*,
    oracle::{Puzzle, wire},
    tours::tour,
};

const HOUR: Duration = Duration::from_secs(3600);

#[tokio::test]
async fn small_queries_of_every_kind_pass_long_ones() {
    let server = Server::with(|solver, _| {
        solver.threads = 2.try_into().unwrap();
        (solver.max_query_time, solver.queue_timeout) = (HOUR, HOUR);
    })
    .await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let endless = endless_query();
    let _long = join_all((0..8).map(|_| bare.call("MinMoves", &[], &endless))).await;
    until_metric(server.address, "knight_queue_running", 2.0).await;
    let chess = Puzzle::knight(&[8, 8]);
    let mut client = server.client();
    soon(async {
        assert_eq!(server.moves(&Puzzle::knight(&[6, 6]), &[1, 1], &[4, 5]).await.moves, 3);
        let mut found = client.find_tour(tour(&chess, true)).await.unwrap().into_inner();
        assert_eq!(found.message().await.unwrap().unwrap().length, 64);
        let (board, start) = (chess.board(), wire(&[1, 1]));
        let count = CountWalksRequest {
            board: board.clone(),
            start: start.clone(),
            moves: 2,
            ..Default::default()
        };
        assert_eq!(client.count_walks(count).await.unwrap().into_inner().walks, "12");
        let walks = SimulateWalksRequest { board, start, walks: 2000, ..Default::default() };
        let busy = client.simulate_walks(walks.clone()).await.unwrap().into_inner();
        let idle = Server::start().await;
        assert_eq!(busy, idle.client().simulate_walks(walks).await.unwrap().into_inner());
        let holed = Puzzle::knight(&[90, 90]).without([[9, 9]]);
        let expected = holed.field(&[1, 1]);
        assert_eq!(server.batch(batch(&holed, &[1, 1], &[1, 90])).await.unwrap(), [expected[89]]);
    })
    .await;
}

#[tokio::test]
async fn a_refusal_says_when_to_try_again_in_every_form() {
    let server = Server::with(|solver, _| {
        (solver.threads, solver.queue_size) = (1.try_into().unwrap(), 0);
        solver.max_query_time = HOUR;
    })
    .await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let _long = bare.call("MinMoves", &[], &endless_query()).await;
    until_metric(server.address, "knight_queue_running", 1.0).await;

    let status = assert_fails(
        soon(server.client().min_moves(endless_query())).await,
        Code::Unavailable,
        "queue is full",
    );
    let hint = status.metadata().get("grpc-retry-pushback-ms").unwrap().to_str().unwrap();
    let hint = Duration::from_millis(hint.parse().unwrap());
    assert!(hint >= Duration::from_millis(100));
    assert_eq!(
        status.get_details_retry_info().unwrap().retry_delay.unwrap().as_millis(),
        hint.as_millis()
    );
    let error = soon(server.stream(vec![endless_query()])).await.remove(0).unwrap_err();
    assert!(error.code == Code::Unavailable as i32 && error.retry_after_ms >= 100, "{error:?}");
}

#[tokio::test]
async fn simulations_that_make_way_for_each_other_lose_no_walk() {
    let server = Server::with(|solver, _| solver.threads = 2.try_into().unwrap()).await;
    let request = SimulateWalksRequest {
        board: Puzzle::knight(&[8, 8]).board(),
        start: wire(&[1, 1]),
        walks: 30_000,
        ..Default::default()
    };
    let simulate =
        async |_| server.client().simulate_walks(request.clone()).await.unwrap().into_inner();
    let together = soon(join_all((0..12).map(simulate))).await;
    assert_eq!(together, vec![simulate(0).await; 12]);
}

#[tokio::test]
async fn a_file_keeps_its_easy_rows_when_a_busy_server_refuses_others() {
    // One of two tours being checked fits the headroom. The other leaves too little for the maze.
    let server = Server::with(|solver, _| {
        (solver.work_bytes, solver.queue_timeout) = (12 * MIB, Duration::from_millis(20));
    })
    .await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let opening = VerifyTourRequest {
        board: Puzzle::knight(&[10_000, 10_000]).board(),
        ..Default::default()
    };
    let opening = enveloped(0, &prost::Message::encode_to_vec(&opening));
    let mut holders = Vec::new();
    for _ in 0..2 {
        holders.push(bare.send("VerifyTour", &[], opening.clone(), false).await.unwrap());
    }
    until_metric(server.address, "knight_work_memory_bytes", 12_500_000.0).await;
    let wall: Vec<_> = (1..1000).map(|col| format!("500,{col} 501,{col}")).collect();
    let rows = format!(
        "board,start,target,blocked\n8,a1,h8,\n1000,a1,a1000,\"{}\"\n6,a1,e4,\n",
        wall.join(" ")
    );
    let run = knight_with_input(&format!("batch - --server {}", server.address), rows).await;
    assert_eq!((run.status, run.out.as_str()), (3, "6\nerror\n3\n"), "{run:?}");
    assert!(run.err.contains("line 3: other work holds"), "{run:?}");
}
