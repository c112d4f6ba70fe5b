//! Deadlines, cancellation, the work queue and the bounds on memory.

use std::{io::Write, time::Duration};

use futures_util::future::join_all;
use knight_solver::proto::*;
use prost::Message;
use tonic::{Code, codec::CompressionEncoding};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::{
    harness::*,
    oracle::{KNIGHT, Puzzle, wire},
    tours::tour,
};

const RUNNING: &str = "knight_queue_running";

async fn patient_server() -> Server {
    Server::with(|solver, _| solver.max_query_time = Duration::from_secs(3600)).await
}

/// Minutes of searches round a wall, no two of which share an end.
fn long_routes(costs: Vec<u8>) -> FindRoutesRequest {
    let walled =
        Puzzle::knight(&[1500, 1500]).without((1..1499).flat_map(|col| [[750, col], [751, col]]));
    let [starts, targets]: [Vec<_>; 2] =
        [1, 1000].map(|row| (0..200_000).flat_map(|at| [row + at / 500, 1 + at % 500]).collect());
    let board = walled.board().map(|board| Board { costs, ..board });
    FindRoutesRequest { board, steps: Some(1), ..routes(&walled, &starts, &targets) }
}

#[tokio::test]
async fn routes_take_all_cores_stop_when_their_caller_leaves_and_keep_to_the_work_memory() {
    let server = Server::with(|solver, _| {
        (solver.threads, solver.max_query_time) =
            (3.try_into().unwrap(), Duration::from_secs(3600));
    })
    .await;
    let (client, _connection) = Bare::connect(server.address).await;
    let costly = long_routes([1, 9, 4].repeat(750_000));
    let call = client.call("FindRoutes", &[], &costly).await;
    until_metric(server.address, RUNNING, 3.0).await;
    drop(call);
    until_metric(server.address, RUNNING, 0.0).await;
    until_metric(server.address, WORK_MEMORY, 0.0).await;

    let small = Server::with(|solver, _| solver.work_bytes = 12 * MIB).await;
    let one = FindRoutesRequest { starts: vec![1, 1], targets: vec![1500, 1], ..costly };
    let whole = ReachRequest { board: one.board.clone(), starts: vec![1, 1], ..Default::default() };
    assert_fails(soon(small.routes(one)).await, Code::ResourceExhausted, "memory");
    assert_fails(soon(small.reach(whole)).await, Code::ResourceExhausted, "memory");
    until_metric(small.address, WORK_MEMORY, 0.0).await;
}

#[tokio::test]
async fn every_rpc_ends_at_its_deadline_and_its_work_stops() {
    let server = patient_server().await;
    let (client, _connection) = Bare::connect(server.address).await;
    let vast = Puzzle::new(&[10_000, 10_000], &[(20, 21), (30, 31), (17, 40)]);
    let wide = Puzzle::knight(&[1500, 1500]);
    let board = wide.board();
    let piece = None;
    let start = wire(&[1, 1]);
    let target = wire(&[9, 9]);
    let [starts, targets] =
        [1, 9000].map(|col| (1..9000).flat_map(|row| [row, col]).collect::<Vec<_>>());
    let waypoints = ShortestPathRequest {
        via: (1..8).filter_map(|leg| wire(&[25_000 * leg, 0])).collect(),
        ..path(&Puzzle::infinite(2, &[KNIGHT]), &[0, 0], &[190_000, 0], true)
    };
    let calls = [
        ("MinMoves", endless_query().encode_to_vec()),
        (
            "StreamMinMoves",
            StreamMinMovesRequest { id: 1, query: Some(endless_query()) }.encode_to_vec(),
        ),
        ("BatchMinMoves", batch(&vast, &starts, &targets).encode_to_vec()),
        (
            "ShortestPath",
            path(&Puzzle::infinite(2, &[KNIGHT]), &[0, 0], &[150_000, 0], true).encode_to_vec(),
        ),
        ("DistanceField", field(&vast, &[1, 1]).encode_to_vec()),
        ("ShortestPath", waypoints.encode_to_vec()),
        ("ListPaths", all_paths(&wide, &[1, 1], &[1, 1500]).encode_to_vec()),
        ("FindRoutes", long_routes(Vec::new()).encode_to_vec()),
        ("FindRoutes", long_routes([1, 9, 4].repeat(750_000)).encode_to_vec()),
        ("Reach", reach(&Puzzle::new(&[5000, 5000], &vast.leaps), &[1, 1], None).encode_to_vec()),
        ("FindTour", tour(&Puzzle::knight(&[1_000_000, 1_000_000]), false).encode_to_vec()),
        (
            "FindTour",
            FindTourRequest { method: 1, ..tour(&Puzzle::new(&[999, 999], &[(3, 4)]), false) }
                .encode_to_vec(),
        ),
        (
            "VerifyTour",
            VerifyTourRequest { board: board.clone(), ..Default::default() }.encode_to_vec(),
        ),
        ("CountTours", crate::tour_counts::tours(&Puzzle::knight(&[8, 8]), true).encode_to_vec()),
        (
            "ReturnTime",
            ReturnTimeRequest {
                board: vast.clone().without([[9, 9]]).board(),
                piece: vast.piece(),
                start: start.clone(),
            }
            .encode_to_vec(),
        ),
        (
            "HittingTime",
            HittingTimeRequest { board: board.clone(), piece, start: start.clone(), target }
                .encode_to_vec(),
        ),
        (
            "SimulateWalks",
            SimulateWalksRequest {
                board: board.clone(),
                start: start.clone(),
                walks: 1000,
                ..Default::default()
            }
            .encode_to_vec(),
        ),
        (
            "SimulateWalks",
            crate::whole_board::cover(&Puzzle::knight(&[1000, 1000]), &[1, 1], 40).encode_to_vec(),
        ),
        ("HittingTimeField", crate::whole_board::times(&wide, &[]).encode_to_vec()),
        (
            "Diameter",
            DiameterRequest { board: board.clone(), piece: Puzzle::new(&[], &[(2, 49)]).piece() }
                .encode_to_vec(),
        ),
        (
            "CountWalks",
            CountWalksRequest { board, start, moves: 300_000, ..Default::default() }
                .encode_to_vec(),
        ),
    ];
    for (method, message) in calls {
        let stays_open = ["StreamMinMoves", "VerifyTour"].contains(&method);
        let call = client
            .send(method, &[("grpc-timeout", "100m")], enveloped(0, &message), !stays_open)
            .await
            .unwrap();
        assert_eq!(call.status().await.unwrap().code(), Code::DeadlineExceeded, "{method}");
        until_metric(server.address, RUNNING, 0.0).await;
    }
    client
        .call("GetCacheStats", &[("grpc-timeout", "0n")], &())
        .await
        .assert_ends(Code::DeadlineExceeded, "deadline")
        .await;
    client
        .call("GetCacheStats", &[("grpc-timeout", "soon")], &())
        .await
        .assert_ends(Code::InvalidArgument, "grpc-timeout")
        .await;
    until_metric(server.address, WORK_MEMORY, 0.0).await;
}

#[tokio::test]
async fn work_stops_when_its_caller_or_its_connection_leaves() {
    let server = patient_server().await;
    let (client, connection) = Bare::connect(server.address).await;
    let call = client.call("MinMoves", &[], &endless_query()).await;
    until_metric(server.address, RUNNING, 1.0).await;
    drop(call);
    until_metric(server.address, RUNNING, 0.0).await;

    let _call = client
        .call("StreamMinMoves", &[], &StreamMinMovesRequest { id: 1, query: Some(endless_query()) })
        .await;
    until_metric(server.address, RUNNING, 1.0).await;
    connection.abort();
    until_metric(server.address, RUNNING, 0.0).await;
}

#[tokio::test]
async fn a_full_queue_refuses_long_searches_but_not_cached_answers_formulas_or_health() {
    let server = Server::with(|solver, _| {
        (solver.threads, solver.queue_size) = (1.try_into().unwrap(), 1);
        (solver.max_query_time, solver.queue_timeout) =
            (Duration::from_secs(3600), Duration::from_secs(3600));
    })
    .await;
    let chess = Puzzle::knight(&[8, 8]);
    server.moves(&chess, &[1, 1], &[8, 8]).await;
    let (client, _connection) = Bare::connect(server.address).await;
    let _calls = [
        client.call("MinMoves", &[], &endless_query()).await,
        client.call("MinMoves", &[], &endless_query()).await,
    ];
    until_metric(server.address, RUNNING, 1.0).await;
    until_metric(server.address, "knight_queue_waiting", 1.0).await;

    soon(async {
        assert_fails(
            server.client().min_moves(endless_query()).await,
            Code::Unavailable,
            "queue is full",
        );
        assert!(server.moves(&chess, &[1, 1], &[4, 4]).await.cached);
        assert_eq!(server.moves(&Puzzle::knight(&[FAR, FAR]), &[1, 1], &[2, 2]).await.moves, 4);
        assert_eq!(server.batch(batch(&chess, &[1, 1], &[8, 8])).await.unwrap(), [6]);
        assert_eq!(
            server
                .client()
                .shortest_path(path(&chess, &[1, 1], &[8, 8], false))
                .await
                .unwrap()
                .into_inner()
                .moves,
            6
        );
        assert_eq!(server.field(field(&chess, &[8, 8])).await.unwrap().moves[0], 6);
        HealthClient::new(server.channel.clone())
            .check(HealthCheckRequest::default())
            .await
            .unwrap();
    })
    .await;
}

#[tokio::test]
async fn searches_take_turns_when_memory_holds_only_one() {
    let server = Server::with(|solver, _| {
        (solver.work_bytes, solver.threads) = (9 * MIB, 4.try_into().unwrap())
    })
    .await;
    let puzzle = Puzzle::knight(&[2000, 2000]).without([[9, 9]]);
    let starts: Vec<_> = (0..8).map(|step| [1 + 3 * step; 2]).collect();
    let by_array = async |start: &[i64; 2]| {
        let request = MinMovesRequest {
            method: DistanceMethod::Bfs.into(),
            ..query(&puzzle, start, &[1999, 1999])
        };
        server.client().min_moves(request).await.unwrap().into_inner()
    };
    let answers = soon(join_all(starts.iter().map(by_array))).await;
    assert!(
        (0..8).zip(answers).all(|(step, answer)| (answer.moves, answer.method())
            == (1332 - 2 * step, DistanceMethod::Bfs))
    );
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn messages_that_swell_are_refused_before_they_do() {
    let server = Server::with(|solver, _| solver.work_bytes = 100 * MIB).await;
    let (client, _connection) = Bare::connect(server.address).await;
    let send = async |method, encoding, body| {
        client.send(method, &[("grpc-encoding", encoding)], body, true).await.unwrap()
    };

    let empty_squares = Board { blocked: vec![Square::default(); 2_000_000], ..Default::default() };
    let swelling =
        MinMovesRequest { board: Some(empty_squares), ..Default::default() }.encode_to_vec();
    send("MinMoves", "identity", enveloped(0, &swelling))
        .await
        .assert_ends(Code::ResourceExhausted, "2,000,000 blocked squares")
        .await;
    send("MinMoves", "gzip", enveloped(1, &gzip(&swelling)))
        .await
        .assert_ends(Code::ResourceExhausted, "2,000,000 blocked squares")
        .await;
    let numbers =
        BatchMinMovesRequest { targets: vec![1; 10_000_000], ..Default::default() }.encode_to_vec();
    send("BatchMinMoves", "gzip", enveloped(1, &gzip(&numbers)))
        .await
        .assert_ends(Code::ResourceExhausted, "--work-memory")
        .await;

    let zeros = vec![0; 64 * MIB];
    for (encoding, packed) in
        [("gzip", gzip(&zeros)), ("zstd", zstd::encode_all(&zeros[..], 1).unwrap())]
    {
        send("MinMoves", encoding, enveloped(1, &packed))
            .await
            .assert_ends(Code::ResourceExhausted, "decompressed")
            .await;
    }
    send("MinMoves", "gzip", enveloped(1, b"not gzip"))
        .await
        .assert_ends(Code::Internal, "can't be decompressed")
        .await;
    send("MinMoves", "brotli", enveloped(1, b""))
        .await
        .assert_ends(Code::Unimplemented, "gzip or zstd")
        .await;
    send("MinMoves", "identity", vec![0, 0xff, 0xff, 0xff, 0xff])
        .await
        .assert_ends(Code::ResourceExhausted, "16.0 MiB")
        .await;
    send("MinMoves", "identity", vec![0, 0, 0, 0, 9, 1])
        .await
        .assert_ends(Code::Internal, "middle of a message")
        .await;
    until_metric(server.address, WORK_MEMORY, 0.0).await;
}

#[tokio::test]
async fn unread_streams_are_charged_and_then_dropped() {
    let server = Server::with(|solver, options| {
        (solver.work_bytes, options.stall_timeout) = (8 * MIB, Duration::from_secs(2))
    })
    .await;
    let (client, _connection) = Bare::connect(server.address).await;
    let endless = tour(&Puzzle::knight(&[1_000_000, 1_000_000]), false);
    let calls = join_all((0..60).map(|_| client.call("FindTour", &[], &endless))).await;
    client.call("GetCacheStats", &[], &()).await.assert_ends(Code::Ok, "").await;
    let ended = |status| {
        format!(
            r#"grpc_server_call_duration_seconds_count{{grpc_method="knight.v1.KnightSolver/FindTour",grpc_status="{status}"}}"#
        )
    };
    until(async || {
        metric(server.address, &ended("CANCELLED")).await
            + metric(server.address, &ended("UNAVAILABLE")).await
            == 60.0
    })
    .await;
    until_metric(server.address, WORK_MEMORY, 0.0).await;
    let refused = join_all(calls.into_iter().map(BareCall::status)).await.into_iter().flatten();
    assert!(
        (30..=44).contains(&refused.filter(|status| status.code() == Code::Unavailable).count())
    );
}

#[tokio::test]
async fn a_message_that_never_arrives_ends_its_call() {
    let server =
        Server::with(|_, options| options.stall_timeout = Duration::from_millis(100)).await;
    let (client, _connection) = Bare::connect(server.address).await;
    let opening =
        VerifyTourRequest { board: Puzzle::knight(&[8, 8]).board(), ..Default::default() };
    for (method, begun) in [
        ("MinMoves", vec![]),
        ("StreamMinMoves", vec![0, 0, 0xf0, 0, 0]),
        ("VerifyTour", enveloped(0, &opening.encode_to_vec())),
    ] {
        client
            .send(method, &[], begun, false)
            .await
            .unwrap()
            .assert_ends(Code::DeadlineExceeded, "--stall-timeout")
            .await;
    }
}

#[tokio::test]
async fn replies_are_compressed_on_request() {
    let server = Server::start().await;
    let puzzle = Puzzle::knight(&[8, 8]);
    let request = batch(&puzzle, &[1, 1], &[8; 200_000]);
    for (encoding, name) in
        [(CompressionEncoding::Gzip, "gzip"), (CompressionEncoding::Zstd, "zstd")]
    {
        let reply = server
            .client()
            .send_compressed(encoding)
            .accept_compressed(encoding)
            .batch_min_moves(request.clone())
            .await
            .unwrap();
        assert_eq!(reply.metadata().get("grpc-encoding").unwrap(), name);
        assert_eq!(reply.into_inner().moves, vec![6; 100_000]);
    }
    let merely_accepted = server
        .client()
        .accept_compressed(CompressionEncoding::Gzip)
        .batch_min_moves(request)
        .await
        .unwrap();
    assert!(merely_accepted.metadata().get("grpc-encoding").is_none());
}
