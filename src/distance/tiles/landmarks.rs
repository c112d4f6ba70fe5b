//! The landmarks of ALT (A*, landmarks and the triangle inequality): distances from a few far-flung
//! squares, which give a lower bound on all others.
//!
//! Only each landmark's least and greatest distance in each tile are kept. They are capped at
//! 65,535, which brings no two distances farther apart, so the bounds still hold. Unless the piece
//! can undo its moves, there is one set for the way from each landmark and one for the way to it.

use super::{
    board::TiledBoard,
    flood::{Flood, Gain},
    tile::{EMPTY, Place, TILE, Tile},
};
use crate::{distance::effort::Effort, error::Result, model::End, resources::Budget};

const COUNT: usize = 16;

/// The distances between each landmark and the squares of one tile.
#[derive(Clone, Copy)]
struct Ranges {
    least: [u16; COUNT],
    most: [u16; COUNT],
}

/// What floods in one direction show.
struct LandmarkTable {
    /// The same from every landmark.
    reached: Vec<Tile>,
    ranges: Vec<Ranges>,
}

/// For one part of a board: all the squares that can reach each other, and no more.
pub(crate) struct Landmarks {
    from_them: LandmarkTable,
    /// `None` where it would be the same.
    to_them: Option<LandmarkTable>,
}

/// What a part's landmarks show of the way from one square to another.
#[derive(Clone, Copy)]
pub(super) struct LandmarkBound<'a> {
    pub(super) are_cut_off: bool,
    /// From the landmarks, and to them.
    ranges: [&'a [Ranges]; 2],
    /// For each of those, all ones if it knows every square on the way, and otherwise zero.
    masks: [u16; 2],
}

impl LandmarkBound<'_> {
    /// The fewest moves there can be from one tile on the way to a later one.
    #[inline]
    pub(super) fn moves_between(&self, [early, late]: [usize; 2]) -> u32 {
        let [from_them, to_them] = self.ranges.map(|ranges| [&ranges[early], &ranges[late]]);
        let apart: [u16; COUNT] = std::array::from_fn(|landmark| {
            let farther = from_them[1].least[landmark].saturating_sub(from_them[0].most[landmark]);
            let nearer = to_them[0].least[landmark].saturating_sub(to_them[1].most[landmark]);
            (farther & self.masks[0]).max(nearer & self.masks[1])
        });
        apart.into_iter().fold(0, u16::max).into()
    }
}

impl Landmarks {
    /// How many searches of the whole board it takes to make them.
    pub(crate) fn searches(board: &TiledBoard) -> u64 {
        (ends(board).len() * (COUNT + 1)) as u64
    }

    pub(crate) fn bytes(board: &TiledBoard) -> usize {
        let table = board.layout.tiles * (size_of::<Tile>() + size_of::<Ranges>());
        size_of::<Self>() + ends(board).len() * table
    }

    /// For the part that has `seed`, a free square. Each landmark is in the tile that is farthest
    /// from those before it. `None` if a first flood takes more than the `allowed` effort, or the
    /// part is only the seed, as for a piece that never comes back.
    pub(crate) fn new(
        board: &TiledBoard,
        flood: &mut Flood,
        seed: &[i64],
        allowed: u64,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let seed = board.layout.place(seed);
        let tiles = 0..board.layout.tiles;
        let mut tables = Vec::<LandmarkTable>::new();
        let mut last_tile = seed.tile;
        for &from in ends(board) {
            let note = |gain: &Gain, _| {
                let tile = gain.tile as usize;
                if tables.iter().all(|other| common(&gain.squares, &other.reached[tile]) != EMPTY) {
                    last_tile = tile;
                }
            };
            if !search(board, flood, (seed, from), allowed, budget, note)? {
                return Ok(None);
            }
            let blank = Ranges { least: [u16::MAX; COUNT], most: [0; COUNT] };
            let reached = tiles.clone().map(|tile| flood.squares_of(tile)).collect();
            tables.push(LandmarkTable { reached, ranges: vec![blank; tiles.len()] });
        }
        let mut landmarks = Self { from_them: tables.remove(0), to_them: tables.pop() };
        let squares = tiles.clone().flat_map(|tile| landmarks.part_in(tile)).map(u16::count_ones);
        if landmarks.to_them.is_some() && squares.sum::<u32>() == 1 {
            return Ok(None);
        }
        for landmark in 0..COUNT {
            let start = any_square(landmarks.part_in(last_tile), last_tile);
            let tables = [&mut landmarks.from_them].into_iter().chain(&mut landmarks.to_them);
            for (table, &from) in tables.zip(ends(board)) {
                search(board, flood, (start, from), u64::MAX, budget, |gain, level| {
                    let Ranges { least, most } = &mut table.ranges[gain.tile as usize];
                    least[landmark] = least[landmark].min(level);
                    most[landmark] = level;
                })?;
            }
            let remoteness =
                |&tile: &usize| landmarks.from_them.ranges[tile].least.into_iter().min();
            let in_part = tiles.clone().filter(|&tile| landmarks.part_in(tile) != EMPTY);
            last_tile = in_part.max_by_key(remoteness).unwrap_or(last_tile);
        }
        Ok(Some(landmarks))
    }

    /// Whether a square is in their part.
    pub(crate) fn covers(&self, board: &TiledBoard, square: &[i64]) -> bool {
        let place = board.layout.place(square);
        self.tables().iter().all(|table| place.is_in(&table.reached))
    }

    /// `None` unless they reach the start, or the target reaches them.
    #[inline]
    pub(super) fn bound(&self, [start, target]: [Place; 2]) -> Option<LandmarkBound<'_>> {
        let [from_them, to_them] = self.tables();
        let knows = [start.is_in(&from_them.reached), target.is_in(&to_them.reached)];
        knows.contains(&true).then(|| LandmarkBound {
            are_cut_off: (knows[0] && !target.is_in(&from_them.reached))
                || (knows[1] && !start.is_in(&to_them.reached)),
            ranges: [&from_them.ranges, &to_them.ranges],
            masks: knows.map(|knows| u16::from(knows).wrapping_neg()),
        })
    }

    fn tables(&self) -> [&LandmarkTable; 2] {
        [&self.from_them, self.to_them.as_ref().unwrap_or(&self.from_them)]
    }

    fn part_in(&self, tile: usize) -> Tile {
        let [from_them, to_them] = self.tables();
        common(&from_them.reached[tile], &to_them.reached[tile])
    }
}

fn ends(board: &TiledBoard) -> &'static [End] {
    &End::BOTH[..if board.is_reversible() { 1 } else { 2 }]
}

fn common(a: &Tile, b: &Tile) -> Tile {
    std::array::from_fn(|column| a[column] & b[column])
}

/// Tells `reached` of the new squares in each tile, and their level. Returns whether it got to
/// the end within the `allowed` effort.
fn search(
    board: &TiledBoard,
    flood: &mut Flood,
    (start, from): (Place, End),
    allowed: u64,
    budget: &Budget,
    mut reached: impl FnMut(&Gain, u16),
) -> Result<bool> {
    let mut effort = Effort::up_to(allowed);
    flood.begin([start], from);
    while effort.check().is_ok() {
        let level = flood.level().try_into().unwrap_or(u16::MAX);
        flood.gains().iter().for_each(|gain| reached(gain, level));
        if !flood.advance(board, |_| u32::MAX, budget)? {
            return Ok(true);
        }
        effort.add(flood.take_effort());
    }
    Ok(false)
}

/// For a tile that has some.
fn any_square(squares: Tile, tile: usize) -> Place {
    let column = squares.iter().position(|&word| word != 0).unwrap_or(0);
    Place { tile, column, row: squares[column].trailing_zeros() as usize % TILE }
}
