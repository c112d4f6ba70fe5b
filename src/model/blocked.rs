//! A board's blocked squares.

use std::sync::Arc;

use super::{
    bits::{Bits, count_ones},
    extent::Extent,
    square::Square,
    square_set::SquareSet,
};
use crate::limits::MAX_DIMENSIONS;

/// A prime, so that a column's squares don't all share a few.
const FILTER_BITS: usize = 8191;

/// Blocked squares, with what is worth working out only once. There is at least one, except in the
/// map of some [`Edits`].
#[derive(Debug)]
pub(crate) struct Obstacles {
    pub(super) blocked: Blocked,
    pub(super) count: u64,
    pub(super) digest: blake3::Hash,
}

/// Which of the first two forms it takes depends only on which squares are blocked, never on how
/// they were given, so that equal boards have equal digests.
#[derive(Debug)]
pub(crate) enum Blocked {
    /// In board order.
    Few(SquareSet),
    /// With the box that the mask covers.
    Many(Bits, Extent),
    Edited(Edits),
}

/// A map that many boards share, and how one of them differs from it.
#[derive(Debug)]
pub(crate) struct Edits {
    /// Not itself edited.
    pub(super) map: Arc<Obstacles>,
    extent: Extent,
    /// The places in board order, rising, that are blocked here and free on the map or the reverse.
    pub(crate) flipped: Vec<usize>,
    /// How many of them are free here.
    pub(crate) freed: usize,
    /// A bit for each remainder that any of them has, so that most other squares need no binary search.
    filter: Bits,
}

impl Obstacles {
    /// Of squares that are known to suit the board. `None` if there are none.
    pub(super) fn from_list(
        dimensions: usize,
        extent: Option<&Extent>,
        mut list: Vec<&[i64]>,
    ) -> Option<Arc<Self>> {
        if let Some(extent) = extent
            && let Some(squares) =
                extent.squares().filter(|&all| is_dense(list.len() as u64, dimensions, all))
        {
            let mut mask = Bits::zeros(squares as usize);
            list.iter().for_each(|square| mask.set(extent.index(square)));
            return Self::from_mask(mask, extent);
        }
        list.sort_unstable();
        Self::few(dimensions, list.len(), list.into_iter().map(Square::of))
    }

    pub(super) fn from_mask(mask: Bits, extent: &Extent) -> Option<Arc<Self>> {
        let count = mask.count_ones();
        let dimensions = extent.dimensions();
        if extent.squares().is_some_and(|all| is_dense(count, dimensions, all)) {
            return Self::of(Blocked::Many(mask, *extent), count);
        }
        Self::few(dimensions, count as usize, mask.ones().map(|index| extent.square_at(index)))
    }

    fn few(
        dimensions: usize,
        most: usize,
        in_board_order: impl Iterator<Item = Square>,
    ) -> Option<Arc<Self>> {
        let mut few = SquareSet::with_capacity(dimensions, most);
        in_board_order.for_each(|square| _ = few.insert(&square));
        let count = few.len() as u64;
        Self::of(Blocked::Few(few), count)
    }

    /// An empty map, to be edited.
    pub(super) fn none(dimensions: usize) -> Arc<Self> {
        let blocked = Blocked::Few(SquareSet::new(dimensions));
        Arc::new(Self { digest: blocked.digest(), blocked, count: 0 })
    }

    fn of(blocked: Blocked, count: u64) -> Option<Arc<Self>> {
        (count > 0).then(|| Arc::new(Self { digest: blocked.digest(), blocked, count }))
    }

    /// These with more squares blocked or freed, in time that does not depend on the map. Of two
    /// `changes` to one square, blocking wins. The box must have fewer than 2^63 squares.
    pub(super) fn edited<'a>(
        self: &Arc<Self>,
        extent: &Extent,
        changes: impl Iterator<Item = (&'a [i64], bool)>,
    ) -> Option<Arc<Self>> {
        let (map, earlier) = match &self.blocked {
            Blocked::Edited(edits) => (&edits.map, &edits.flipped[..]),
            _ => (self, &[][..]),
        };
        let on_map = |square: &[i64]| map.blocked.contains(square);
        // Each square's place, the rank of its change, and whether it is blocked here and on the map.
        let mut all: Vec<_> = changes
            .map(|(square, blocks)| {
                (extent.index(square), u8::from(!blocks), blocks, on_map(square))
            })
            .collect();
        all.extend(earlier.iter().map(|&index| {
            let was_blocked = on_map(&extent.square_at(index));
            (index, 2, !was_blocked, was_blocked)
        }));
        all.sort_unstable_by_key(|&(index, rank, ..)| (index, rank));
        all.dedup_by_key(|&mut (index, ..)| index);
        all.retain(|&(.., is_blocked, was_blocked)| is_blocked != was_blocked);
        if all.is_empty() {
            return (map.count > 0).then(|| Arc::clone(map));
        }
        let freed = all.iter().filter(|&&(.., was_blocked)| was_blocked).count();
        let count = map.count + all.len() as u64 - 2 * freed as u64;
        let flipped: Vec<_> = all.iter().map(|&(index, ..)| index).collect();
        let mut filter = Bits::zeros(FILTER_BITS);
        flipped.iter().for_each(|index| filter.set(index % FILTER_BITS));
        let edits = Edits { map: Arc::clone(map), extent: *extent, flipped, freed, filter };
        Self::of(Blocked::Edited(edits), count)
    }

    /// With those of its map, if it is edited.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.blocked {
                Blocked::Few(squares) => squares.bytes_at_capacity(),
                Blocked::Many(mask, _) => mask.as_bytes().len(),
                Blocked::Edited(edits) => {
                    edits.map.bytes() + size_of_val(&edits.flipped[..]) + FILTER_BITS.div_ceil(8)
                }
            }
    }
}

impl Blocked {
    /// For a square on the board.
    #[inline]
    pub(crate) fn contains(&self, square: &[i64]) -> bool {
        match self {
            Self::Few(squares) => squares.position(square).is_some(),
            Self::Many(mask, extent) => mask.get(extent.index(square)),
            Self::Edited(edits) => edits.contains(square),
        }
    }

    /// Those of the map, if these are edits to one.
    pub(crate) fn unedited(&self) -> &Self {
        match self {
            Self::Edited(edits) => &edits.map.blocked,
            _ => self,
        }
    }

    /// Whether going over them takes about as long as going over the whole board.
    pub(crate) fn are_dense(&self) -> bool {
        matches!(self.unedited(), Self::Many(..))
    }

    pub(crate) fn squares(&self) -> Box<dyn Iterator<Item = Square> + '_> {
        match self {
            Self::Few(squares) => Box::new(squares.iter()),
            Self::Many(mask, extent) => Box::new(mask.ones().map(|index| extent.square_at(index))),
            Self::Edited(Edits { map, extent, flipped, .. }) => {
                let flipped = flipped.iter().map(|&index| extent.square_at(index));
                Box::new(map.blocked.squares().chain(flipped).filter(|at| self.contains(at)))
            }
        }
    }

    fn digest(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        match self {
            Self::Many(mask, _) => _ = hasher.update(b"mask").update(mask.as_bytes()),
            Self::Few(squares) => {
                digest_words(hasher.update(b"list"), squares.coordinates(), i64::to_le_bytes);
            }
            Self::Edited(edits) => {
                hasher.update(b"edit").update(edits.map.digest.as_bytes());
                digest_words(&mut hasher, &edits.flipped, |index| (index as u64).to_le_bytes());
            }
        }
        hasher.finalize()
    }
}

impl Edits {
    #[inline(never)]
    fn contains(&self, square: &[i64]) -> bool {
        let index = self.extent.index(square);
        let is_flipped =
            self.filter.get(index % FILTER_BITS) && self.flipped.binary_search(&index).is_ok();
        self.map.blocked.contains(square) != is_flipped
    }
}

fn digest_words<T: Copy>(hasher: &mut blake3::Hasher, words: &[T], bytes: fn(T) -> [u8; 8]) {
    for chunk in words.chunks(2048) {
        hasher.update(chunk.iter().copied().map(bytes).collect::<Vec<_>>().as_flattened());
    }
}

/// A listed square takes 8 bytes an axis, as 64 squares of a mask do.
fn is_dense(blocked: u64, dimensions: usize, squares: u64) -> bool {
    blocked >= squares.div_ceil(64 * dimensions as u64)
}

/// The most memory that a board takes beyond its `mask`, which becomes a set if it is sparse.
pub(crate) fn bytes_beyond_mask(mask: &[u8]) -> usize {
    let squares = 8 * mask.len() as u64;
    let mut blocked = 0;
    for chunk in mask.chunks(4096) {
        blocked += count_ones(chunk);
        if is_dense(blocked, 2, squares) {
            return 0;
        }
    }
    (2..=MAX_DIMENSIONS)
        .filter(|&dimensions| !is_dense(blocked, dimensions, squares))
        .map(|dimensions| SquareSet::bytes_with_capacity(dimensions, blocked as usize))
        .max()
        .unwrap_or(0)
}
