//! Where each square's bit lies.

use super::tile::{Place, TILE};
use crate::{
    distance::gaps::Gaps,
    limits::{MAX_ARRAY_SQUARES, MAX_DIMENSIONS},
    model::{Graph, Offset},
};

/// A piece with a longer leg leaves so few squares in each tile that tiles are the slower way.
const LONGEST_LEG: usize = 48;
/// Padding may swell a board until a tile holds this few squares on average.
const FEWEST_SQUARES: usize = 32;

/// One axis has the rows. They are cut into strips of 16, and a word holds one bit for each row of a strip. The other
/// axes are flattened into the word's index, each followed by enough unused words that no move
/// wraps around. A move is then a fixed offset between words, and a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    dimensions: usize,
    sides: [u32; MAX_DIMENSIONS],
    /// The axis of the rows, which is never the last.
    axis: usize,
    /// In words. That of the rows is 0: they are counted in bits and strips.
    strides: [u32; MAX_DIMENSIONS],
    pub(super) strip_words: usize,
    /// The empty tiles at each end, which are more than any move spans.
    pub(super) margin: usize,
    /// Margins included.
    pub(super) tiles: usize,
}

impl Layout {
    /// Tiles take less room than an array, so they serve larger boards.
    pub(crate) const MOST_SQUARES: u64 = 2 * MAX_ARRAY_SQUARES;

    /// The one with the fewest tiles. `None` where tiles don't suit the graph.
    pub(crate) fn new(graph: &Graph) -> Option<Self> {
        let layouts =
            (0..graph.board().dimensions() - 1).filter_map(|axis| Self::along(graph, axis));
        layouts.min_by_key(Self::inner_tiles)
    }

    fn along(graph: &Graph, axis: usize) -> Option<Self> {
        let extent = graph.board().extent()?;
        let squares = extent.squares().filter(|&all| all <= Self::MOST_SQUARES)? as usize;
        let dimensions = extent.dimensions();
        let mut sides = [1; MAX_DIMENSIONS];
        sides.iter_mut().zip(extent.sides()).for_each(|(slot, &side)| *slot = side as u32);
        let reach = |axis: usize| graph.widest_along(axis) as usize;
        let mut strides = [0; MAX_DIMENSIONS];
        let mut words = 1_usize;
        let mut span = 0;
        for other in (0..dimensions).rev().filter(|&other| other != axis) {
            strides[other] = u32::try_from(words).ok()?;
            span += words * reach(other);
            words *= sides[other] as usize + reach(other);
        }
        let strip_words = words.next_multiple_of(TILE);
        let inner = (strip_words / TILE).checked_mul((sides[axis] as usize).div_ceil(TILE))?;
        let margin = ((reach(axis) / TILE + 1) * strip_words + span) / TILE + 2;
        let suits = inner <= squares / FEWEST_SQUARES + 16
            && (0..dimensions).all(|axis| reach(axis) <= LONGEST_LEG);
        let tiles = inner + 2 * margin;
        suits.then_some(Self { dimensions, sides, axis, strides, strip_words, margin, tiles })
    }

    /// The tiles between the margins.
    pub(crate) fn inner_tiles(&self) -> usize {
        self.tiles - 2 * self.margin
    }

    pub(super) fn rows(&self) -> usize {
        self.sides[self.axis] as usize
    }

    /// How far apart in board order two rows are.
    pub(super) fn row_len(&self) -> usize {
        self.sides[self.axis + 1..].iter().product::<u32>() as usize
    }

    /// The rows between the two ends of an offset.
    pub(super) fn row_offset(&self, offset: &Offset) -> i64 {
        offset[self.axis]
    }

    pub(super) fn squares(&self) -> usize {
        self.sides.iter().product::<u32>() as usize
    }

    /// The last side. A line is one run of squares along that axis, and so one run of words.
    pub(super) fn line_len(&self) -> usize {
        self.sides[self.dimensions - 1] as usize
    }

    /// The words between the two ends of an offset, leaving out its rows.
    pub(super) fn word_offset(&self, offset: &Offset) -> isize {
        offset.iter().zip(self.strides).map(|(&leg, stride)| leg as isize * stride as isize).sum()
    }

    #[inline]
    pub(super) fn place(&self, square: &[i64]) -> Place {
        let words = square.iter().zip(self.strides).map(|(&at, stride)| (at as u32 - 1) * stride);
        self.place_in_row(square[self.axis] as u32 - 1, words.sum())
    }

    /// Of the square at `index` in board order, with the sum of its coordinates counted from 0.
    #[inline(always)]
    pub(super) fn locate(&self, index: usize) -> (Place, u32) {
        let mut rest = index as u32;
        let (mut row, mut word, mut sum) = (0, 0, 0);
        let mut add = |axis: usize, at: u32| {
            row = if axis == self.axis { at } else { row };
            word += at * self.strides[axis];
            sum += at;
        };
        for axis in (2..self.dimensions).rev() {
            add(axis, rest % self.sides[axis]);
            rest /= self.sides[axis];
        }
        add(0, rest / self.sides[1]);
        add(1, rest % self.sides[1]);
        (self.place_in_row(row, word), sum)
    }

    #[inline(always)]
    fn place_in_row(&self, row: u32, word: u32) -> Place {
        let row = row as usize;
        let word = row / TILE * self.strip_words + word as usize;
        Place { tile: self.margin + word / TILE, column: word % TILE, row: row % TILE }
    }

    /// For each column of a tile between the margins, counted from there: the sum of its first square's
    /// coordinates from 0, less the row, which is even.
    #[inline(always)]
    pub(super) fn column_sums(&self, inner_tile: usize) -> [u32; TILE] {
        let first = (inner_tile * TILE % self.strip_words) as u32;
        let mut words: [u32; TILE] = std::array::from_fn(|column| first + column as u32);
        let mut sums = [0; TILE];
        for axis in (0..self.dimensions - 1).filter(|&axis| axis != self.axis) {
            for (sum, word) in sums.iter_mut().zip(&mut words) {
                (*sum, *word) = (*sum + *word / self.strides[axis], *word % self.strides[axis]);
            }
        }
        std::array::from_fn(|column| sums[column] + words[column])
    }

    /// How far a square is from the nearest point of a tile between the margins. The gaps may be too
    /// small, but never too large.
    #[inline(always)]
    pub(super) fn gaps(&self, tile: usize, square: &[i64]) -> Gaps {
        const LAST: u32 = TILE as u32 - 1;
        let mut gaps = Gaps::default();
        let mut add = |axis: usize, low: u32, high: u32| {
            let at = square[axis] as u32 - 1;
            let gap = low.saturating_sub(at).max(at.saturating_sub(high));
            gaps = gaps.and(gap.into());
        };
        let word = ((tile - self.margin) * TILE) as u32;
        let row = word / self.strip_words as u32 * TILE as u32;
        add(self.axis, row, row + LAST);
        let mut first = word % self.strip_words as u32;
        for other in 0..self.dimensions - 2 {
            let axis = other + usize::from(other >= self.axis);
            let stride = self.strides[axis];
            let low = first / stride;
            let high = (first + LAST) / stride;
            add(axis, low, high);
            if low < high {
                // The tile wraps around the later axes.
                return gaps;
            }
            first %= stride;
        }
        add(self.dimensions - 1, first, first + LAST);
        gaps
    }
}
