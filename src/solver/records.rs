//! What searches leave behind, which compute threads add to as well.

use super::{
    cache::{Answer, Cache, Entry, Origin},
    key::{Address, Key},
    ledger::Ledger,
    plan,
};
use crate::model::{Extent, Graph};

pub(super) struct Records {
    pub(super) cache: Cache,
    pub(super) ledger: Ledger,
}

impl Records {
    pub(super) fn new(cache_bytes: usize) -> Self {
        Self { cache: Cache::new(cache_bytes), ledger: Ledger::new() }
    }

    /// What searches from a square have cost since it last had an array.
    pub(super) fn spent(&self, graph: &Graph, extent: &Extent, square: &[i64]) -> u64 {
        self.ledger.spent(&Address::new(graph, extent, square).key)
    }

    /// Keeps the answer of a search, and charges its effort.
    pub(super) fn searched(
        &self,
        graph: &Graph,
        ends: [&[i64]; 2],
        moves: Option<u64>,
        effort: u64,
        origin: Origin,
    ) {
        let answer = Answer { moves, is_from_array: false };
        self.cache.insert(Key::answer(graph, ends), Entry::Answer(answer), origin);
        self.charge(graph, ends, effort);
    }

    /// The array from the start would have saved the effort, and so would the one back from the target.
    pub(super) fn charge(&self, graph: &Graph, ends: [&[i64]; 2], effort: u64) {
        if let Some(extent) = plan::array_box(graph) {
            for (end, square) in ends.into_iter().enumerate() {
                let key = Address::new(graph.leaving(end), extent, square).key;
                self.ledger.charge(&key, plan::PER_PAIR + effort);
            }
        }
    }
}
