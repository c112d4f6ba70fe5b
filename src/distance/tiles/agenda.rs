//! The tiles to visit at the next level: one bit a tile, so that a tile's whole neighbourhood is
//! added with a few ORs and the visits come out in memory order.

use std::collections::BTreeSet;

use super::{
    layout::Layout,
    tile::{Hop, TILE, Tile},
};

pub(super) struct Agenda {
    /// A tile's neighbourhood, as 64 bits from each of a few offsets.
    stamps: Vec<(isize, u64)>,
    /// How far the neighbourhood reaches.
    reach: usize,
    /// Tile numbers start after so many, which is more than any move spans.
    pub(super) margin: usize,
    wanted: Vec<u64>,
    /// The tiles that still have squares to reach.
    unfinished: Vec<u64>,
}

impl Agenda {
    pub(super) fn new<O: AsRef<[isize]>>(hops: &[Hop<O>], layout: &Layout) -> Self {
        let mut nearby = BTreeSet::new();
        for Hop { rows, offsets } in hops {
            let strip =
                if *rows == 0 || layout.rows <= TILE { 0 } else { layout.strip_words as isize };
            for offset in
                offsets.as_ref().iter().flat_map(|offset| [offset - strip, *offset, offset + strip])
            {
                nearby.extend(
                    [offset, offset + TILE as isize - 1].map(|end| end.div_euclid(TILE as isize)),
                );
            }
        }
        let mut stamps: Vec<(isize, u64)> = Vec::new();
        for &offset in &nearby {
            match stamps.last_mut() {
                Some((first, bits)) if offset - *first < 64 => *bits |= 1 << (offset - *first),
                _ => stamps.push((offset, 1)),
            }
        }
        let reach = nearby.last().map_or(0, |&farthest| farthest as usize);
        let margin = reach + 2 + if layout.rows <= TILE { layout.strip_words / TILE } else { 0 };
        Self { stamps, reach, margin, wanted: Vec::new(), unfinished: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, open: &[Tile]) {
        self.wanted = vec![0; (open.len() + 2 * self.margin) / 64 + 2];
        self.unfinished = self.wanted.clone();
        for (tile, squares) in (self.margin..).zip(open) {
            self.unfinished[tile / 64] |= u64::from(*squares != [0; TILE]) << (tile % 64);
        }
    }

    /// Adds the tiles around one that gained squares.
    #[inline(always)]
    pub(super) fn add_around(&mut self, tile: usize, is_finished: bool) {
        self.unfinished[tile / 64] &= !(u64::from(is_finished) << (tile % 64));
        for &(offset, bits) in &self.stamps {
            let first = tile.wrapping_add_signed(offset);
            let spread = u128::from(bits) << (first % 64);
            let words = &mut self.wanted[first / 64..first / 64 + 2];
            words[0] |= spread as u64;
            words[1] |= (spread >> 64) as u64;
        }
    }

    /// The words that may have bits after adding around tiles from `first` to `last`.
    #[inline(always)]
    pub(super) fn words_around(&self, first: usize, last: usize) -> std::ops::Range<usize> {
        (first - self.reach) / 64..(last + self.reach) / 64 + 1
    }

    /// Removes and returns the tiles to visit from `64 * word` on.
    #[inline(always)]
    pub(super) fn take(&mut self, word: usize) -> u64 {
        std::mem::take(&mut self.wanted[word]) & self.unfinished[word]
    }
}
