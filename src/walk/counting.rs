//! Exact counts of the walks of a given length, over only the squares within reach.

use num_bigint::BigUint;

use super::ratio::ratio;
use crate::{
    distance::Heuristic,
    error::{Result, check_limit},
    limits::Limit,
    model::{FiniteGraph, Graph, Offset, Square, SquareSet},
    resources::{Budget, Reservation},
    text::grouped,
};

const WITHOUT_START: &str = "counting walks without a start";

/// How many walks of some length there are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkCount {
    /// In decimal. Squares may be revisited.
    pub walks: String,
    /// The chance of making one of them when each move is picked evenly from all the piece's moves,
    /// legal or not, and a start that was not given evenly from the free squares.
    pub probability: f64,
}

/// The start must be free, and given on the infinite board.
pub(crate) fn count(
    graph: &Graph,
    start: Option<Square>,
    target: Option<Square>,
    moves: u32,
    budget: &Budget,
) -> Result<WalkCount> {
    let board = graph.board();
    let choices = graph.choices();
    let choice_bits = f64::from(moves) * (choices as f64).log2();
    let walks = match (start, target) {
        (_, Some(target)) if board.is_blocked(&target) => BigUint::ZERO,
        (Some(start), Some(target))
            if graph.stride().alternates_colours
                && (start.is_even() == target.is_even()) != moves.is_multiple_of(2) =>
        {
            BigUint::ZERO
        }
        (Some(start), Some(target)) => {
            Tally::new(graph, [start], Some(target), budget)?.after(moves)?.sum(|_| 1_u8.into())
        }
        (Some(end), None) | (None, Some(end)) if is_unhindered(graph, &end, moves) => {
            check_digits(choice_bits as u64)?;
            BigUint::from(choices).pow(moves)
        }
        (Some(end), None) | (None, Some(end)) => {
            // A walk to a square is a walk from it, backwards.
            let graph = if start.is_some() { graph } else { graph.reversed() };
            Tally::new(graph, [end], None, budget)?.after(moves)?.sum(|_| 1_u8.into())
        }
        (None, None) => from_everywhere(&graph.finite(WITHOUT_START)?, moves, budget)?,
    };
    // Below this the chance is zero as a double, and the power could be too large to compute.
    let probability = if choice_bits > walks.bits() as f64 + 1100.0 || walks == BigUint::ZERO {
        0.0
    } else {
        let starts = match start {
            Some(_) => 1_u8.into(),
            None => board.finite_extent(WITHOUT_START)?.all_squares() - board.blocked_count(),
        };
        ratio(&walks, &(BigUint::from(choices).pow(moves) * starts))
    };
    Ok(WalkCount { walks: walks.to_string(), probability })
}

fn check_digits(bits: u64) -> Result<()> {
    let digits = (bits as f64 * std::f64::consts::LOG10_2) as u64;
    check_limit(Limit::CountDigits, digits, |digits| {
        format!("the count has over {} digits", grouped(digits))
    })
}

/// A lower bound on the bits of the final count, from the `level` after `done` moves that can be undone.
///
/// If c walks of k moves from one start end on one square, then c^2 walks of 2k moves come back, and
/// any of those may fill each 2k moves that are `to_spare`. From many starts, the same holds with c
/// over the square root of their number, by the adjacency matrix's largest eigenvalue.
fn least_bits(level: Level, done: u64, starts: usize, to_spare: u64) -> u64 {
    let round_trip =
        (2 * (level.bits - 1)).saturating_sub(starts.next_power_of_two().ilog2().into());
    round_trip * to_spare.checked_div(2 * done).unwrap_or(0)
}

fn reach(graph: &Graph, moves: u32) -> i64 {
    i64::from(moves) * i64::from(graph.widest())
}

/// Whether every sequence of moves from `square` is legal.
fn is_unhindered(graph: &Graph, square: &Square, moves: u32) -> bool {
    let board = graph.board();
    let ones = Offset::diagonal(square.len(), 1);
    !board.has_obstacles()
        && graph.moves().len() == graph.choices()
        && [-1, 1]
            .iter()
            .all(|sign| board.contains(&square.plus_times(&ones, sign * reach(graph, moves))))
}

fn from_everywhere(graph: &FiniteGraph, moves: u32, budget: &Budget) -> Result<BigUint> {
    // Without obstacles, all squares out of reach of both ends of an axis are alike, so one of them
    // can stand for the rest.
    let sides = graph.extent().sides();
    let middle = reach(graph, moves) + 1;
    let shrunk = if graph.board().has_obstacles() {
        graph.clone()
    } else {
        let kept: Vec<_> = sides.iter().map(|&side| side.min(2 * middle - 1)).collect();
        FiniteGraph::open(&kept, graph.piece().clone())?
    };
    let kept = shrunk.extent();
    let stands_for = |square: &Square| -> BigUint {
        (0..sides.len())
            .filter(|&axis| square[axis] == middle)
            .map(|axis| (sides[axis] - kept.sides()[axis] + 1) as u64)
            .product()
    };
    let squares =
        (0..kept.array_len("counting walks from every square")?).map(|index| kept.square_at(index));
    let starts = squares.filter(|square| !graph.board().is_blocked(square));
    Ok(Tally::new(&shrunk, starts, None, budget)?.after(moves)?.sum(stands_for))
}

/// The number of walks so far that end on each square, for a set of squares that grows with them.
struct Tally<'a> {
    graph: &'a Graph,
    budget: &'a Budget,
    target: Option<(Square, Heuristic)>,
    squares: SquareSet,
    /// At least how many moves each square is from the target.
    to_target: Vec<u64>,
    counts: Vec<BigUint>,
    /// The neighbours of the squares that walks have left so far, as runs in `neighbours`.
    list_starts: Vec<usize>,
    neighbours: Vec<u32>,
    memory: Reservation,
    words: usize,
    /// Whether any walk has been left out, as too far from the target.
    is_pruned: bool,
}

/// What the counts after some number of moves come to.
#[derive(Clone, Copy, Default)]
struct Level {
    /// How many are not zero.
    occupied: usize,
    /// Of the largest.
    bits: u64,
}

impl<'a> Tally<'a> {
    fn new(
        graph: &'a Graph,
        starts: impl IntoIterator<Item = Square>,
        target: Option<Square>,
        budget: &'a Budget,
    ) -> Result<Self> {
        let mut tally = Self {
            graph,
            budget,
            target: target.map(|target| (target, Heuristic::new(graph))),
            squares: SquareSet::new(graph.board().dimensions()),
            to_target: Vec::new(),
            counts: Vec::new(),
            list_starts: vec![0],
            neighbours: Vec::new(),
            memory: budget.reserve(0)?,
            words: 1,
            is_pruned: false,
        };
        for start in starts {
            tally.add(&start, u64::MAX)?;
        }
        tally.counts.fill(1_u8.into());
        Ok(tally)
    }

    /// A square's position, unless it is new and too far from the target to matter.
    fn add(&mut self, square: &Square, moves_left: u64) -> Result<Option<usize>> {
        self.budget.spend(1)?;
        if let Some(position) = self.squares.position(square) {
            return Ok(Some(position));
        }
        let bound = self
            .target
            .as_ref()
            .map_or(0, |(target, heuristic)| heuristic.bound(square, target).unwrap_or(u64::MAX));
        if bound > moves_left {
            self.is_pruned = true;
            return Ok(None);
        }
        self.track_memory()?;
        self.to_target.push(bound);
        self.counts.push(BigUint::ZERO);
        Ok(Some(self.squares.insert(square).0))
    }

    fn track_memory(&mut self) -> Result<()> {
        // Vectors and digits may be half full. A neighbour takes 4 bytes. A square has a bound, a list
        // start and two counts of 24 bytes, with 16 for the allocator and 8 for each of their words.
        let bytes = self.squares.bytes()
            + 8 * self.neighbours.len()
            + self.counts.len() * (160 + 32 * self.words);
        self.budget.track(&mut self.memory, bytes)
    }

    fn after(mut self, moves: u32) -> Result<Self> {
        let can_undo = self.graph.is_reversible();
        let starts = self.counts.len();
        let mut next = Vec::new();
        let mut before = [Level::default(); 2];
        // The moves that are left over once a walk has ended where it should, in time to go to and fro.
        let mut to_spare = None;
        let mut moves_left = u64::from(moves);
        let mut done = 0;
        while moves_left > 0 {
            if can_undo && to_spare.is_none() && moves_left % 2 == 0 && self.has_arrived() {
                to_spare = Some(moves_left);
            }
            moves_left -= 1;
            self.list_neighbours(moves_left)?;
            let level = self.step(&mut next, moves_left)?;
            if level.occupied == 0 {
                break;
            }
            check_digits(level.bits.max(least_bits(level, done, starts, to_spare.unwrap_or(0))))?;
            self.words = level.bits as usize / 64 + 2;
            self.track_memory()?;

            // If moves can be undone, a square that has walks has some two moves later too. If no
            // others have joined them, none ever will. Nor will counts grow that are still all one.
            let is_settled = can_undo && !self.is_pruned && level.occupied == before[0].occupied;
            let stays_at_one = level.bits == 1 && before[1].bits == 1;
            if is_settled && (to_spare.is_none() || stays_at_one) {
                moves_left %= 2;
            }
            before = [before[1], level];
            done += 1;
        }
        Ok(self)
    }

    fn has_arrived(&self) -> bool {
        self.target.as_ref().is_none_or(|(target, _)| {
            self.squares.position(target).is_some_and(|position| self.counts[position].bits() > 0)
        })
    }

    /// For the squares that walks have yet to leave.
    fn list_neighbours(&mut self, moves_left: u64) -> Result<()> {
        for position in self.list_starts.len() - 1..self.counts.len() {
            self.budget.spend(self.graph.lookups())?;
            for neighbour in self.graph.neighbours(self.squares.get(position)) {
                let neighbour = self.add(&neighbour, moves_left)?;
                self.neighbours.extend(neighbour.map(|position| position as u32));
            }
            self.list_starts.push(self.neighbours.len());
            self.track_memory()?;
        }
        Ok(())
    }

    /// Makes one move, with `next` as scratch space. Returns the level that it has left.
    fn step(&mut self, next: &mut Vec<BigUint>, moves_left: u64) -> Result<Level> {
        next.resize(self.counts.len(), BigUint::ZERO);
        let mut level = Level::default();
        let lists = self.counts.iter_mut().zip(self.list_starts.windows(2));
        for (count, list) in lists.filter(|(count, _)| count.bits() > 0) {
            self.budget.spend((list[1] - list[0] + 1) * (1 + self.words / 8))?;
            for &position in &self.neighbours[list[0]..list[1]] {
                match self.to_target[position as usize] <= moves_left {
                    true => next[position as usize] += &*count,
                    false => self.is_pruned = true,
                }
            }
            level = Level { occupied: level.occupied + 1, bits: level.bits.max(count.bits()) };
            // Keeps its allocation for the step after next.
            count.clone_from(&BigUint::ZERO);
        }
        std::mem::swap(&mut self.counts, next);
        Ok(level)
    }

    fn sum(&self, weight: impl Fn(&Square) -> BigUint) -> BigUint {
        let ends = self
            .squares
            .iter()
            .zip(&self.counts)
            .zip(&self.to_target)
            .filter(|((_, count), bound)| **bound == 0 && count.bits() > 0);
        ends.map(|((square, count), _)| count * weight(&square)).sum()
    }
}
