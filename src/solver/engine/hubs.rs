//! Groups the pairs that must be computed by their hub: the end that they may share work through.
//!
//! For distances, that is whichever of a pair's ends the query names more often. Ways are read back
//! towards their start, so there it is always the start.

use foldhash::HashMap;
use tokio::task::yield_now;

use super::{handle::Solver, pairs::Pairs, plan::Plan, scheduling::PAIRS_PER_TURN, wanted::Wanted};
use crate::{
    error::Result,
    model::{End, Graph},
    resources::{Budget, Kind},
    solver::store::key::Address,
};

/// A pair that neither the cache nor the precheck answered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Miss {
    /// Names its group, and gives that its place among the others.
    hub: u32,
    pub(super) pair: u32,
    /// Which end the hub is.
    pub(super) end: End,
    /// How many pairs of the same hub there are from this one on.
    pub(super) left: u32,
}

impl Miss {
    pub(super) fn alone(pair: usize, end: End) -> Self {
        Self { hub: pair as u32, pair: pair as u32, end, left: 1 }
    }
}

/// A number for the array from a start, or back from a target, at a place in board order. The two are
/// one array only if the moves can be undone.
#[inline(always)]
pub(super) fn hub(graph: &Graph, end: End, index: usize) -> u32 {
    index as u32 | u32::from(end == End::Target && !graph.is_reversible()) << 31
}

impl Solver {
    pub(super) async fn by_hub(
        &self,
        graph: &Graph,
        (wanted, plan): (Wanted, Plan),
        pairs: Pairs<'_>,
        missing: Vec<usize>,
    ) -> Result<Vec<Miss>> {
        let board = graph.board();
        let numbered = board.extent().filter(|all| all.squares().is_some_and(|all| all < 1 << 31));
        let rule = self.parts.policy.break_even(graph, plan);
        let extent = if wanted.is_route() { numbered } else { rule.and(plan.arrays(graph)) };
        let Some(extent) = extent else {
            return Ok(missing.into_iter().map(|pair| Miss::alone(pair, End::Start)).collect());
        };
        let candidates = |&pair: &usize| {
            let ends = pairs.ends(pair);
            if wanted.is_route() {
                return (pair as u32, [extent.index(ends[0]) as u32; 2], false);
            }
            // A blocked target has no array. Mirror images share one.
            let far = if board.is_blocked(ends[1]) { End::Start } else { End::Target };
            let [from, to] =
                [End::Start, far].map(|end| Address::new(graph.leaving(end), extent, ends[end]));
            let is_earned = far == End::Target
                && rule.is_some_and(|rule| rule.pays(self.parts.ledger.spent(&to.key), 0));
            (pair as u32, [from.origin as u32, hub(graph, far, to.origin)], is_earned)
        };
        let mut origins = Vec::with_capacity(missing.len());
        for turn in missing.chunks(PAIRS_PER_TURN) {
            if !origins.is_empty() {
                yield_now().await;
            }
            origins.extend(turn.iter().map(candidates));
        }
        let is_quick = origins.len() <= PAIRS_PER_TURN;
        let kind = Kind::new("sort", [origins.len() as u64, 0]);
        self.run_unless(is_quick, kind, move |budget| sorted_by_hub(&origins, wanted, budget)).await
    }
}

/// From each pair's number, the hubs that its ends could be, and whether its target has earned an array.
fn sorted_by_hub(
    origins: &[(u32, [u32; 2], bool)],
    wanted: Wanted,
    budget: &Budget,
) -> Result<Vec<Miss>> {
    // Two 9-byte slots, in a table that is 7/8 full when it is copied to one of twice the size.
    let _memory = budget.reserve(64 * origins.len())?;
    let mut mentions = HashMap::<u32, u32>::default();
    for origin in origins.iter().flat_map(|(_, ends, _)| ends) {
        budget.spend(1)?;
        *mentions.entry(*origin).or_default() += 1;
    }
    let with_hub = |&(pair, ends, is_earned): &(u32, [u32; 2], bool)| {
        let is_busier = mentions[&ends[1]] + u32::from(is_earned) > mentions[&ends[0]];
        let end = if is_busier { End::Target } else { End::Start };
        Miss { hub: ends[end], pair, end, left: 1 }
    };
    let mut misses: Vec<_> = origins.iter().map(with_hub).collect();
    if wanted.is_distance() {
        // Distances are sent in order as they are found, so each group goes by its first pair.
        let mut firsts = mentions;
        firsts.clear();
        misses.iter_mut().for_each(|miss| miss.hub = *firsts.entry(miss.hub).or_insert(miss.pair));
    }
    misses.sort_unstable();
    for group in misses.chunk_by_mut(|a, b| a.hub == b.hub) {
        group.iter_mut().rev().zip(1..).for_each(|(miss, left)| miss.left = left);
    }
    Ok(misses)
}
