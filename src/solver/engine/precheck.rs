//! What is known of a pair without a search: an answer in the cache, or what arithmetic settles.

use std::sync::Arc;

use super::{handle::Parts, plan::Plan, wanted::Wanted};
use crate::{
    distance::Heuristic,
    model::Graph,
    solver::store::key::{Address, Key},
};

#[derive(Clone, Copy)]
pub(super) enum Precheck {
    /// The fewest moves, or `None` where there is no way.
    Known { moves: Option<u64>, is_cached: bool },
    /// Holds a lower bound on the distance.
    AtLeast(u64),
}

impl Precheck {
    /// The distance, if that leaves nothing more to find out.
    #[inline]
    pub(super) fn settles(self, wanted: Wanted) -> Option<Option<u64>> {
        let Self::Known { moves, .. } = self else { return None };
        let has_no_squares = moves.is_none() || (moves == Some(0) && wanted.is_route());
        (wanted.is_distance() || has_no_squares).then_some(moves)
    }
}

pub(super) struct Prechecker<'a> {
    parts: &'a Parts,
    graph: &'a Graph,
    wanted: Wanted,
    plan: Plan,
    heuristic: Option<Heuristic>,
}

impl<'a> Prechecker<'a> {
    pub(super) fn new(parts: &'a Parts, graph: &'a Graph, wanted: Wanted, plan: Plan) -> Self {
        Self { parts, graph, wanted, plan, heuristic: None }
    }

    /// Settles equal ends, a blocked end, and one that is too far, or of a colour or in a direction that
    /// the piece never gets to. An answer from the cache counts as so many `hits`.
    #[inline]
    pub(super) fn check(&mut self, ends: [&[i64]; 2], hits: u64) -> Precheck {
        let Self { parts, graph, wanted, plan, .. } = *self;
        let board = graph.board();
        let [start, target] = ends;
        // The reply will name BFS as its method, so only an answer from an array will do.
        let needs_array = wanted.is_distance() && matches!(plan, Plan::Array { .. });
        // What the cache holds is for free ends, so a route with a blocked one skips it.
        if !(matches!(plan, Plan::Formula(_))
            || wanted.is_route() && ends.iter().any(|end| board.is_blocked(end)))
        {
            // A way can't be read from its target's array, but that still gives its length.
            let from_target = || {
                let extent = plan.arrays(graph).filter(|_| !wanted.is_distance())?;
                let Address { key, mirror, .. } = Address::new(graph.reversed(), extent, target);
                Some(parts.cache.array(&key, 0, Arc::clone)?.get(mirror.index(start)))
            };
            if let Some(moves) = parts
                .cache
                .answer(&Key::answer(graph, ends), hits, needs_array)
                .or_else(from_target)
            {
                return Precheck::Known { moves, is_cached: true };
            }
        }
        if needs_array {
            return Precheck::AtLeast(0);
        }
        let is_shut =
            start != target && wanted.landing_end().is_some_and(|end| board.is_blocked(ends[end]));
        let heuristic = self.heuristic.get_or_insert_with(|| Heuristic::quick(graph));
        match heuristic
            .bound(start, target)
            .filter(|&moves| !is_shut && moves <= wanted.most_moves(graph))
        {
            Some(moves @ 1..) => Precheck::AtLeast(moves),
            moves => Precheck::Known { moves, is_cached: false },
        }
    }
}
