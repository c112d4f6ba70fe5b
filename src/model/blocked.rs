//! A board's blocked squares.

use super::{bits::Bits, extent::Extent, square::Square, square_set::SquareSet};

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
            && let Some(squares) = extent.squares().filter(|&all| is_dense(list.len() as u64, all))
        {
            return Self::from_mask(Bits::zeros(squares as usize), extent, &list);
        }
        list.sort_unstable();
        Self::few(dimensions, list.into_iter().map(Square::of))
    }

    /// The same with the squares of a mask too.
    pub(super) fn from_mask(mut mask: Bits, extent: &Extent, list: &[&[i64]]) -> Option<Self> {
        list.iter().for_each(|square| mask.set(extent.index(square)));
        if extent.squares().is_some_and(|all| is_dense(mask.count_ones(), all)) {
            return Some(Self::Many(mask, *extent));
        }
        Self::few(extent.dimensions(), mask.ones().map(|index| extent.square_at(index)))
    }

    fn few(dimensions: usize, in_board_order: impl Iterator<Item = Square>) -> Option<Self> {
        let mut few = SquareSet::new(dimensions);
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
                let mut bytes = Vec::new();
                for square in squares.iter() {
                    bytes.extend(square.iter().flat_map(|coordinate| coordinate.to_le_bytes()));
                }
                hasher.update(b"list").update(&bytes).finalize()
            }
        }
    }
}

/// A listed square of a plane takes 16 bytes, as 128 squares of a mask do.
fn is_dense(blocked: u64, squares: u64) -> bool {
    blocked >= squares.div_ceil(128)
}
