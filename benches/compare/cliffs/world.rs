//! A board and a piece, in a form that both the solver and the plain searches can take.

use std::collections::BTreeSet;

use foldhash::HashSet;
use knight_solver::{Board, Graph, Square};

use crate::common::{boards::Maze, textbook::KNIGHT_MOVES};

/// Counting from 1. On a plane, the last coordinate is 1.
pub(super) type Point = [i64; 3];

/// A plain search has arrays for a board of up to so many squares, and hash tables beyond.
const ARRAY_SQUARES: i64 = 1 << 25;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    pub(super) offset: Point,
    pub(super) weight: u32,
    pub(super) over: Option<Point>,
}

#[derive(Clone)]
pub(super) struct World {
    /// `None` for the infinite plane.
    pub(super) sides: Option<Point>,
    board: Board,
    piece: &'static str,
    /// The one for a board that has arrays, and the other for any other.
    mask: Vec<bool>,
    listed: HashSet<Point>,
    /// Empty where every square costs 1.
    pub(super) costs: Vec<u8>,
}

impl World {
    /// No sides stand for the infinite plane.
    pub(super) fn empty(sides: &[i64]) -> Self {
        let board = if sides.is_empty() { Board::infinite(2) } else { Board::new(sides) };
        let mut world = Self {
            sides: sides.first().map(|&rows| [rows, sides[1], *sides.get(2).unwrap_or(&1)]),
            board: board.expect("a board"),
            piece: "knight",
            mask: Vec::new(),
            listed: HashSet::default(),
            costs: Vec::new(),
        };
        world.mask = vec![false; world.squares().unwrap_or(0)];
        world
    }

    pub(super) fn of<const D: usize>(maze: Maze<D>) -> Self {
        let world = Self::empty(&maze.sides.map(i64::from));
        let board = world.board.clone().with_mask(maze.mask()).expect("a mask");
        Self { board, mask: maze.blocked, ..world }
    }

    pub(super) fn with_piece(self, piece: &'static str) -> Self {
        Self { piece, ..self }
    }

    /// For an empty board.
    pub(super) fn with_blocked(mut self, points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        points.iter().for_each(|&point| self.set(point, true));
        Self { board: self.board.clone().with_blocked(&self.all(&points)).expect("a list"), ..self }
    }

    pub(super) fn edited(mut self, blocked: &[Point], freed: &[Point]) -> Self {
        freed.iter().for_each(|&point| self.set(point, false));
        blocked.iter().for_each(|&point| self.set(point, true));
        let board = self.board.edited(&self.all(blocked), &self.all(freed)).expect("edits");
        Self { board, ..self }
    }

    /// By each square's place in board order.
    pub(super) fn with_costs(self, cost: impl FnMut(usize) -> u8) -> Self {
        let costs: Vec<_> = (0..self.mask.len()).map(cost).collect();
        Self { board: self.board.clone().with_costs(costs.clone()).expect("costs"), costs, ..self }
    }

    pub(super) fn with_changed_costs(mut self, changes: &[(Point, u8)]) -> Self {
        self.costs.resize(self.mask.len(), 1);
        for &(point, cost) in changes {
            let index = self.index(point);
            self.costs[index] = cost;
        }
        let changes: Vec<_> = changes.iter().map(|&(at, cost)| (self.square(at), cost)).collect();
        Self { board: self.board.with_changed_costs(&changes).expect("changes"), ..self }
    }

    fn set(&mut self, point: Point, is_blocked: bool) {
        match self.squares().map(|_| self.index(point)) {
            Some(index) => self.mask[index] = is_blocked,
            None if is_blocked => _ = self.listed.insert(point),
            None => _ = self.listed.remove(&point),
        }
    }

    pub(super) fn graph(&self) -> Graph {
        Graph::new(self.board.clone(), self.piece.parse().expect("a piece"))
    }

    pub(super) fn square(&self, point: Point) -> Square {
        Square::new(&point[..self.board.dimensions()]).expect("a square")
    }

    pub(super) fn all(&self, points: &[Point]) -> Vec<Square> {
        points.iter().map(|&point| self.square(point)).collect()
    }

    /// `None` unless the board has arrays.
    pub(super) fn squares(&self) -> Option<usize> {
        let squares = self.sides?.into_iter().try_fold(1_i64, i64::checked_mul)?;
        (squares <= ARRAY_SQUARES).then_some(squares as usize)
    }

    pub(super) fn free_squares(&self) -> i64 {
        let blocked =
            self.listed.len() + self.mask.iter().filter(|&&is_blocked| is_blocked).count();
        self.sides.expect("a finite board").iter().product::<i64>() - blocked as i64
    }

    /// For a board that has arrays.
    #[inline]
    pub(super) fn index(&self, [row, col, layer]: Point) -> usize {
        let [_, cols, layers] = self.sides.unwrap_or_default();
        (((row - 1) * cols + col - 1) * layers + layer - 1) as usize
    }

    #[inline]
    pub(super) fn contains(&self, point: Point) -> bool {
        let is_within = |sides: Point| (0..3).all(|axis| (1..=sides[axis]).contains(&point[axis]));
        self.sides.map_or(point[2] == 1, is_within)
    }

    #[inline]
    pub(super) fn is_free(&self, point: Point) -> bool {
        self.contains(point)
            && !if self.mask.is_empty() {
                self.listed.contains(&point)
            } else {
                self.mask[self.index(point)]
            }
    }

    /// Written out here, so that the plain searches take nothing from the solver.
    pub(super) fn moves(&self) -> Vec<Move> {
        let planar = |(down, across): (i32, i32), over| Move {
            offset: [down.into(), across.into(), 0],
            weight: 1,
            over,
        };
        let leg = |(down, across): (i32, i32)| Some([(down / 2).into(), (across / 2).into(), 0]);
        let leaps: &[(i64, i64, u32)] = match self.piece {
            "xiangqi-horse" => return KNIGHT_MOVES.map(|step| planar(step, leg(step))).into(),
            "shogi-knight" => return [(2, 1), (2, -1)].map(|step| planar(step, None)).into(),
            "knight" => &[(1, 2, 1)],
            "camel" => &[(1, 3, 1)],
            "zebra" => &[(2, 3, 1)],
            "wazir*255" => &[(0, 1, 255)],
            "king" => &[(0, 1, 1), (1, 1, 1)],
            "knight*3+wazir" => &[(1, 2, 3), (0, 1, 1)],
            legs => {
                let (a, b) = legs.split_once(',').expect("a leap");
                &[(a.parse().expect("a leg"), b.parse().expect("a leg"), 1)]
            }
        };
        let axes = self.board.dimensions();
        let mut moves = BTreeSet::new();
        for &(a, b, weight) in leaps {
            for (first, second) in (0..axes * axes).map(|pair| (pair / axes, pair % axes)) {
                for legs in [(a, b), (a, -b), (-a, b), (-a, -b)] {
                    let mut offset = [0; 3];
                    (offset[first], offset[second]) = legs;
                    moves.extend((first != second).then_some(Move { offset, weight, over: None }));
                }
            }
        }
        moves.into_iter().collect()
    }
}

#[inline]
pub(super) fn plus(point: Point, offset: Point) -> Point {
    [0, 1, 2].map(|axis| point[axis] + offset[axis])
}
