//! A* from one end to the rim of a ball around the other.
//!
//! It dives depth first through the squares whose estimate is within a threshold, and raises the
//! threshold only once they are all used up. So a square is first reached by a shortest path, and
//! where little is in the way it stores little more than the path.

use super::ball::Ball;
use crate::{
    distance::guide::Guide,
    error::Result,
    model::{Blocked, Graph, Square, SquareSet},
    resources::{Budget, Reservation},
};

/// After so many equal moves in a row, the probe tries to make many more of them at once.
const STREAK: u8 = 16;
/// The fewest moves that are worth making at once.
const SHORTEST_RUN: usize = 256;
/// A run stops this short of its longest, which leaves room to back up around an obstacle.
const RUN_SLACK: i64 = 64;

/// How a square was reached: by making one move, once or many times over, from its parent.
#[derive(Clone, Copy)]
struct Node {
    parent: usize,
    moves: u64,
    step: u16,
    streak: u8,
}

/// A square whose moves are being tried.
#[derive(Clone, Copy)]
struct Visit {
    position: usize,
    tried: u16,
    /// By how much the threshold has risen since the square was reached.
    rise: u8,
}

pub(super) enum Progress {
    Searching,
    /// A shortest path to the rim ends at this position.
    Arrived(usize),
    Exhausted,
}

pub(super) struct Probe<'a> {
    graph: &'a Graph,
    guide: &'a Guide,
    budget: &'a Budget,
    /// The rim's squares, each after the bound on its distance from the origin, nearest first.
    goals: Vec<(u64, Square)>,
    /// The goal that last kept a square within the threshold, and so the first to try.
    favourite: usize,
    threshold: u64,
    squares: SquareSet,
    nodes: Vec<Node>,
    current: Vec<Visit>,
    postponed: Vec<Visit>,
    effort: usize,
    memory: Reservation,
}

impl<'a> Probe<'a> {
    pub(super) fn new(
        origin: &Square,
        ball: &Ball,
        graph: &'a Graph,
        guide: &'a Guide,
        budget: &'a Budget,
    ) -> Result<Self> {
        let memory = budget.reserve(ball.rim().len() * size_of::<(u64, Square)>())?;
        let mut goals = Vec::with_capacity(ball.rim().len());
        for goal in ball.rim() {
            budget.spend(guide.cost())?;
            goals.push((guide.bound(origin, &goal).unwrap_or(u64::MAX), goal));
        }
        goals.sort_by_key(|&(bound, _)| bound);
        Ok(Self {
            graph,
            guide,
            budget,
            favourite: 0,
            threshold: goals.first().map_or(0, |&(bound, _)| bound),
            goals,
            squares: SquareSet::of_one(origin),
            nodes: vec![Node { parent: 0, moves: 0, step: 0, streak: 0 }],
            current: vec![Visit { position: 0, tried: 0, rise: 0 }],
            postponed: Vec::new(),
            effort: 0,
            memory,
        })
    }

    /// The fewest moves there can be to the rim.
    pub(super) fn at_least(&self) -> u64 {
        self.threshold
    }

    /// Searches on until `effort` has been spent since the probe began.
    pub(super) fn advance(&mut self, effort: usize) -> Result<Progress> {
        while self.effort < effort {
            let Some(visit) = self.current.pop() else {
                if self.postponed.is_empty() {
                    return Ok(Progress::Exhausted);
                }
                std::mem::swap(&mut self.current, &mut self.postponed);
                self.threshold += self.guide.stride();
                continue;
            };
            if let Some(position) = self.resume(visit)? {
                // Nothing else is within the threshold after that many moves.
                if self.nodes[position].moves == self.threshold {
                    return Ok(Progress::Arrived(position));
                }
                self.current.push(Visit { position, tried: 0, rise: 0 });
            }
            // Their vectors may be half full.
            let per_square = 2 * (size_of::<Node>() + size_of::<Visit>());
            let goals = size_of_val(self.goals.as_slice());
            let bytes = goals + self.squares.bytes() + self.nodes.len() * per_square;
            self.budget.track(&mut self.memory, bytes)?;
        }
        Ok(Progress::Searching)
    }

    /// Tries a square's remaining moves until one reaches a new square, and returns its position.
    fn resume(&mut self, mut visit: Visit) -> Result<Option<usize>> {
        let steps = self.graph.moves();
        let here = self.squares.get(visit.position);
        let node = self.nodes[visit.position];
        if node.streak == STREAK {
            self.nodes[visit.position].streak = 0;
            if let Some(run) = self.longest_run(&here, node)? {
                let there = here.plus_times(&steps[usize::from(node.step)], run);
                if let (position, true) = self.squares.insert(&there) {
                    let moves = node.moves + run as u64;
                    self.nodes.push(Node {
                        parent: visit.position,
                        moves,
                        step: node.step,
                        streak: 0,
                    });
                    self.current.push(visit);
                    return Ok(Some(position));
                }
            }
        }
        while usize::from(visit.tried) < steps.len() {
            // The move that led here comes first: it usually still leads on.
            let step = (node.step + visit.tried) % steps.len() as u16;
            visit.tried += 1;
            self.charge(1)?;
            let there = here.plus(&steps[usize::from(step)]);
            // A goal is blocked only where it is the whole rim.
            if (self.graph.board().is_free(&there) || self.goals[0].1 == there)
                && self.squares.position(&there).is_none()
                && self.is_within_threshold(&there, node.moves + 1)?
            {
                let streak = if step == node.step { node.streak % STREAK + 1 } else { 0 };
                self.nodes.push(Node {
                    parent: visit.position,
                    moves: node.moves + 1,
                    step,
                    streak,
                });
                self.current.push(visit);
                return Ok(Some(self.squares.insert(&there).0));
            }
        }
        // A move raises the estimate by at most two.
        if visit.rise < 2 {
            self.postponed.push(Visit {
                tried: 0,
                rise: visit.rise + self.guide.stride() as u8,
                ..visit
            });
        }
        Ok(None)
    }

    fn is_within_threshold(&mut self, square: &Square, moves: u64) -> Result<bool> {
        let Some(left) = self.threshold.checked_sub(moves) else { return Ok(false) };
        // By the triangle inequality, a goal beyond the threshold from the origin can't serve.
        let candidates = self.goals.partition_point(|&(bound, _)| bound <= self.threshold);
        for goal in (self.favourite..candidates).chain(0..self.favourite) {
            self.charge(self.guide.cost())?;
            if self.guide.bound(square, &self.goals[goal].1).is_some_and(|bound| bound <= left) {
                self.favourite = goal;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How often the last move can be repeated within the threshold, if that is very often.
    fn longest_run(&mut self, here: &Square, node: Node) -> Result<Option<i64>> {
        let board = self.graph.board();
        if board.blocked().is_some_and(Blocked::are_dense) {
            return Ok(None);
        }
        let step = &self.graph.moves()[usize::from(node.step)];
        let obstacle_count = board.blocked_count() as usize;
        // The estimate never falls along a path, so the runs that fit are all those up to some length.
        let mut fits = |run: i64| {
            let there = here.plus_times(step, run);
            let moves = node.moves.saturating_add(run as u64);
            Ok(board.admits(&there) && self.is_within_threshold(&there, moves)?)
        };
        let mut run = SHORTEST_RUN.max(obstacle_count) as i64;
        if !fits(run)? {
            return Ok(None);
        }
        while fits(2 * run)? {
            run *= 2;
        }
        for bit in (0..=run.ilog2()).rev() {
            run += if fits(run + (1 << bit))? { 1 << bit } else { 0 };
        }
        self.charge(obstacle_count)?;
        let obstacles = board.blocked().into_iter().flat_map(Blocked::squares);
        let collisions = obstacles.filter_map(|obstacle| obstacle.minus(here).in_steps_of(step));
        let run = collisions.fold(run, i64::min) - RUN_SLACK;
        Ok((run > 1).then_some(run))
    }

    fn charge(&mut self, effort: usize) -> Result<()> {
        self.effort += effort;
        self.budget.spend(effort)
    }

    pub(super) fn moves_to(&self, position: usize) -> u64 {
        self.nodes[position].moves
    }

    pub(super) fn square(&self, position: usize) -> Square {
        self.squares.get(position)
    }

    /// Every square from the one at `position` back to the origin.
    pub(super) fn path_back(&self, mut position: usize) -> Vec<Square> {
        let mut path = vec![self.squares.get(position)];
        while position > 0 {
            let end = self.squares.get(position);
            let node = self.nodes[position];
            let run = (node.moves - self.nodes[node.parent].moves) as i64;
            let step = &self.graph.moves()[usize::from(node.step)];
            path.extend((1..=run).map(|back| end.plus_times(step, -back)));
            position = node.parent;
        }
        path
    }
}
