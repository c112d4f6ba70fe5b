//! The distance from one square to every square.

use std::{ops::Range, sync::Arc};

use super::{array::DistanceArray, mirror::Mirror};
use crate::{
    model::{Extent, Square},
    resources::Reservation,
};

/// The distance from one square to every square of a finite board.
///
/// The solver's cache can't evict the distances while a field holds them.
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) extent: Extent,
    pub(crate) mirror: Mirror,
    pub(crate) array: Arc<DistanceArray>,
    /// Set where the cache had no room for the array.
    pub(crate) memory: Option<Arc<Reservation>>,
}

impl Field {
    /// The fewest moves to `square`. `None` if it is out of reach, blocked or off the board.
    pub fn moves_to(&self, square: &Square) -> Option<u64> {
        let is_on_board = square.len() == self.extent.dimensions() && self.extent.contains(square);
        is_on_board.then(|| self.array.get(self.mirror.index(square)))?
    }

    /// How many squares the board has.
    pub fn squares(&self) -> usize {
        self.array.len()
    }

    /// The memory that the distances take.
    pub fn bytes(&self) -> usize {
        self.array.bytes()
    }

    /// The distances of a range of squares in row-major order, with -1 for those out of reach.
    /// The range is cut off at the end of the board.
    pub fn moves_in(&self, range: Range<usize>) -> Vec<i32> {
        self.read(range, |moves| moves)
    }

    /// The same, with each in the form that `write` gives.
    pub(crate) fn read<T: Copy>(
        &self,
        range: Range<usize>,
        write: impl Fn(i32) -> T + Copy,
    ) -> Vec<T> {
        let mut at = range.start;
        let end = range.end.min(self.squares());
        let last = self.extent.dimensions() - 1;
        let [across, stride] = [last - 1, last].map(|axis| self.mirror.stride(axis));
        let mut moves = Vec::with_capacity(end.saturating_sub(at));
        let is_mirrored =
            (0..=last).any(|axis| self.mirror.stride(axis) as i64 != self.extent.strides()[axis]);
        // Short lines are quicker to read as one or, in a mirror, a square at a time.
        let line_len = if is_mirrored { self.extent.line_len() } else { self.squares() };
        let by_lines = !is_mirrored || (stride.abs() == 1 && line_len >= 16);
        let run =
            if by_lines { line_len } else { line_len * self.extent.sides()[last - 1] as usize };
        while at < end {
            let first = self.mirror.index(&self.extent.square_at(at));
            let count = (run - at % run).min(end - at);
            if !by_lines {
                let (mut index, mut along) = (first, at % line_len);
                let to_next_line = across - (line_len as isize - 1) * stride;
                let indices = (0..count).map(move |_| {
                    let here = index;
                    along = if along + 1 < line_len { along + 1 } else { 0 };
                    index =
                        index.wrapping_add_signed(if along > 0 { stride } else { to_next_line });
                    here
                });
                self.array.gather(indices, write, &mut moves);
            } else if stride == 1 {
                self.array.read(first..first + count, write, &mut moves);
            } else {
                let done = moves.len();
                self.array.read(first + 1 - count..first + 1, write, &mut moves);
                moves[done..].reverse();
            }
            at += count;
        }
        moves
    }

    /// Whether the square at a place in board order can be reached.
    pub(crate) fn reaches(&self, index: usize) -> bool {
        self.array.get(self.mirror.index(&self.extent.square_at(index))).is_some()
    }
}
