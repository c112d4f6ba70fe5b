//! What a search knows of one square, in one word.

use crate::distance::route::Price;

/// The best price so far between a square and a source. One comparison says whether another is better.
///
/// From the top: 35 bits of cost, 28 of the moves plus one, and one that is set until the square
/// has been expanded.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Label(u64);

const COST_SHIFT: u32 = 29;

impl Label {
    /// The least label, so relaxing never replaces it.
    pub(super) const BLOCKED: Self = Self(0);
    pub(super) const UNREACHED: Self = Self(u64::MAX);
    pub(super) const SOURCE: Self = Self(3);

    /// The open label that is one move on from this, at `price`. Unless it `COUNTS` them, any number of moves
    /// counts as one.
    #[inline(always)]
    pub(super) fn after<const COUNTS: bool>(self, price: u64) -> Self {
        let base =
            if COUNTS { self.0 | 1 } else { self.0 >> COST_SHIFT << COST_SHIFT | Self::SOURCE.0 };
        Self(base + (price << COST_SHIFT) + 2)
    }

    /// As an array keeps it. Zero is [`Self::UNREACHED`] there, so that fresh memory needs no filling.
    #[inline(always)]
    pub(super) fn to_cell(self) -> u64 {
        !self.0
    }

    #[inline(always)]
    pub(super) fn of_cell(cell: u64) -> Self {
        Self(!cell)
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

    /// For a square that is reached.
    #[inline(always)]
    pub(super) fn price(self) -> Price {
        Price { cost: self.0 >> COST_SHIFT, moves: ((self.0 & ((1 << COST_SHIFT) - 1)) >> 1) - 1 }
    }
}
