//! A board's blocked squares.

use super::{
    bits::{Bits, count_ones},
    extent::Extent,
    square::Square,
    square_set::SquareSet,
};
use crate::limits::MAX_DIMENSIONS;

/// The form depends only on which squares are blocked, never on how they were given, so equal
/// boards have equal digests.
#[derive(Debug)]
pub(crate) enum Blocked {
    /// In board order.
    Few(SquareSet),
    /// With the box that the mask covers.
    Many(Bits, Extent),
}

impl Blocked {
    /// Of squares that are known to suit the board. `None` if there are none.
    pub(super) fn from_list(
        dimensions: usize,
        extent: Option<&Extent>,
        mut list: Vec<&[i64]>,
    ) -> Option<Self> {
        if let Some(extent) = extent
            && let Some(squares) =
                extent.squares().filter(|&all| is_dense(list.len() as u64, dimensions, all))
        {
            return Self::from_mask(Bits::zeros(squares as usize), extent, &list);
        }
        list.sort_unstable();
        Self::few(dimensions, list.len(), list.into_iter().map(Square::of))
    }

    /// The same with the squares of a mask too.
    pub(super) fn from_mask(mut mask: Bits, extent: &Extent, list: &[&[i64]]) -> Option<Self> {
        list.iter().for_each(|square| mask.set(extent.index(square)));
        let blocked = mask.count_ones();
        let dimensions = extent.dimensions();
        if extent.squares().is_some_and(|all| is_dense(blocked, dimensions, all)) {
            return Some(Self::Many(mask, *extent));
        }
        Self::few(dimensions, blocked as usize, mask.ones().map(|index| extent.square_at(index)))
    }

    fn few(
        dimensions: usize,
        most: usize,
        in_board_order: impl Iterator<Item = Square>,
    ) -> Option<Self> {
        let mut few = SquareSet::with_capacity(dimensions, most);
        in_board_order.for_each(|square| _ = few.insert(&square));
        (few.len() > 0).then_some(Self::Few(few))
    }

    /// For a square on the board.
    #[inline]
    pub(super) fn contains(&self, square: &[i64]) -> bool {
        match self {
            Self::Few(squares) => squares.position(square).is_some(),
            Self::Many(mask, extent) => mask.get(extent.index(square)),
        }
    }

    pub(super) fn count(&self) -> u64 {
        match self {
            Self::Few(squares) => squares.len() as u64,
            Self::Many(mask, _) => mask.count_ones(),
        }
    }

    pub(super) fn digest(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        match self {
            Self::Many(mask, _) => hasher.update(b"mask").update(mask.as_bytes()).finalize(),
            Self::Few(squares) => {
                hasher.update(b"list");
                for chunk in squares.coordinates().chunks(2048) {
                    let bytes: Vec<_> = chunk.iter().map(|at| at.to_le_bytes()).collect();
                    hasher.update(bytes.as_flattened());
                }
                hasher.finalize()
            }
        }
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
