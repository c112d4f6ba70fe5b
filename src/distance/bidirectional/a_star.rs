//! A* from one end to the frontier of the breadth-first search from the other.
//!
//! It dives depth first through the squares whose estimate is within a threshold, and raises the
//! threshold only once they are all used up. So a square is first reached by a shortest path, and
//! where little is in the way it stores little more than the path.

use std::collections::BTreeMap;

use super::bfs_side::BfsSide;
use crate::{
    distance::heuristic::{Heuristic, MOST_MOVES},
    error::{Error, Result},
    limits::Limit,
    model::{Blocked, End, Graph, Square, SquareSet},
    resources::{Budget, Reservation},
    text::grouped,
};

/// After so many equal moves in a row, the search tries to make many more of them at once.
const STREAK: u8 = 16;
/// The fewest moves that are worth making at once.
const SHORTEST_RUN: usize = 256;
/// A run stops this short of its longest, which leaves room to back up around an obstacle.
const RUN_SLACK: i64 = 64;

/// The estimate of a square from which no goal can be reached.
const NEVER: u64 = u64::MAX;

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
    /// The least threshold that may let in one of the moves that were turned down.
    soonest: u64,
}

impl Visit {
    fn new(position: usize) -> Self {
        Self { position, tried: 0, soonest: NEVER }
    }
}

pub(super) enum Progress {
    Searching,
    /// A shortest path to the frontier ends at this position.
    Arrived(usize),
    Exhausted,
}

pub(super) struct AStar<'a> {
    /// Reversed, for a search from the target. The heuristic is not.
    graph: &'a Graph,
    heuristic: &'a Heuristic,
    from: End,
    budget: &'a Budget,
    /// The frontier's squares, each after the bound on its distance from the origin, nearest first.
    goals: Vec<(u64, Square)>,
    /// The goal that last kept a square within the threshold, and so the first to try.
    favourite: usize,
    threshold: u64,
    squares: SquareSet,
    nodes: Vec<Node>,
    current: Vec<Visit>,
    /// The positions to visit again, by the threshold at which that is of use.
    postponed: BTreeMap<u64, Vec<usize>>,
    effort: usize,
    memory: Reservation,
}

impl<'a> AStar<'a> {
    pub(super) fn new(
        origin: &Square,
        side: &BfsSide<'_>,
        from: End,
        graph: &'a Graph,
        heuristic: &'a Heuristic,
        budget: &'a Budget,
    ) -> Result<Self> {
        let memory = budget.reserve(side.frontier().len() * size_of::<(u64, Square)>())?;
        let mut goals = Vec::with_capacity(side.frontier().len());
        for goal in side.frontier() {
            budget.spend(heuristic.cost())?;
            goals.push((bound(heuristic, from, origin, &goal).unwrap_or(NEVER), goal));
        }
        goals.sort_by_key(|&(bound, _)| bound);
        Ok(Self {
            graph: graph.leaving(from),
            heuristic,
            from,
            budget,
            favourite: 0,
            threshold: goals.first().map_or(0, |&(bound, _)| bound),
            goals,
            squares: SquareSet::of_one(origin),
            nodes: vec![Node { parent: 0, moves: 0, step: 0, streak: 0 }],
            current: vec![Visit::new(0)],
            postponed: BTreeMap::new(),
            effort: 0,
            memory,
        })
    }

    /// The fewest moves there can be to the frontier.
    pub(super) fn at_least(&self) -> u64 {
        self.threshold
    }

    /// Searches on until `effort` has been spent since the search began.
    pub(super) fn advance(&mut self, effort: usize) -> Result<Progress> {
        while self.effort < effort {
            let Some(visit) = self.current.pop() else {
                let Some((threshold, positions)) = self.postponed.pop_first() else {
                    return Ok(Progress::Exhausted);
                };
                self.threshold = threshold;
                self.current.extend(positions.into_iter().map(Visit::new));
                continue;
            };
            if (MOST_MOVES..NEVER).contains(&self.threshold) {
                let need = format!("any path has at least {} moves", grouped(MOST_MOVES));
                return Err(Error::past(Limit::Distance, Some(MOST_MOVES), need));
            }
            if let Some(position) = self.resume(visit)? {
                // Nothing else is within the threshold after that many moves.
                if self.nodes[position].moves == self.threshold {
                    return Ok(Progress::Arrived(position));
                }
                self.current.push(Visit::new(position));
            }
            // Their vectors may be half full.
            let per_square = 2 * (size_of::<Node>() + size_of::<Visit>());
            let goals = size_of_val(self.goals.as_slice());
            // A threshold has its entry in a tree that may be half full, and a vector of at least four.
            let thresholds = self.postponed.len() * 112;
            let bytes = goals + thresholds + self.squares.bytes() + self.nodes.len() * per_square;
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
                let there = here.plus_times(&steps[usize::from(node.step)].offset, run);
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
            let step = node.step + visit.tried;
            let step = step.checked_sub(steps.len() as u16).unwrap_or(step);
            visit.tried += 1;
            let made = &steps[usize::from(step)];
            self.charge(1 + made.ways.iter().map(Vec::len).sum::<usize>())?;
            let there = here.plus(&made.offset);
            let board = self.graph.board();
            // A goal is blocked only where it is the whole frontier.
            if (board.is_free(&there) || self.goals[0].1 == there)
                && self.squares.position(&there).is_none()
                && made.is_clear(board, &here)
            {
                if let Some(needed) = self.threshold_needed(&there, node.moves + 1)? {
                    visit.soonest = visit.soonest.min(needed);
                    continue;
                }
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
        if visit.soonest < NEVER {
            self.postponed.entry(visit.soonest).or_default().push(visit.position);
        }
        Ok(None)
    }

    /// `None` if a square that is reached in so many moves is within the threshold. Otherwise a
    /// higher one, below which it is not.
    fn threshold_needed(&mut self, square: &Square, moves: u64) -> Result<Option<u64>> {
        if moves > self.threshold {
            return Ok(Some(moves.min(MOST_MOVES)));
        }
        // By the triangle inequality, a goal beyond the threshold from the origin can't serve.
        let candidates = self.goals.partition_point(|&(bound, _)| bound <= self.threshold);
        let mut needed = self.goals.get(candidates).map_or(NEVER, |&(bound, _)| bound);
        for goal in (self.favourite..candidates).chain(0..self.favourite) {
            self.charge(self.heuristic.cost())?;
            let left = bound(self.heuristic, self.from, square, &self.goals[goal].1);
            let Some(left) = left else { continue };
            let estimate = moves.saturating_add(left).min(MOST_MOVES);
            if estimate <= self.threshold {
                self.favourite = goal;
                return Ok(None);
            }
            needed = needed.min(estimate);
        }
        Ok(Some(needed))
    }

    /// How often the last move can be repeated within the threshold, if that is very often.
    fn longest_run(&mut self, here: &Square, node: Node) -> Result<Option<i64>> {
        let board = self.graph.board();
        if board.blocked().is_some_and(Blocked::are_dense) {
            return Ok(None);
        }
        let made = &self.graph.moves()[usize::from(node.step)];
        let step = &made.offset;
        let over = match made.clear_way(board, here) {
            None if !made.ways.is_empty() => return Ok(None),
            way => way.unwrap_or_default(),
        };
        let obstacle_count = board.blocked_count() as usize;
        // The estimate never falls along a path, so the runs that fit are all those up to some length.
        let mut fits = |run: i64| -> Result<bool> {
            let there = here.plus_times(step, run);
            let moves = node.moves.saturating_add(run as u64);
            let is_on_board = |over| board.contains(&there.plus_times(step, -1).plus(over));
            Ok(board.admits(&there)
                && over.iter().all(is_on_board)
                && self.threshold_needed(&there, moves)?.is_none())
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
        // What the run lands on is one line of squares, and so is each that it passes over.
        for first in [step].into_iter().chain(over) {
            self.charge(obstacle_count)?;
            let before_first = here.plus(&first.minus(step));
            let obstacles = board.blocked().into_iter().flat_map(Blocked::squares);
            let collisions = obstacles.filter_map(|at| at.minus(&before_first).in_steps_of(step));
            run = collisions.fold(run, i64::min);
        }
        run -= RUN_SLACK;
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
            let step = &self.graph.moves()[usize::from(node.step)].offset;
            path.extend((1..=run).map(|back| end.plus_times(step, -back)));
            position = node.parent;
        }
        path
    }
}

/// The fewest moves there can be from where a search is to one of its goals.
#[inline]
fn bound(heuristic: &Heuristic, from: End, here: &Square, goal: &Square) -> Option<u64> {
    if from == End::Target { heuristic.bound(goal, here) } else { heuristic.bound(here, goal) }
}
