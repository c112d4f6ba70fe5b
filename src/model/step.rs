//! A piece's move as searches make it.

use super::{board::Board, offset::Offset, one_move::Move, square::Square};

/// One offset, with every way that the piece has of making it at one weight.
#[derive(Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) offset: Offset,
    pub(crate) weight: u8,
    /// For each way, the squares that it passes over. Empty where only the landing square matters.
    pub(crate) ways: Box<[Vec<Offset>]>,
}

impl Step {
    pub(super) fn leap(offset: Offset) -> Self {
        Self { offset, weight: 1, ways: Box::default() }
    }

    /// One for each offset and weight of some sorted moves.
    pub(super) fn list(moves: &[Move]) -> Vec<Self> {
        let merged = |alike: &[Move]| {
            let ways = alike.iter().map(|way| way.over.clone()).filter(|over| !over.is_empty());
            Self { offset: alike[0].offset, weight: alike[0].weight, ways: ways.collect() }
        };
        moves.chunk_by(|a, b| (a.offset, a.weight) == (b.offset, b.weight)).map(merged).collect()
    }

    /// Whether it has a way from `square` that passes over free squares only.
    #[inline]
    pub(crate) fn is_clear(&self, board: &Board, square: &Square) -> bool {
        self.ways.is_empty() || self.clear_way(board, square).is_some()
    }

    /// The squares that the first such way passes over, if any matter.
    #[inline(never)]
    pub(crate) fn clear_way(&self, board: &Board, square: &Square) -> Option<&[Offset]> {
        let is_free = |over: &Offset| board.is_free(&square.plus(over));
        self.ways.iter().map(Vec::as_slice).find(|way| way.iter().all(is_free))
    }

    /// Where it lands from `square`, blocked or not, if it can be made there.
    #[inline]
    pub(crate) fn landing(&self, board: &Board, square: &Square) -> Option<Square> {
        let landing = square.plus(&self.offset);
        (board.contains(&landing) && self.is_clear(board, square)).then_some(landing)
    }

    /// Of all its ways.
    pub(crate) fn over(&self) -> impl Iterator<Item = &Offset> {
        self.ways.iter().flatten()
    }
}
