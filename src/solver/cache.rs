//! A least-recently-used cache of distance arrays and single answers, bounded in bytes.
//!
//! The cache crates either treat their bound as best effort or shard it, so that an array which
//! fits the whole cache may not be kept. One lock around a linked hash map has neither fault, and a
//! hit holds it for one look-up.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use hashlink::LinkedHashMap;
use parking_lot::Mutex;

use crate::{
    distance::DistanceArray,
    model::{Digest, Graph, Square},
};

/// What an entry costs besides its array: a list node of 72 bytes with its key, about 30 for a
/// slot in a table that may be growing, 48 for the array's handle, and the allocator's rounding.
const ENTRY_BYTES: usize = 192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    digest: Digest,
    /// An array's start in board order. `None` for a single answer, whose ends are in the digest.
    start: Option<u32>,
}

impl Key {
    #[inline]
    pub(crate) fn array(graph: &Graph, start: usize) -> Self {
        Self { digest: *graph.digest(), start: Some(start as u32) }
    }

    pub(crate) fn answer(graph: &Graph, start: &Square, target: &Square) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(graph.digest());
        for coordinate in start.min(target).iter().chain(start.max(target).iter()) {
            hasher.update(&coordinate.to_le_bytes());
        }
        Self { digest: hasher.finalize().into(), start: None }
    }

    pub(crate) fn start(&self) -> Option<usize> {
        self.start.map(|start| start as usize)
    }
}

impl Hash for Key {
    /// Part of the digest is enough to pick a bucket; equality still compares all of it.
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from_le_bytes(std::array::from_fn(|byte| self.digest[byte])));
        state.write_u32(self.start.unwrap_or_default());
    }
}

#[derive(Debug)]
pub(crate) enum Entry {
    Array(Arc<DistanceArray>),
    Answer(Option<u64>),
}

impl Entry {
    fn bytes(&self) -> usize {
        ENTRY_BYTES + if let Self::Array(array) = self { array.bytes() } else { 0 }
    }
}

/// The counters of a solver's cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Look-ups answered by an array that was there.
    pub hits: u64,
    /// Look-ups that had to wait for an array.
    pub misses: u64,
    /// Arrays computed. Concurrent misses for one array share one search.
    pub searches: u64,
    /// Entries dropped to make room.
    pub evictions: u64,
    /// Arrays and single answers held.
    pub entries: u64,
    /// The memory that they take, keys included.
    pub bytes: u64,
    /// The most that `bytes` may be.
    pub capacity_bytes: u64,
    /// Look-ups answered by a single answer that was there.
    pub answer_hits: u64,
    /// Look-ups that had to wait for a search from both ends.
    pub answer_misses: u64,
}

#[derive(Debug)]
pub(crate) struct Cache {
    capacity: usize,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    /// Least recently used first.
    entries: LinkedHashMap<Key, Entry, foldhash::fast::RandomState>,
    /// The most entries since the map last gave memory back.
    most_entries: usize,
    stats: CacheStats,
}

impl Cache {
    pub(crate) fn new(capacity: usize) -> Self {
        let entries = LinkedHashMap::default();
        let stats = CacheStats { capacity_bytes: capacity as u64, ..CacheStats::default() };
        Self { capacity, state: Mutex::new(State { entries, most_entries: 0, stats }) }
    }

    /// The bytes of the largest array that would be kept.
    pub(crate) fn largest_array(&self) -> usize {
        self.capacity.saturating_sub(ENTRY_BYTES)
    }

    /// Reads from an array if it is there, and then counts `hits` hits.
    #[inline]
    pub(crate) fn array<T>(
        &self,
        key: &Key,
        hits: u64,
        read: impl FnOnce(&Arc<DistanceArray>) -> T,
    ) -> Option<T> {
        let State { entries, stats, .. } = &mut *self.state.lock();
        let Entry::Array(array) = entries.to_back(key)? else { return None };
        stats.hits += hits;
        Some(read(array))
    }

    /// A single answer if it is there, and then counts `hits` hits.
    pub(crate) fn answer(&self, key: &Key, hits: u64) -> Option<Option<u64>> {
        let State { entries, stats, .. } = &mut *self.state.lock();
        let Entry::Answer(moves) = entries.to_back(key)? else { return None };
        stats.answer_hits += hits;
        Some(*moves)
    }

    /// Keeps an entry unless it is larger than the whole cache.
    pub(crate) fn insert(&self, key: Key, entry: Entry) {
        let bytes = entry.bytes() as u64;
        // Declared before the lock, so that arrays are freed after it is released.
        let mut evicted = Vec::new();
        let State { entries, most_entries, stats } = &mut *self.state.lock();
        if bytes > stats.capacity_bytes || entries.to_back(&key).is_some() {
            return;
        }
        while stats.bytes + bytes > stats.capacity_bytes
            && let Some((_, oldest)) = entries.pop_front()
        {
            stats.bytes -= oldest.bytes() as u64;
            stats.evictions += 1;
            evicted.push(oldest);
        }
        // The map keeps the nodes of evicted entries for reuse, and those are not counted.
        *most_entries = entries.len().max(*most_entries);
        if entries.len() + 64 < *most_entries / 8 * 7 {
            entries.shrink_to_fit();
            *most_entries = 0;
        }
        stats.bytes += bytes;
        entries.insert(key, entry);
        stats.entries = entries.len() as u64;
    }

    pub(crate) fn count(&self, change: impl FnOnce(&mut CacheStats)) {
        change(&mut self.state.lock().stats);
    }

    pub(crate) fn stats(&self) -> CacheStats {
        self.state.lock().stats
    }
}
