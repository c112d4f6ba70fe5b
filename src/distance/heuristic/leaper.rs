//! A lower bound for a leaper that has no formula, such as a compound or one in a box.

use num_integer::Integer;

use super::cones::Cones;
use crate::{
    distance::gaps::Gaps,
    model::{Leaper, Stride},
};

#[derive(Clone, Debug)]
pub(crate) struct LeaperHeuristic {
    /// The legs' common factor, which every offset must have. All else is in units of it.
    pub(super) scale: u64,
    stride: Stride,
    /// Set once the heuristic has been sharpened.
    pub(super) cones: Option<Cones>,
}

impl LeaperHeuristic {
    pub(super) fn new(leaper: &Leaper) -> Self {
        let scale = leaper.leaps().iter().fold(0, |scale, (a, b)| scale.gcd(a).gcd(b));
        let leaps =
            leaper.leaps().iter().map(|(short, long)| [long / scale, (short + long) / scale]);
        Self { scale: scale.into(), stride: Stride::of(leaps), cones: None }
    }

    #[inline(never)]
    pub(super) fn bound(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        let mut gaps = Gaps::default();
        for (from, to) in from.iter().zip(to) {
            let (gap, 0) = from.abs_diff(*to).div_rem(&self.scale) else { return None };
            gaps = gaps.and(gap);
        }
        // There are cones only on the plane, where these are the two offsets.
        let offset = [gaps.most as i64, (gaps.sum - gaps.most) as i64];
        let raise = |cones: &Cones| cones.raise(gaps.fewest_moves(&self.stride), offset);
        let by_cones = self.cones.as_ref().and_then(raise);
        gaps.fewest_by_colour(&self.stride, by_cones.unwrap_or(0) as u64)
    }
}
