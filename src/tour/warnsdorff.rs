//! Warnsdorff's rule: always move to the square with the fewest onward moves.
//!
//! Ties go to the square farthest from the centre (Roth). A dead end is repaired as Euler did: the
//! last square is joined to an earlier neighbour and the tail reversed, which gives the path a new
//! last square, until that one can move on or close the tour.

use super::{
    effort::{Attempt, Effort, Stop},
    problem::Problem,
};
use crate::{
    model::{Adjacency, NONE},
    text::grouped,
};

/// Reversals towards one square before another is aimed at.
const PATIENCE: usize = 64;

/// With a seed, ties are broken at random for so many squares. That varies the tour, and seldom spoils it.
const VARIED: usize = 256;

/// 4 bytes each for remoteness, the path and places, 2 for onward moves, and the unvisited in a
/// vector that may be half full.
pub(super) fn bytes(vertices: usize) -> usize {
    24 * vertices
}

/// Only with a first square may `ends` have a last.
pub(super) fn search(
    problem: &Problem<'_>,
    ends: [Option<u32>; 2],
    effort: &mut Effort<'_>,
) -> Attempt<Vec<u32>> {
    let adjacency = problem.adjacency;
    let _memory = effort.budget.reserve(bytes(adjacency.len()))?;
    let sides = problem.graph.extent().sides();
    let mut remoteness = Vec::with_capacity(adjacency.len());
    for vertex in adjacency.vertices() {
        effort.spend(2)?;
        let square = problem.square(vertex);
        remoteness.push(
            square.iter().zip(sides).map(|(at, side)| ((2 * at - side - 1) as f32).powi(2)).sum(),
        );
    }
    let mut reversals = 256 + 16 * adjacency.len().isqrt();
    for attempt in 0.. {
        let first = ends[0].unwrap_or_else(|| first_square(problem, attempt, effort));
        let mut path = Path::new(problem, ends, &remoteness, attempt > 0);
        effort.spend(adjacency.len())?;
        if path.complete(first, reversals, effort)? {
            return Ok(path.vertices);
        }
        reversals += reversals / 2;
    }
    Err(Stop::GaveUp)
}

/// The rule alone, tried once, with all ties broken at random.
pub(super) fn plain(
    problem: &Problem<'_>,
    first: Option<u32>,
    effort: &mut Effort<'_>,
) -> Attempt<Vec<u32>> {
    let squares = problem.adjacency.len();
    let _memory = effort.budget.reserve(bytes(squares))?;
    let mut path = Path::new(problem, [first, None], &[], false);
    let mut next = Some(first.unwrap_or_else(|| first_square(problem, 0, effort)));
    while let Some(vertex) = next {
        effort.budget.spend(2 * problem.adjacency.neighbours(vertex).len())?;
        path.visit(vertex);
        next = path.best_move(vertex, true, effort);
    }
    if path.vertices.len() < squares {
        let [visited, all] = [path.vertices.len(), squares].map(grouped);
        return Err(Stop::Stuck(format!(
            "Warnsdorff's rule got stuck after {visited} of {all} squares"
        )));
    }
    Ok(path.vertices)
}

/// An open tour is best begun on a square with few moves, and a closed one on a square with many,
/// since it must come back.
fn first_square(problem: &Problem<'_>, attempt: u64, effort: &mut Effort<'_>) -> u32 {
    let adjacency = problem.adjacency;
    let commoner = problem.commoner_colour();
    let may_start =
        |&vertex: &u32| adjacency.len().is_multiple_of(2) || problem.colour(vertex) == commoner;
    let rank = |&vertex: &u32| {
        let moves = adjacency.neighbours(vertex).len() as isize;
        (
            if problem.closed { -moves } else { moves },
            if attempt > 0 { effort.below(1 << 30) } else { 0 },
        )
    };
    adjacency.vertices().filter(may_start).min_by_key(rank).unwrap_or(0)
}

struct Path<'a> {
    problem: &'a Problem<'a>,
    adjacency: &'a Adjacency,
    ends: [Option<u32>; 2],
    remoteness: &'a [f32],
    /// Later attempts break some ties at random.
    is_shaken: bool,
    vertices: Vec<u32>,
    places: Vec<u32>,
    onward_moves: Vec<u16>,
    /// Listed at the first dead end; may still hold squares visited since.
    unvisited: Vec<u32>,
}

impl<'a> Path<'a> {
    fn new(
        problem: &'a Problem<'a>,
        ends: [Option<u32>; 2],
        remoteness: &'a [f32],
        is_shaken: bool,
    ) -> Self {
        let adjacency = problem.adjacency;
        Self {
            problem,
            adjacency,
            ends,
            remoteness,
            is_shaken,
            vertices: Vec::with_capacity(adjacency.len()),
            places: vec![NONE; adjacency.len()],
            onward_moves: adjacency
                .vertices()
                .map(|vertex| adjacency.neighbours(vertex).len() as u16)
                .collect(),
            unvisited: Vec::new(),
        }
    }

    /// Returns whether it made a tour with at most `reversals` repairs in a row.
    fn complete(&mut self, first: u32, reversals: usize, effort: &mut Effort<'_>) -> Attempt<bool> {
        self.visit(first);
        let mut repairs = 0;
        let mut aim = first;
        loop {
            let last = self.vertices[self.vertices.len() - 1];
            effort.spend(2 * self.adjacency.neighbours(last).len())?;
            let at_random = (effort.seed != 0 && self.vertices.len() < VARIED)
                || (self.is_shaken && effort.below(8) == 0);
            if let Some(next) = self.best_move(last, at_random, effort) {
                self.visit(next);
                repairs = 0;
                continue;
            }
            let is_full = self.vertices.len() == self.adjacency.len();
            if is_full
                && (!self.problem.closed
                    || self.adjacency.move_between(last, self.vertices[0]).is_some())
            {
                return Ok(true);
            }
            effort.note_gap(self.adjacency.len() - self.vertices.len());
            if repairs == reversals {
                return Ok(false);
            }
            if repairs % PATIENCE == 0 {
                // With no fixed start, the other end may have better luck.
                if repairs > 0 && self.ends[0].is_none() && effort.below(4) == 0 {
                    self.reverse_from(0, effort)?;
                }
                aim = if is_full { self.vertices[0] } else { self.any_unvisited(effort) };
            }
            repairs += 1;
            self.repair(aim, effort)?;
        }
    }

    fn visit(&mut self, vertex: u32) {
        self.places[vertex as usize] = self.vertices.len() as u32;
        self.vertices.push(vertex);
        for &neighbour in self.adjacency.neighbours(vertex) {
            self.onward_moves[neighbour as usize] -= 1;
        }
    }

    fn best_move(&self, from: u32, at_random: bool, effort: &mut Effort<'_>) -> Option<u32> {
        let kept_for_last = self.ends[1].filter(|_| self.vertices.len() + 1 < self.adjacency.len());
        let is_open =
            |&&vertex: &&u32| self.places[vertex as usize] == NONE && Some(vertex) != kept_for_last;
        let open = self.adjacency.neighbours(from).iter().filter(is_open);
        open.copied().min_by_key(|&vertex| {
            // Positive floats order as their bits do.
            let tie = if at_random {
                effort.below(1 << 30) as u32
            } else {
                !self.remoteness[vertex as usize].to_bits()
            };
            (self.onward_moves[vertex as usize], tie)
        })
    }

    fn any_unvisited(&mut self, effort: &mut Effort<'_>) -> u32 {
        if self.unvisited.is_empty() {
            self.unvisited = self
                .adjacency
                .vertices()
                .filter(|&vertex| self.places[vertex as usize] == NONE)
                .collect();
        }
        loop {
            let pick = effort.below(self.unvisited.len());
            if self.places[self.unvisited[pick] as usize] == NONE {
                return self.unvisited[pick];
            }
            self.unvisited.swap_remove(pick);
        }
    }

    /// Reverses the tail that brings the end nearest to `aim` or, now and then, any tail.
    fn repair(&mut self, aim: u32, effort: &mut Effort<'_>) -> Attempt<()> {
        let last = self.vertices[self.vertices.len() - 1];
        let aim = self.problem.square(aim);
        effort.spend(8 * self.adjacency.neighbours(last).len())?;
        let at_random = effort.below(3) == 0;
        let pivots =
            self.adjacency.neighbours(last).iter().map(|&pivot| self.places[pivot as usize]);
        let tails = pivots.filter(|&place| place != NONE).map(|place| place as usize + 1);
        let best = tails.filter(|&tail| tail + 1 < self.vertices.len()).min_by_key(|&tail| {
            let end = self.vertices[tail];
            let distance =
                self.problem.square(end).minus(&aim).iter().map(|offset| offset * offset).sum();
            (
                self.onward_moves[end as usize] == 0,
                if at_random { effort.below(1 << 30) as i64 } else { distance },
            )
        });
        best.map_or(Ok(()), |tail| self.reverse_from(tail, effort))
    }

    fn reverse_from(&mut self, tail: usize, effort: &mut Effort<'_>) -> Attempt<()> {
        effort.spend(self.vertices.len() - tail)?;
        self.vertices[tail..].reverse();
        for (place, &vertex) in self.vertices.iter().enumerate().skip(tail) {
            self.places[vertex as usize] = place as u32;
        }
        Ok(())
    }
}
