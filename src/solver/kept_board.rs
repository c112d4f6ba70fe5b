//! What searches between two squares keep of a map: its landmarks, and tiles with scratch space.

use std::sync::{
    OnceLock,
    atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use parking_lot::Mutex;

use crate::{
    distance::tiles::{Flood, Landmarks, Layout, TiledBoard},
    error::Result,
    model::Graph,
    resources::Budget,
};

/// So many separate parts of a board may have landmarks, such as the two colours for a camel.
const MOST_PARTS: usize = 4;

/// What one search at a time works on. Each has tiles of its own, to make its board's edits in.
pub(super) struct Bench {
    pub(super) tiles: TiledBoard,
    pub(super) flood: Flood,
}

impl Bench {
    pub(super) fn bytes(graph: &Graph, layout: &Layout) -> usize {
        TiledBoard::bytes(graph, layout) + Flood::bytes(layout)
    }

    /// With the board's edits made.
    pub(super) fn new(graph: &Graph, layout: Layout, budget: &Budget) -> Result<Self> {
        let tiles = TiledBoard::new(fearless_simd::Level::new(), graph, layout, budget)?;
        Ok(Self { tiles, flood: Flood::new(&layout) })
    }

    /// Leaves one that has no squares.
    pub(super) fn take(&mut self) -> Self {
        Self { tiles: self.tiles.take(), flood: std::mem::take(&mut self.flood) }
    }
}

pub(crate) struct KeptBoard {
    landmarks: [OnceLock<Landmarks>; MOST_PARTS],
    /// Held while landmarks are made, so that no part gets two sets.
    surveying: Mutex<()>,
    /// Of long searches without landmarks, since the last survey.
    unguided_effort: AtomicU64,
    /// Surveys that ran out of effort or time.
    failures: AtomicU32,
    /// Without edits.
    spare_benches: Mutex<Vec<Bench>>,
    /// Of all that it owns, benches that are on loan too.
    bytes: AtomicUsize,
}

impl KeptBoard {
    /// With one bench, and no landmarks.
    pub(super) fn least_bytes(graph: &Graph, layout: &Layout) -> usize {
        size_of::<Self>() + Bench::bytes(graph, layout)
    }

    pub(super) fn new() -> Self {
        Self {
            landmarks: Default::default(),
            surveying: Mutex::default(),
            unguided_effort: AtomicU64::new(0),
            failures: AtomicU32::new(0),
            spare_benches: Mutex::default(),
            bytes: size_of::<Self>().into(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Counts `more` bytes, unless that would make more than `most`.
    pub(super) fn try_grow(&self, more: usize, most: usize) -> bool {
        let grown = |bytes| Some(bytes + more).filter(|&bytes| bytes <= most);
        self.bytes.fetch_update(Relaxed, Relaxed, grown).is_ok()
    }

    /// With the edits of `graph` made.
    pub(super) fn borrow_bench(&self, graph: &Graph) -> Option<Bench> {
        let mut bench = self.spare_benches.lock().pop()?;
        bench.tiles.flip(graph.board().flipped());
        Some(bench)
    }

    /// For one that was borrowed for `graph`, or that the board has grown by.
    pub(super) fn keep_bench(&self, graph: &Graph, mut bench: Bench) {
        bench.tiles.flip(graph.board().flipped());
        // The next search may be on a caller's thread, which has no time for this.
        bench.flood.clear();
        self.spare_benches.lock().push(bench);
    }

    pub(super) fn landmarks(&self) -> impl Iterator<Item = &Landmarks> {
        self.landmarks.iter().map_while(OnceLock::get)
    }

    /// Notes a search that had no landmarks. Returns the effort of all such, and the failed surveys.
    pub(super) fn add_unguided(&self, effort: u64) -> (u64, u32) {
        (self.unguided_effort.fetch_add(effort, Relaxed) + effort, self.failures.load(Relaxed))
    }

    /// Makes landmarks for the part that has `seed`, if they fit in `most_bytes` with all else, and
    /// a flood of that part takes no more than the `allowed` effort.
    pub(super) fn survey(
        &self,
        seed: &[i64],
        most_bytes: usize,
        allowed: u64,
        Bench { tiles, flood }: &mut Bench,
        budget: &Budget,
    ) {
        let Some(_surveying) = self.surveying.try_lock() else { return };
        let bytes = Landmarks::bytes(tiles);
        if let Some(slot) = self.landmarks.iter().find(|slot| slot.get().is_none())
            && !self.landmarks().any(|part| part.covers(tiles, seed))
            && self.bytes() + bytes <= most_bytes
        {
            // The search has its answer, so running out of time here need not fail it.
            match Landmarks::new(tiles, flood, seed, allowed, budget) {
                Ok(Some(landmarks)) if self.try_grow(bytes, most_bytes) => _ = slot.set(landmarks),
                _ => _ = self.failures.fetch_add(1, Relaxed),
            }
        }
        self.unguided_effort.store(0, Relaxed);
    }
}
