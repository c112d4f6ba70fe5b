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

/// Rows are cut into strips of 16, and a word holds one bit for each row of a strip. The other
/// axes are flattened into the word's index, each followed by enough unused words that no move
/// wraps around. A move is then a fixed offset between words, and a shift.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    dimensions: usize,
    sides: [u32; MAX_DIMENSIONS],
    /// In words. The first axis has none: it is counted in bits and strips.
    strides: [u32; MAX_DIMENSIONS],
    pub(super) strip_words: usize,
    /// The empty tiles at each end, which are more than any move spans.
    pub(super) margin: usize,
    /// Margins included.
    pub(super) tiles: usize,
}

impl Layout {
    /// `None` where tiles don't suit the graph.
    pub(crate) fn new(graph: &Graph) -> Option<Self> {
        let extent = graph.board().extent()?;
        // A mask in the largest request has a third more squares than an array may.
        let squares = extent.squares().filter(|&all| all <= 2 * MAX_ARRAY_SQUARES)? as usize;
        let dimensions = extent.dimensions();
        let mut sides = [1; MAX_DIMENSIONS];
        sides.iter_mut().zip(extent.sides()).for_each(|(slot, &side)| *slot = side as u32);
        let reach = |axis: usize| graph.widest_along(axis) as usize;
        let mut strides = [0; MAX_DIMENSIONS];
        let mut words = 1_usize;
        let mut span = 0;
        for axis in (1..dimensions).rev() {
            strides[axis] = u32::try_from(words).ok()?;
            span += words * reach(axis);
            words *= sides[axis] as usize + reach(axis);
        }
        let strip_words = words.next_multiple_of(TILE);
        let inner = (strip_words / TILE).checked_mul((sides[0] as usize).div_ceil(TILE))?;
        let margin = ((reach(0) / TILE + 1) * strip_words + span) / TILE + 2;
        let suits = inner <= squares / FEWEST_SQUARES + 16
            && (0..dimensions).all(|axis| reach(axis) <= LONGEST_LEG);
        let tiles = inner + 2 * margin;
        suits.then_some(Self { dimensions, sides, strides, strip_words, margin, tiles })
    }

    /// The tiles between the margins.
    pub(crate) fn inner_tiles(&self) -> usize {
        self.tiles - 2 * self.margin
    }

    pub(super) fn rows(&self) -> usize {
        self.sides[0] as usize
    }

    pub(super) fn squares(&self) -> usize {
        self.sides.iter().product::<u32>() as usize
    }

    /// The last side. A line is one run of squares along that axis, and so one run of words.
    pub(super) fn line_len(&self) -> usize {
        self.sides[self.dimensions - 1] as usize
    }

    /// The words between the two ends of an offset, leaving out the first axis.
    pub(super) fn word_offset(&self, offset: &Offset) -> isize {
        offset.iter().zip(self.strides).map(|(&leg, stride)| leg as isize * stride as isize).sum()
    }

    #[inline]
    pub(super) fn place(&self, square: &[i64]) -> Place {
        let words = square.iter().zip(self.strides).map(|(&at, stride)| (at as u32 - 1) * stride);
        self.place_in_row(square[0] as u32 - 1, words.sum())
    }

    /// Of the square at `index` in board order, with the sum of its coordinates counted from 0.
    #[inline(always)]
    pub(super) fn locate(&self, index: usize) -> (Place, u32) {
        let mut rest = index as u32;
        let mut word = 0;
        let mut sum = 0;
        for axis in (2..self.dimensions).rev() {
            let at = rest % self.sides[axis];
            rest /= self.sides[axis];
            word += at * self.strides[axis];
            sum += at;
        }
        let row = rest / self.sides[1];
        let col = rest % self.sides[1];
        (self.place_in_row(row, word + col * self.strides[1]), sum + row + col)
    }

    #[inline(always)]
    fn place_in_row(&self, row: u32, word: u32) -> Place {
        let row = row as usize;
        let word = row / TILE * self.strip_words + word as usize;
        Place { tile: self.margin + word / TILE, column: word % TILE, row: row % TILE }
    }

    /// How far a square is from the nearest point of a tile between the margins. The gaps may be too
    /// small, but never too large.
    #[inline]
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
        add(0, row, row + LAST);
        let mut first = word % self.strip_words as u32;
        for axis in 1..self.dimensions - 1 {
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
