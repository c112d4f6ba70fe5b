//! What names an entry of the cache.

use std::hash::{Hash, Hasher};

use crate::{
    distance::Mirror,
    model::{Board, Digest, Extent, Graph},
    tour::CountOptions,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    digest: Digest,
    subject: Subject,
}

/// Squares are places in board order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Array {
        start: u32,
    },
    Answer {
        ends: [u32; 2],
    },
    /// On a board with too many squares to number, the ends are in the digest.
    HashedAnswer,
    Board,
    /// Its sides, and the hash that callers know it by, are in the digest.
    Map,
    /// Which tours is in the digest.
    TourCount,
}

impl Key {
    #[inline]
    pub(super) fn array(graph: &Graph, start: usize) -> Self {
        Self { digest: *graph.digest(), subject: Subject::Array { start: start as u32 } }
    }

    /// The same for either order of the ends, if the moves can be undone.
    #[inline]
    pub(super) fn answer(graph: &Graph, [start, target]: [&[i64]; 2]) -> Self {
        let ends =
            if graph.is_reversible() && target < start { [target, start] } else { [start, target] };
        let is_numbered = |extent: &&Extent| extent.squares().is_some_and(|all| all <= 1 << 32);
        if let Some(extent) = graph.board().extent().filter(is_numbered) {
            let ends = ends.map(|end| extent.index(end) as u32);
            return Self { digest: *graph.digest(), subject: Subject::Answer { ends } };
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update(graph.digest());
        for coordinate in ends.into_iter().flatten() {
            hasher.update(&coordinate.to_le_bytes());
        }
        Self { digest: hasher.finalize().into(), subject: Subject::HashedAnswer }
    }

    pub(super) fn tour_count(graph: &Graph, options: &CountOptions) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(graph.digest()).update(&[options.closed.into()]);
        for end in [&options.start, &options.end] {
            let coordinates = end.as_deref().unwrap_or_default();
            hasher.update(&[coordinates.len() as u8]);
            coordinates.iter().for_each(|coordinate| _ = hasher.update(&coordinate.to_le_bytes()));
        }
        Self { digest: hasher.finalize().into(), subject: Subject::TourCount }
    }

    pub(super) fn board(graph: &Graph) -> Self {
        Self { digest: *graph.map_digest(), subject: Subject::Board }
    }

    pub(super) fn map(board: &Board, layer: u8, hash: &[u8; 32]) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&[layer]).update(hash);
        for side in board.sides().unwrap_or_default() {
            hasher.update(&side.to_le_bytes());
        }
        Self { digest: hasher.finalize().into(), subject: Subject::Map }
    }

    /// Enough of the key to pick a bucket.
    #[inline]
    pub(super) fn summary(&self) -> u64 {
        let squares = match self.subject {
            Subject::Array { start } => start.into(),
            Subject::Answer { ends } => u64::from(ends[1]) << 32 | u64::from(ends[0]),
            Subject::HashedAnswer | Subject::Board | Subject::Map | Subject::TourCount => u64::MAX,
        };
        u64::from_le_bytes(std::array::from_fn(|byte| self.digest[byte])) ^ squares
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.summary());
    }
}

/// Where the distances from one start are, or will be.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) key: Key,
    pub(super) mirror: Mirror,
    /// The start's simplest mirror image, in board order.
    pub(super) origin: usize,
}

impl Address {
    #[inline]
    pub(super) fn new(graph: &Graph, extent: &Extent, start: &[i64]) -> Self {
        let mirror = Mirror::new(graph, extent, start);
        let origin = mirror.index(start);
        Self { key: Key::array(graph, origin), mirror, origin }
    }
}
