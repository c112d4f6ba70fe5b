//! The search kernel: the squares within some number of moves, grown a level at a time.
//!
//! A tile that gains squares wakes those around it for the next several levels. They stay on a list
//! until then, or until they are full, so that a level is one loop with no branch to mispredict.
//! No distance is stored, and only the tiles that were touched are cleared for the next search.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u16x16};

use super::{
    board::TiledBoard,
    layout::Layout,
    pull::{Hops, KNIGHT, Pull},
    tile::{EMPTY, Place, Tile, any},
};
use crate::{error::Result, model::End, resources::Budget};

/// For how many levels a tile is woken: about as long as a knight takes to cross two.
const WAKE_LEVELS: u32 = 16;

/// What a level costs besides its visits.
const LEVEL_EFFORT: u64 = 16;

/// Tiles that are visited between two looks at the budget.
const VISITS_PER_CHECK: usize = 4096;

/// The squares of one tile that the last level reached.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    pub(super) squares: Tile,
    pub(super) tile: u32,
}

/// When a tile is visited, in levels.
#[derive(Clone, Copy, Default)]
struct Watch {
    /// The last visit that is due, or [`NEVER_AGAIN`]. The tile is on the list until then.
    until: u32,
    /// One more than the last level at which a visit is of use. Zero until the tile is touched.
    limit: u32,
    /// The last visit that it has asked of its neighbours.
    neighbours_until: u32,
}

/// For a tile with no square left to reach.
const NEVER_AGAIN: u32 = u32::MAX;

/// A search's scratch space, for boards of one layout.
#[derive(Default)]
pub(crate) struct Flood {
    /// A level reads one and writes the other. Together they have every square reached so far, and
    /// the one that was last written has all of the last level's.
    reached: Vec<Tile>,
    earlier: Vec<Tile>,
    watches: Vec<Watch>,
    touched: Vec<u32>,
    awake: Vec<u32>,
    /// The first `gained` are the last level's.
    gains: Vec<Gain>,
    gained: usize,
    /// From the target, it makes the moves backwards.
    from: End,
    level: u32,
    effort: u64,
}

impl Flood {
    pub(crate) fn bytes(layout: &Layout) -> usize {
        const LISTS: usize = 2 * size_of::<u32>() + size_of::<Gain>();
        size_of::<Self>() + layout.tiles * (2 * size_of::<Tile>() + size_of::<Watch>() + LISTS)
    }

    pub(crate) fn new(layout: &Layout) -> Self {
        Self {
            reached: vec![EMPTY; layout.tiles],
            earlier: vec![EMPTY; layout.tiles],
            watches: vec![Watch::default(); layout.tiles],
            touched: Vec::with_capacity(layout.tiles),
            awake: Vec::with_capacity(layout.tiles),
            gains: Vec::with_capacity(layout.tiles),
            gained: 0,
            from: End::Start,
            level: 0,
            effort: 0,
        }
    }

    /// The tiles in which the last search may have reached a square.
    pub(super) fn tiles(&self) -> impl Iterator<Item = usize> {
        let last_level = self.gains().iter().map(|gain| gain.tile);
        self.touched.iter().copied().chain(last_level).map(|tile| tile as usize)
    }

    /// Forgets the last search.
    pub(crate) fn clear(&mut self) {
        // A search that never advanced has not touched its starts.
        let starts = self.gains.drain(..).take(std::mem::take(&mut self.gained));
        let tiles = self.touched.drain(..).chain(starts.map(|gain| gain.tile));
        for tile in tiles.map(|tile| tile as usize) {
            self.reached[tile] = EMPTY;
            self.earlier[tile] = EMPTY;
            self.watches[tile] = Watch::default();
        }
        self.awake.clear();
    }

    /// Makes `starts`, which may be blocked, level 0 of a new search.
    pub(super) fn begin(&mut self, starts: impl IntoIterator<Item = Place>, from: End) {
        self.clear();
        self.from = from;
        for Place { tile, column, row } in starts {
            if self.reached[tile] == EMPTY {
                self.gains.push(Gain { squares: EMPTY, tile: tile as u32 });
            }
            self.reached[tile][column] |= 1 << row;
        }
        self.gains.iter_mut().for_each(|gain| gain.squares = self.reached[gain.tile as usize]);
        self.gained = self.gains.len();
        self.level = 0;
        self.effort = 0;
    }

    /// Adds a level, and returns whether it has any square.
    ///
    /// `last_level` is asked once for each tile, which is left alone after that level.
    #[inline]
    pub(super) fn advance(
        &mut self,
        board: &TiledBoard,
        last_level: impl Fn(usize) -> u32,
        budget: &Budget,
    ) -> Result<bool> {
        let level = self.level;
        let until = level + WAKE_LEVELS;
        let nearby = &board.course(self.from).nearby;
        // Both loops write first and then decide whether that counts, which spares a branch.
        let mut wakers = 0;
        for position in 0..self.gained {
            let tile = self.gains[position].tile;
            self.gains[wakers].tile = tile;
            wakers += usize::from(self.watches[tile as usize].neighbours_until <= level);
        }
        for centre in self.gains[..wakers].iter().map(|gain| gain.tile as usize) {
            self.watches[centre].neighbours_until = until;
            budget.spend(nearby.len())?;
            self.effort += 2 * nearby.len() as u64;
            for tile in nearby.iter().map(|&offset| centre.wrapping_add_signed(offset)) {
                let watch = &mut self.watches[tile];
                if watch.limit == 0 {
                    self.touched.push(tile as u32);
                    let is_empty = board.free[tile] == EMPTY;
                    watch.limit = if is_empty { 1 } else { last_level(tile).saturating_add(1) };
                }
                let until = until.min(watch.limit - 1);
                let wakes = (watch.until <= level) & (level < until);
                self.awake.push(tile as u32);
                self.awake.truncate(self.awake.len() - usize::from(!wakes));
                watch.until = watch.until.max(until);
            }
        }
        self.visit(board, budget)
    }

    /// Whether no move leads to a new square, even in the tiles that were left alone.
    /// The search can't go on after this.
    pub(super) fn is_walled_in(&mut self, board: &TiledBoard, budget: &Budget) -> Result<bool> {
        self.awake.clear();
        for &tile in self.touched.iter().filter(|&&tile| board.free[tile as usize] != EMPTY) {
            self.reached[tile as usize] = self.squares_of(tile as usize);
            self.awake.push(tile);
        }
        Ok(!self.visit(board, budget)?)
    }

    fn visit(&mut self, board: &TiledBoard, budget: &Budget) -> Result<bool> {
        self.level += 1;
        self.effort += LEVEL_EFFORT + self.awake.len() as u64 * visit_effort(board.lookups);
        if self.gains.len() < self.awake.len() {
            self.gains.resize(self.awake.len(), Gain { squares: EMPTY, tile: 0 });
        }
        std::mem::swap(&mut self.reached, &mut self.earlier);
        self.gained = 0;
        let mut kept = 0;
        for first in (0..self.awake.len()).step_by(VISITS_PER_CHECK) {
            let part = first..self.awake.len().min(first + VISITS_PER_CHECK);
            budget.spend(part.len() * board.lookups)?;
            kept = match &board.course(self.from).hops {
                // With its legs as constants, the loop needs fewer registers and simpler shifts.
                Hops::Planar(KNIGHT) => {
                    dispatch!(board.simd, simd => self.visit_by(simd, board, KNIGHT, part, kept))
                }
                Hops::Planar(leap) => {
                    dispatch!(board.simd, simd => self.visit_by(simd, board, *leap, part, kept))
                }
                Hops::TwoTwins(twins) => {
                    dispatch!(board.simd, simd => self.visit_by(simd, board, *twins, part, kept))
                }
                Hops::FourTwins(twins) => {
                    dispatch!(board.simd, simd => self.visit_by(simd, board, *twins, part, kept))
                }
                Hops::Any(shifts) => {
                    let shifts = (shifts, &board.passable[..]);
                    dispatch!(board.simd, simd => self.visit_by(simd, board, shifts, part, kept))
                }
                Hops::Leaps(hops) => {
                    dispatch!(board.simd, simd => self.visit_by(simd, board, &hops[..], part, kept))
                }
            };
        }
        self.awake.truncate(kept);
        Ok(self.gained > 0)
    }

    /// Visits a part of the list, and moves the tiles that stay awake down behind the `kept` ones.
    /// Returns how many are kept then.
    #[inline(always)]
    fn visit_by<S: Simd>(
        &mut self,
        simd: S,
        board: &TiledBoard,
        hops: impl Pull,
        part: Range<usize>,
        mut kept: usize,
    ) -> usize {
        // Of one length, so that one comparison checks a tile for all of them.
        let free = &board.free[..];
        let earlier = &self.earlier[..free.len()];
        let reached = &mut self.reached[..free.len()];
        let watches = &mut self.watches[..free.len()];
        let awake = &mut self.awake[..part.end];
        let gains = &mut self.gains[..awake.len()];
        let strip = board.layout.strip_words / EMPTY.len();
        let level = self.level;
        let mut gained = self.gained;
        for position in part {
            let tile = awake[position] as usize;
            let seen =
                u16x16::load_array(simd, earlier[tile]) | u16x16::load_array(simd, reached[tile]);
            let open = u16x16::load_array(simd, free[tile]) & !seen;
            let new = hops.pull(simd, earlier, tile, strip) & open;
            reached[tile] = (seen | new).to_array();
            gains[gained] = Gain { squares: new.to_array(), tile: tile as u32 };
            gained += usize::from(any(new));
            let is_open = any(open ^ new);
            let until = &mut watches[tile].until;
            awake[kept] = tile as u32;
            kept += usize::from(is_open & (*until > level));
            *until |= u32::from(!is_open) * NEVER_AGAIN;
        }
        self.gained = gained;
        kept
    }

    pub(super) fn level(&self) -> u32 {
        self.level
    }

    pub(super) fn gains(&self) -> &[Gain] {
        &self.gains[..self.gained]
    }

    /// For a square that no earlier level reached.
    pub(super) fn has_just_reached(&self, place: Place) -> bool {
        place.is_in(&self.reached)
    }

    /// Holds for every square of the level before the last, and for none of the last.
    pub(super) fn had_reached(&self, place: Place) -> bool {
        place.is_in(&self.earlier)
    }

    /// All that has been reached in a tile.
    pub(super) fn squares_of(&self, tile: usize) -> Tile {
        std::array::from_fn(|column| self.reached[tile][column] | self.earlier[tile][column])
    }

    pub(super) fn effort(&self) -> u64 {
        self.effort
    }

    /// Returns the effort, and counts afresh.
    pub(crate) fn take_effort(&mut self) -> u64 {
        std::mem::take(&mut self.effort)
    }
}

/// Of one visit to a tile, by a piece that looks at so many squares from each.
pub(super) fn visit_effort(lookups: usize) -> u64 {
    lookups as u64 / 2 + 1
}
