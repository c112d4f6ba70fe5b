//! Searches between two squares of one graph, by the first means that applies.
//!
//! 1. Where obstacles are few, a walk straight down the guide, which proves its bound if it arrives.
//! 2. Floods on the board's tiles.
//! 3. Balls and probes from both ends, where tiles don't suit or don't fit.

use super::{cache::Cache, lease::Lease, plan};
use crate::{
    distance::{
        Guide, both_ends,
        effort::{self, Effort, Outcome},
        paths,
        tiles::{Layout, PackedArray},
    },
    error::{Result, check_limit},
    limits::Limit,
    model::{Graph, Square},
    resources::{Budget, Held},
    text::grouped,
};

/// Keeps what it has set up, for the next pair.
pub(super) struct Between<'a> {
    graph: &'a Graph,
    cache: &'a Cache,
    budget: &'a Budget,
    /// Set where tiles are to be made if they are not there.
    layout: Option<Layout>,
    /// On the caller's thread, it gives up on all that is not quick.
    is_in_place: bool,
    guide: Guide,
    lease: Option<Lease<'a>>,
    sharpened: Option<Held<Guide>>,
}

/// What leads back from a target to its start.
pub(super) enum Way {
    /// A guide that the walk back can follow, and that says how far it is.
    Straight(Guide, u64),
    /// The distances along it, and the target's.
    Flooded(Held<PackedArray>, u64),
    /// The path itself, with the guide that found it.
    Found(Vec<Square>, Held<Guide>),
    Missing,
    GaveUp,
}

impl<'a> Between<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        layout: Option<Layout>,
        cache: &'a Cache,
        budget: &'a Budget,
    ) -> Self {
        let guide = Guide::new(graph);
        Self {
            graph,
            cache,
            budget,
            layout,
            is_in_place: false,
            guide,
            lease: None,
            sharpened: None,
        }
    }

    pub(super) fn in_place(graph: &'a Graph, cache: &'a Cache, budget: &'a Budget) -> Self {
        Self { is_in_place: true, ..Self::new(graph, None, cache, budget) }
    }

    /// For ends that [`plan::glance`] could not settle, and the bound that it gave.
    pub(super) fn distance(
        &mut self,
        ends: [&Square; 2],
        at_least: u64,
        effort: &mut Effort,
    ) -> Result<Outcome> {
        if let Some(moves) = self.straight(ends, at_least, effort)? {
            return Ok(Outcome::Moves(Some(moves)));
        }
        let budget = self.budget;
        if let Some(lease) = self.lease()? {
            return lease.distance(ends, at_least, effort, budget);
        }
        if self.is_in_place {
            return Ok(Outcome::GaveUp);
        }
        let guide = match &mut self.sharpened {
            Some(guide) => guide,
            empty => empty.insert(Guide::sharpened(self.graph, budget)?),
        };
        let outcome = both_ends::distance(self.graph, &guide.value, ends, effort, budget)?;
        if let Outcome::Moves(Some(moves)) = outcome {
            let need = |moves| format!("the distance is {} moves", grouped(moves));
            check_limit(Limit::Distance, moves, need)?;
        }
        Ok(outcome)
    }

    /// The same for a path. Only a search on tiles gives up.
    pub(super) fn way(
        mut self,
        ends: [&Square; 2],
        at_least: u64,
        effort: &mut Effort,
    ) -> Result<Way> {
        if let Some(moves) = self.straight(ends, at_least, effort)? {
            return Ok(Way::Straight(self.guide, moves));
        }
        let budget = self.budget;
        let Some(lease) = self.lease()? else {
            let guide = Guide::sharpened(self.graph, budget)?;
            let path = both_ends::path(self.graph, &guide.value, ends, budget)?;
            return Ok(if path.is_empty() { Way::Missing } else { Way::Found(path, guide) });
        };
        Ok(match lease.distance(ends, at_least, effort, budget)? {
            Outcome::Moves(Some(moves)) => {
                paths::check_path_length(moves)?;
                Way::Flooded(lease.distances_on_the_way(ends, moves, budget)?, moves)
            }
            Outcome::Moves(None) => Way::Missing,
            Outcome::GaveUp => Way::GaveUp,
        })
    }

    fn straight(
        &self,
        ends: [&Square; 2],
        at_least: u64,
        effort: &mut Effort,
    ) -> Result<Option<u64>> {
        let [start, target] = ends;
        let lookups = at_least.saturating_mul(self.guide.cost() as u64);
        if !plan::tries_straight(self.graph, lookups, self.is_in_place) {
            return Ok(None);
        }
        let Some(moves) = self.guide.bound(start, target) else { return Ok(None) };
        effort.add(lookups * effort::LOOKUP);
        let from_start = |square: &Square| self.guide.bound(start, square);
        let arrives = paths::walk_back(self.graph, target, moves, from_start, drop, self.budget)?;
        Ok(arrives.then_some(moves))
    }

    fn lease(&mut self) -> Result<Option<&mut Lease<'a>>> {
        if self.lease.is_none() {
            self.lease = match self.layout {
                Some(layout) => Some(Lease::new(self.graph, layout, self.cache, self.budget)?),
                None if self.is_in_place => Lease::in_place(self.graph, self.cache),
                None => None,
            };
        }
        Ok(self.lease.as_mut())
    }
}
