//! A least-recently-used cache of distance arrays, answers, maps and tiles, bounded in bytes.
//!
//! The cache crates either treat their bound as best effort or shard it, so that an array which
//! fits the whole cache may not be kept. One lock around linked hash maps has neither fault, and a
//! hit holds it for one look-up.
//!
//! An array or map is not evicted while it is being read, since that would free nothing. So it is counted
//! here, once, however many read it.

use std::{any::Any, sync::Arc};

use hashlink::LinkedHashMap;
use parking_lot::Mutex;

use super::{
    key::{FieldKey, Key},
    prepared::PreparedMap,
};
use crate::{
    distance::{DistanceArray, cost_field::Prices},
    model::Board,
};

/// What an entry costs besides its array: a list node of 96 bytes with its key, about 30 for a
/// slot in a table that may be growing, 48 for the array's handle, and the allocator's rounding.
const ENTRY_BYTES: usize = 192;

/// What batches made, and nobody has used since, is evicted first while it is over one part in so
/// many of the cache.
const BATCH_SHARE: usize = 8;

pub(crate) enum Entry {
    Array(Arc<DistanceArray>),
    /// With its exact key.
    CostField(Arc<Prices>, Box<Key>),
    /// It may have been read from an array that was too large to keep.
    Answer {
        moves: Option<u64>,
        is_from_array: bool,
    },
    /// An answer about a whole board, such as a count of tours, with its bytes.
    Outcome(Arc<dyn Any + Send + Sync>, usize),
    /// With its bytes when it was put in. One that has grown is put in again.
    Prepared(Arc<PreparedMap>, usize),
    /// A mask or costs that callers name by a hash.
    Map(Box<Board>),
}

impl Entry {
    fn bytes(&self) -> usize {
        ENTRY_BYTES
            + match self {
                Self::Array(array) => array.bytes(),
                Self::CostField(prices, _) => prices.bytes() + size_of::<Key>(),
                Self::Answer { .. } => 0,
                Self::Outcome(_, bytes) | Self::Prepared(_, bytes) => *bytes,
                Self::Map(map) => size_of::<Board>() + map.bytes(),
            }
    }

    /// Under the cache's lock, an entry that nobody else holds can't gain a reader.
    fn is_being_read(&self) -> bool {
        match self {
            Self::Array(array) => Arc::strong_count(array) > 1,
            Self::CostField(prices, _) => Arc::strong_count(prices) > 1,
            Self::Map(map) => map.is_shared(),
            Self::Outcome(outcome, _) => Arc::strong_count(outcome) > 1,
            Self::Answer { .. } | Self::Prepared(..) => false,
        }
    }
}

/// What an entry was made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Query,
    Batch,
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
    /// Arrays, single answers, maps and boards held.
    pub entries: u64,
    /// The memory that they take, keys included.
    pub bytes: u64,
    /// The most that `bytes` may be.
    pub capacity_bytes: u64,
    /// Look-ups that found a single answer, or an answer about a whole board.
    pub answer_hits: u64,
    /// Look-ups that had to wait for a search between two squares, or an answer about a whole board.
    pub answer_misses: u64,
}

pub(crate) struct Cache {
    capacity: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    in_use: Shelf,
    from_batches: Shelf,
    stats: CacheStats,
}

#[derive(Default)]
struct Shelf {
    /// Least recently used first.
    entries: LinkedHashMap<Key, Entry, foldhash::fast::RandomState>,
    bytes: usize,
    /// The most entries since the map last gave memory back.
    most_entries: usize,
}

impl Cache {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, state: Mutex::default() }
    }

    /// The bytes of the largest array that would be kept.
    pub(crate) fn largest_array(&self) -> usize {
        self.capacity.saturating_sub(ENTRY_BYTES)
    }

    /// The same for a prepared map, which must leave room for the answers.
    pub(crate) fn largest_prepared(&self) -> usize {
        self.largest_array() / 2
    }

    /// Reads from an array if it is there, and then counts `hits` hits.
    #[inline]
    pub(crate) fn array<T>(
        &self,
        key: &Key,
        hits: u64,
        read: impl FnOnce(&Arc<DistanceArray>) -> T,
    ) -> Option<T> {
        self.state.lock().read(key, |entry, stats| {
            let Entry::Array(array) = entry else { return None };
            stats.hits += hits;
            Some(read(array))
        })
    }

    /// The same for a cost field.
    pub(crate) fn cost_field(&self, key: &FieldKey, hits: u64) -> Option<Arc<Prices>> {
        let read = |entry: &Entry, stats: &mut CacheStats| match entry {
            Entry::CostField(prices, exact) if **exact == key.exact => {
                stats.hits += hits;
                Some(Arc::clone(prices))
            }
            _ => None,
        };
        let mut state = self.state.lock();
        key.places.iter().find_map(|place| state.read(place, read))
    }

    /// Returns whether it is kept.
    pub(crate) fn keep_cost_field(&self, key: &FieldKey, prices: &Arc<Prices>) -> bool {
        // The field of one tick is seldom asked for again, and must not push out other levels.
        let origin = if key.is_edited { Origin::Batch } else { Origin::Query };
        let entry = || Entry::CostField(Arc::clone(prices), Box::new(key.exact));
        key.places.into_iter().any(|place| self.insert(place, entry(), origin))
    }

    /// The distance between two squares if it is there, and then counts `hits` hits. If the caller
    /// `needs_array`, it must have been read from one.
    pub(crate) fn answer(&self, key: &Key, hits: u64, needs_array: bool) -> Option<Option<u64>> {
        self.state.lock().read(key, |entry, stats| match *entry {
            Entry::Answer { moves, is_from_array } if is_from_array || !needs_array => {
                stats.answer_hits += hits;
                Some(moves)
            }
            _ => None,
        })
    }

    /// The same for an answer about a whole board.
    pub(crate) fn outcome(&self, key: &Key, hits: u64) -> Option<Arc<dyn Any + Send + Sync>> {
        self.state.lock().read(key, |entry, stats| {
            let Entry::Outcome(outcome, _) = entry else { return None };
            stats.answer_hits += hits;
            Some(Arc::clone(outcome))
        })
    }

    pub(crate) fn map(&self, key: &Key) -> Option<Board> {
        self.state.lock().read(key, |entry, _| match entry {
            Entry::Map(map) => Some(Board::clone(map)),
            _ => None,
        })
    }

    pub(crate) fn prepared(&self, key: &Key) -> Option<Arc<PreparedMap>> {
        self.state.lock().prepared(key)
    }

    /// Counts a new scratch space of so many `bytes` to the prepared `map`, and keeps that, if they fit.
    /// Returns whether they did. One that another thread put there first takes the place of `map`.
    pub(crate) fn grow_prepared(&self, key: Key, map: &mut Arc<PreparedMap>, bytes: usize) -> bool {
        if bytes < self.largest_prepared() {
            *map = self.keep_prepared(key, Arc::clone(map));
        }
        let fits = map.try_grow(bytes, self.largest_prepared());
        if fits {
            self.keep_prepared(key, Arc::clone(map));
        }
        fits
    }

    /// Keeps a prepared map at its present size, if it is small enough. One that another thread put there
    /// first stays instead, and is returned.
    pub(crate) fn keep_prepared(&self, key: Key, map: Arc<PreparedMap>) -> Arc<PreparedMap> {
        let mut state = self.state.lock();
        let map = state.prepared(&key).unwrap_or(map);
        let bytes = map.bytes();
        if bytes <= self.largest_prepared() {
            let entry = Entry::Prepared(Arc::clone(&map), bytes);
            let _outcome = state.insert(key, entry, Origin::Query, self.capacity);
            drop(state);
        }
        map
    }

    /// Keeps an entry, in the place of any with its key, if room can be made. Returns whether it did.
    pub(crate) fn insert(&self, key: Key, entry: Entry, origin: Origin) -> bool {
        let (is_kept, _dropped) = self.state.lock().insert(key, entry, origin, self.capacity);
        is_kept
    }

    pub(crate) fn count(&self, change: impl FnOnce(&mut CacheStats)) {
        change(&mut self.state.lock().stats);
    }

    pub(crate) fn stats(&self) -> CacheStats {
        let State { in_use, from_batches, stats } = &*self.state.lock();
        CacheStats {
            entries: (in_use.entries.len() + from_batches.entries.len()) as u64,
            bytes: (in_use.bytes + from_batches.bytes) as u64,
            capacity_bytes: self.capacity as u64,
            ..*stats
        }
    }
}

impl State {
    /// Returns whether it kept the entry, and what it drops, to be freed once the lock is released.
    fn insert(
        &mut self,
        key: Key,
        entry: Entry,
        mut origin: Origin,
        capacity: usize,
    ) -> (bool, Vec<Entry>) {
        let bytes = entry.bytes();
        let old = self.in_use.entries.get(&key).or_else(|| self.from_batches.entries.get(&key));
        if bytes > capacity
            || old.is_some_and(Entry::is_being_read)
            || !self.can_make_room(bytes, capacity)
        {
            return (false, vec![entry]);
        }
        let replaces = old.is_some();
        let Self { in_use, from_batches, stats } = self;
        let mut dropped = Vec::new();
        if replaces {
            dropped.extend(in_use.remove(&key).inspect(|_| origin = Origin::Query));
            dropped.extend(from_batches.remove(&key));
        }
        let incoming = if origin == Origin::Batch { bytes } else { 0 };
        let mut being_read = Vec::new();
        let mut room = capacity;
        while in_use.bytes + from_batches.bytes + bytes > room {
            let oldest = if from_batches.bytes + incoming > capacity / BATCH_SHARE {
                from_batches.remove_oldest().or_else(|| in_use.remove_oldest())
            } else {
                in_use.remove_oldest().or_else(|| from_batches.remove_oldest())
            };
            let Some((key, oldest)) = oldest else { break };
            if oldest.is_being_read() {
                room -= oldest.bytes();
                being_read.push((key, oldest));
            } else {
                dropped.push(oldest);
                stats.evictions += 1;
            }
        }
        being_read.into_iter().for_each(|(key, entry)| _ = in_use.insert(key, entry));
        if origin == Origin::Batch { from_batches } else { in_use }.insert(key, entry);
        (true, dropped)
    }

    /// Whether `bytes` would fit once the entries that nobody is reading had gone.
    fn can_make_room(&self, bytes: usize, capacity: usize) -> bool {
        let Self { in_use, from_batches, .. } = self;
        let mut lacking = (in_use.bytes + from_batches.bytes + bytes).saturating_sub(capacity);
        let entries = from_batches.entries.values().chain(in_use.entries.values());
        let mut free_to_go = entries.filter(|entry| !entry.is_being_read());
        while lacking > 0
            && let Some(entry) = free_to_go.next()
        {
            lacking = lacking.saturating_sub(entry.bytes());
        }
        lacking == 0
    }

    fn prepared(&mut self, key: &Key) -> Option<Arc<PreparedMap>> {
        self.read(key, |entry, _| match entry {
            Entry::Prepared(map, _) => Some(Arc::clone(map)),
            _ => None,
        })
    }

    /// Makes the entry the most recently used.
    #[inline]
    fn read<T>(
        &mut self,
        key: &Key,
        read: impl FnOnce(&Entry, &mut CacheStats) -> Option<T>,
    ) -> Option<T> {
        let entry = match self.in_use.entries.to_back(key) {
            Some(entry) => entry,
            None => self.in_use.insert(*key, self.from_batches.remove(key)?),
        };
        read(entry, &mut self.stats)
    }
}

impl Shelf {
    /// For a key that is not there.
    fn insert(&mut self, key: Key, entry: Entry) -> &mut Entry {
        self.bytes += entry.bytes();
        self.most_entries = self.most_entries.max(self.entries.len() + 1);
        self.entries.entry(key).or_insert(entry)
    }

    fn remove(&mut self, key: &Key) -> Option<Entry> {
        let entry = self.entries.remove(key)?;
        Some(self.removed(entry))
    }

    fn remove_oldest(&mut self) -> Option<(Key, Entry)> {
        let (key, entry) = self.entries.pop_front()?;
        Some((key, self.removed(entry)))
    }

    fn removed(&mut self, entry: Entry) -> Entry {
        self.bytes -= entry.bytes();
        // The map keeps the nodes of removed entries for reuse, and those are not counted.
        if self.entries.len() + 64 < self.most_entries / 8 * 7 {
            self.entries.shrink_to_fit();
            self.most_entries = self.entries.len();
        }
        entry
    }
}
