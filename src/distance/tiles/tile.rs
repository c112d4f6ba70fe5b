//! Sixteen by sixteen squares, one bit each.

use fearless_simd::{prelude::*, u16x16, u64x4};

pub(super) const TILE: usize = 16;
/// A word for each column, with a bit for each row.
pub(super) type Tile = [u16; TILE];
pub(super) const EMPTY: Tile = [0; TILE];

/// Where one square's bit is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) tile: usize,
    pub(super) column: usize,
    pub(super) row: usize,
}

impl Place {
    #[inline]
    pub(super) fn is_in(self, tiles: &[Tile]) -> bool {
        tiles[self.tile][self.column % TILE] >> (self.row % TILE) & 1 == 1
    }
}

#[inline(always)]
pub(super) fn any<S: Simd>(bits: u16x16<S>) -> bool {
    let quarters: u64x4<S> = bits.bitcast();
    quarters.simd_eq(0).any_false()
}
