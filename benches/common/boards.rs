//! The boards that the benchmarks use, in a form that both the solver and the baselines can take.

use knight_solver::{Board, Graph, Piece, Square, proto};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) struct Maze<const D: usize> {
    pub(crate) sides: [i32; D],
    pub(crate) leap: (u32, u32),
    /// In row-major order.
    pub(crate) blocked: Vec<bool>,
    /// Counting from 0.
    pub(crate) start: [i32; D],
}

impl<const D: usize> Maze<D> {
    /// A knight near a corner, with the squares around it kept free so that it can get out.
    pub(crate) fn random(sides: [i32; D], percent_blocked: u32) -> Self {
        let mut random = seeded(1759);
        let mut maze = Self { sides, leap: (1, 2), blocked: Vec::new(), start: [2; D] };
        maze.blocked = (0..sides.iter().product())
            .map(|index| {
                random.random_ratio(percent_blocked, 100)
                    && maze.square_at(index).iter().any(|&at| at > 7)
            })
            .collect();
        maze
    }

    pub(crate) fn square_at(&self, mut index: i32) -> [i32; D] {
        let mut square = [0; D];
        for (at, side) in square.iter_mut().zip(self.sides).rev() {
            (index, *at) = (index / side, index % side);
        }
        square
    }

    /// `None` off the board.
    #[inline]
    pub(crate) fn index(&self, square: [i32; D]) -> Option<usize> {
        let on_board = square.iter().zip(self.sides).all(|(&at, side)| 0 <= at && at < side);
        on_board.then(|| {
            square.iter().zip(self.sides).fold(0, |index, (at, side)| index * side + at) as usize
        })
    }

    pub(crate) fn moves(&self) -> Vec<[i32; D]> {
        let a = self.leap.0 as i32;
        let b = self.leap.1 as i32;
        let mut moves = Vec::new();
        for (first, second) in
            (0..D * D).map(|pair| (pair / D, pair % D)).filter(|(first, second)| first != second)
        {
            for legs in [(a, b), (a, -b), (-a, b), (-a, -b)] {
                let mut step = [0; D];
                (step[first], step[second]) = legs;
                moves.push(step);
            }
        }
        moves
    }

    pub(crate) fn mask(&self) -> Vec<u8> {
        self.blocked
            .chunks(8)
            .map(|eight| eight.iter().rev().fold(0, |byte, &bit| byte * 2 + u8::from(bit)))
            .collect()
    }

    pub(crate) fn graph(&self) -> Graph {
        let board =
            Board::new(&self.sides.map(i64::from)).and_then(|board| board.with_mask(self.mask()));
        Graph::new(board.expect("a valid board"), Piece::new([self.leap]).expect("a valid leap"))
    }

    pub(crate) fn start_square(&self) -> Square {
        from_one(self.start).into()
    }
}

impl Maze<2> {
    pub(crate) fn board(&self) -> Option<proto::Board> {
        let blocked_mask = if self.blocked.contains(&true) { self.mask() } else { Vec::new() };
        Some(proto::Board {
            rows: self.sides[0].into(),
            cols: self.sides[1].into(),
            blocked_mask,
            ..Default::default()
        })
    }

    /// Counting from 1, with its place in board order.
    pub(crate) fn any_free_square(&self, random: &mut Xoshiro256PlusPlus) -> ([i64; 2], usize) {
        loop {
            let index = random.random_range(0..self.blocked.len());
            if !self.blocked[index] {
                return (from_one(self.square_at(index as i32)), index);
            }
        }
    }

    /// One corridor, three squares wide, that winds back and forth between walls too thick to jump.
    pub(crate) fn corridor(side: i32) -> Self {
        let is_wall = |row: i32, col: i32| {
            let is_gap = if row / 5 % 2 == 0 { col >= side - 3 } else { col < 3 };
            row % 5 >= 3 && !is_gap
        };
        Self::drawn([side; 2], is_wall)
    }
}

/// A maze's square, as the solver counts it.
pub(crate) fn from_one<const D: usize>(square: [i32; D]) -> [i64; D] {
    square.map(|at| i64::from(at) + 1)
}

/// The board with the hashes of its mask and costs: with those bytes, and without them.
pub(crate) fn hashed(board: proto::Board) -> [proto::Board; 2] {
    let hash = |bytes: &[u8]| match bytes {
        [] => Vec::new(),
        _ => ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().to_vec(),
    };
    let (blocked_mask_sha256, costs_sha256) = (hash(&board.blocked_mask), hash(&board.costs));
    let whole = proto::Board { blocked_mask_sha256, costs_sha256, ..board };
    [whole.clone(), proto::Board { blocked_mask: Vec::new(), costs: Vec::new(), ..whole }]
}

pub(crate) fn square([row, col]: [i64; 2]) -> Option<proto::Square> {
    Some(proto::Square { row, col, layers: Vec::new() })
}

pub(crate) fn query(
    board: Option<proto::Board>,
    start: [i64; 2],
    target: [i64; 2],
) -> proto::MinMovesRequest {
    proto::MinMovesRequest {
        board,
        start: square(start),
        target: square(target),
        ..Default::default()
    }
}

pub(crate) fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}
