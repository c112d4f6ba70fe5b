//! A minute of good, bad, cancelled and oversized calls, whose answers are all checked.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use futures_util::{future::join_all, stream};
use knight_solver::proto;
use rand::{RngExt, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use tokio::{
    task::block_in_place,
    time::{sleep, timeout},
};
use tonic::{Code, Status, codec::CompressionEncoding};

use crate::{
    Trial,
    common::{
        boards::{Maze, from_one, query, seeded, square},
        p99,
        process::{Client, Server},
        textbook, time,
    },
    judge,
};

/// Ten times what two threads can run, and one lane queue.
const CALLERS: u64 = 100;
const DURATION: Duration = Duration::from_secs(60);
const MIB: usize = 1 << 20;
const FAR: i64 = 1_000_000_000_000_000_000;
/// Where every maze's distances are known from.
const HOME: [i64; 2] = [3, 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Search,
    Field,
    Batch,
    LongList,
    Bad,
    Cancelled,
    Greedy,
    Oversized,
    Swelling,
    Unread,
    Verify,
    SparseMask,
    LargeBatch,
}

/// Each with its share of the calls, and the fewest that must get what an idle server would give.
const MIX: [(Kind, u32, u32); 13] = [
    (Kind::Search, 300, 2000),
    (Kind::Field, 10, 50),
    (Kind::Batch, 10, 50),
    (Kind::LongList, 3, 15),
    (Kind::Bad, 40, 500),
    (Kind::Cancelled, 60, 500),
    (Kind::Greedy, 3, 1),
    (Kind::Oversized, 3, 15),
    (Kind::Swelling, 3, 15),
    (Kind::Unread, 3, 15),
    (Kind::Verify, 5, 25),
    (Kind::SparseMask, 2, 10),
    (Kind::LargeBatch, 2, 10),
];

/// A maze, with the textbook search's distances from more starts than the cache holds arrays for.
struct Known {
    maze: Maze<2>,
    board: Option<proto::Board>,
    /// The whole field from [`HOME`].
    field: Vec<i32>,
    /// Start, target and distance.
    pairs: Vec<([i64; 2], [i64; 2], i64)>,
}

impl Known {
    fn new(side: i32) -> Self {
        let mut maze = Maze::random([side; 2], 20);
        let mut random = seeded(1);
        let mut pairs = Vec::new();
        let field = textbook::field(&maze);
        for _ in 0..24 {
            let (start, index) = maze.any_free_square(&mut random);
            maze.start = maze.square_at(index as i32);
            let distances = textbook::field(&maze);
            let targets = (0..100).map(|_| maze.any_free_square(&mut random));
            pairs.extend(targets.map(|(target, index)| (start, target, distances[index].into())));
        }
        Self { board: maze.board(), field, pairs, maze }
    }
}

/// Whether the answer was right, or the status that came instead.
async fn call(
    kind: Kind,
    mut client: Client,
    known: &[Known],
    random: &mut Random,
) -> Result<bool, Status> {
    let Known { maze, board, field, pairs } =
        &known[if matches!(kind, Kind::Search | Kind::Cancelled) {
            random.random_range(0..known.len())
        } else {
            0
        }];
    let (start, target, expected) = *pairs.choose(random).expect("a pair");
    let mut good = query(board.clone(), start, target);
    if random.random() {
        // Left to choose, the server would soon have every answer, and need no arrays.
        good.set_method(proto::DistanceMethod::Bfs);
    }
    let with_board = |change: &dyn Fn(&mut proto::Board)| {
        let mut request = good.clone();
        request.board.iter_mut().for_each(change);
        request
    };
    Ok(match kind {
        Kind::Search => client.min_moves(good).await?.into_inner().moves == expected,
        Kind::Field => {
            let request = proto::DistanceFieldRequest {
                board: board.clone(),
                start: square(HOME),
                ..Default::default()
            };
            let mut parts = client.distance_field(request).await?.into_inner();
            let mut moves = Vec::new();
            while let Some(part) = parts.message().await? {
                moves.extend(part.moves);
            }
            moves == *field
        }
        Kind::Batch => {
            let (targets, places): (Vec<_>, Vec<_>) =
                (0..100_000).map(|_| maze.any_free_square(random)).unzip();
            let batch = proto::BatchMinMovesRequest {
                board: board.clone(),
                starts: HOME.into(),
                targets: targets.concat(),
                ..Default::default()
            };
            client
                .batch_min_moves(batch)
                .await?
                .into_inner()
                .moves
                .into_iter()
                .eq(places.into_iter().map(|place| i64::from(field[place])))
        }
        Kind::LongList => {
            let blocked = || {
                (0..maze.blocked.len())
                    .filter(|&index| maze.blocked[index])
                    .filter_map(|index| square(from_one(maze.square_at(index as i32))))
            };
            let request = with_board(&|board| {
                (board.blocked, board.blocked_mask) = (blocked().collect(), Vec::new())
            });
            client.min_moves(request).await?.into_inner().moves == expected
        }
        Kind::Cancelled => {
            match timeout(Duration::from_millis(random.random_range(0..20)), client.min_moves(good))
                .await
            {
                Ok(answer) => answer?.into_inner().moves == expected,
                Err(_) => return Err(Status::cancelled("")),
            }
        }
        Kind::Bad => client.min_moves(query(board.clone(), [0, 0], HOME)).await.map(|_| false)?,
        Kind::Greedy => {
            // A wall across an endless strip: the search can only grow until it is out of memory.
            let blocked = (1..=3)
                .flat_map(|row| [[row, FAR / 2], [row, FAR / 2 + 1]])
                .filter_map(square)
                .collect();
            let strip = proto::Board { rows: 3, cols: FAR, blocked, ..Default::default() };
            client.min_moves(query(Some(strip), [1, start[1]], [1, FAR])).await?.into_inner().moves
                == -1
        }
        Kind::Oversized => {
            // Just under the limit of a request, or just over it.
            let mib = if random.random() { 15 } else { 17 };
            client
                .min_moves(with_board(&|board| board.blocked_mask = vec![0; mib * MIB]))
                .await
                .map(|_| false)?
        }
        Kind::Swelling => {
            let batch = proto::BatchMinMovesRequest {
                board: board.clone(),
                targets: vec![1; 4_000_000],
                ..Default::default()
            };
            client
                .send_compressed(CompressionEncoding::Zstd)
                .batch_min_moves(batch)
                .await
                .map(|_| false)?
        }
        Kind::Unread => {
            let board =
                Some(proto::Board { rows: 1_000_000, cols: 1_000_000, ..Default::default() });
            let query = proto::StreamMinMovesRequest {
                id: u64::MAX,
                query: Some(query(board.clone(), start, HOME)),
            };
            let _replies = client
                .stream_min_moves(stream::iter(std::iter::repeat_n(query, 1_000_000)))
                .await?;
            let _tour =
                client.find_tour(proto::FindTourRequest { board, ..Default::default() }).await;
            sleep(Duration::from_secs(5)).await;
            return Err(Status::cancelled(""));
        }
        Kind::Verify => {
            // Along a row and back along the next, until it steps on its own track.
            let squares =
                (1..=10_000).map(|col| [1, col]).chain((1..=10_000).rev().map(|col| [2, col]));
            let request = proto::VerifyTourRequest {
                board: Some(proto::Board { rows: 5000, cols: 10_000, ..Default::default() }),
                piece: Some(proto::Piece {
                    leaps: vec![proto::Leap { a: 0, b: 1, weight: 0 }],
                    ..Default::default()
                }),
                squares: squares.chain([[1, 1], [1, 2]]).flatten().collect(),
                ..Default::default()
            };
            client.verify_tour(stream::iter([request])).await?.into_inner().position == 20_001
        }
        Kind::SparseMask => {
            let mut blocked_mask = vec![0; 2 * MIB];
            blocked_mask.iter_mut().step_by(random.random_range(17..99)).for_each(|byte| *byte = 2);
            let at = |row, col| Some(proto::Square { row, col, layers: vec![1; 6] });
            let request = proto::MinMovesRequest {
                board: Some(proto::Board {
                    rows: 8,
                    cols: 8,
                    layers: vec![8; 6],
                    blocked_mask,
                    ..Default::default()
                }),
                start: at(1, 1),
                target: at(2, 3),
                ..Default::default()
            };
            client.min_moves(request).await?.into_inner().moves == 1
        }
        Kind::LargeBatch => {
            let (starts, places): (Vec<_>, Vec<_>) =
                (0..250_000).map(|_| maze.any_free_square(random)).unzip();
            let batch = proto::BatchMinMovesRequest {
                board: board.clone(),
                starts: starts.concat(),
                targets: HOME.repeat(starts.len()),
                ..Default::default()
            };
            let answers = client.batch_min_moves(batch).await?.into_inner().moves;
            answers.into_iter().eq(places.into_iter().map(|place| i64::from(field[place])))
        }
    })
}

fn is_in_order(kind: Kind, outcome: &Result<bool, Status>) -> bool {
    match (kind, outcome.as_ref().map_err(Status::code)) {
        (_, Ok(is_right)) => *is_right,
        (_, Err(Code::Unavailable)) | (Kind::Cancelled | Kind::Unread, Err(Code::Cancelled)) => {
            true
        }
        (Kind::Bad | Kind::Oversized | Kind::Swelling, Err(Code::InvalidArgument)) => true,
        (Kind::Greedy | Kind::Oversized | Kind::Swelling, Err(Code::ResourceExhausted)) => true,
        _ => false,
    }
}

/// The p99 of a cached query, asked on a thread of its own so that the callers don't delay it.
fn probe(server: &Server, duration: Duration) -> Duration {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    runtime.block_on(async {
        let mut client = server.client().await;
        let began = Instant::now();
        let mut latencies = Vec::new();
        let chess = Maze::random([8; 2], 0).board();
        while began.elapsed() < duration {
            let asked = Instant::now();
            let answer = client
                .min_moves(query(chess.clone(), [1, 1], [8, 8]))
                .await
                .expect("cached queries are answered");
            latencies.push(asked.elapsed());
            assert_eq!(answer.into_inner().moves, 6);
            sleep(Duration::from_millis(1)).await;
        }
        p99(latencies)
    })
}

pub(crate) async fn run(threads: usize) -> bool {
    let trial = Trial::new(threads, [64, 256], &["--queue-size=8"]);
    let server = &trial.server;
    let probe = |duration| {
        block_in_place(|| thread::scope(|scope| scope.spawn(|| probe(server, duration)).join()))
            .expect("cached queries are answered")
    };
    let known = Arc::new([1000, 1500, 3000].map(Known::new));
    // A search learns that all the memory is too little only if it has it all.
    let greedy = call(Kind::Greedy, server.client().await, &*known, &mut seeded(0)).await;
    let idle = probe(Duration::from_secs(3));
    let began = Instant::now();
    let mut callers = Vec::new();
    for seed in 0..CALLERS {
        let client = server.client().await;
        let known = Arc::clone(&known);
        callers.push(tokio::spawn(async move {
            let mut random = seeded(seed);
            let mut outcomes = Vec::new();
            while began.elapsed() < DURATION {
                let kind =
                    MIX.choose_weighted(&mut random, |(_, share, _)| *share).expect("a kind").0;
                outcomes.push((kind, call(kind, client.clone(), &*known, &mut random).await));
                sleep(Duration::from_millis(50)).await;
            }
            outcomes
        }));
    }
    let loaded = probe(DURATION);
    let outcomes = join_all(callers).await.into_iter().flat_map(|all| all.expect("no panic"));
    let outcomes: Vec<_> = outcomes.chain([(Kind::Greedy, greedy)]).collect();

    let all_hold = judge(&MIX, &outcomes, is_in_order);
    println!("  {} calls", outcomes.len());
    println!("  p99 of a cached query: {} idle, {} loaded", time(idle), time(loaded));
    all_hold & trial.kept_its_bound()
}
