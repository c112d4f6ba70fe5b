//! Where each square's bit lies, and the conversions to and from board order.

use fearless_simd::{prelude::*, u16x16};

use super::tile::{TILE, Tile};
use crate::{
    distance::array::Cell,
    error::Result,
    limits::MAX_DIMENSIONS,
    model::{Bits, FiniteGraph, Offset, Square},
    resources::Budget,
};

/// Rows are cut into strips of 16, and a word holds one bit for each row of a strip. The other
/// axes are flattened into the word's index, each followed by enough unused words that no move
/// wraps around. A move is then a fixed offset between words, and a shift.
pub(super) struct Layout {
    pub(super) rows: usize,
    /// The last axis's side. A line is one run of squares along that axis.
    line_len: usize,
    /// Where each line starts within a strip.
    line_starts: Vec<usize>,
    /// In words. The first axis has none: it is counted in bits and strips.
    strides: [usize; MAX_DIMENSIONS],
    pub(super) strip_words: usize,
    /// Includes a spare one, so that 16 words can be read from any square.
    pub(super) tiles: usize,
}

impl Layout {
    /// `None` where the padding would swamp the board, or a leg is longer than a word.
    pub(super) fn new(graph: &FiniteGraph, squares: usize) -> Option<Self> {
        let sides: Vec<usize> = graph.extent().sides().iter().map(|&side| side as usize).collect();
        let reach = |axis: usize| graph.moves().iter().map(|step| step[axis] as isize).max();
        let mut strides = [0; MAX_DIMENSIONS];
        let mut words = 1_usize;
        for axis in (1..sides.len()).rev() {
            strides[axis] = words;
            words = words.checked_mul(sides[axis] + reach(axis)? as usize)?;
        }
        let strip_words = words.checked_next_multiple_of(TILE)?;
        let tiles = (strip_words / TILE).checked_mul(sides[0].div_ceil(TILE))? + 1;
        let line_len = sides[sides.len() - 1];
        if reach(0)? >= TILE as isize || tiles > squares / 32 + 16 {
            return None;
        }
        let mut line_starts = vec![0];
        for axis in 1..sides.len() - 1 {
            let along = |start: usize| (0..sides[axis]).map(move |at| start + at * strides[axis]);
            line_starts = line_starts.into_iter().flat_map(along).collect();
        }
        Some(Self { rows: sides[0], line_len, line_starts, strides, strip_words, tiles })
    }

    /// The words between the two ends of an offset, leaving out the first axis.
    pub(super) fn word_offset(&self, offset: &Offset) -> isize {
        offset.iter().zip(self.strides).map(|(&leg, stride)| leg as isize * stride as isize).sum()
    }

    pub(super) fn word_and_bit(&self, square: &Square) -> (usize, u16) {
        let row = square[0] as usize - 1;
        let within: usize =
            square.iter().zip(self.strides).map(|(&at, stride)| (at as usize - 1) * stride).sum();
        (row / TILE * self.strip_words + within, 1 << (row % TILE))
    }

    fn row_len(&self) -> usize {
        self.line_starts.len() * self.line_len
    }

    /// Every block of up to 16 rows by 16 squares of a line.
    #[inline(always)]
    fn blocks(&self) -> impl Iterator<Item = Block> {
        (0..self.rows).step_by(TILE).flat_map(move |row| {
            self.line_starts.iter().enumerate().flat_map(move |(line, start)| {
                (0..self.line_len).step_by(TILE).map(move |at| Block {
                    word: row / TILE * self.strip_words + start + at,
                    index: row * self.row_len() + line * self.line_len + at,
                    rows: TILE.min(self.rows - row),
                    width: TILE.min(self.line_len - at),
                })
            })
        })
    }

    /// One bit for each square that is not blocked.
    #[inline(always)]
    pub(super) fn free_squares<S: Simd>(
        &self,
        simd: S,
        blocked: &Bits,
        budget: &Budget,
    ) -> Result<Vec<Tile>> {
        let mut tiles = vec![[0; TILE]; self.tiles];
        let words = tiles.as_flattened_mut();
        let row_len = self.row_len();
        for block in self.blocks() {
            budget.spend(TILE)?;
            let on_board = u16::MAX >> (TILE - block.width);
            let lane_bits = u16x16::from_fn(simd, |lane| 1 << lane) & on_board;
            let mut columns = u16x16::splat(simd, 0);
            for row in (0..block.rows).rev() {
                let free = !blocked.sixteen_from(block.index + row * row_len);
                columns = columns + columns + (lane_bits & free).min(u16x16::splat(simd, 1));
            }
            // Blocks come in rising order, so the zeros past a short one overwrite nothing.
            columns.store_slice(&mut words[block.word..block.word + TILE]);
        }
        Ok(tiles)
    }

    /// Turns bit planes, lowest first, into one number a square in board order.
    #[inline(always)]
    pub(super) fn gather<S: Simd, C: Cell>(
        &self,
        simd: S,
        planes: &[Vec<Tile>],
        budget: &Budget,
    ) -> Result<Vec<C>> {
        let row_len = self.row_len();
        let mut cells = Vec::with_capacity(self.rows * row_len);
        let (low_planes, high_planes) = planes.split_at(planes.len().min(TILE));
        for block in self.blocks() {
            budget.spend(TILE)?;
            let low = transposed(simd, low_planes, block.word);
            let high =
                if size_of::<C>() > 2 { transposed(simd, high_planes, block.word) } else { low };
            // A strip at a time, so that its zeros are still in the cache when they are overwritten.
            if block.index == cells.len() {
                cells.resize(block.index + block.rows * row_len, C::default());
            }
            for row in 0..block.rows {
                let low = low[row].to_array();
                let high = high[row].to_array();
                let values: [C; TILE] = std::array::from_fn(|lane| {
                    C::narrow(u32::from(low[lane]) | u32::from(high[lane]) << 16)
                });
                let destination = &mut cells[block.index + row * row_len..];
                match destination.first_chunk_mut().filter(|_| block.width == TILE) {
                    Some(whole) => *whole = values,
                    None => copy_part(destination, values, block.width),
                }
            }
        }
        Ok(cells)
    }
}

/// Out of line, or the compiler turns the store of a whole vector into a call as well.
#[inline(never)]
fn copy_part<C: Cell>(destination: &mut [C], values: [C; TILE], len: usize) {
    destination[..len].copy_from_slice(&values[..len]);
}

struct Block {
    word: usize,
    /// Of its first square, in board order.
    index: usize,
    rows: usize,
    width: usize,
}

/// Transposes the 16 x 16 bits in each lane: bit `r` of plane `p` becomes bit `p` of vector `r`.
#[inline(always)]
fn transposed<S: Simd>(simd: S, planes: &[Vec<Tile>], word: usize) -> [u16x16<S>; TILE] {
    let mut vectors = [u16x16::splat(simd, 0); TILE];
    for (vector, plane) in vectors.iter_mut().zip(planes) {
        *vector = u16x16::from_slice(simd, &plane.as_flattened()[word..word + TILE]);
    }
    swap_blocks::<S, 8>(&mut vectors, 0x00ff);
    swap_blocks::<S, 4>(&mut vectors, 0x0f0f);
    swap_blocks::<S, 2>(&mut vectors, 0x3333);
    swap_blocks::<S, 1>(&mut vectors, 0x5555);
    vectors
}

#[inline(always)]
fn swap_blocks<S: Simd, const SIZE: usize>(vectors: &mut [u16x16<S>; TILE], low_bits: u16) {
    for pair in 0..TILE / 2 {
        let first = pair / SIZE * 2 * SIZE + pair % SIZE;
        let differing = ((vectors[first] >> SIZE as u32) ^ vectors[first + SIZE]) & low_bits;
        vectors[first + SIZE] ^= differing;
        vectors[first] ^= differing << SIZE as u32;
    }
}
