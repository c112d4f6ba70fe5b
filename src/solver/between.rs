//! Searches between two squares of one graph, by the first means that applies.
//!
//! 1. Where obstacles are few, a walk straight down the guide, which proves its bound if it arrives.
//! 2. Floods on the board's tiles.
//! 3. Balls and probes from both ends, where tiles don't suit, don't fit, or have yet to pay.

use super::{kept_board::KeptBoard, key::Key, lease::Lease, plan, records::Records};
use crate::{
    distance::{
        Guide, both_ends,
        effort::{Effort, Outcome},
        paths,
        tiles::{Layout, PackedArray, Pair},
    },
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Held},
};

/// In moves.
const NEAR: u64 = 32;

/// Keeps what it has set up, for the next pair.
pub(super) struct Between<'a> {
    graph: &'a Graph,
    records: &'a Records,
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
        records: &'a Records,
        budget: &'a Budget,
    ) -> Self {
        let guide = Guide::new(graph);
        Self {
            graph,
            records,
            budget,
            layout,
            is_in_place: false,
            guide,
            lease: None,
            sharpened: None,
        }
    }

    pub(super) fn in_place(graph: &'a Graph, records: &'a Records, budget: &'a Budget) -> Self {
        Self { is_in_place: true, ..Self::new(graph, None, records, budget) }
    }

    /// For ends that [`plan::glance`] could not settle, and the bound that it gave.
    pub(super) fn distance(
        &mut self,
        ends: [&Square; 2],
        at_least: u64,
        effort: &mut Effort,
    ) -> Result<Outcome> {
        // The lattice and the cone of the moves take microseconds to check, which only a long search repays.
        let may_be_ruled_out = at_least > NEAR && matches!(self.guide, Guide::Heading(_));
        if may_be_ruled_out && self.guide.aimed(self.graph, ends, self.budget)?.is_none() {
            return Ok(Outcome::Moves(None));
        }
        if let Some(moves) = self.straight(ends, effort)? {
            return Ok(Outcome::Moves(Some(moves)));
        }
        if let outcome @ Outcome::Moves(_) = self.before_tiles(ends, effort)? {
            return Ok(outcome);
        }
        let budget = self.budget;
        if let Some(lease) = self.lease()? {
            return lease.distance(ends, at_least, effort, budget);
        }
        if self.is_in_place { Ok(Outcome::GaveUp) } else { self.by_both_ends(ends, effort) }
    }

    /// Spares a near pair on a large, new board the making of its tiles.
    fn before_tiles(&mut self, ends: [&Square; 2], effort: &mut Effort) -> Result<Outcome> {
        let Records { cache, ledger } = self.records;
        let (Some(layout), None) = (&self.layout, &self.lease) else { return Ok(Outcome::GaveUp) };
        let key = Key::board(self.graph);
        let Some(allowed) = plan::effort_before_tiles(layout, ledger.spent(&key))
            .filter(|_| cache.board(&key).is_none())
        else {
            return Ok(Outcome::GaveUp);
        };
        let mut trial = Effort::up_to(allowed);
        let outcome = self.by_both_ends(ends, &mut trial)?;
        ledger.charge(&key, trial.spent());
        effort.add(trial.spent());
        Ok(outcome)
    }

    fn by_both_ends(&mut self, ends: [&Square; 2], effort: &mut Effort) -> Result<Outcome> {
        let guide = match &mut self.sharpened {
            Some(guide) => guide,
            empty => empty.insert(Guide::sharpened(self.graph, self.budget)?),
        };
        let outcome = both_ends::distance(self.graph, &guide.value, ends, effort, self.budget)?;
        if let Outcome::Moves(Some(moves)) = outcome {
            paths::check_distance(moves)?;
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
        if let Some(moves) = self.straight(ends, effort)? {
            return Ok(Way::Straight(self.guide, moves));
        }
        let budget = self.budget;
        if let Some(layout) = &self.layout {
            budget.expect(KeptBoard::least_bytes(self.graph, layout) + Pair::path_bytes(layout))?;
        }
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

    fn straight(&self, ends: [&Square; 2], effort: &mut Effort) -> Result<Option<u64>> {
        let lookups = plan::straight_lookups(self.graph, self.is_in_place);
        paths::straight(self.graph, &self.guide, ends, lookups, effort, self.budget)
    }

    fn lease(&mut self) -> Result<Option<&mut Lease<'a>>> {
        let Records { cache, ledger } = self.records;
        if self.lease.is_none() {
            self.lease = match self.layout {
                Some(layout) => {
                    // Tiles that are not kept, or are evicted, must be earned again.
                    ledger.settle(&Key::board(self.graph));
                    match Lease::new(self.graph, layout, cache, self.budget) {
                        // The planner can't know of the memory that the request itself holds.
                        Err(error) if error.is_past_work_memory() => {
                            self.layout = None;
                            None
                        }
                        lease => Some(lease?),
                    }
                }
                None if self.is_in_place => Lease::in_place(self.graph, cache),
                None => None,
            };
        }
        Ok(self.lease.as_mut())
    }
}
