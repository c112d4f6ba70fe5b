//! Distances from a few far-flung squares, which bound all others by the triangle inequality.
//!
//! Only each landmark's least and greatest distance in each tile are kept. They are capped at
//! 65,535, which brings no two distances farther apart, so the bounds still hold.

use super::{
    board::TiledBoard,
    flood::Flood,
    layout::Layout,
    tile::{Place, TILE, Tile},
};
use crate::{distance::effort::Effort, error::Result, resources::Budget};

const COUNT: usize = 16;

/// The distances from each landmark to the squares of one tile.
#[derive(Clone, Copy)]
pub(super) struct Ranges {
    least: [u16; COUNT],
    most: [u16; COUNT],
}

impl Ranges {
    /// The fewest moves there can be between this tile and another.
    #[inline]
    pub(super) fn moves_to(&self, other: &Self) -> u32 {
        let apart: [u16; COUNT] = std::array::from_fn(|landmark| {
            let behind = other.least[landmark].saturating_sub(self.most[landmark]);
            self.least[landmark].saturating_sub(other.most[landmark]).max(behind)
        });
        apart.into_iter().fold(0, u16::max).into()
    }
}

/// For one part of a board: all the squares that can reach each other, and no more.
pub(crate) struct Landmarks {
    part: Vec<Tile>,
    pub(super) ranges: Vec<Ranges>,
}

impl Landmarks {
    /// How many searches of the whole board it takes to make them.
    pub(crate) const SEARCHES: u64 = COUNT as u64 + 1;

    pub(crate) fn bytes(layout: &Layout) -> usize {
        size_of::<Self>() + layout.tiles * (size_of::<Tile>() + size_of::<Ranges>())
    }

    /// For the part that has `seed`, a free square. Each landmark is in the tile that is farthest
    /// from those before it. `None` if the first flood takes more than the `allowed` effort.
    pub(crate) fn new(
        board: &TiledBoard,
        flood: &mut Flood,
        seed: &[i64],
        allowed: u64,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let blank = Ranges { least: [u16::MAX; COUNT], most: [0; COUNT] };
        let mut ranges = vec![blank; board.layout.tiles];
        let mut last_tile = 0;
        let seed = board.layout.place(seed);
        if !search(board, flood, seed, allowed, budget, |tile, _| last_tile = tile)? {
            return Ok(None);
        }
        let part: Vec<_> = (0..board.layout.tiles).map(|tile| flood.squares_of(tile)).collect();
        for landmark in 0..COUNT {
            let start = any_square(&part, last_tile);
            search(board, flood, start, u64::MAX, budget, |tile, level| {
                let Ranges { least, most } = &mut ranges[tile];
                least[landmark] = least[landmark].min(level);
                most[landmark] = level;
            })?;
            let remoteness = |tile: &usize| {
                let Ranges { least, most } = &ranges[*tile];
                (least[0] <= most[0]).then(|| least.iter().copied().fold(u16::MAX, u16::min))
            };
            last_tile = (0..ranges.len()).max_by_key(remoteness).unwrap_or(last_tile);
        }
        Ok(Some(Self { part, ranges }))
    }

    /// Whether a square is in their part.
    #[inline]
    pub(crate) fn covers(&self, board: &TiledBoard, square: &[i64]) -> bool {
        board.layout.place(square).is_in(&self.part)
    }
}

/// Tells `reached` of each tile and level at which there are new squares. Returns whether it got to
/// the end within the `allowed` effort.
fn search(
    board: &TiledBoard,
    flood: &mut Flood,
    start: Place,
    allowed: u64,
    budget: &Budget,
    mut reached: impl FnMut(usize, u16),
) -> Result<bool> {
    let mut effort = Effort::up_to(allowed);
    flood.begin([start]);
    while !effort.is_used_up() {
        let level = flood.level().try_into().unwrap_or(u16::MAX);
        flood.gains().iter().for_each(|gain| reached(gain.tile as usize, level));
        if !flood.advance(board, |_| u32::MAX, budget)? {
            return Ok(true);
        }
        effort.add(flood.take_effort());
    }
    Ok(false)
}

/// For a tile that has some.
fn any_square(squares: &[Tile], tile: usize) -> Place {
    let column = squares[tile].iter().position(|&word| word != 0).unwrap_or(0);
    Place { tile, column, row: squares[tile][column].trailing_zeros() as usize % TILE }
}
