//! What searches from each square have cost, which tells when its array is worth making; and the
//! same for each board's tiles.
//!
//! It is a small table that forgets: squares that share a slot wear each other's accounts down, so
//! those that are asked about most are the ones that last. Threads may overwrite each other's
//! updates, too. Either only puts off an array.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::key::Key;

const SLOT_BITS: u32 = 13;
/// A slot has its effort in so many low bits, and its owner's tag in the rest.
const EFFORT_BITS: u32 = 40;
const MOST_EFFORT: u64 = (1 << EFFORT_BITS) - 1;

pub(crate) struct Ledger(Box<[AtomicU64]>);

impl Ledger {
    pub(crate) fn new() -> Self {
        Self((0..1 << SLOT_BITS).map(|_| AtomicU64::new(0)).collect())
    }

    /// The effort that the array or tiles at `key` would have saved.
    pub(crate) fn spent(&self, key: &Key) -> u64 {
        let (slot, tag) = self.slot(key);
        Some(slot.load(Relaxed) ^ tag).filter(|&effort| effort <= MOST_EFFORT).unwrap_or(0)
    }

    pub(crate) fn charge(&self, key: &Key, effort: u64) {
        let (slot, tag) = self.slot(key);
        let old = slot.load(Relaxed);
        let balance = old & MOST_EFFORT;
        let new = if old ^ balance == tag {
            tag | balance.saturating_add(effort).min(MOST_EFFORT)
        } else if effort >= balance {
            tag | effort.min(MOST_EFFORT)
        } else {
            old - effort
        };
        slot.store(new, Relaxed);
    }

    /// Clears an account, so that an array which is evicted must be earned again.
    pub(crate) fn settle(&self, key: &Key) {
        if self.spent(key) > 0 {
            self.slot(key).0.store(0, Relaxed);
        }
    }

    fn slot(&self, key: &Key) -> (&AtomicU64, u64) {
        // Fibonacci hashing: the top bits pick the slot, and the next are the tag.
        let hash = key.summary().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (&self.0[(hash >> (u64::BITS - SLOT_BITS)) as usize], hash << SLOT_BITS & !MOST_EFFORT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::Puzzle;

    #[test]
    fn a_busy_square_outlasts_a_crowd_of_others() {
        let graph = Puzzle::knight(&[1000, 1000]).graph();
        let ledger = Ledger::new();
        let busy = Key::array(&graph, 0);
        for square in 1..500_000 {
            ledger.charge(&Key::array(&graph, square), 10);
            ledger.charge(&busy, if square % 500 == 0 { 10 } else { 0 });
        }
        assert!((9000..10_000).contains(&ledger.spent(&busy)));
        assert!((1..500_000).all(|square| ledger.spent(&Key::array(&graph, square)) <= 10));
        ledger.settle(&busy);
        assert_eq!(ledger.spent(&busy), 0);
    }
}
