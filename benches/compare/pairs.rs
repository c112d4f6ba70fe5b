//! Pairs of squares that nobody has asked about before, in server CPU.

use std::{
    fmt::Debug,
    sync::Arc,
    time::{Duration, Instant},
};

use pathfinding::prelude::{astar, bfs_bidirectional};
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, from_one, seeded},
        maps::{Pair, PairKind},
        process::Server,
        textbook::{PairSearch, onward},
    },
    fields::without_cache,
    queries::{Load, Way, ask},
    report::{Aim, Report, rounds},
};

/// A baseline answers a round's pairs in order, for as long as this.
const BASELINE_TIME: Duration = Duration::from_millis(400);

/// The aim for a cached array, by the square.
const MOST_ARRAY_BYTES: f64 = 0.6;

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    use PairKind::{Connected, CutOff, Near};
    let row = |name: &str, kind, way, aim, maze: &dyn Fn() -> Maze<2>| {
        let work = format!("First answers, {name}");
        if report.wants(&work) {
            Row { report, runtime, work, maze: maze(), kind, way, aim }.measure();
        }
    };
    let batch =
        |name: &str, kind, aim, maze: &dyn Fn() -> _| row(name, kind, Way::Batched, aim, maze);
    let fifth = || Maze::random([1024; 2], 20);
    let most = || Maze::random([1024; 2], 55);
    batch("1024², 20% blocked", Connected, Some(100.0), &fifth);
    batch("1024², 55% blocked", Connected, Some(30.0), &most);
    batch("1024², rooms with doors", Connected, Some(30.0), &|| Maze::rooms(1024));
    batch("1024², labyrinth", Connected, None, &|| Maze::labyrinth(1024));
    for path in &report.maps {
        let name = path.file_name().expect("a file").to_string_lossy();
        let aim = if name.contains("maze") { 30.0 } else { 50.0 };
        batch(name.trim_end_matches(".gz"), Connected, Some(aim), &|| Maze::read(path));
    }
    batch("within 20 squares, 1024², 20% blocked", Near, Some(3.0), &fifth);
    let one_obstacle = || Maze::drawn([10_000; 2], |row, col| [row, col] == [8, 8]);
    batch("within 20 squares, 10,000², one obstacle", Near, Some(3.0), &one_obstacle);
    batch("cut off, 1024², 55% blocked", CutOff, Some(10.0), &most);
    let halved = || Maze::drawn([1024; 2], |row, _| row / 2 == 256);
    batch("cut off, 1024², a wall across", CutOff, Some(10.0), &halved);
    row("streamed, 1024², 20% blocked", Connected, Way::Streamed, None, &fifth);
    row("streamed, within 20 squares, 1024², 20% blocked", Near, Way::Streamed, Some(3.0), &fifth);
}

struct Row<'a> {
    report: &'a Report,
    runtime: &'a Runtime,
    work: String,
    maze: Maze<2>,
    kind: PairKind,
    way: Way,
    aim: Option<f64>,
}

impl Row<'_> {
    /// Each round has new pairs and a new server, which so pays for its tiles and landmarks.
    fn measure(&self) {
        let Self { report, runtime, maze, kind, .. } = self;
        let count = if matches!(kind, PairKind::Near) { 20_000 } else { 2000 };
        let parts = maze.parts();
        let mut random = seeded(1);
        let mut plain = PairSearch::new(maze);
        let [ours, plain, guided, from_both_ends] = rounds(|| {
            let pairs: Vec<_> = (0..count).map(|_| kind.draw(maze, &parts, &mut random)).collect();
            let load = Arc::new(Load {
                board: maze.board(),
                pairs: pairs.iter().map(|pair| pair.map(from_one)).collect(),
            });
            let server = Server::knight(&[]);
            let client = runtime.block_on(server.client());
            let before = server.cpu_time();
            let answers = runtime.block_on(ask(self.way, client.clone(), load));
            [
                (server.cpu_time() - before) / count,
                time_each(&pairs, &answers, |pair| plain.moves(pair)),
                time_each(&pairs, &answers, |pair| by_astar(maze, pair)),
                time_each(&pairs, &answers, |pair| by_bidirectional(maze, pair)),
            ]
        });
        let notes = match (kind, self.way) {
            (PairKind::Connected, Way::Batched) => {
                let bytes = self.array_bytes(&parts);
                let verdict = if bytes <= MOST_ARRAY_BYTES { "" } else { " **short**" };
                format!("an array takes {bytes:.2} B a square{verdict}")
            }
            _ => String::new(),
        };
        report.speed_up(&self.work, [ours, plain], self.aim.map_or(Aim::None, Aim::AtLeast), notes);
        report.also_against("`astar`", [ours, guided], Aim::AtLeast(1.0));
        report.also_against("`bfs_bidirectional`", [ours, from_both_ends], Aim::AtLeast(1.0));
    }

    /// The most of a few, from random starts.
    fn array_bytes(&self, parts: &[u32]) -> f64 {
        let graph = self.maze.graph();
        let mut random = seeded(2);
        let per_square = |_| {
            let start = from_one(self.kind.draw(&self.maze, parts, &mut random)[0]);
            let field =
                self.runtime.block_on(without_cache().distance_field(&graph, start.into(), None));
            let field = field.expect("a field");
            field.bytes() as f64 / field.squares() as f64
        };
        (0..8).map(per_square).fold(0.0, f64::max)
    }
}

/// A baseline's time for one query, once its answers are seen to be `ours`.
pub(crate) fn time_each<Q: Copy + Debug>(
    queries: &[Q],
    ours: &[i64],
    mut answer: impl FnMut(Q) -> i64,
) -> Duration {
    let started = Instant::now();
    let mut done = 0;
    // Looking at the clock less often than after each query keeps that out of the time.
    while done < queries.len() && started.elapsed() < BASELINE_TIME {
        let more = (done / 8 + 1).min(queries.len() - done);
        for query in done..done + more {
            assert_eq!(answer(queries[query]), ours[query], "{:?}", queries[query]);
        }
        done += more;
    }
    started.elapsed() / done as u32
}

/// The knight's distance on the infinite plane, as a guide.
pub(crate) fn open_distance(from: [i32; 2], to: [i32; 2]) -> u32 {
    match [0, 1].map(|axis| from[axis].abs_diff(to[axis])) {
        [0, 1] | [1, 0] => 3,
        [2, 2] => 4,
        [a, b] => {
            let moves = a.max(b).div_ceil(2).max((a + b).div_ceil(3));
            moves + (moves + a + b) % 2
        }
    }
}

pub(crate) fn by_astar(maze: &Maze<2>, [start, target]: Pair) -> i64 {
    let successors = |&from: &[i32; 2]| onward(maze, from).map(|to| (to, 1));
    astar(&start, successors, |&at| open_distance(at, target), |&at| at == target)
        .map_or(-1, |(_, moves)| moves.into())
}

fn by_bidirectional(maze: &Maze<2>, [start, target]: Pair) -> i64 {
    let successors = |&from: &[i32; 2]| onward(maze, from);
    bfs_bidirectional(&start, &target, successors, successors)
        .map_or(-1, |path| path.len() as i64 - 1)
}
