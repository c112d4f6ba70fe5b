//! Fields and first answers for pieces that are no leapers.

use std::collections::VecDeque;

use knight_solver::{Graph, proto};
use pathfinding::prelude::astar;
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, from_one, seeded},
        maps::Pair,
        process::Server,
        textbook::KNIGHT_MOVES,
    },
    fields::without_cache,
    pairs::{open_distance, time_each},
    report::{Aim, Report, medians, rounds, timed},
};

const PAIRS: u32 = 2000;

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let maze = &Maze::random([1000; 2], 20);
    let bench = Bench { report, runtime, maze };
    bench.rows("the horse", "xiangqi-horse", Plain::<8, true> { maze, moves: KNIGHT_MOVES });
    let moves = [(2, 1), (2, -1), (-1, 2), (-1, -2)];
    let half_knight = moves.map(|(down, across)| format!("move {down},{across}")).join("+");
    bench.rows("half a knight", &half_knight, Plain::<4, false> { maze, moves });
    let moves = [(2, 1), (2, -1)];
    bench.rows("the shogi knight", "shogi-knight", Plain::<2, false> { maze, moves });
}

struct Bench<'a> {
    report: &'a Report,
    runtime: &'a Runtime,
    maze: &'a Maze<2>,
}

impl Bench<'_> {
    fn rows<const N: usize, const HAS_LEG: bool>(
        &self,
        name: &str,
        piece: &str,
        plain: Plain<'_, N, HAS_LEG>,
    ) {
        let work = format!("Pieces: a field for {name}");
        if self.report.wants(&work) {
            self.field(&work, piece, &plain);
        }
        let work = format!("Pieces: first answers for {name}");
        if self.report.wants(&work) {
            self.pairs(&work, piece, &plain);
        }
    }

    fn field<const N: usize, const HAS_LEG: bool>(
        &self,
        work: &str,
        piece: &str,
        plain: &Plain<'_, N, HAS_LEG>,
    ) {
        let graph = Graph::new(self.maze.graph().board().clone(), piece.parse().expect("a piece"));
        let start = self.maze.start;
        let solver = without_cache();
        let ours = || {
            let field = solver.distance_field(&graph, from_one(start).into(), None);
            self.runtime.block_on(field).expect("a field")
        };
        let expected = plain.field(start);
        assert!(ours().moves_in(0..expected.len()) == expected, "{work}: the answers differ");
        let reached = expected.iter().filter(|&&moves| moves >= 0).count() * 100 / expected.len();
        let times = medians([&mut || timed(ours), &mut || timed(|| plain.field(start))]);
        self.report.speed_up(work, times, Aim::AtLeast(6.0), format!("{reached}% reached"));
    }

    /// As the knight's first answers, between any two free squares.
    fn pairs<const N: usize, const HAS_LEG: bool>(
        &self,
        work: &str,
        piece: &str,
        plain: &Plain<'_, N, HAS_LEG>,
    ) {
        let Self { report, runtime, maze } = self;
        let mut random = seeded(1);
        let mut any_free = || maze.square_at(maze.any_free_square(&mut random).1 as i32);
        let mut scratch = Scratch { seen_by: vec![0; maze.blocked.len()], ..Default::default() };
        let mut connected = 0;
        let [ours, plain, guided] = rounds(|| {
            let pairs: Vec<Pair> = (0..PAIRS).map(|_| [any_free(), any_free()]).collect();
            let [starts, targets] =
                [0, 1].map(|end| pairs.iter().flat_map(|pair| from_one(pair[end])).collect());
            let batch = proto::BatchMinMovesRequest {
                board: maze.board(),
                piece: Some(proto::Piece { name: piece.into(), ..Default::default() }),
                starts,
                targets,
                ..Default::default()
            };
            let server = Server::knight(&[]);
            let mut client = runtime.block_on(server.client());
            let before = server.cpu_time();
            let answers = runtime.block_on(client.batch_min_moves(batch));
            let answers = answers.expect("answers").into_inner().moves;
            connected = answers.iter().filter(|&&moves| moves >= 0).count() * 100 / answers.len();
            [
                (server.cpu_time() - before) / PAIRS,
                time_each(&pairs, &answers, |pair| plain.moves(pair, &mut scratch)),
                time_each(&pairs, &answers, |pair| plain.by_astar(pair)),
            ]
        });
        report.speed_up(work, [ours, plain], Aim::AtLeast(15.0), format!("{connected}% connected"));
        report.also_against("`astar`", [ours, guided], Aim::AtLeast(1.0));
    }
}

/// The textbook's searches for some of the knight's moves, unrolled. With a leg, it is the horse.
struct Plain<'a, const N: usize, const HAS_LEG: bool> {
    maze: &'a Maze<2>,
    moves: [(i32, i32); N],
}

#[derive(Default)]
struct Scratch {
    /// The last search that reached each square.
    seen_by: Vec<u32>,
    searches: u32,
    queue: VecDeque<([i32; 2], i32)>,
}

impl<const N: usize, const HAS_LEG: bool> Plain<'_, N, HAS_LEG> {
    /// Offers each square a move away that `is_new`, with its place in board order.
    #[inline]
    fn landing(
        &self,
        [row, col]: [i32; 2],
        (down, across): (i32, i32),
        is_new: impl Fn(usize) -> bool,
    ) -> Option<([i32; 2], usize)> {
        let Maze { sides: [_, cols], blocked, .. } = self.maze;
        let to = [row + down, col + across];
        let index = self.maze.index(to).filter(|&index| is_new(index) && !blocked[index])?;
        let leg = (row + down / 2) * cols + col + across / 2;
        (!HAS_LEG || !blocked[leg as usize]).then_some((to, index))
    }

    fn place(&self, square: [i32; 2]) -> usize {
        (square[0] * self.maze.sides[1] + square[1]) as usize
    }

    fn field(&self, start: [i32; 2]) -> Vec<i32> {
        let mut distances = vec![-1; self.maze.blocked.len()];
        distances[self.place(start)] = 0;
        let mut queue = VecDeque::from([start]);
        while let Some(from) = queue.pop_front() {
            let distance = distances[self.place(from)];
            for step in self.moves {
                if let Some((to, index)) = self.landing(from, step, |index| distances[index] < 0) {
                    distances[index] = distance + 1;
                    queue.push_back(to);
                }
            }
        }
        distances
    }

    /// It stops at the target.
    fn moves(&self, [start, target]: Pair, scratch: &mut Scratch) -> i64 {
        let Scratch { seen_by, searches, queue } = scratch;
        *searches += 1;
        seen_by[self.place(start)] = *searches;
        queue.clear();
        queue.push_back((start, 0));
        while let Some((from, moves)) = queue.pop_front() {
            if from == target {
                return moves.into();
            }
            for step in self.moves {
                let is_new = |index: usize| seen_by[index] < *searches;
                if let Some((to, index)) = self.landing(from, step, is_new) {
                    seen_by[index] = *searches;
                    queue.push_back((to, moves + 1));
                }
            }
        }
        -1
    }

    fn by_astar(&self, [start, target]: Pair) -> i64 {
        let successors = |&from: &[i32; 2]| {
            let landing = move |step| Some((self.landing(from, step, |_| true)?.0, 1));
            self.moves.into_iter().filter_map(landing)
        };
        astar(&start, successors, |&at| open_distance(at, target), |&at| at == target)
            .map_or(-1, |(_, moves)| moves.into())
    }
}
