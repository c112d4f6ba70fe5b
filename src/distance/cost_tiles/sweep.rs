//! The vector loop: one visit to a tile.
//!
//! A square's label in the plane of a weight is the price of landing on it by a move of that weight, and
//! going on to a source. So the best move from each square of a row is the least of a few unaligned loads,
//! and one addition makes that row's own labels.

use fearless_simd::{prelude::*, u16x16, u32x16};

use super::grid::{TILE, WALL};

/// No label. Two of them can be added without overflow.
pub(super) const NONE: u32 = i32::MAX as u32;

/// What all visits of one search share.
pub(super) struct Sweep<'a> {
    pub(super) costs: &'a [u16],
    /// One plane after another.
    pub(super) labels: &'a mut [u32],
    /// From a square to the labels that it reads: of the rows above it or its own, and of those below.
    pub(super) pulls: [&'a [usize]; 2],
    /// What each unit of cost adds to a label in each plane, and what a move adds.
    pub(super) factors: &'a [u32],
    pub(super) per_move: u32,
    /// How far moves reach into the next tile.
    pub(super) margin: usize,
}

impl Sweep<'_> {
    /// Relaxes a tile, given by its `rows`, until it settles. Returns the number of sweeps, and for it and
    /// each tile around it the least label that changed within that one's reach.
    #[inline(always)]
    pub(super) fn visit<S: Simd, const PLANES: usize>(
        &mut self,
        simd: S,
        rows: [usize; TILE],
    ) -> (u32, [u32; 9]) {
        let none = u32x16::splat(simd, NONE);
        let mut before = [none; TILE];
        let mut prices = [[none; PLANES]; TILE];
        for ((&row, before), prices) in rows.iter().zip(&mut before).zip(&mut prices) {
            *before = u32x16::from_slice(simd, &self.labels[row..][..TILE]);
            let (low, high) = u16x16::from_slice(simd, &self.costs[row..][..TILE]).widen();
            let costs = low.combine(high);
            for (price, &factor) in prices.iter_mut().zip(self.factors) {
                *price =
                    costs.simd_eq(u32::from(WALL)).select(none, costs * factor + self.per_move);
            }
        }

        let mut sweeps = 0;
        while self.sweep(simd, &rows, &prices, sweeps % 2 == 1) || sweeps == 0 {
            sweeps += 1;
        }

        let mut bands = [none; 3];
        for (at, (&row, &before)) in rows.iter().zip(&before).enumerate() {
            let after = u32x16::from_slice(simd, &self.labels[row..][..TILE]);
            let fresh = after.simd_eq(before).select(none, after);
            bands[1] = bands[1].min(fresh);
            if at < self.margin {
                bands[0] = bands[0].min(fresh);
            } else if at >= TILE - self.margin {
                bands[2] = bands[2].min(fresh);
            }
        }
        let mut changed = [NONE; 9];
        if bands[1].simd_ne(none).any_true() {
            let lanes = u32x16::from_fn(simd, |lane| lane as u32);
            let [left, right] =
                [lanes.simd_lt(self.margin as u32), lanes.simd_ge((TILE - self.margin) as u32)];
            for (row, band) in changed.chunks_exact_mut(3).zip(bands) {
                row[0] = left.select(band, none).reduce_min();
                row[1] = band.reduce_min();
                row[2] = right.select(band, none).reduce_min();
            }
        }
        (sweeps + 1, changed)
    }

    /// Returns whether any label changed.
    #[inline(always)]
    fn sweep<S: Simd, const PLANES: usize>(
        &mut self,
        simd: S,
        rows: &[usize; TILE],
        prices: &[[u32x16<S>; PLANES]; TILE],
        is_upward: bool,
    ) -> bool {
        let (labels, plane_len) = (&mut *self.labels, self.costs.len());
        let pulls = self.pulls[usize::from(is_upward)];
        let flip = if is_upward { TILE - 1 } else { 0 };
        let mut has_changed = false;
        for at in (0..TILE).map(|at| at ^ flip) {
            let mut best = u32x16::splat(simd, NONE);
            for pull in pulls {
                best = best
                    .min(u32x16::from_slice(simd, &labels[rows[at].wrapping_add(*pull)..][..TILE]));
            }
            for (plane, &price) in prices[at].iter().enumerate() {
                let row = &mut labels[plane * plane_len + rows[at]..][..TILE];
                let old = u32x16::from_slice(simd, row);
                let new = old.min(best + price);
                // The next row's loads straddle this store and must wait for it, which takes longer than a test.
                if old.simd_ne(new).any_true() {
                    has_changed = true;
                    new.store_slice(row);
                }
            }
        }
        has_changed
    }
}
