//! Memory is charged once, to whoever holds it, and nobody holds it for nothing.

use std::time::Duration;

use futures_util::{StreamExt, future::join_all, stream};
use knight_solver::proto::*;
use prost::Message;
use tonic::Code;

use crate::{harness::*, oracle::Puzzle, tours::tour};

async fn charged(server: &Server) -> f64 {
    metric(server.address, WORK_MEMORY).await
        + metric(server.address, "knight_headroom_bytes").await
}

/// A board with every `stride`th byte of its mask blocking a square.
fn masked(sides: &[i64], stride: usize) -> Option<Board> {
    let len = sides.iter().product::<i64>() as usize / 8;
    let blocked_mask = (1..=len).map(|at| u8::from(at % stride == 0) << 3).collect();
    Some(Board { blocked_mask, ..Puzzle::knight(sides).board()? })
}

#[tokio::test]
async fn paused_readers_share_an_array_which_stays_in_the_cache_until_they_leave() {
    let puzzle = Puzzle::knight(&[2000, 2000]).without([[9, 9]]);
    let server =
        Server::with(|solver, _| (solver.cache_bytes, solver.work_bytes) = (3 * MIB, 12 * MIB))
            .await;
    let summary = |start| DistanceFieldRequest { summary_only: true, ..field(&puzzle, start) };
    server.moves(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).await;
    server.field(summary(&[1, 1])).await.unwrap();
    let (bare, connection) = Bare::connect(server.address).await;
    let whole = field(&puzzle, &[1, 1]);
    let _readers = join_all((0..14).map(|_| bare.call("DistanceField", &[], &whole))).await;
    until(async || server.stats().await.hits == 14).await;
    assert_eq!(metric(server.address, WORK_MEMORY).await, 0.0);

    // Evicting the chessboard's array would not make room for this one.
    soon(server.field(summary(&[5, 5]))).await.unwrap();
    let stats = server.stats().await;
    assert_eq!((stats.searches, stats.entries, stats.evictions), (3, 2, 0));
    connection.abort();
    until(async || charged(&server).await < MIB as f64).await;
    server.field(summary(&[5, 5])).await.unwrap();
    assert_eq!(server.stats().await.evictions, 2);
}

#[tokio::test]
async fn cached_answers_and_paths_need_none_of_the_memory_that_streams_take() {
    let server = Server::with(|solver, _| solver.work_bytes = 4 * MIB).await;
    let board = masked(&[1000, 1000], 2);
    let near = || MinMovesRequest { board: board.clone(), ..bare_query(&[1, 1], &[30, 30]) };
    let by_array = MinMovesRequest { method: DistanceMethod::Bfs.into(), ..near() };
    let mut client = server.client();
    let moves = client.min_moves(by_array).await.unwrap().into_inner().moves;

    let (bare, _connection) = Bare::connect(server.address).await;
    let endless = tour(&Puzzle::knight(&[1_000_000, 1_000_000]), false);
    let _unread = join_all((0..30).map(|_| bare.call("FindTour", &[], &endless))).await;
    let _idle = join_all((0..98).map(|_| bare.send("StreamMinMoves", &[], vec![], false))).await;
    until(async || charged(&server).await > (28 * MIB) as f64).await;
    assert_eq!(client.min_moves(near()).await.unwrap().into_inner().moves, moves);
    let MinMovesRequest { board, start, target, .. } = near();
    let path = ShortestPathRequest { board, start, target, ..Default::default() };
    assert_eq!(client.shortest_path(path).await.unwrap().into_inner().moves, moves);
}

#[tokio::test]
async fn a_query_never_waits_for_its_own_request() {
    // At some of these sizes the array fits alone, but not beside the request's 8 MB.
    let request = MinMovesRequest {
        board: masked(&[8000, 8000], 2),
        method: DistanceMethod::Bfs.into(),
        ..bare_query(&[1, 1], &[7999, 7999])
    };
    let mut codes = Vec::new();
    for mib in (40..=130).step_by(10) {
        let server = Server::with(|solver, _| solver.work_bytes = mib * MIB).await;
        let answer = server.client().min_moves(request.clone()).await;
        codes.push(answer.map_or_else(|status| status.code(), |_| Code::Ok));
        if codes.ends_with(&[Code::Ok]) {
            break;
        }
    }
    codes.dedup();
    assert_eq!(codes, [Code::ResourceExhausted, Code::Ok]);
}

#[tokio::test]
async fn tables_leave_room_for_their_searches() {
    let server = Server::with(|solver, _| solver.work_bytes = 16 * MIB).await;
    let puzzle = Puzzle::knight(&[400, 400]).without([[9, 9]]);
    let targets: Vec<_> = (1..=400).flat_map(|col| [300, col]).collect();
    let table = |col| BatchMinMovesRequest {
        all_pairs: true,
        ..batch(&puzzle, &[1, col].repeat(200), &targets)
    };
    let tables = soon(join_all((1..=10).map(|col| server.batch(table(col))))).await;
    for (col, answers) in (1..).zip(tables) {
        let formula = server.moves(&Puzzle::knight(&[400, 400]), &[1, col], &[300, 1]).await;
        assert_eq!(answers.unwrap()[0], formula.moves);
    }
}

#[tokio::test]
async fn a_stream_is_charged_for_the_set_that_its_sparse_mask_becomes() {
    let mut costs = Vec::new();
    for stride in [2, 70] {
        let server = Server::start().await;
        let corner = [1; 8];
        let query =
            MinMovesRequest { board: masked(&[8; 8], stride), ..bare_query(&corner, &corner) };
        let message = StreamMinMovesRequest { id: 1, query: Some(query) };
        let mut client = server.client();
        let replies = client.stream_min_moves(stream::iter([message]).chain(stream::pending()));
        let mut replies = replies.await.unwrap().into_inner();
        replies.message().await.unwrap();
        let idle = (9 * MIB) as f64;
        until(async || charged(&server).await < idle).await;
        costs.push(charged(&server).await);
    }
    let coordinates = 8_usize.pow(7) / 70 * 8 * size_of::<i64>();
    assert!(costs[1] - costs[0] > coordinates as f64, "{costs:?}");
}

#[tokio::test]
async fn a_piece_with_many_moves_is_charged_for_them() {
    let server = Server::start().await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let leaps: Vec<_> = (1..=16).map(|leg| (leg, leg + 1)).collect();
    let far = [[0; 8], [FAR; 8]];
    let endless = MinMovesRequest {
        method: DistanceMethod::IterativeDeepening.into(),
        ..query(&Puzzle::infinite(8, &leaps), &far[0], &far[1])
    };
    let moves = (16 * 56 * 4 * 64) as f64;
    let call = bare.call("MinMoves", &[], &endless).await;
    until(async || metric(server.address, "knight_headroom_bytes").await > moves).await;
    drop(call);
    until(async || charged(&server).await < moves).await;

    let message = StreamMinMovesRequest { id: 1, query: Some(endless) }.encode_to_vec();
    let _stream = bare.send("StreamMinMoves", &[], enveloped(0, &message), false).await;
    let beside_moves = (128 << 10) as f64;
    until(async || metric(server.address, "knight_headroom_bytes").await > beside_moves + moves)
        .await;
}

#[tokio::test]
async fn a_tour_is_refused_at_once_if_no_method_fits_and_else_left_to_those_that_do() {
    let holed = |side| Puzzle::new(&[side, side], &[(2, 3)]).without([[side / 2 + 1; 2]]);
    let server = Server::with(|solver, _| {
        (solver.work_bytes, solver.max_query_time) = (400 * MIB, Duration::from_nanos(1))
    })
    .await;
    let refused = server.client().find_tour(tour(&holed(3001), true)).await;
    assert_fails(refused, Code::ResourceExhausted, "--work-memory");

    let narrow = Puzzle::knight(&[4, 20]).without([[2, 10], [4, 5]]);
    let server = Server::with(|solver, _| {
        (solver.work_bytes, solver.max_query_time) = (12_000, Duration::MAX)
    })
    .await;
    let mut parts = server.client().find_tour(tour(&narrow, true)).await.unwrap().into_inner();
    let reply = parts.message().await.unwrap().unwrap();
    assert_eq!(reply.verdict(), TourVerdict::Undecided);
    assert!(reply.reason.contains("exact search needs more work memory"), "{reply:?}");
}

/// A stream whose first answer is left unread, and whose client then sends `count` more queries in
/// frames of `frame` bytes.
async fn blocked_stream(server: &Server, bare: &Bare, count: usize, frame: usize) -> BareCall {
    let message =
        |query| enveloped(0, &StreamMinMovesRequest { id: 1, query: Some(query) }.encode_to_vec());
    let first = message(query(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]));
    let hits = server.stats().await.hits;
    let mut call = bare.send("StreamMinMoves", &[], first, false).await.unwrap();
    until(async || server.stats().await.hits > hits).await;
    // One at a time, so that the server is waiting for each of them.
    for _ in 0..12 {
        call.stream.send_data(message(bare_query(&[1, 1], &[8, 8])).into(), false).unwrap();
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    for piece in message(bare_query(&[1, 1], &[8, 8])).repeat(count).chunks(frame) {
        call.stream.send_data(piece.to_vec().into(), false).unwrap();
    }
    call
}

#[tokio::test]
async fn a_blocked_stream_is_charged_for_what_has_arrived_and_loses_none_of_it() {
    let server = Server::start().await;
    server.moves(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).await;
    let (bare, _connection) = Bare::with_window(server.address, 100).await;
    for frame in [1, 21, 16_384] {
        let mut call = blocked_stream(&server, &bare, 8000, frame).await;
        let (connections, stream, window) = (3 * (64 << 10), 128 << 10, 256 << 10);
        until(async || charged(&server).await == f64::from(connections + stream + window)).await;
        call.stream.send_data(Default::default(), true).unwrap();
        let (replies, status) = call.read().await.unwrap();
        let answer = &replies[..5 + usize::from(replies[4])];
        assert!(status.code() == Code::Ok && replies == answer.repeat(1 + 12 + 8000), "{status}");
    }
}

#[tokio::test]
async fn a_stream_gives_back_its_backlog_once_it_is_idle() {
    let server = Server::start().await;
    server.moves(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).await;
    let (bare, _connection) = Bare::with_window(server.address, 100).await;
    let mut call = blocked_stream(&server, &bare, 8000, 16_384).await;
    let idle = f64::from(3 * (64 << 10) + (128 << 10));
    until(async || charged(&server).await == idle + f64::from(256 << 10)).await;
    tokio::select! {
        ended = call.read() => panic!("{ended:?}"),
        () = until(async || charged(&server).await == idle) => {}
    }
}

#[tokio::test]
async fn a_connection_is_charged_for_its_most_streams_and_a_call_for_many_headers() {
    let server = Server::start().await;
    let (bare, _connection) = Bare::connect(server.address).await;
    let headers = vec![("a", ""); 440];
    let calls = join_all((0..100).map(|_| bare.send("MinMoves", &headers, vec![], false))).await;
    until(async || charged(&server).await > f64::from(100 * (100 << 10))).await;
    drop(calls);
    until(async || charged(&server).await == f64::from(2 * (64 << 10) + 96 * (3 << 10))).await;
}

#[tokio::test]
async fn a_blocked_stream_that_finds_no_memory_is_told_to_try_again() {
    let server = Server::with(|solver, _| solver.work_bytes = MIB).await;
    server.moves(&Puzzle::knight(&[8, 8]), &[1, 1], &[8, 8]).await;
    let (bare, _connection) = Bare::with_window(server.address, 100).await;
    let mut call = blocked_stream(&server, &bare, 0, 1).await;
    let (other, _connection) = Bare::connect(server.address).await;
    let endless = tour(&Puzzle::knight(&[1_000_000, 1_000_000]), false);
    let _unread = join_all((0..17).map(|_| other.call("FindTour", &[], &endless))).await;
    // The idle streams must not take the last tour's room.
    until(async || charged(&server).await > (17 * MIB) as f64).await;
    let _idle = join_all((0..100).map(|_| other.send("StreamMinMoves", &[], vec![], false))).await;
    until(async || charged(&server).await > (26 * MIB) as f64).await;

    let empty_query = enveloped(0, b"");
    call.stream.send_data(empty_query.repeat(50_000).into(), false).unwrap();
    bare.call("GetCacheStats", &[], &()).await.assert_ends(Code::Ok, "").await;
    tokio::time::sleep(Duration::from_millis(100)).await;
    let (replies, ending) = call.read().await.unwrap();
    assert!(replies.starts_with(&replies[..5 + usize::from(replies[4])].repeat(1 + 12)));
    assert_fails::<()>(Err(ending), Code::Unavailable, "memory");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_unread_reply_leaves_little_in_the_kernel() {
    use tokio::io::AsyncWriteExt;

    let server = Server::start().await;
    let request = enveloped(0, br#"{"board":{"rows":1000000,"cols":1000000}}"#);
    let head = format!(
        "POST /knight.v1.KnightSolver/FindTour HTTP/1.1\r\n\
         content-type: application/connect+json\r\ncontent-length: {}\r\n\r\n",
        request.len()
    );
    let mut socket = tokio::net::TcpStream::connect(server.address).await.unwrap();
    socket.write_all(&[head.into_bytes(), request].concat()).await.unwrap();
    let client = socket.local_addr().unwrap();
    let unsent = || {
        let sockets = procfs::net::tcp().unwrap();
        sockets.iter().find(|entry| entry.remote_address == client).map_or(0, |own| own.tx_queue)
    };
    until(async || {
        let before = unsent();
        tokio::time::sleep(Duration::from_millis(500)).await;
        before > 0 && before == unsent()
    })
    .await;
    assert!(unsent() <= 256 << 10, "{}", unsent());
}
