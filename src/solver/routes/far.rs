//! Routes by a formula or from both ends, on boards without costs that may be of any size.

use super::found::{Found, Route};
use crate::{
    distance::{
        Formula, Guide, both_ends, paths,
        route::{self, Price},
    },
    error::Result,
    limits::Limit,
    model::{Graph, Square},
    resources::{Budget, Held},
    solver::frame::{Frame, no_path_in_range},
};

pub(super) struct Far<'a> {
    graph: &'a Graph,
    budget: &'a Budget,
    guide: Held<Guide>,
    /// Whether the guide's bounds are the distances.
    is_exact: bool,
}

impl<'a> Far<'a> {
    pub(super) fn new(graph: &'a Graph, budget: &'a Budget) -> Result<Self> {
        let guide = Guide::sharpened(graph, budget)?;
        Ok(Self { graph, budget, guide, is_exact: Formula::exact(graph).is_some() })
    }

    /// The nearest of `ends` within `most` moves, and how far it is. Any square may be blocked.
    pub(super) fn nearest(
        &self,
        start: &Square,
        ends: impl Iterator<Item = Square> + Clone,
        mut most: u64,
    ) -> Result<Option<(Square, u64)>> {
        let guide = &self.guide.value;
        let mut likeliest = None;
        for end in ends.clone() {
            self.budget.spend(guide.cost())?;
            let bound = guide.bound(start, &end).filter(|&bound| bound <= most);
            if let Some(bound) =
                bound.filter(|&bound| likeliest.is_none_or(|(_, least)| bound < least))
            {
                likeliest = Some((end, bound));
            }
        }
        let Some((first, least)) = likeliest.filter(|_| !self.is_exact) else {
            return Ok(likeliest);
        };
        // The likeliest goes first, so that its distance rules out most of the others.
        let mut best = None;
        for end in [first].into_iter().chain(ends.filter(|end| *end != first)) {
            self.budget.spend(guide.cost())?;
            if most < least {
                break;
            }
            if guide.bound(start, &end).is_some_and(|bound| bound <= most)
                && let Some(moves) = self.distance([start, &end], most)?
            {
                paths::check_distance(moves)?;
                best = Some((end, moves));
                most = moves - 1;
            }
        }
        Ok(best)
    }

    /// For ends that are `moves` apart.
    pub(super) fn keep_route<'f>(
        &self,
        ends: [&Square; 2],
        moves: u64,
        index: usize,
        found: &'f mut Found<'_>,
    ) -> Result<&'f mut Route> {
        let steps = found.check_room(moves)?;
        let _memory = self.budget.reserve(steps * size_of::<Square>())?;
        let mut way = self.way(ends, moves, steps)?;
        if way.len() < steps || !way.iter().all(|square| self.graph.board().admits(square)) {
            drop(way);
            let frame = Frame::around(self.graph, ends[0], moves)?;
            let inside = Far::new(&frame.graph, self.budget)?;
            let [start, target] = ends.map(|end| frame.inward(end));
            inside.nearest(&start, [target].into_iter(), moves)?.ok_or_else(no_path_in_range)?;
            way = inside.way([&start, &target], moves, steps)?;
            way.iter_mut().for_each(|square| *square = frame.outward(square));
        }
        found.set(index, Price::of_moves(moves), way.into_iter())
    }

    fn distance(&self, ends: [&Square; 2], most: u64) -> Result<Option<u64>> {
        both_ends::distance_within(self.graph, &self.guide.value, ends, most, self.budget)
    }

    /// The first `steps` squares of the way. Near the largest coordinate it may pass that, or stop short.
    fn way(&self, ends: [&Square; 2], moves: u64, steps: usize) -> Result<Vec<Square>> {
        let Self { graph, budget, guide: Held { value: guide, .. }, .. } = self;
        let [start, target] = ends;
        let mut way = Vec::with_capacity(steps);
        if steps == 0 {
            return Ok(way);
        }
        if !self.is_exact && moves <= Limit::PathMoves.most() {
            let _memory = budget.reserve(2 * (moves as usize + 1) * size_of::<Square>())?;
            way.extend(both_ends::way(graph, guide, ends, budget)?.iter().skip(1).take(steps));
            return Ok(way);
        }
        let is_so_far = |square: &Square, left| -> Result<bool> {
            budget.spend(guide.cost())?;
            Ok(match guide.bound(square, target) {
                _ if !graph.board().admits(square) => false,
                bound if self.is_exact || left == 0 => bound == Some(left),
                Some(bound) if bound <= left && graph.board().is_free(square) => {
                    self.distance([square, target], left)?.is_some()
                }
                _ => false,
            })
        };
        let mut outcome = Ok(());
        let leads_on = |square: &Square, left| {
            outcome.is_ok()
                && is_so_far(square, left).map_err(|error| outcome = Err(error)) == Ok(true)
        };
        way.extend(route::follow(graph, *start, moves, leads_on).take(steps));
        outcome.map(|()| way)
    }
}
