//! A board's costs, row by row, inside a ring of walls that is one tile wide.

use std::array;

use crate::{
    error::Result,
    limits::MAX_ARRAY_SQUARES,
    model::{Board, Graph, Square},
    resources::Budget,
};

pub(super) const TILE: usize = 16;
pub(super) const WALL: u16 = u16::MAX;
/// Each weight has a plane of labels.
pub(super) const MOST_WEIGHTS: usize = 3;
/// With more, or with a longer leg, Dijkstra's method is about as quick.
const MOST_MOVES: usize = 48;
pub(crate) const LONGEST_LEG: u32 = 8;
/// So many may be cheaper than all the rest, and a heuristic still goes by the rest.
const FEW_CHEAP_SQUARES: u16 = 256;
/// A narrower board would be mostly ring.
const SHORTEST_SIDE: i64 = 32;

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(super) sides: [usize; 2],
    /// In tiles, the ring included.
    pub(super) across: usize,
    pub(super) tiles: usize,
    /// Those that the moves have, lightest first.
    pub(super) weights: Vec<u8>,
}

impl Layout {
    /// `None` where these tiles don't suit the graph.
    pub(crate) fn new(graph: &Graph) -> Option<Self> {
        let &[rows, cols] = graph.board().sides()? else {
            return None;
        };
        graph.board().squares().filter(|&all| all <= MAX_ARRAY_SQUARES)?;
        let mut weights: Vec<_> = graph.moves().iter().map(|step| step.weight).collect();
        weights.sort_unstable();
        weights.dedup();
        let suits = (1..=MOST_WEIGHTS).contains(&weights.len())
            && graph.moves().len() <= MOST_MOVES
            && graph.stride().longest_leg <= LONGEST_LEG
            && rows.min(cols) >= SHORTEST_SIDE
            && !graph.is_blockable();
        let sides = [rows, cols].map(|side| side as usize);
        // With an odd number, the rows of a tile don't crowd into a few sets of the processor's cache.
        let across = (sides[1].div_ceil(TILE) + 2) | 1;
        suits.then(|| Self {
            sides,
            across,
            tiles: (sides[0].div_ceil(TILE) + 2) * across,
            weights,
        })
    }

    /// Of the costs, the planes of labels, and a tile's key, bound and places in two lists.
    pub(crate) fn bytes(&self) -> usize {
        self.len() * (size_of::<u16>() + self.weights.len() * size_of::<u32>()) + self.tiles * 96
    }

    /// What a search of the whole board is likely to cost.
    pub(crate) fn whole_effort(&self) -> u64 {
        self.len() as u64 * 6
    }

    pub(super) fn len(&self) -> usize {
        self.tiles * TILE * TILE
    }

    #[inline]
    pub(super) fn stride(&self) -> usize {
        self.across * TILE
    }

    #[inline]
    pub(super) fn index(&self, square: &[i64]) -> usize {
        (square[0] as usize + TILE - 1) * self.stride() + square[1] as usize + TILE - 1
    }

    pub(super) fn square_at(&self, index: usize) -> Square {
        [index / self.stride(), index % self.stride()].map(|at| (at + 1 - TILE) as i64).into()
    }

    #[inline]
    pub(super) fn tile_of(&self, square: &[i64]) -> usize {
        let [row, col] = [0, 1].map(|axis| (square[axis] as usize).div_ceil(TILE));
        row * self.across + col
    }

    /// The first square of a tile. It is off the board for one of the ring.
    #[inline]
    pub(super) fn corner(&self, tile: usize) -> [i64; 2] {
        let (tile, across) = (tile as u32, self.across as u32);
        [tile / across, tile % across].map(|at| (i64::from(at) - 1) * TILE as i64 + 1)
    }

    /// The index of each row of a tile that is not of the ring.
    #[inline]
    pub(super) fn rows(&self, tile: usize) -> [usize; TILE] {
        let first = self.index(&self.corner(tile));
        array::from_fn(|row| first + row * self.stride())
    }

    /// A tile that is not of the ring, and those around it, row by row.
    #[inline]
    pub(super) fn around(&self, tile: usize) -> [usize; 9] {
        array::from_fn(|at| tile + at / 3 * self.across + at % 3 - self.across - 1)
    }
}

pub(super) struct Grid {
    pub(super) costs: Vec<u16>,
    pub(super) mean: u64,
    /// Of the map, and with the edits.
    map_floor: Floor,
    pub(super) floor: Floor,
}

/// How cheap the free squares are.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub(super) least: u8,
    /// A cost that all but a few have or exceed, and by how much those few fall short of it together.
    pub(super) usual: u8,
    pub(super) discount: u64,
}

impl Floor {
    fn new(costs: &[u16], least: u16) -> Self {
        let (mut cheapest, mut next) = (0, WALL);
        let has_few = costs.chunks(1024).all(|chunk| {
            cheapest += chunk.iter().map(|&cost| u16::from(cost == least)).sum::<u16>();
            next = chunk
                .iter()
                .map(|&cost| if cost == least { WALL } else { cost })
                .fold(next, u16::min);
            cheapest <= FEW_CHEAP_SQUARES
        });
        let usual = if has_few && next != WALL { next } else { least };
        let discount = u64::from(cheapest) * u64::from(usual - least);
        let [least, usual] = [least, usual].map(|cost| cost.min(255) as u8);
        Self { least, usual, discount }
    }
}

impl Grid {
    /// Of the map, without the edits.
    pub(super) fn new(graph: &Graph, layout: &Layout, budget: &Budget) -> Result<Self> {
        let [rows, cols] = layout.sides;
        let map = graph.on(graph.board().unedited()).finite("costs")?;
        let (mask, ones) = (map.mask(rows * cols), vec![1; cols]);
        let mut costs = vec![WALL; layout.len()];
        let (mut least, mut sum) = (WALL, 0);
        for row in 0..rows {
            budget.spend(cols / 8)?;
            let given =
                map.board().costs().map_or(&ones[..], |all| &all.by_square[row * cols..][..cols]);
            // The ring has room for the rest of the last tile, and its walls stay walls.
            let line =
                &mut costs[layout.index(&[row as i64 + 1, 1])..][..cols.next_multiple_of(TILE)];
            line.iter_mut().zip(given).for_each(|(cell, &cost)| *cell = cost.into());
            for (at, cells) in line.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
                let walls = mask.word_from(row * cols + at * TILE) as u16;
                *cells =
                    array::from_fn(|bit| cells[bit] | if walls & 1 << bit == 0 { 0 } else { WALL });
            }
            least = line.iter().copied().fold(least, u16::min);
            sum += given.iter().map(|&cost| u64::from(cost)).sum::<u64>();
        }
        let floor = Floor::new(&costs, least);
        Ok(Self { costs, mean: sum / (rows * cols) as u64 + 1, map_floor: floor, floor })
    }

    /// Makes the squares that `edited` has changed as they are on `board`: that one, or its map.
    pub(super) fn copy(&mut self, layout: &Layout, edited: &Board, board: &Board) {
        let changed = edited.cost_changes().into_iter().flat_map(|changes| changes.squares.iter());
        self.floor = self.map_floor;
        for square in flipped(edited).chain(changed) {
            let cost = if board.is_blocked(&square) { WALL } else { board.cost_of(&square).into() };
            self.costs[layout.index(&square)] = cost;
            self.floor.least = cost.min(self.floor.least.into()) as u8;
            self.floor.discount += u64::from(self.floor.usual).saturating_sub(cost.into());
        }
    }
}

/// The squares that are blocked on `board` and free on its map, or the reverse.
fn flipped(board: &Board) -> impl Iterator<Item = Square> {
    board.flipped().iter().filter_map(|&index| Some(board.extent()?.square_at(index)))
}
