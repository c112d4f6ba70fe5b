//! A board's blocked squares.

use super::Board;
use crate::{bits::Bits, square_set::SquareSet};

/// The form depends only on which squares are blocked, never on how they were given, so equal
/// boards have equal digests.
#[derive(Debug)]
pub(crate) enum Blocked {
    /// In board order.
    Few(SquareSet),
    Many(Bits),
}

impl Blocked {
    /// Joins a mask and a list, both known to suit `board`. `None` if nothing is blocked.
    pub(super) fn new(board: &Board, mask: Option<Bits>, mut list: Vec<&[i64]>) -> Option<Self> {
        // A list entry takes about as much room as 128 squares of a mask.
        let is_dense = |count: u64| board.squares().is_some_and(|all| count >= all.div_ceil(128));
        let mut few = SquareSet::new(board.dimensions());
        if mask.is_some() || is_dense(list.len() as u64) {
            let squares = board.squares().unwrap_or_default() as usize;
            let mut mask = mask.unwrap_or_else(|| Bits::zeros(squares));
            list.iter().for_each(|square| mask.set(board.index(square)));
            if is_dense(mask.count_ones()) {
                return Some(Self::Many(mask));
            }
            mask.ones().for_each(|index| _ = few.insert(&board.square_at(index)));
        } else {
            list.sort_unstable();
            list.iter().for_each(|square| _ = few.insert(square));
        }
        (few.len() > 0).then_some(Self::Few(few))
    }

    pub(super) fn digest(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        match self {
            Self::Many(mask) => hasher.update(b"mask").update(mask.as_bytes()).finalize(),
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
