//! A graph in the form that the tile search reads.

use std::mem::take;

use fearless_simd::{Level, dispatch, prelude::*, u16x16};

use super::{
    layout::Layout,
    pull::{Hops, nearby},
    tile::{EMPTY, TILE, Tile},
};
use crate::{
    error::Result,
    model::{Bits, Blocked, Graph},
    resources::Budget,
};

#[derive(Debug)]
pub(crate) struct TiledBoard {
    pub(super) simd: Level,
    pub(super) layout: Layout,
    pub(super) free: Vec<Tile>,
    pub(super) hops: Hops,
    /// The offsets from a tile to itself, and to each that a move from it can land in.
    pub(super) nearby: Vec<isize>,
    /// The most that one move covers on one axis, and on all together.
    pub(super) longest_leg: u32,
    pub(super) longest_leap: u32,
    pub(super) alternates_colours: bool,
    pub(super) moves: usize,
}

impl TiledBoard {
    /// The free squares and, for each move, its offset and up to four nearby tiles.
    pub(crate) fn bytes(graph: &Graph, layout: &Layout) -> usize {
        size_of::<Self>() + layout.tiles * size_of::<Tile>() + graph.moves().len() * 6 * 8
    }

    /// Of making one, and of the first touch of its memory.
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
        let piece = graph.piece();
        let mut tiles = Self {
            simd,
            layout,
            free,
            hops: Hops::new(graph, &layout),
            nearby: nearby(graph, &layout),
            longest_leg: piece.longest_leg(),
            longest_leap: piece.longest_leap(),
            alternates_colours: piece.alternates_colours(),
            moves: graph.moves().len(),
        };
        tiles.flip(graph.board().flipped());
        Ok(tiles)
    }

    /// Frees the blocked squares among these places in board order, and blocks the free ones.
    pub(crate) fn flip(&mut self, indices: &[usize]) {
        for &index in indices {
            let (place, _) = self.layout.locate(index);
            self.free[place.tile][place.column] ^= 1 << place.row;
        }
    }

    pub(crate) fn flip_square(&mut self, square: &[i64]) {
        let place = self.layout.place(square);
        self.free[place.tile][place.column] ^= 1 << place.row;
    }

    /// Leaves a board that has no squares.
    pub(crate) fn take(&mut self) -> Self {
        let hops = std::mem::replace(&mut self.hops, Hops::Any(Vec::new()));
        Self { free: take(&mut self.free), hops, nearby: take(&mut self.nearby), ..*self }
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
    let row_len = layout.squares() / layout.rows();
    let line_len = layout.line_len();
    let lane_bits = u16x16::from_fn(simd, |lane| 1 << lane);
    for first_row in (0..layout.rows()).step_by(TILE) {
        let rows = TILE.min(layout.rows() - first_row);
        for line in (first_row * row_len..).step_by(line_len).take(row_len / line_len) {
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
