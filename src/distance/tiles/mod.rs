//! The vector search kernel: breadth-first search on tiles of 16 x 16 squares, one bit a square.
//!
//! Each level visits only the tiles next to those that gained squares in the last. Distances are
//! recorded as bit planes, one for each binary digit, so recording costs the same for one square
//! as for 256, and the array's width is chosen once the farthest distance is known.

mod agenda;
mod layout;
mod tile;

use std::collections::BTreeMap;

use fearless_simd::{Level, dispatch, prelude::*, u16x16, u64x4};

use self::{
    agenda::Agenda,
    layout::Layout,
    tile::{Hop, TILE, Tile},
};
use super::array::{Cell, DistanceArray, cell_bytes};
use crate::{
    error::Result,
    model::{FiniteGraph, Square},
    resources::{Budget, Held},
};

/// When to leave a search to the general kernel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Persistence {
    /// Once the frontier has proved so thin, as in a corridor, that tiles are the slower way.
    WhileFaster,
    #[cfg(test)]
    ToTheEnd,
}

/// `None` where the general kernel suits the board better.
pub(super) fn search(
    level: Level,
    graph: &FiniteGraph,
    start: &Square,
    persistence: Persistence,
    budget: &Budget,
) -> Result<Option<Held<DistanceArray>>> {
    let squares = graph.extent().array_len("a distance array")?;
    let Some(layout) = Layout::new(graph, squares) else { return Ok(None) };
    let mut hops = BTreeMap::<u32, Vec<isize>>::new();
    for step in graph.moves().iter().filter(|step| step[0] >= 0) {
        hops.entry(step[0] as u32).or_default().push(layout.word_offset(step));
    }
    let hops: Vec<_> =
        hops.iter().map(|(&rows, offsets)| Hop { rows, offsets: &offsets[..] }).collect();
    let search = Search { graph, start, squares, layout: &layout, persistence, budget };
    match hops[..] {
        // One leap on a plane, such as the knight's: with fixed counts its loops unroll.
        [Hop { rows: short @ 1.., offsets: &[a, b] }, Hop { rows: long, offsets: &[c, d] }] => {
            let hops = [Hop { rows: short, offsets: [a, b] }, Hop { rows: long, offsets: [c, d] }];
            dispatch!(level, simd => search.run(simd, hops))
        }
        _ => dispatch!(level, simd => search.run(simd, &hops)),
    }
}

#[derive(Clone, Copy)]
struct Search<'a> {
    graph: &'a FiniteGraph,
    start: &'a Square,
    squares: usize,
    layout: &'a Layout,
    persistence: Persistence,
    budget: &'a Budget,
}

impl Search<'_> {
    #[inline(always)]
    fn run<S: Simd, O: AsRef<[isize]>>(
        self,
        simd: S,
        hops: impl AsRef<[Hop<O>]>,
    ) -> Result<Option<Held<DistanceArray>>> {
        let Some(planes) = self.flood(simd, hops.as_ref())? else { return Ok(None) };
        let Self { layout, budget, .. } = self;
        let width = cell_bytes(planes.value.farthest.into());
        let planes = &planes.value.planes;
        if !budget.could_hold(self.squares * width) {
            return Ok(None);
        }
        let memory = budget.reserve(self.squares * width)?;
        let value = match width {
            1 => Cell::into_array(layout.gather::<S, u8>(simd, planes, budget)?),
            2 => Cell::into_array(layout.gather::<S, u16>(simd, planes, budget)?),
            _ => Cell::into_array(layout.gather::<S, u32>(simd, planes, budget)?),
        };
        Ok(Some(Held { value, memory }))
    }

    #[inline(always)]
    fn flood<S: Simd, O: AsRef<[isize]>>(
        self,
        simd: S,
        hops: &[Hop<O>],
    ) -> Result<Option<Held<Planes>>> {
        let Self { layout, budget, .. } = self;
        let mut agenda = Agenda::new(hops, layout);
        // Frontiers have a margin, so that looking around a tile needs no edge cases.
        let margin = agenda.margin;
        let moves = self.graph.moves().len();
        let padded_tiles = layout.tiles + 2 * margin;
        let plane_bytes = layout.tiles * size_of::<Tile>();
        // The mask and the open squares; two frontiers; and for each tile a level, a place in `gained`
        // and the agenda's bits.
        let scratch_bytes = 2 * plane_bytes + padded_tiles * (2 * size_of::<Tile>() + 9);
        if !budget.could_hold(scratch_bytes + plane_bytes) {
            return Ok(None);
        }
        let _scratch_memory = budget.reserve(scratch_bytes)?;
        let mut memory = budget.reserve(plane_bytes)?;

        let mut open = layout.free_squares(simd, &self.graph.mask(self.squares), budget)?;
        agenda.begin(&open);
        // Frontiers are never cleared: squares left from older levels lead only to closed ones.
        let mut frontier = vec![[0; TILE]; padded_tiles];
        let mut next = vec![[0; TILE]; padded_tiles];
        let mut planes: Vec<Vec<Tile>> = Vec::new();
        let mut last_levels = vec![0_u32; layout.tiles];
        // In rising order, with room for the entry that a branch-free append writes past the end.
        let mut gained = vec![0_u32; layout.tiles + 1];

        let (word, bit) = layout.word_and_bit(self.start);
        frontier[margin + word / TILE][word % TILE] = bit;
        gained[0] = (margin + word / TILE) as u32;
        let mut gained_len = 1;
        let mut level = 0_u32;
        let mut found = 0;
        let mut visits = 0;

        while gained_len > 0 {
            level += 1;
            if level.is_power_of_two() {
                if !budget.could_hold(plane_bytes) {
                    return Ok(None);
                }
                budget.grow(&mut memory, (planes.len() + 1) * plane_bytes)?;
                planes.push(vec![[0; TILE]; layout.tiles]);
            }

            let tiles = &gained[..gained_len];
            for tile in tiles.iter().map(|&tile| tile as usize) {
                let new = u16x16::load_array(simd, frontier[tile]);
                let inner = tile - margin;
                let unreached = u16x16::load_array(simd, open[inner]);
                // All of a tile's open squares carry its last level, so only the digits that have
                // changed since need flipping: two on average, and seldom a high one.
                let mut digits = level ^ std::mem::replace(&mut last_levels[inner], level);
                while digits != 0 {
                    let bits = &mut planes[digits.trailing_zeros() as usize][inner];
                    *bits = (u16x16::load_array(simd, *bits) ^ unreached).to_array();
                    digits &= digits - 1;
                }
                open[inner] = (unreached ^ new).to_array();
                agenda.add_around(tile, !any(unreached ^ new));
                found += count_ones(new);
            }

            let words = agenda.words_around(tiles[0] as usize, tiles[tiles.len() - 1] as usize);
            visits += words.len() / 8;
            gained_len = 0;
            for word in words {
                let mut to_visit = agenda.take(word);
                if to_visit != 0 {
                    visits += to_visit.count_ones() as usize;
                    budget.spend(8 * moves)?;
                }
                while to_visit != 0 {
                    let tile = 64 * word + to_visit.trailing_zeros() as usize;
                    to_visit &= to_visit - 1;
                    let reached = reached(
                        simd,
                        frontier.as_flattened(),
                        tile * TILE,
                        hops,
                        layout.strip_words,
                    );
                    let new = reached & u16x16::load_array(simd, open[tile - margin]);
                    next[tile] = new.to_array();
                    gained[gained_len] = tile as u32;
                    gained_len += usize::from(any(new));
                }
            }
            std::mem::swap(&mut frontier, &mut next);

            // A visit costs about what the general kernel spends on a square.
            let is_slower = visits > found + layout.tiles / 4 + 32 * moves;
            if is_slower && self.persistence == Persistence::WhileFaster {
                return Ok(None);
            }
        }
        for (tile, unreached) in
            open.iter().enumerate().filter(|(_, unreached)| **unreached != [0; TILE])
        {
            budget.spend(planes.len())?;
            for plane in &mut planes {
                plane[tile] = std::array::from_fn(|lane| plane[tile][lane] & !unreached[lane]);
            }
        }
        Ok(Some(Held { value: Planes { planes, farthest: level - 1 }, memory }))
    }
}

struct Planes {
    /// Plane `p` holds binary digit `p` of each square's [`Cell`].
    planes: Vec<Vec<Tile>>,
    farthest: u32,
}

/// The squares of the tile at `word` that are one move from the frontier.
#[inline(always)]
fn reached<S: Simd, O: AsRef<[isize]>>(
    simd: S,
    frontier: &[u16],
    word: usize,
    hops: &[Hop<O>],
    strip_words: usize,
) -> u16x16<S> {
    let mut reached = u16x16::splat(simd, 0);
    for Hop { rows, offsets } in hops {
        let level = union(simd, frontier, word, offsets.as_ref());
        reached |= level << *rows | level >> *rows;
        if *rows > 0 {
            let above = union(simd, frontier, word - strip_words, offsets.as_ref());
            let below = union(simd, frontier, word + strip_words, offsets.as_ref());
            reached |= above >> (TILE as u32 - rows) | below << (TILE as u32 - rows);
        }
    }
    reached
}

#[inline(always)]
fn union<S: Simd>(simd: S, words: &[u16], word: usize, offsets: &[isize]) -> u16x16<S> {
    let mut union = u16x16::splat(simd, 0);
    for &offset in offsets {
        let from = word.wrapping_add_signed(offset);
        // One comparison, which lets the compiler drop the slice's two.
        assert!(from < words.len().saturating_sub(TILE));
        union |= u16x16::from_slice(simd, &words[from..from + TILE]);
    }
    union
}

#[inline(always)]
fn any<S: Simd>(bits: u16x16<S>) -> bool {
    let quarters: u64x4<S> = bits.bitcast();
    quarters.simd_eq(0).any_false()
}

#[inline(always)]
fn count_ones<S: Simd>(bits: u16x16<S>) -> usize {
    let quarters: u64x4<S> = bits.bitcast();
    quarters.to_array().iter().map(|quarter| quarter.count_ones() as usize).sum()
}
