//! Plain, slow answers to test against, and random puzzles to ask. It shares no code with the solver.

// Each test crate uses a part of it.
#![allow(dead_code, unreachable_pub)]

mod pieces;
pub mod priced;
mod random;
mod routes;
mod tours;

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashMap;
#[cfg(feature = "server")]
use knight_solver::proto;
use knight_solver::{Board, Graph, Move, Piece, Square};
use proptest::test_runner::{Config, RngSeed};

#[allow(unused_imports)]
pub use self::{pieces::Step, random::*, tours::rectangle_has_tour};

pub type Point = Vec<i64>;
/// The distance to each square that was reached, and the number of shortest paths modulo 2^128.
pub type Searched = HashMap<Point, (u64, u128)>;

pub const KNIGHT: (u32, u32) = (1, 2);

/// A seeded run of so many cases.
pub fn cases(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1759),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

pub fn square(point: &[i64]) -> Square {
    Square::new(point).unwrap()
}

/// A number of any size, modulo 2^128.
pub fn wrapped(decimal: &str) -> u128 {
    let digits = decimal.chars().map(|digit| digit.to_digit(10).unwrap().into());
    digits.reduce(|sum: u128, digit| sum.wrapping_mul(10).wrapping_add(digit)).unwrap()
}

pub fn sum(a: &[i64], b: &[i64]) -> Point {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

#[cfg(feature = "server")]
pub fn wire(point: &[i64]) -> Option<proto::Square> {
    Some(proto::Square { row: point[0], col: point[1], layers: point[2..].to_vec() })
}

#[cfg(feature = "server")]
pub fn point(square: &proto::Square) -> Point {
    [square.row, square.col].into_iter().chain(square.layers.iter().copied()).collect()
}

#[derive(Clone, Debug)]
pub struct Puzzle {
    /// Zeros for the infinite board.
    pub sides: Vec<i64>,
    pub leaps: Vec<(u32, u32)>,
    pub moves: Vec<Step>,
    /// If it is not empty, the solver is given this in place of `moves`.
    pub name: &'static str,
    pub blocked: BTreeSet<Point>,
}

impl Puzzle {
    pub fn new(sides: &[i64], leaps: &[(u32, u32)]) -> Self {
        let (moves, name, blocked) = Default::default();
        Self { sides: sides.to_vec(), leaps: leaps.to_vec(), moves, name, blocked }
    }

    pub fn knight(sides: &[i64]) -> Self {
        Self::new(sides, &[KNIGHT])
    }

    pub fn infinite(dimensions: usize, leaps: &[(u32, u32)]) -> Self {
        Self::new(&vec![0; dimensions], leaps)
    }

    /// The same piece on another board.
    pub fn on(&self, sides: &[i64]) -> Self {
        Self { sides: sides.to_vec(), blocked: BTreeSet::new(), ..self.clone() }
    }

    pub fn without<P: Into<Point>>(mut self, blocked: impl IntoIterator<Item = P>) -> Self {
        self.blocked.extend(blocked.into_iter().map(Into::into));
        self
    }

    fn is_infinite(&self) -> bool {
        self.sides[0] == 0
    }

    fn contains(&self, point: &[i64]) -> bool {
        self.is_infinite() || point.iter().zip(&self.sides).all(|(at, side)| 1 <= *at && at <= side)
    }

    pub fn is_free(&self, point: &[i64]) -> bool {
        self.contains(point) && !self.blocked.contains(point)
    }

    /// In board order.
    pub fn squares(&self) -> Vec<Point> {
        self.sides.iter().fold(vec![vec![]], |points, &side| {
            points
                .iter()
                .flat_map(|point| (1..=side).map(move |at| [point.as_slice(), &[at]].concat()))
                .collect()
        })
    }

    pub fn free_squares(&self) -> Vec<Point> {
        self.squares().into_iter().filter(|point| self.is_free(point)).collect()
    }

    /// Whether either square is blocked does not matter.
    pub fn is_move(&self, from: &[i64], to: &[i64]) -> bool {
        let offset: Point = from.iter().zip(to).map(|(from, to)| to - from).collect();
        let mut legs: Vec<_> = offset.iter().map(|leg| leg.unsigned_abs()).collect();
        legs.sort_unstable_by(|a, b| b.cmp(a));
        let is_leap =
            |&(a, b): &(u32, u32)| (legs[0], legs[1]) == (a.max(b).into(), a.min(b).into());
        (legs[2..].iter().all(|&leg| leg == 0) && self.leaps.iter().any(is_leap))
            || self.moves.iter().any(|step| step.offset == offset && self.is_clear(step, from))
    }

    pub fn steps(&self) -> BTreeSet<Step> {
        let leap = |&(a, b): &(u32, u32)| Step::new(&[a.into(), b.into()], &[]);
        let leaps = self.leaps.iter().flat_map(|legs| leap(legs).in_every_plane(self.sides.len()));
        leaps.chain(self.moves.iter().cloned()).collect()
    }

    fn is_clear(&self, step: &Step, from: &[i64]) -> bool {
        step.over.iter().all(|over| self.is_free(&sum(from, over)))
    }

    /// The squares of the board that are one move away, blocked or not, in board order.
    pub fn arrivals(&self, steps: &BTreeSet<Step>, from: &[i64]) -> Vec<Point> {
        let clear = steps.iter().filter(|step| self.is_clear(step, from));
        let mut arrivals: Vec<_> =
            clear.map(|step| sum(from, &step.offset)).filter(|to| self.contains(to)).collect();
        arrivals.dedup();
        arrivals
    }

    pub fn landings(&self, steps: &BTreeSet<Step>, from: &[i64]) -> Vec<Point> {
        let mut landings = self.arrivals(steps, from);
        landings.retain(|point| !self.blocked.contains(point));
        landings
    }

    /// Whether every move that can be made on this finite board can be undone.
    pub fn is_two_way(&self) -> bool {
        let steps = self.steps();
        let can_return =
            |from: &Point| self.landings(&steps, from).iter().all(|to| self.is_move(to, from));
        self.free_squares().iter().all(can_return)
    }

    pub fn neighbours(&self, from: &[i64]) -> Vec<Point> {
        self.landings(&self.steps(), from)
    }

    pub fn search_within(&self, start: &[i64], radius: u64) -> Searched {
        let steps = self.steps();
        let mut found = HashMap::from_iter([(start.to_vec(), (0, 1_u128))]);
        let mut queue = VecDeque::from([start.to_vec()]);
        while let Some(from) = queue.pop_front() {
            let (moves, paths) = found[&from];
            for to in self.landings(&steps, &from).into_iter().filter(|_| moves < radius) {
                let known = found.entry(to.clone()).or_insert_with(|| {
                    queue.push_back(to);
                    (moves + 1, 0)
                });
                if known.0 == moves + 1 {
                    known.1 = known.1.wrapping_add(paths);
                }
            }
        }
        found
    }

    /// In board order, with -1 for squares out of reach.
    pub fn field(&self, start: &[i64]) -> Vec<i64> {
        let found = self.search_within(start, u64::MAX);
        self.squares()
            .iter()
            .map(|point| found.get(point).map_or(-1, |&(moves, _)| moves as i64))
            .collect()
    }

    pub fn assert_is_path(&self, path: &[Point], start: &[i64], target: &[i64]) {
        assert_eq!((path[0].as_slice(), path[path.len() - 1].as_slice()), (start, target));
        assert!(path.iter().all(|point| self.is_free(point)), "leaves the free squares: {path:?}");
        assert!(
            path.windows(2).all(|pair| self.is_move(&pair[0], &pair[1])),
            "not all moves: {path:?}"
        );
    }

    pub fn graph(&self) -> Graph {
        let board = if self.is_infinite() {
            Board::infinite(self.sides.len())
        } else {
            Board::new(&self.sides)
        };
        let blocked: Vec<_> = self.blocked.iter().map(|point| square(point)).collect();
        let moves = self.packed_moves().map(|[offset, over]| Move::new(&offset, &over).unwrap());
        let parts = [
            (!self.leaps.is_empty()).then(|| Piece::new(self.leaps.clone())),
            (!self.moves.is_empty()).then(|| match self.name {
                "" => Piece::from_moves(moves),
                name => name.parse(),
            }),
        ];
        let piece = parts.into_iter().flatten().reduce(|leaps, moves| leaps?.plus(&moves?));
        Graph::new(board.unwrap().with_blocked(&blocked).unwrap(), piece.unwrap().unwrap())
    }

    fn packed_moves(&self) -> impl Iterator<Item = [Vec<i32>; 2]> {
        let narrow = |legs: Point| legs.into_iter().map(|leg| leg as i32).collect();
        let listed = self.moves.iter().filter(|_| self.name.is_empty());
        listed.map(move |step| [step.offset.clone(), step.over.concat()].map(narrow))
    }

    #[cfg(feature = "server")]
    pub fn board(&self) -> Option<proto::Board> {
        let infinite = self.is_infinite();
        Some(proto::Board {
            rows: self.sides[0],
            cols: self.sides[1],
            layers: if infinite { vec![] } else { self.sides[2..].to_vec() },
            infinite,
            blocked: self.blocked.iter().filter_map(|point| wire(point)).collect(),
            ..Default::default()
        })
    }

    /// The same board, with its obstacles as a mask.
    #[cfg(feature = "server")]
    pub fn masked_board(&self) -> Option<proto::Board> {
        let byte = |eight: &[Point]| {
            eight.iter().rev().fold(0, |byte, point| byte * 2 + u8::from(!self.is_free(point)))
        };
        Some(proto::Board {
            blocked: vec![],
            blocked_mask: self.squares().chunks(8).map(byte).collect(),
            ..self.board()?
        })
    }

    #[cfg(feature = "server")]
    pub fn piece(&self) -> Option<proto::Piece> {
        Some(proto::Piece {
            leaps: self.leaps.iter().map(|&(a, b)| proto::Leap { a, b, weight: 0 }).collect(),
            moves: self
                .packed_moves()
                .map(|[offset, over]| proto::Move { offset, over, weight: 0 })
                .collect(),
            name: self.name.into(),
        })
    }
}
