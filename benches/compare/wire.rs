//! Cached queries and whole fields over a socket.

use std::{
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use knight_solver::proto;
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, query, seeded, square},
        p99,
        process::Server,
        textbook,
    },
    constant,
    queries::{Load, Way, ask},
    report::{Aim, Report, medians, rounds, timed},
};

const CONNECTIONS: usize = 32;

/// Queries from a few starts, and their answers.
pub(crate) fn from_starts(
    mut maze: Maze<2>,
    starts: usize,
    queries: usize,
) -> (Arc<Load>, Arc<[i64]>) {
    let mut random = seeded(1);
    let starts: Vec<_> = (0..starts)
        .map(|_| {
            let (start, index) = maze.any_free_square(&mut random);
            maze.start = maze.square_at(index as i32);
            (start, textbook::field(&maze))
        })
        .collect();
    let (pairs, expected): (_, Vec<_>) = starts
        .iter()
        .cycle()
        .take(queries)
        .map(|(start, field)| {
            let (target, index) = maze.any_free_square(&mut random);
            ([*start, target], i64::from(field[index]))
        })
        .unzip();
    (Arc::new(Load { board: maze.board(), pairs }), expected.into())
}

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let ways = [
        (Way::Unary, "unary", 8, 10_000, 0.8),
        (Way::Streamed, "streamed", 8, 250_000, 0.8),
        (Way::Batched, "batched", 8, 250_000, 0.8),
        (Way::StreamedInBatches, "streamed in batches", 8, 1_000_000, 0.8),
        (Way::Streamed, "streamed", 1000, 250_000, 0.85),
        (Way::Batched, "batched", 1000, 250_000, 0.85),
        (Way::StreamedInBatches, "streamed in batches", 1000, 1_000_000, 0.8),
    ];
    for (way, name, side, queries, aim) in ways {
        let work =
            format!("Cached queries, {name}, {}", if side == 8 { "8²" } else { "1000² maze" });
        if !report.wants(&work) {
            continue;
        }
        let (load, expected) =
            from_starts(Maze::random([side; 2], 20), if side == 8 { 64 } else { 8 }, queries);
        let servers = [
            Server::knight(&[]),
            Server::start(
                Command::new(std::env::current_exe().expect("a path")).arg(constant::FLAG),
            ),
        ];
        let clients = servers.each_ref().map(|server| runtime.block_on(server.client()));
        let ask = |server: usize| {
            runtime
                .block_on(runtime.spawn(ask(way, clients[server].clone(), Arc::clone(&load))))
                .expect("no panic")
        };
        assert!(
            ask(0) == *expected && ask(0) == *expected && ask(1).len() == queries,
            "{work}: the answers differ"
        );
        let times = medians([&mut || timed(|| ask(0)), &mut || timed(|| ask(1))]);
        let rate = queries as f64 / times[0].median.as_secs_f64() / 1e3;
        report.speed_up(
            &work,
            times,
            Aim::AtLeast(aim),
            format!("{queries} queries; {rate:.0} thousand a second"),
        );
    }

    first_field(report, runtime);

    let work = "Cached queries while misses evict, p99";
    if report.wants(work) {
        let server = Server::knight(&["--cache-size=16MiB"]);
        let (load, expected) = from_starts(Maze::random([8; 2], 0), 64, 64);
        let maze = Arc::new(Maze::random([1000; 2], 20));
        let measure =
            |missers| runtime.block_on(latency(&server, &load, &expected, &maze, missers));
        let times = medians([&mut || measure(4), &mut || measure(0)]);
        let stats = runtime.block_on(async {
            server.client().await.get_cache_stats(proto::GetCacheStatsRequest {}).await
        });
        let evictions = stats.expect("counters").into_inner().evictions;
        report.slow_down(
            work,
            times,
            Aim::AtMost(3.0),
            format!("{CONNECTIONS} connections, {evictions} evictions"),
        );
    }
}

/// The server's processor time, from a new start each round.
fn first_field(report: &Report, runtime: &Runtime) {
    let work = "A first field over the wire, 2000², 20% blocked";
    if !report.wants(work) {
        return;
    }
    let mut maze = Maze::random([2000; 2], 20);
    let board = maze.board();
    let server = Server::knight(&[]);
    let mut client = runtime.block_on(server.client());
    let mut random = seeded(1);
    let [waited, computed, textbook] = rounds(|| {
        let (start, index) = maze.any_free_square(&mut random);
        maze.start = maze.square_at(index as i32);
        let request = proto::DistanceFieldRequest {
            board: board.clone(),
            start: square(start),
            raw: true,
            ..Default::default()
        };
        let mut moves = Vec::with_capacity(maze.blocked.len());
        let before = server.cpu_time();
        let waited = timed(|| {
            runtime.block_on(async {
                let mut parts = client.distance_field(request).await.expect("a field").into_inner();
                while let Some(part) = parts.message().await.expect("a part") {
                    moves.extend(part.raw_moves.unwrap_or_default().numbers());
                }
            })
        });
        let computed = server.cpu_time() - before;
        let mut expected = Vec::new();
        let textbook = timed(|| expected = textbook::field(&maze));
        assert!(
            moves.into_iter().eq(expected.into_iter().map(i64::from)),
            "{work}: the answers differ"
        );
        [waited, computed, textbook]
    });
    report.speed_up(
        work,
        [computed, textbook],
        Aim::AtLeast(8.0),
        format!("the caller waits {waited}"),
    );
}

/// Each connection asks a cached query every few milliseconds, while `missers` keep the pool busy
/// with arrays. Every reply counts, even one whose array was evicted.
async fn latency(
    server: &Server,
    load: &Arc<Load>,
    expected: &Arc<[i64]>,
    maze: &Arc<Maze<2>>,
    missers: u64,
) -> Duration {
    let mut background = tokio::task::JoinSet::new();
    for seed in 0..missers {
        let mut client = server.client().await;
        let maze = Arc::clone(maze);
        let mut random = seeded(seed);
        background.spawn(async move {
            let board = maze.board();
            for _ in 0..10_000 {
                let [start, target] = [(); 2].map(|()| maze.any_free_square(&mut random).0);
                let method = proto::DistanceMethod::Bfs.into();
                let query =
                    proto::MinMovesRequest { method, ..query(board.clone(), start, target) };
                client.min_moves(query).await.expect("an answer");
            }
        });
    }
    let askers =
        join_all((0..CONNECTIONS).map(|_| server.client())).await.into_iter().map(|mut client| {
            let load = Arc::clone(load);
            let expected = Arc::clone(expected);
            tokio::spawn(async move {
                let mut latencies = Vec::new();
                for (&[start, target], &expected) in
                    load.pairs.iter().zip(expected.iter()).cycle().take(200)
                {
                    tokio::time::sleep(Duration::from_millis(2)).await;
                    let asked = Instant::now();
                    let answer = client
                        .min_moves(query(load.board.clone(), start, target))
                        .await
                        .expect("an answer")
                        .into_inner();
                    latencies.push(asked.elapsed());
                    assert_eq!(answer.moves, expected);
                }
                latencies
            })
        });
    p99(join_all(askers)
        .await
        .into_iter()
        .flat_map(|latencies| latencies.expect("no panic"))
        .collect())
}
