//! A graph in the form that the tile search reads.

use std::mem::take;

use fearless_simd::{Level, dispatch};

use super::{
    layout::Layout,
    pull::{Hops, nearby},
    shifts::Shifts,
    tile::{EMPTY, Place, TILE, Tile},
};
use crate::{
    error::Result,
    model::{Bits, Blocked, End, Graph, Stride},
    resources::Budget,
};

#[derive(Debug)]
pub(crate) struct TiledBoard {
    pub(super) simd: Level,
    pub(super) layout: Layout,
    pub(super) free: Vec<Tile>,
    /// The same, but for the ends of a route that are freed to land on. Empty unless moves can be blocked.
    pub(super) passable: Vec<Tile>,
    /// Forwards and, unless that is the same, backwards.
    courses: Vec<Course>,
    pub(super) stride: Stride,
    pub(super) lookups: usize,
}

/// The moves in one direction.
#[derive(Debug)]
pub(super) struct Course {
    pub(super) hops: Hops,
    /// The offsets from a tile to itself, and to each that a move from it can land in.
    pub(super) nearby: Vec<isize>,
}

impl TiledBoard {
    /// The squares and, for each move and direction, its offset and up to four nearby tiles.
    pub(crate) fn bytes(graph: &Graph, layout: &Layout) -> usize {
        let squares = (1 + usize::from(graph.is_blockable())) * layout.tiles * size_of::<Tile>();
        let each = if graph.leaper().is_some() { 6 * 8 } else { 2 * (4 * 8 + Shifts::BYTES_EACH) };
        size_of::<Self>() + 2 * size_of::<Course>() + squares + graph.lookups() * each
    }

    /// What it costs to build the tiles, and to touch their memory for the first time.
    pub(crate) fn effort(layout: &Layout) -> u64 {
        16 * layout.tiles as u64
    }

    pub(crate) fn new(simd: Level, graph: &Graph, layout: Layout, budget: &Budget) -> Result<Self> {
        let blocked = graph.board().blocked().map(Blocked::unedited);
        let mask = if let Some(Blocked::Many(mask, _)) = blocked { mask } else { &Bits::zeros(0) };
        let mut free = dispatch!(simd, _simd => free_squares(&layout, mask, budget))?;
        if let Some(Blocked::Few(squares)) = blocked {
            for place in squares.iter().map(|square| layout.place(&square)) {
                free[place.tile][place.column] &= !(1 << place.row);
            }
        }
        let course = |&end| {
            let graph = graph.leaving(end);
            Course { hops: Hops::new(graph, &layout), nearby: nearby(graph, &layout) }
        };
        let mut tiles = Self {
            simd,
            layout,
            passable: if graph.is_blockable() { free.clone() } else { Vec::new() },
            free,
            courses: End::BOTH[..if graph.is_reversible() { 1 } else { 2 }]
                .iter()
                .map(course)
                .collect(),
            stride: *graph.stride(),
            lookups: graph.lookups(),
        };
        tiles.flip(graph.board().flipped());
        Ok(tiles)
    }

    /// Frees the blocked squares among these places in board order, and blocks the free ones.
    pub(crate) fn flip(&mut self, indices: &[usize]) {
        for &index in indices {
            let (place, _) = self.layout.locate(index);
            self.free[place.tile][place.column] ^= 1 << place.row;
            if let Some(tile) = self.passable.get_mut(place.tile) {
                tile[place.column] ^= 1 << place.row;
            }
        }
    }

    /// The same for landing on one square. Whether it can be passed over stays as it is.
    pub(crate) fn flip_landing(&mut self, square: &[i64]) {
        let place = self.layout.place(square);
        self.free[place.tile][place.column] ^= 1 << place.row;
    }

    /// Takes the tiles, leaving an empty board behind.
    pub(crate) fn take(&mut self) -> Self {
        let Self { free, passable, courses, .. } = self;
        Self { free: take(free), passable: take(passable), courses: take(courses), ..*self }
    }

    pub(super) fn is_reversible(&self) -> bool {
        self.courses.len() == 1
    }

    #[inline]
    pub(super) fn course(&self, from: End) -> &Course {
        self.courses.get(from as usize).unwrap_or(&self.courses[0])
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }
}

/// Squares past the end of `blocked` are free.
#[inline(always)]
fn free_squares(layout: &Layout, blocked: &Bits, budget: &Budget) -> Result<Vec<Tile>> {
    let mut tiles = vec![EMPTY; layout.tiles];
    let words = tiles.as_flattened_mut();
    let (row_len, line_len) = (layout.row_len(), layout.line_len());
    for first_row in (0..layout.rows()).step_by(TILE) {
        // Where the rows are not on the first axis, each comes in pieces.
        for piece in (first_row * row_len..layout.squares()).step_by(layout.rows() * row_len) {
            // The words of the present line that are still to be written.
            let mut line = 0..0;
            for first in (piece..piece + row_len).step_by(64) {
                budget.spend(64)?;
                let mut rows = [0; TILE];
                for (row, free) in rows.iter_mut().enumerate().take(layout.rows() - first_row) {
                    *free = !blocked.word_from(first + row * row_len);
                }
                let columns = transposed(rows);
                let (mut at, end) = (0, 64.min(piece + row_len - first));
                while at < end {
                    if line.is_empty() {
                        let (Place { tile, column, .. }, _) = layout.locate(first + at);
                        line = tile * TILE + column..tile * TILE + column + line_len;
                    }
                    let len = line.len().min(end - at);
                    words[line.start..][..len].copy_from_slice(&columns[at..][..len]);
                    (at, line.start) = (at + len, line.start + len);
                }
            }
        }
    }
    Ok(tiles)
}

/// The 64 columns of 16 rows of bits. It swaps ever smaller blocks, as in Warren's *Hacker's Delight*, 7-3.
#[inline(always)]
fn transposed(mut rows: [u64; TILE]) -> [u16; 64] {
    swap_blocks::<8>(&mut rows);
    swap_blocks::<4>(&mut rows);
    swap_blocks::<2>(&mut rows);
    swap_blocks::<1>(&mut rows);
    let mut columns = [0; 64];
    for (tile, words) in columns.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
        words.iter_mut().zip(rows).for_each(|(word, row)| *word = (row >> (tile * TILE)) as u16);
    }
    columns
}

#[inline(always)]
fn swap_blocks<const SIDE: usize>(rows: &mut [u64; TILE]) {
    // The low half of every 2 x SIDE bits.
    let low = u64::MAX / ((1 << SIDE) + 1);
    for pair in 0..TILE / 2 {
        let row = pair / SIDE * 2 * SIDE + pair % SIDE;
        let swapped = (rows[row] >> SIDE ^ rows[row + SIDE]) & low;
        rows[row] ^= swapped << SIDE;
        rows[row + SIDE] ^= swapped;
    }
}
