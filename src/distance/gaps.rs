//! The bound that all heuristics build on: no move covers more than the piece's longest leg on one
//! axis, nor more than its longest leap on all axes together.

use crate::model::Stride;

/// How far apart two places are: the Chebyshev distance, and the Manhattan distance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gaps {
    pub(super) most: u64,
    pub(super) sum: u64,
}

impl Gaps {
    #[inline(always)]
    pub(crate) fn between(from: &[i64], to: &[i64]) -> Self {
        from.iter().zip(to).map(|(from, to)| from.abs_diff(*to)).fold(Self::default(), Self::and)
    }

    /// With the gap on one more axis.
    #[inline(always)]
    pub(crate) fn and(self, gap: u64) -> Self {
        Self { most: self.most.max(gap), sum: self.sum + gap }
    }

    #[inline]
    pub(crate) fn fewest_moves(self, stride: &Stride) -> u64 {
        let by_legs = self.most.div_ceil(stride.longest_leg.into());
        by_legs.max(self.sum.div_ceil(stride.longest_leap.into()))
    }

    /// The same, raised to `at_least` and then to a count that ends on the right colour, if any does.
    #[inline]
    pub(super) fn fewest_by_colour(self, stride: &Stride, at_least: u64) -> Option<u64> {
        let moves = self.fewest_moves(stride).max(at_least);
        let parity = if stride.alternates_colours { (moves ^ self.sum) % 2 } else { 0 };
        (!stride.keeps_colour || self.sum.is_multiple_of(2)).then_some(moves + parity)
    }
}
