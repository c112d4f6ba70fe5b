//! [`Gaps::fewest_moves`] times the least cost of a square, in fixed point: Dijkstra's inner loop
//! has no time for divisions.

use crate::{
    distance::gaps::Gaps,
    model::{Square, Stride},
};

const FRACTION_BITS: u32 = 16;

/// A lower bound on the cost from a square to a goal. It changes by at most `per_move` with each move.
#[derive(Clone, Copy)]
pub(crate) struct CostHeuristic {
    goal: Square,
    pub(crate) per_move: u64,
    /// The least cost of a square's progress on one axis, and on all together, rounded down.
    per_leg: u64,
    per_leap: u64,
}

impl CostHeuristic {
    /// Where no free square costs less than `least`, on a board of at most 10^8 squares.
    pub(crate) fn towards(goal: Square, stride: &Stride, least: u8) -> Self {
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
    pub(crate) fn none() -> Self {
        Self { goal: [0, 0].into(), per_move: 0, per_leg: 0, per_leap: 0 }
    }

    #[inline(always)]
    pub(crate) fn from(&self, square: &[i64]) -> u64 {
        let Gaps { most, sum } = Gaps::between(square, self.goal.padded());
        (most * self.per_leg).max(sum * self.per_leap) >> FRACTION_BITS
    }
}
