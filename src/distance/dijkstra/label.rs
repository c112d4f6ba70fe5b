//! What a search knows of one square, in one word.

use crate::distance::route::Price;

/// The price of going on from a square, which leaves out the square's own cost. So relaxing gives
/// all its neighbours the same candidate label, and one comparison says whether that improves theirs.
///
/// From the top: 35 bits of cost, 28 of the moves plus one, and one that is set until the square
/// has been expanded. That holds any route over 10^8 squares.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label(u64);

const COST_SHIFT: u32 = 29;

impl Label {
    /// The least label, so relaxing never replaces it.
    pub(super) const BLOCKED: Self = Self(0);
    pub(super) const UNREACHED: Self = Self(u64::MAX);
    pub(super) const SOURCE: Self = Self::open(Price { cost: 0, moves: 0 });

    #[inline(always)]
    pub(super) const fn open(price: Price) -> Self {
        Self(price.cost << COST_SHIFT | (price.moves + 1) << 1 | 1)
    }

    /// Returns whether it was open.
    #[inline(always)]
    pub(super) fn close(&mut self) -> bool {
        let was_open = self.0 & 1 == 1;
        self.0 &= !1;
        was_open
    }

    #[inline(always)]
    pub(super) fn is_reached(self) -> bool {
        self != Self::BLOCKED && self != Self::UNREACHED
    }

    /// For a square that is reached: the price from just before landing on it at `cost`.
    #[inline(always)]
    pub(super) fn onward(self, cost: u8) -> Price {
        let moves = (self.0 & ((1 << COST_SHIFT) - 1)) >> 1;
        Price { cost: (self.0 >> COST_SHIFT) + u64::from(cost), moves }
    }
}
