//! What names an entry of the cache, or work that callers share.

use std::hash::{Hash, Hasher};

use crate::{
    distance::Mirror,
    model::{Digest, Extent, Graph, Square, Squares},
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
    Field {
        place: u32,
    },
    Prepared,
    /// Anything else. All that tells it apart is in the digest.
    Hashed,
}

impl Key {
    #[inline]
    pub(crate) fn array(graph: &Graph, start: usize) -> Self {
        Self { digest: *graph.digest(), subject: Subject::Array { start: start as u32 } }
    }

    /// The same for either order of the ends, if the moves can be undone.
    #[inline]
    pub(crate) fn answer(graph: &Graph, [start, target]: [&[i64]; 2]) -> Self {
        let ends =
            if graph.is_reversible() && target < start { [target, start] } else { [start, target] };
        let is_numbered = |extent: &&Extent| extent.squares().is_some_and(|all| all <= 1 << 32);
        if let Some(extent) = graph.board().extent().filter(is_numbered) {
            let ends = ends.map(|end| extent.index(end) as u32);
            return Self { digest: *graph.digest(), subject: Subject::Answer { ends } };
        }
        Self::hashed("answer", (graph.digest(), ends))
    }

    pub(crate) fn prepared(graph: &Graph) -> Self {
        Self { digest: *graph.map_digest(), subject: Subject::Prepared }
    }

    pub(crate) fn prepared_costs(graph: &Graph) -> Self {
        Self::hashed("prepared costs", (graph.map_digest(), graph.board().costs_digest()[0]))
    }

    /// For anything of one `kind`, which its `parts` tell apart.
    pub(crate) fn hashed(kind: &str, parts: impl Hash) -> Self {
        let mut hasher = Blake3(blake3::Hasher::new());
        (kind, parts).hash(&mut hasher);
        Self { digest: hasher.0.finalize().into(), subject: Subject::Hashed }
    }

    /// Enough of the key to pick a bucket.
    #[inline]
    pub(crate) fn summary(&self) -> u64 {
        let squares = match self.subject {
            Subject::Array { start } | Subject::Field { place: start } => start.into(),
            Subject::Answer { ends } => u64::from(ends[1]) << 32 | u64::from(ends[0]),
            Subject::Prepared | Subject::Hashed => u64::MAX,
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

/// A cost field's places in the cache, which are the same for all edits of its map, and what tells those
/// apart. So each tick's field replaces an earlier one. There are two places, since the last may still be held.
#[derive(Clone, Copy)]
pub(crate) struct FieldKey {
    pub(super) places: [Key; 2],
    pub(crate) exact: Key,
    pub(super) is_edited: bool,
}

impl FieldKey {
    /// For a search outwards from `sources` on `graph`, which is reversed unless it `is_forward`.
    pub(crate) fn new(graph: &Graph, sources: impl Squares, is_forward: bool, most: u64) -> Self {
        let [map, changes] = graph.board().costs_digest();
        let mut sources: Vec<_> = sources.collect();
        sources.sort_unstable();
        sources.dedup();
        let is_edited = graph.board().edits().is_some() || changes.is_some();
        let field = (graph.map_digest(), map, is_edited, Square::pack(&sources), is_forward, most);
        let Key { digest, .. } = Key::hashed("cost field", field);
        Self {
            places: [0, 1].map(|place| Key { digest, subject: Subject::Field { place } }),
            exact: Key::hashed("edited field", (digest, graph.digest(), changes)),
            is_edited,
        }
    }
}

/// Digests what [`Hash`] writes. That is prefix-free, so different values give different bytes.
struct Blake3(blake3::Hasher);

impl Hasher for Blake3 {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        Key { digest: self.0.finalize().into(), subject: Subject::Hashed }.summary()
    }
}

/// Where the distances from one start are, or will be.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub(crate) key: Key,
    pub(crate) mirror: Mirror,
    /// The start's simplest mirror image, in board order.
    pub(crate) origin: usize,
}

impl Address {
    #[inline]
    pub(crate) fn new(graph: &Graph, extent: &Extent, start: &[i64]) -> Self {
        let mirror = Mirror::new(graph, extent, start);
        let origin = mirror.index(start);
        Self { key: Key::array(graph, origin), mirror, origin }
    }
}
