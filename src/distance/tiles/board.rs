//! A graph in the form that the tile search reads.

use std::mem::take;

use fearless_simd::{Level, dispatch, prelude::*, u16x16};

use super::{
    layout::Layout,
    pull::{Hops, nearby},
    shifts::Shifts,
    tile::{EMPTY, TILE, Tile},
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
        32 * layout.tiles as u64
    }

    pub(crate) fn new(simd: Level, graph: &Graph, layout: Layout, budget: &Budget) -> Result<Self> {
        let blocked = graph.board().blocked().map(Blocked::unedited);
        let mask = if let Some(Blocked::Many(mask, _)) = blocked { mask } else { &Bits::zeros(0) };
        let mut free = dispatch!(simd, simd => free_squares(simd, &layout, mask, budget))?;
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
fn free_squares<S: Simd>(
    simd: S,
    layout: &Layout,
    blocked: &Bits,
    budget: &Budget,
) -> Result<Vec<Tile>> {
    let mut tiles = vec![EMPTY; layout.tiles];
    let words = tiles.as_flattened_mut();
    let row_len = layout.row_len();
    let line_len = layout.line_len();
    let lane_bits = u16x16::from_fn(simd, |lane| 1 << lane);
    for first_row in (0..layout.rows()).step_by(TILE) {
        let rows = TILE.min(layout.rows() - first_row);
        // Where the rows are not on the first axis, each comes in pieces.
        for along in (0..layout.squares() / layout.rows()).step_by(line_len) {
            let line = (along / row_len * layout.rows() + first_row) * row_len + along % row_len;
            let (place, _) = layout.locate(line);
            let first_word = place.tile * TILE + place.column;
            for at in (0..line_len).step_by(TILE) {
                budget.spend(TILE)?;
                let on_board = lane_bits & (u16::MAX >> TILE.saturating_sub(line_len - at));
                let mut columns = u16x16::splat(simd, 0);
                for row in (0..rows).rev() {
                    let free = !blocked.sixteen_from(line + row * row_len + at);
                    columns = columns + columns + (on_board & free).min(u16x16::splat(simd, 1));
                }
                // Words come in rising order, so the zeros past a line's end overwrite nothing.
                columns.store_slice(&mut words[first_word + at..][..TILE]);
            }
        }
    }
    Ok(tiles)
}
