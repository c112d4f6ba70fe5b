//! Cached queries over a socket.

use std::{
    process::Command,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, future::join_all, stream};
use knight_solver::proto::{self, stream_min_moves_response::Result::Answer};
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, query, seeded},
        p99,
        process::{Client, Server},
        textbook,
    },
    constant,
    report::{Aim, Report, medians, timed},
};

/// Unary calls in flight at once.
const IN_FLIGHT: usize = 64;
const CONNECTIONS: usize = 32;

/// Queries from a few starts, with their answers.
struct Load {
    board: Option<proto::Board>,
    pairs: Vec<[[i64; 2]; 2]>,
    expected: Vec<i64>,
}

impl Load {
    fn new(mut maze: Maze<2>, starts: usize, queries: usize) -> Arc<Self> {
        let mut random = seeded(1);
        let starts: Vec<_> = (0..starts)
            .map(|_| {
                let (start, index) = maze.any_free_square(&mut random);
                maze.start = maze.square_at(index as i32);
                (start, textbook::field(&maze))
            })
            .collect();
        let (pairs, expected) = starts
            .iter()
            .cycle()
            .take(queries)
            .map(|(start, field)| {
                let (target, index) = maze.any_free_square(&mut random);
                ([*start, target], i64::from(field[index]))
            })
            .unzip();
        Arc::new(Self { board: maze.board(), pairs, expected })
    }
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Unary,
    Streamed,
    Batched,
}

async fn ask(way: Way, mut client: Client, load: Arc<Load>) -> Vec<i64> {
    match way {
        Way::Unary => {
            let ask = |pair: usize| {
                let mut client = client.clone();
                let [start, target] = load.pairs[pair];
                let query = query(load.board.clone(), start, target);
                async move { client.min_moves(query).await.expect("an answer").into_inner().moves }
            };
            stream::iter(0..load.pairs.len()).map(ask).buffered(IN_FLIGHT).collect().await
        }
        Way::Streamed => {
            let queries = stream::iter(0..load.pairs.len()).map(move |id| {
                let board = if id == 0 { load.board.clone() } else { None };
                let [start, target] = load.pairs[id];
                proto::StreamMinMovesRequest {
                    id: id as u64,
                    query: Some(query(board, start, target)),
                }
            });
            let replies = client.stream_min_moves(queries).await.expect("a stream").into_inner();
            let moves = |reply: Result<proto::StreamMinMovesResponse, _>| match reply
                .expect("a reply")
                .result
            {
                Some(Answer(answer)) => answer.moves,
                other => panic!("{other:?}"),
            };
            replies.map(moves).collect().await
        }
        Way::Batched => {
            let [starts, targets] =
                [0, 1].map(|end| load.pairs.iter().flat_map(|pair| pair[end]).collect());
            let batch = proto::BatchMinMovesRequest {
                board: load.board.clone(),
                starts,
                targets,
                ..Default::default()
            };
            client.batch_min_moves(batch).await.expect("answers").into_inner().moves
        }
    }
}

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let ways = [
        (Way::Unary, 8, 10_000),
        (Way::Streamed, 8, 250_000),
        (Way::Batched, 8, 250_000),
        (Way::Streamed, 1000, 250_000),
        (Way::Batched, 1000, 250_000),
    ];
    for (way, side, queries) in ways {
        let work = format!(
            "Cached queries, {}, {}",
            format!("{way:?}").to_lowercase(),
            if side == 8 { "8²" } else { "1000² maze" }
        );
        if !report.wants(&work) {
            continue;
        }
        let load = Load::new(Maze::random([side; 2], 20), if side == 8 { 64 } else { 8 }, queries);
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
            ask(0) == load.expected && ask(0) == load.expected && ask(1).len() == queries,
            "{work}: the answers differ"
        );
        let times = medians([&mut || timed(|| ask(0)), &mut || timed(|| ask(1))]);
        let rate = queries as f64 / times[0].as_secs_f64() / 1e3;
        report.speed_up(
            &work,
            times,
            Aim::AtLeast(0.8),
            format!("{queries} queries; {rate:.0} thousand a second"),
        );
    }

    let work = "Cached queries while misses evict, p99";
    if report.wants(work) {
        let server = Server::knight(&["--cache-size=16MiB"]);
        let load = Load::new(Maze::random([8; 2], 0), 64, 64);
        let maze = Arc::new(Maze::random([1000; 2], 20));
        let measure = |missers| runtime.block_on(latency(&server, &load, &maze, missers));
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

/// Each connection asks a cached query every few milliseconds, while `missers` keep the pool busy.
async fn latency(server: &Server, load: &Arc<Load>, maze: &Arc<Maze<2>>, missers: u64) -> Duration {
    let mut background = tokio::task::JoinSet::new();
    for seed in 0..missers {
        let mut client = server.client().await;
        let maze = Arc::clone(maze);
        let mut random = seeded(seed);
        background.spawn(async move {
            let board = maze.board();
            for _ in 0..10_000 {
                let [start, target] = [(); 2].map(|()| maze.any_free_square(&mut random).0);
                client.min_moves(query(board.clone(), start, target)).await.expect("an answer");
            }
        });
    }
    let askers =
        join_all((0..CONNECTIONS).map(|_| server.client())).await.into_iter().map(|mut client| {
            let load = Arc::clone(load);
            tokio::spawn(async move {
                let mut latencies = Vec::new();
                for (&[start, target], &expected) in
                    load.pairs.iter().zip(&load.expected).cycle().take(200)
                {
                    tokio::time::sleep(Duration::from_millis(2)).await;
                    let asked = Instant::now();
                    let answer = client
                        .min_moves(query(load.board.clone(), start, target))
                        .await
                        .expect("an answer")
                        .into_inner();
                    latencies.extend(answer.cached.then(|| asked.elapsed()));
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
