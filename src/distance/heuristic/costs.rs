//! [`Gaps::fewest_moves`] as a cost, in fixed point: Dijkstra's inner loop has no time for divisions.

use crate::{
    distance::gaps::Gaps,
    model::{Graph, Step},
};

const FRACTION_BITS: u32 = 16;

/// A lower bound on the cost between two squares. No move changes it by more than that move costs.
#[derive(Clone, Copy, Default)]
pub(crate) struct CostHeuristic {
    /// The least that a move costs.
    pub(crate) per_move: u64,
    /// The least cost of a square's progress on one axis, and on all together, rounded down.
    per_leg: u64,
    per_leap: u64,
}

impl CostHeuristic {
    /// Where no free square costs less than `least`. The default is zero everywhere.
    pub(crate) fn new(graph: &Graph, least: u8) -> Self {
        let rates = |step: &Step| {
            let gaps =
                step.offset.iter().map(|leg| leg.unsigned_abs()).fold(Gaps::default(), Gaps::and);
            let price = (u64::from(step.weight) * u64::from(least)) << FRACTION_BITS;
            [price / gaps.most, price / gaps.sum]
        };
        let least_rates =
            graph.moves().iter().map(rates).reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]);
        let [per_leg, per_leap] = least_rates.unwrap_or_default();
        Self { per_move: graph.weights()[0] * u64::from(least), per_leg, per_leap }
    }

    #[inline(always)]
    pub(crate) fn between(&self, from: &[i64], to: &[i64]) -> u64 {
        let Gaps { most, sum } = Gaps::between(from, to);
        most.saturating_mul(self.per_leg).max(sum.saturating_mul(self.per_leap)) >> FRACTION_BITS
    }
}
