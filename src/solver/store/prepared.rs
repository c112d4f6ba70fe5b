//! What searches keep of a map, for moves or for one set of costs: landmarks, and tiles with scratch space.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use parking_lot::Mutex;

use crate::{
    distance::{
        cost_tiles::{CostLandmarks, CostTiles},
        tiles::{Flood, Landmarks, Layout, TiledBoard},
    },
    error::Result,
    model::Graph,
    resources::Budget,
};

/// So many separate parts of a board may have landmarks, such as the two colours for a camel.
const MOST_PARTS: usize = 4;

/// What one search at a time works on. Each has tiles of its own, to make its board's edits in.
pub(crate) struct Scratch {
    pub(crate) tiles: TiledBoard,
    pub(crate) flood: Flood,
}

impl Scratch {
    pub(crate) fn bytes(graph: &Graph, layout: &Layout) -> usize {
        TiledBoard::bytes(graph, layout) + Flood::bytes(layout)
    }

    /// Its tiles have the board's edits.
    pub(crate) fn new(graph: &Graph, layout: Layout, budget: &Budget) -> Result<Self> {
        let tiles = TiledBoard::new(fearless_simd::Level::new(), graph, layout, budget)?;
        Ok(Self { tiles, flood: Flood::new(&layout) })
    }

    /// Takes the scratch space, leaving an empty one behind.
    pub(crate) fn take(&mut self) -> Self {
        Self { tiles: self.tiles.take(), flood: std::mem::take(&mut self.flood) }
    }
}

#[derive(Default)]
pub(crate) struct PreparedMap {
    pub(crate) cost_landmarks: OnceLock<Arc<CostLandmarks>>,
    pub(crate) spare_cost_tiles: Mutex<Vec<CostTiles>>,
    landmarks: [OnceLock<Landmarks>; MOST_PARTS],
    /// Held while landmarks are made, so that no part gets two sets.
    building: Mutex<()>,
    /// What long searches without landmarks have cost since the last try at building some.
    effort_without: AtomicU64,
    /// How many such tries ran out of effort or time.
    failures: AtomicU32,
    /// Scratch spaces that are not in use. Their tiles have no edits.
    spare: Mutex<Vec<Scratch>>,
    /// The size of all that it owns, scratch spaces on loan included.
    bytes: AtomicUsize,
}

impl PreparedMap {
    /// Its size with one scratch space, and no landmarks.
    pub(crate) fn least_bytes(graph: &Graph, layout: &Layout) -> usize {
        size_of::<Self>() + Scratch::bytes(graph, layout)
    }

    pub(crate) fn new() -> Self {
        Self { bytes: size_of::<Self>().into(), ..Self::default() }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// Counts `more` bytes, unless that would make more than `most`.
    pub(crate) fn try_grow(&self, more: usize, most: usize) -> bool {
        let grown = |bytes| Some(bytes + more).filter(|&bytes| bytes <= most);
        self.bytes.fetch_update(Relaxed, Relaxed, grown).is_ok()
    }

    /// A spare scratch space, with the edits of `graph` made in its tiles.
    pub(crate) fn borrow_scratch(&self, graph: &Graph) -> Option<Scratch> {
        let mut scratch = self.spare.lock().pop()?;
        scratch.tiles.flip(graph.board().flipped());
        Some(scratch)
    }

    /// Takes a scratch space that is counted in its bytes, and undoes the edits of `graph` in it.
    pub(crate) fn keep_scratch(&self, graph: &Graph, mut scratch: Scratch) {
        scratch.tiles.flip(graph.board().flipped());
        // The next search may be on a caller's thread, which has no time for this.
        scratch.flood.clear();
        self.spare.lock().push(scratch);
    }

    pub(crate) fn landmarks(&self) -> impl Iterator<Item = &Landmarks> {
        self.landmarks.iter().map_while(OnceLock::get)
    }

    /// Notes a search that had no landmarks. Returns the effort of all such, and the failed builds.
    pub(crate) fn add_effort_without(&self, effort: u64) -> (u64, u32) {
        (self.effort_without.fetch_add(effort, Relaxed) + effort, self.failures.load(Relaxed))
    }

    /// Keeps the landmarks for costs that `build` makes, if there are none and they fit in `most_bytes`.
    pub(crate) fn build_cost_landmarks(
        &self,
        bytes: usize,
        most_bytes: usize,
        build: impl FnOnce() -> Option<Arc<CostLandmarks>>,
    ) {
        let Some(_building) = self.building.try_lock() else { return };
        if self.cost_landmarks.get().is_none() && self.bytes() + bytes <= most_bytes {
            match build() {
                Some(landmarks) if self.try_grow(bytes, most_bytes) => {
                    _ = self.cost_landmarks.set(landmarks)
                }
                _ => _ = self.failures.fetch_add(1, Relaxed),
            }
        }
        self.effort_without.store(0, Relaxed);
    }

    /// Makes landmarks for the part that has `seed`, if they fit in `most_bytes` with all else, and
    /// a flood of that part takes no more than the `allowed` effort.
    pub(crate) fn build_landmarks(
        &self,
        seed: &[i64],
        most_bytes: usize,
        allowed: u64,
        Scratch { tiles, flood }: &mut Scratch,
        budget: &Budget,
    ) {
        let Some(_building) = self.building.try_lock() else { return };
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
        self.effort_without.store(0, Relaxed);
    }
}
