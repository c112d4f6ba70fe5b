//! `StreamMinMoves`, health and reflection.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use knight_solver::proto::{self, MinMovesRequest, StreamMinMovesRequest};
use tokio_stream::StreamExt;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use crate::{
    harness::*,
    oracle::{KNIGHT, Puzzle},
};

#[tokio::test]
async fn a_query_without_a_board_uses_the_last_board_and_its_piece() {
    let server = Server::start().await;
    let camel = Puzzle::new(&[8, 8], &[(1, 3)]);
    let king = Puzzle::new(&[], &[(0, 1), (1, 1)]).piece();
    let bare = || bare_query(&[1, 1], &[2, 4]);
    let crowded = Puzzle::knight(&[99, 99])
        .without((20..99).flat_map(|row| (20..99).map(move |col| [row, col])));
    let steps = [
        (bare(), Err("board")),
        (query(&camel, &[1, 1], &[2, 4]), Ok(1)),
        (bare(), Ok(1)),
        (MinMovesRequest { piece: king.clone(), ..bare() }, Ok(3)),
        (bare(), Ok(1)),
        (MinMovesRequest { board: camel.board(), ..bare() }, Ok(2)),
        (query(&camel, &[0, 1], &[2, 4]), Err("start.row")),
        (bare(), Ok(1)),
        (MinMovesRequest { board: Some(proto::Board::default()), ..bare() }, Err("board.rows")),
        (bare(), Err("board.rows")),
        (query(&Puzzle::new(&[8, 8], &[(0, 0)]), &[1, 1], &[2, 4]), Err("piece.leaps[0]")),
        (MinMovesRequest { piece: king, ..bare() }, Ok(3)),
        (bare(), Err("piece.leaps[0]")),
        (query(&Puzzle::infinite(2, &[KNIGHT]), &[0, 0], &[2, 2]), Ok(4)),
        (bare_query(&[0, 0, 0], &[2, 2, 0]), Ok(2)),
        (query(&crowded, &[1, 1], &[50, 50]), Ok(-1)),
        (bare(), Ok(2)),
    ];
    let (queries, expected): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
    let replies = server.stream(queries).await;
    let replies: Vec<_> = replies
        .iter()
        .map(|reply| {
            reply.as_ref().map(|answer| answer.moves).map_err(|error| error.field.as_str())
        })
        .collect();
    assert_eq!(replies, expected);
}

#[tokio::test]
async fn an_answer_does_not_wait_for_a_later_slow_query() {
    let server = Server::with(|solver, _| solver.max_query_time = Duration::from_secs(600)).await;
    let queries = [query(&Puzzle::knight(&[99, 99]), &[1, 1], &[2, 3]), endless_query()];
    let requests = queries.map(|query| StreamMinMovesRequest { id: 7, query: Some(query) });
    let mut replies =
        server.client().stream_min_moves(tokio_stream::iter(requests)).await.unwrap().into_inner();
    assert_eq!(soon(replies.message()).await.unwrap().unwrap().id, 7);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unread_stream_stops_taking_queries_and_holds_up_no_other() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[8, 8]);
    let taken = Arc::new(AtomicU64::new(0));
    let endless = tokio_stream::iter(0..).map({
        let query = query(&puzzle, &[1, 1], &[8, 8]);
        let taken = Arc::clone(&taken);
        move |id| {
            taken.store(id, Relaxed);
            StreamMinMovesRequest { id, query: Some(query.clone()) }
        }
    });
    let mut replies = server.client().stream_min_moves(endless).await.unwrap().into_inner();
    until(async || {
        let before = taken.load(Relaxed);
        tokio::time::sleep(Duration::from_millis(200)).await;
        before > 0 && before == taken.load(Relaxed)
    })
    .await;
    let stalled_at = taken.load(Relaxed);
    assert!(stalled_at < 500_000, "{stalled_at} queries are buffered");
    assert_eq!(
        soon(server.batch(batch(&puzzle, &[1, 1], &[8; 500_000]))).await.unwrap().len(),
        250_000
    );
    for id in 0..stalled_at + 1000 {
        assert_eq!(replies.message().await.unwrap().unwrap().id, id);
    }
}

#[tokio::test]
async fn health_and_both_reflection_services_answer() {
    let server = Server::start().await;
    for service in ["", "knight.v1.KnightSolver"] {
        let reply = HealthClient::new(server.channel.clone())
            .check(HealthCheckRequest { service: service.into() })
            .await;
        assert_eq!(reply.unwrap().into_inner().status(), ServingStatus::Serving);
    }
    macro_rules! assert_describes_the_solver {
        ($version:ident) => {{
            use tonic_reflection::pb::$version::{
                server_reflection_client::*, server_reflection_request::*,
                server_reflection_response::*, *,
            };
            let symbol = MessageRequest::FileContainingSymbol("knight.v1.KnightSolver".into());
            let request = tokio_stream::once(ServerReflectionRequest {
                host: String::new(),
                message_request: Some(symbol),
            });
            let mut replies = ServerReflectionClient::new(server.channel.clone())
                .server_reflection_info(request)
                .await
                .unwrap()
                .into_inner();
            let reply = replies.message().await.unwrap().unwrap().message_response;
            assert!(matches!(reply, Some(MessageResponse::FileDescriptorResponse(_))), "{reply:?}");
        }};
    }
    assert_describes_the_solver!(v1);
    assert_describes_the_solver!(v1alpha);
}
