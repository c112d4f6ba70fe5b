//! Exact counts of the walks of a given length, over only the squares within reach.

use num_bigint::BigUint;

use super::ratio::ratio;
use crate::{
    distance::Guide,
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
    let choices = graph.piece().moves(board.dimensions()).len();
    let choice_bits = f64::from(moves) * (choices as f64).log2();
    let walks = match (start, target) {
        (_, Some(target)) if board.is_blocked(&target) => BigUint::ZERO,
        (Some(start), Some(target)) => {
            Tally::new(graph, [start], Some(target), budget)?.after(moves)?.sum(|_| 1_u8.into())
        }
        // A walk to a square is a walk from it, backwards.
        (Some(end), None) | (None, Some(end)) if is_unhindered(graph, &end, moves) => {
            check_digits(choice_bits as u64)?;
            BigUint::from(choices).pow(moves)
        }
        (Some(end), None) | (None, Some(end)) => {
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

fn reach(graph: &Graph, moves: u32) -> i64 {
    i64::from(moves) * i64::from(graph.piece().longest_leg())
}

/// Whether every sequence of moves from `square` is legal.
fn is_unhindered(graph: &Graph, square: &Square, moves: u32) -> bool {
    let board = graph.board();
    let ones = Offset::diagonal(square.len(), 1);
    !board.has_obstacles()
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
    target: Option<(Square, Guide)>,
    squares: SquareSet,
    /// At least how many moves each square is from the target.
    to_target: Vec<u64>,
    counts: Vec<BigUint>,
    /// The neighbours of the squares that walks have left so far, as runs in `neighbours`.
    list_starts: Vec<usize>,
    neighbours: Vec<u32>,
    memory: Reservation,
    words: usize,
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
            target: target.map(|target| (target, Guide::new(graph))),
            squares: SquareSet::new(graph.board().dimensions()),
            to_target: Vec::new(),
            counts: Vec::new(),
            list_starts: vec![0],
            neighbours: Vec::new(),
            memory: budget.reserve(0)?,
            words: 1,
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
            .map_or(0, |(target, guide)| guide.bound(square, target).unwrap_or(u64::MAX));
        if bound > moves_left {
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
        let mut next = Vec::new();
        for moves_left in (0..u64::from(moves)).rev() {
            let occupied = self.counts.len();
            for position in self.list_starts.len() - 1..occupied {
                for neighbour in self.graph.neighbours(self.squares.get(position)) {
                    let neighbour = self.add(&neighbour, moves_left)?;
                    self.neighbours.extend(neighbour.map(|position| position as u32));
                }
                self.list_starts.push(self.neighbours.len());
                self.track_memory()?;
            }

            next.resize(self.counts.len(), BigUint::ZERO);
            let mut bits = 0;
            for (count, list) in self
                .counts
                .iter_mut()
                .zip(self.list_starts.windows(2))
                .filter(|(count, _)| count.bits() > 0)
            {
                self.budget.spend((list[1] - list[0] + 1) * (1 + self.words / 8))?;
                let onward =
                    self.neighbours[list[0]..list[1]].iter().map(|&position| position as usize);
                onward
                    .filter(|&position| self.to_target[position] <= moves_left)
                    .for_each(|position| next[position] += &*count);
                bits = bits.max(count.bits());
                // Keeps its allocation for the step after next.
                count.clone_from(&BigUint::ZERO);
            }
            std::mem::swap(&mut self.counts, &mut next);
            if bits == 0 {
                break;
            }
            check_digits(bits)?;
            self.words = bits as usize / 64 + 2;
            self.track_memory()?;
        }
        Ok(self)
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
