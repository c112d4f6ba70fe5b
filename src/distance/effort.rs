//! The cost of searching, in units of roughly a nanosecond.
//!
//! It is counted and not timed, so that the same queries lead to the same choices on any machine.

use crate::model::Graph;

/// Of one look-up in a hash table of squares, with the arithmetic around it.
pub(crate) const LOOKUP: u64 = 16;

/// Of a search that takes so many squares one at a time.
pub(crate) fn of_plain_search(graph: &Graph, squares: u64) -> u64 {
    squares * graph.lookups() as u64
}

/// What a search between two squares has cost, and may.
pub(crate) struct Effort {
    spent: u64,
    allowed: u64,
}

impl Effort {
    pub(crate) fn up_to(allowed: u64) -> Self {
        Self { spent: 0, allowed }
    }

    pub(crate) fn unlimited() -> Self {
        Self::up_to(u64::MAX)
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub(crate) fn add(&mut self, effort: u64) {
        self.spent += effort;
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.spent > self.allowed
    }
}

/// How a search between two squares ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// `None` where the target can't be reached.
    Moves(Option<u64>),
    /// Its effort was used up.
    GaveUp,
}
