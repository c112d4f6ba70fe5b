//! The vector loop: one visit to a tile.
//!
//! A square's label in the plane of a weight is the price of landing on it by a move of that weight, and
//! going on to a source. So the best move from each square of a row is the least of a few unaligned loads,
//! and one addition makes that row's own labels. Only rows that read a changed one are relaxed again.

use fearless_simd::{prelude::*, u16x16, u32x16};

use super::grid::{TILE, WALL};

/// No label. Two of them can be added without overflow.
pub(super) const NONE: u32 = i32::MAX as u32;

/// A set of rows for the way down, in the low half, and one for the way up. Each half has a tile's rows in
/// its middle, between the nearest [`OVERHANG`] of the tiles above and below.
pub(super) type Rows = u64;
pub(super) const OVERHANG: usize = 8;
pub(super) const TILE_ROWS: Rows = 0x00ff_ff00_00ff_ff00;
const WAYS: [Rows; 2] = [TILE_ROWS & 0xffff_ffff, TILE_ROWS >> 32 << 32];

/// What all visits of one search share.
pub(super) struct Sweep<'a> {
    pub(super) costs: &'a [u16],
    /// One plane after another.
    pub(super) labels: &'a mut [u32],
    pub(super) stride: usize,
    /// From a square to the labels that it reads: of the rows above it or its own, and of those below.
    pub(super) pulls: [&'a [usize]; 2],
    /// The rows that read a tile's first one.
    pub(super) readers: Rows,
    /// What each unit of cost adds to a label in each plane, and what a move adds.
    pub(super) factors: &'a [u32],
    pub(super) per_move: u32,
    /// How far moves reach into the next tile.
    pub(super) margin: usize,
}

/// What a visit leaves to the tiles around.
pub(super) struct Changes {
    /// For each, row by row, the least label that changed within its reach.
    pub(super) least: [u32; 9],
    /// For those to the left, in line and to the right, the rows that read such a label.
    pub(super) stale: [Rows; 3],
}

impl Sweep<'_> {
    /// Relaxes the `stale` rows of the tile whose first square is at `corner`, down and up until none is
    /// left. Also returns how many that took.
    #[inline(always)]
    pub(super) fn visit<S: Simd, const PLANES: usize>(
        &mut self,
        simd: S,
        corner: usize,
        mut stale: Rows,
    ) -> (Changes, usize) {
        let Self { costs, stride, pulls, readers, factors, per_move, margin, .. } = *self;
        let (labels, factors) = (&mut *self.labels, &factors[..PLANES]);
        let none = u32x16::splat(simd, NONE);
        let lanes = u32x16::from_fn(simd, |lane| lane as u32);
        let [left, right] = [lanes.simd_lt(margin as u32), lanes.simd_ge((TILE - margin) as u32)];
        let sides = [left.to_bitmask(), u64::MAX, right.to_bitmask()];
        let (mut bands, mut relaxed) = ([none; 3], 0);
        let mut changes = Changes { least: [NONE; 9], stale: [0; 3] };
        while stale & TILE_ROWS != 0 {
            for (way, pulls) in pulls.into_iter().enumerate() {
                while stale & WAYS[way] != 0 {
                    let waiting = stale & WAYS[way];
                    let bit = if way == 0 { waiting.trailing_zeros() } else { waiting.ilog2() };
                    let at = bit as usize % 32 - OVERHANG;
                    let row = corner + at * stride;
                    let mut best = none;
                    for pull in pulls {
                        let read = &labels[row.wrapping_add(*pull)..][..TILE];
                        best = best.min(u32x16::from_slice(simd, read));
                    }
                    let (low, high) = u16x16::from_slice(simd, &costs[row..][..TILE]).widen();
                    let own = low.combine(high);
                    let best = own.simd_eq(u32::from(WALL)).select(none, best + per_move);
                    for (plane, &factor) in factors.iter().enumerate() {
                        let kept = &mut labels[plane * costs.len() + row..][..TILE];
                        let (old, new) =
                            (u32x16::from_slice(simd, kept), best + (own & 255) * factor);
                        let is_lower = new.simd_lt(old);
                        let lowered = is_lower.to_bitmask();
                        if lowered != 0 {
                            old.min(new).store_slice(kept);
                            stale |= readers << at;
                            for (stale, side) in changes.stale.iter_mut().zip(sides) {
                                *stale |= if lowered & side != 0 { readers << at } else { 0 };
                            }
                            let band =
                                1 + usize::from(at >= TILE - margin) - usize::from(at < margin);
                            bands[band] = bands[band].min(is_lower.select(new, none));
                        }
                    }
                    // Moves along the row wait for the other way.
                    stale &= !(1 << bit);
                    relaxed += 1;
                }
            }
        }
        if changes.stale[1] != 0 {
            bands[1] = bands[0].min(bands[1]).min(bands[2]);
            for (least, band) in changes.least.chunks_exact_mut(3).zip(bands) {
                least[0] = left.select(band, none).reduce_min();
                least[1] = band.reduce_min();
                least[2] = right.select(band, none).reduce_min();
            }
        }
        (changes, relaxed)
    }
}
