//! One move of a piece, made by every square of a tile at once.

use std::collections::{BTreeMap, BTreeSet};

use fearless_simd::{prelude::*, u16x16};

use super::{
    layout::Layout,
    shifts::{Shifts, Twin},
    tile::{TILE, Tile},
};
use crate::model::{Graph, Offset};

pub(super) trait Pull: Copy {
    /// The squares of `tile` that are one move from any in `from`. `strip` is in tiles.
    fn pull<S: Simd>(self, simd: S, from: &[Tile], tile: usize, strip: usize) -> u16x16<S>;
}

/// A piece's moves, in the form that is quickest to make.
#[derive(Debug)]
pub(super) enum Hops {
    Planar(PlanarLeap),
    /// Any other leaper's, each of which is made both up and down.
    Leaps(Vec<Hop>),
    /// A few moves that nothing can block.
    TwoTwins([Twin; 2]),
    FourTwins([Twin; 4]),
    /// Any other piece's.
    Any(Shifts),
}

/// One leap on a plane, with two different legs from 1 to 15, such as the knight's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PlanarLeap {
    short: usize,
    long: usize,
}

pub(super) const KNIGHT: PlanarLeap = PlanarLeap { short: 1, long: 2 };

/// The moves that go `rows` rows up or down, as offsets between words.
#[derive(Debug)]
pub(super) struct Hop {
    rows: usize,
    offsets: Vec<isize>,
}

impl Hops {
    pub(super) fn new(graph: &Graph, layout: &Layout) -> Self {
        let Some(leaper) = graph.leaper() else {
            return Twin::all(graph, layout)
                .map(Self::TwoTwins)
                .or_else(|| Twin::all(graph, layout).map(Self::FourTwins))
                .unwrap_or_else(|| Self::Any(Shifts::new(graph, layout)));
        };
        let is_planar = graph.board().dimensions() == 2 && graph.moves().len() == 8;
        if let &[(short @ 1.., long @ ..16)] = leaper.leaps()
            && is_planar
        {
            return Self::Planar(PlanarLeap { short: short as usize, long: long as usize });
        }
        let mut hops = BTreeMap::<usize, Vec<isize>>::new();
        for step in offsets(graph) {
            if let Ok(rows) = layout.row_offset(step).try_into() {
                hops.entry(rows).or_default().push(layout.word_offset(step));
            }
        }
        Self::Leaps(hops.into_iter().map(|(rows, offsets)| Hop { rows, offsets }).collect())
    }
}

/// The offsets from a tile to itself, and to each that a move from it can land in.
pub(super) fn nearby(graph: &Graph, layout: &Layout) -> Vec<isize> {
    const SIDE: isize = TILE as isize;
    let spanned = |offset: isize| [offset, offset + SIDE - 1].map(|end| end.div_euclid(SIDE));
    let strip = layout.strip_words as isize / SIDE;
    let mut nearby = BTreeSet::from([0]);
    for step in offsets(graph) {
        for strips in spanned(layout.row_offset(step) as isize) {
            if strips.unsigned_abs() * TILE < layout.rows() {
                nearby.extend(spanned(layout.word_offset(step)).map(|tile| strips * strip + tile));
            }
        }
    }
    nearby.into_iter().collect()
}

fn offsets(graph: &Graph) -> impl Iterator<Item = &Offset> {
    graph.moves().iter().map(|step| &step.offset)
}

/// With the squares that moves may pass over.
impl Pull for (&Shifts, &[Tile]) {
    #[inline(always)]
    fn pull<S: Simd>(self, simd: S, from: &[Tile], tile: usize, _: usize) -> u16x16<S> {
        self.0.pull(simd, from, self.1, tile)
    }
}

impl<const N: usize> Pull for [Twin; N] {
    #[inline(always)]
    fn pull<S: Simd>(self, simd: S, from: &[Tile], tile: usize, strip: usize) -> u16x16<S> {
        let mut reached = u16x16::splat(simd, 0);
        for twin in self {
            reached |= twin.of(simd, from, tile, strip);
        }
        reached
    }
}

impl Pull for PlanarLeap {
    #[inline(always)]
    fn pull<S: Simd>(self, simd: S, from: &[Tile], tile: usize, strip: usize) -> u16x16<S> {
        // The remainders change nothing, but let the compiler drop its checks of the windows.
        let short = self.short % TILE;
        let long = self.long % TILE;
        let above = from[tile - strip - 1..][..3].as_flattened();
        let level = from[tile - 1..][..3].as_flattened();
        let below = from[tile + strip - 1..][..3].as_flattened();
        let mut reached = u16x16::splat(simd, 0);
        for (rows, columns) in [(short as u32, long), (long as u32, short)] {
            let level = either_side(simd, level, columns);
            reached |= level << rows | level >> rows;
            reached |= either_side(simd, above, columns) >> (TILE as u32 - rows);
            reached |= either_side(simd, below, columns) << (TILE as u32 - rows);
        }
        reached
    }
}

/// The squares so many columns to the left or right of the middle one of three tiles.
#[inline(always)]
fn either_side<S: Simd>(simd: S, window: &[u16], columns: usize) -> u16x16<S> {
    u16x16::from_slice(simd, &window[TILE - columns..][..TILE])
        | u16x16::from_slice(simd, &window[TILE + columns..][..TILE])
}

impl Pull for &[Hop] {
    #[inline(always)]
    fn pull<S: Simd>(self, simd: S, from: &[Tile], tile: usize, strip: usize) -> u16x16<S> {
        let from = from.as_flattened();
        let mut reached = u16x16::splat(simd, 0);
        for Hop { rows, offsets } in self {
            let strips = rows / TILE;
            let shift = (rows % TILE) as u32;
            let above = union(simd, from, tile - strips * strip, offsets);
            let below =
                if strips == 0 { above } else { union(simd, from, tile + strips * strip, offsets) };
            reached |= above << shift | below >> shift;
            if shift > 0 {
                let above = union(simd, from, tile - (strips + 1) * strip, offsets);
                let below = union(simd, from, tile + (strips + 1) * strip, offsets);
                reached |= above >> (TILE as u32 - shift) | below << (TILE as u32 - shift);
            }
        }
        reached
    }
}

#[inline(always)]
fn union<S: Simd>(simd: S, words: &[u16], tile: usize, offsets: &[isize]) -> u16x16<S> {
    let mut union = u16x16::splat(simd, 0);
    for &offset in offsets {
        let from = (tile * TILE).wrapping_add_signed(offset);
        // One comparison, which lets the compiler drop the slice's two.
        assert!(from < words.len().saturating_sub(TILE));
        union |= u16x16::from_slice(simd, &words[from..from + TILE]);
    }
    union
}
