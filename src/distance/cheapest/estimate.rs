//! A lower bound on the cost between a square and a goal, in two multiplications.

use crate::model::{Square, Stride};

const FRACTION_BITS: u32 = 16;

/// Changes by at most `per_move` with each move.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    goal: Square,
    pub(super) per_move: u64,
    /// The least cost of a square's progress on one axis, and on all together, rounded down.
    per_leg: u64,
    per_leap: u64,
}

impl Estimate {
    /// Where no free square costs less than `least`, on a board of at most 10^8 squares.
    pub(super) fn towards(goal: Square, stride: &Stride, least: u8) -> Self {
        let per_move = u64::from(least);
        let per = |squares: u32| (per_move << FRACTION_BITS) / u64::from(squares);
        Self {
            goal,
            per_move,
            per_leg: per(stride.longest_leg),
            per_leap: per(stride.longest_leap),
        }
    }

    /// Zero everywhere, on any board.
    pub(super) fn none() -> Self {
        Self { goal: [0, 0].into(), per_move: 0, per_leg: 0, per_leap: 0 }
    }

    #[inline(always)]
    pub(super) fn from(&self, square: &[i64]) -> u64 {
        let gaps = square.iter().zip(self.goal.padded()).map(|(at, goal)| at.abs_diff(*goal));
        let (most, sum) = gaps.fold((0, 0), |(most, sum), gap| (gap.max(most), sum + gap));
        (most * self.per_leg).max(sum * self.per_leap) >> FRACTION_BITS
    }
}
