//! Plain, slow answers to test against, and random puzzles to ask. It shares no code with the solver.

// Each test crate uses a part of it.
#![allow(dead_code, unreachable_pub)]

mod routes;
mod tours;

use std::collections::{BTreeSet, HashMap, VecDeque};

#[cfg(feature = "server")]
use knight_solver::proto;
use knight_solver::{Board, Graph, Piece, Square};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

#[allow(unused_imports)]
pub use self::tours::rectangle_has_tour;

pub type Point = Vec<i64>;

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
    pub blocked: BTreeSet<Point>,
}

impl Puzzle {
    pub fn new(sides: &[i64], leaps: &[(u32, u32)]) -> Self {
        Self { sides: sides.to_vec(), leaps: leaps.to_vec(), blocked: BTreeSet::new() }
    }

    pub fn knight(sides: &[i64]) -> Self {
        Self::new(sides, &[KNIGHT])
    }

    pub fn infinite(dimensions: usize, leaps: &[(u32, u32)]) -> Self {
        Self::new(&vec![0; dimensions], leaps)
    }

    pub fn without<P: Into<Point>>(mut self, blocked: impl IntoIterator<Item = P>) -> Self {
        self.blocked.extend(blocked.into_iter().map(Into::into));
        self
    }

    fn is_infinite(&self) -> bool {
        self.sides[0] == 0
    }

    pub fn is_free(&self, point: &[i64]) -> bool {
        let on_board = self.is_infinite()
            || point.iter().zip(&self.sides).all(|(at, side)| 1 <= *at && at <= side);
        on_board && !self.blocked.contains(point)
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

    pub fn is_move(&self, from: &[i64], to: &[i64]) -> bool {
        let mut legs: Vec<_> = from.iter().zip(to).map(|(a, b)| a.abs_diff(*b)).collect();
        legs.sort_unstable_by(|a, b| b.cmp(a));
        let is_leap =
            |&(a, b): &(u32, u32)| (legs[0], legs[1]) == (a.max(b).into(), a.min(b).into());
        legs[2..].iter().all(|&leg| leg == 0) && self.leaps.iter().any(is_leap)
    }

    pub fn steps(&self) -> BTreeSet<Point> {
        let dimensions = self.sides.len();
        let mut steps = BTreeSet::new();
        for &(a, b) in &self.leaps {
            for (first, second) in
                (0..dimensions * dimensions).map(|pair| (pair / dimensions, pair % dimensions))
            {
                for signs in (0..4).filter(|_| first != second) {
                    let mut step = vec![0; dimensions];
                    step[first] = i64::from(a) * (1 - signs % 2 * 2);
                    step[second] = i64::from(b) * (1 - signs / 2 * 2);
                    steps.insert(step);
                }
            }
        }
        steps
    }

    pub fn landings(&self, steps: &BTreeSet<Point>, from: &[i64]) -> Vec<Point> {
        let landings = steps
            .iter()
            .map(|step| from.iter().zip(step).map(|(at, leg)| at + leg).collect::<Point>());
        landings.filter(|point| self.is_free(point)).collect()
    }

    pub fn neighbours(&self, from: &[i64]) -> Vec<Point> {
        self.landings(&self.steps(), from)
    }

    /// The distance to each square within `radius` moves, and the number of shortest paths.
    pub fn search_within(&self, start: &[i64], radius: u64) -> HashMap<Point, (u64, u128)> {
        let steps = self.steps();
        let mut found = HashMap::from([(start.to_vec(), (0, 1_u128))]);
        let mut queue = VecDeque::from([start.to_vec()]);
        while let Some(from) = queue.pop_front() {
            let (moves, paths) = found[&from];
            for to in self.landings(&steps, &from).into_iter().filter(|_| moves < radius) {
                let known = found.entry(to.clone()).or_insert_with(|| {
                    queue.push_back(to);
                    (moves + 1, 0)
                });
                if known.0 == moves + 1 {
                    known.1 = known.1.saturating_add(paths);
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
        Graph::new(
            board.unwrap().with_blocked(&blocked).unwrap(),
            Piece::new(self.leaps.clone()).unwrap(),
        )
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
            leaps: self.leaps.iter().map(|&(a, b)| proto::Leap { a, b }).collect(),
        })
    }
}

pub fn any_leaps() -> impl Strategy<Value = Vec<(u32, u32)>> {
    let leap = prop_oneof![8 => (0..4_u32, 1..5_u32), 1 => (0..20_u32, 1..20_u32)];
    prop_oneof![Just(vec![KNIGHT]), prop::collection::vec(leap, 1..4)]
}

/// A board of roughly up to `squares` squares, with a free start and any target.
pub fn any_query(squares: u32) -> impl Strategy<Value = (Puzzle, Point, Point)> {
    let sides = prop_oneof![4 => Just(2), 2 => Just(3), 1 => 4..=8_usize].prop_flat_map(
        move |dimensions| {
            let longest = f64::from(squares).powf(1.0 / dimensions as f64) as i64 + 2;
            prop::collection::vec(1..=longest, dimensions)
        },
    );
    let percent_blocked = prop::sample::select(&[0_u32, 0, 1, 20, 55][..]);
    (sides, any_leaps(), percent_blocked).prop_perturb(
        |(sides, leaps, percent_blocked), mut random| {
            let mut puzzle = Puzzle::new(&sides, &leaps);
            let squares = puzzle.squares();
            let [start, target] =
                [(); 2].map(|()| squares[random.next_u32() as usize % squares.len()].clone());
            let blocked = squares
                .into_iter()
                .filter(|point| *point != start && random.next_u32() % 100 < percent_blocked);
            puzzle.blocked = blocked.collect();
            (puzzle, start, target)
        },
    )
}

/// The same with up to four walls right across the board. Some have a door, and some cut parts off.
pub fn any_maze(squares: u32) -> impl Strategy<Value = (Puzzle, Point, Point)> {
    let wall = (0..8_usize, any::<u16>(), prop::option::weighted(0.6, any::<u16>()));
    (any_query(squares), prop::collection::vec(wall, 0..=4)).prop_map(
        |((mut puzzle, start, target), walls)| {
            let thickness = puzzle.leaps.iter().map(|&(a, b)| i64::from(a.max(b))).max().unwrap();
            let sides = puzzle.sides.clone();
            for (axis, at, door) in walls {
                let [across, along] = [axis, axis + 1].map(|axis| axis % sides.len());
                let at = i64::from(at) % sides[across];
                let door = door.map(|door| i64::from(door) % sides[along]);
                let is_wall = |point: &Point| {
                    let is_door =
                        door.is_some_and(|door| (door..=door + thickness).contains(&point[along]));
                    (at..at + thickness).contains(&point[across]) && !is_door && *point != start
                };
                let wall: Vec<_> = puzzle.squares().into_iter().filter(is_wall).collect();
                puzzle.blocked.extend(wall);
            }
            (puzzle, start, target)
        },
    )
}
