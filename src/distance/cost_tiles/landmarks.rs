//! The landmarks of ALT for costs: each tile's least and greatest cost to a few far-flung squares.
//!
//! A route from a goal to a square costs at least the goal's cost to a landmark, less the square's. Where all
//! moves have one weight, the same holds the other way round. Both stay true as squares get dearer or are
//! blocked. Cheaper squares can save a route no more than their discounts, and a route over a freed square
//! must first get to it.

use std::{iter, sync::Arc};

use super::{
    grid::{Layout, TILE},
    search::{Aim, CostTiles},
    sweep::NONE,
};
use crate::{
    distance::effort::{Attempt, Effort},
    model::{Bits, Graph, Square},
    resources::Budget,
};

const COUNT: usize = 16;
/// With more freed squares than this, the landmarks would say little.
const MOST_FREED: usize = 64;

/// For one tile. The least leaves out the landing on the square itself, and the greatest has it.
#[derive(Clone, Copy)]
struct Ranges {
    least: [u32; COUNT],
    most: [u32; COUNT],
}

/// For one part of a map: all the squares that can reach each other.
pub(crate) struct CostLandmarks {
    layout: Layout,
    part: Bits,
    ranges: Vec<Ranges>,
}

/// What the landmarks show on one board, which may have edits.
pub(crate) struct CostBounds {
    landmarks: Arc<CostLandmarks>,
    discount: u64,
    /// More than [`MOST_FREED`] stands for any more.
    freed: Vec<Square>,
}

impl CostLandmarks {
    /// How many searches of the whole board it takes to make them.
    pub(crate) const SEARCHES: u64 = COUNT as u64 + 1;

    pub(crate) fn bytes(layout: &Layout) -> usize {
        layout.len() / 8 + layout.tiles * size_of::<Ranges>()
    }

    /// For the part that has `seed`, on `tiles` without edits. `map` is their graph, whose moves can be
    /// undone, if perhaps at another weight. Each landmark is the square farthest from those before it.
    pub(crate) fn new(
        map: &Graph,
        tiles: &mut CostTiles,
        seed: Square,
        budget: &Budget,
    ) -> Attempt<Self> {
        let layout = tiles.layout.clone();
        let mut part = Bits::zeros(layout.len());
        let mut ranges = vec![Ranges { least: [NONE; COUNT], most: [0; COUNT] }; layout.tiles];
        let mut source = seed;
        for round in 0..=COUNT {
            let ends = (iter::once(source), iter::empty());
            tiles.search(
                map,
                ends,
                (Aim::CostsTo, u64::MAX),
                &|_| 0,
                &mut Effort::unlimited(),
                budget,
            )?;
            // The first search only finds the first landmark, which then takes its place.
            let landmark = round.saturating_sub(1);
            for &tile in &tiles.touched {
                let (mut least, mut most) = (NONE, 0);
                for row in layout.rows(tile) {
                    for (&label, &cost) in
                        tiles.labels[row..][..TILE].iter().zip(&tiles.grid.costs[row..][..TILE])
                    {
                        least = least.min(if label == NONE {
                            NONE
                        } else {
                            label - tiles.landing(cost & 255)
                        });
                        most = most.max(if label == NONE { 0 } else { label });
                    }
                    if round == 0 {
                        (row..row + TILE)
                            .filter(|&at| tiles.labels[at] != NONE)
                            .for_each(|at| part.set(at));
                    }
                }
                (ranges[tile].least[landmark], ranges[tile].most[landmark]) = (least, most);
            }
            let remoteness =
                |tile: &usize| ranges[*tile].least.into_iter().min().filter(|&cost| cost != NONE);
            let tile = tiles
                .touched
                .iter()
                .copied()
                .max_by_key(remoteness)
                .unwrap_or(layout.tile_of(&seed));
            let [top, left] = layout.corner(tile);
            let squares = (0..(TILE * TILE) as i64)
                .map(|at| Square::from([top + at / TILE as i64, left + at % TILE as i64]));
            let in_part = squares.filter(|at| part.get(layout.index(at)));
            source = in_part.max_by_key(|at| tiles.labels[layout.index(at)]).unwrap_or(seed);
        }
        Ok(Self { layout, part, ranges })
    }

    fn between(&self, goal: usize, tile: usize) -> u64 {
        let [from, to] = [goal, tile].map(|tile| &self.ranges[tile]);
        let mask = u32::from(self.layout.weights.len() == 1).wrapping_neg();
        let apart: [u32; COUNT] = std::array::from_fn(|at| {
            from.least[at]
                .saturating_sub(to.most[at])
                .max(to.least[at].saturating_sub(from.most[at]) & mask)
        });
        apart.into_iter().fold(0, u32::max).into()
    }
}

impl CostBounds {
    pub(crate) fn new(landmarks: Arc<CostLandmarks>, graph: &Graph) -> Self {
        let (board, map) = (graph.board(), graph.board().unedited());
        let freed = board.freed().take(MOST_FREED + 1).collect();
        let changed = board.cost_changes().into_iter().flat_map(|changes| changes.squares.iter());
        let discounts =
            changed.map(|at| u64::from(map.cost_of(&at).saturating_sub(board.cost_of(&at))));
        Self { landmarks, discount: discounts.sum::<u64>() * graph.weights()[1], freed }
    }

    fn covers(&self, square: &Square) -> bool {
        self.landmarks.part.get(self.landmarks.layout.index(square))
    }

    /// Whether just one of two squares is in the part, and nothing joins them.
    pub(crate) fn are_cut_off(&self, graph: &Graph, [a, b]: [&Square; 2]) -> bool {
        let is_on_map =
            |at: &Square| graph.board().blocked().is_none_or(|all| !all.unedited().contains(at));
        self.freed.is_empty() && self.covers(a) != self.covers(b) && is_on_map(a) && is_on_map(b)
    }

    /// A sharper [`CostTiles::open_bound`] than `open`, if they know of `goal`.
    pub(crate) fn from(
        &self,
        goal: Square,
        open: impl Fn(&Square, usize) -> u64,
    ) -> Option<impl Fn(usize) -> u64> {
        let Self { landmarks, discount, freed } = self;
        if !self.covers(&goal) || freed.len() > MOST_FREED {
            return None;
        }
        let home = landmarks.layout.tile_of(&goal);
        let way_to = |freed: &Square| {
            let around = landmarks.layout.around(landmarks.layout.tile_of(freed));
            around.into_iter().map(|tile| landmarks.between(home, tile)).fold(u64::MAX, u64::min)
        };
        let ways: Vec<_> = freed.iter().map(way_to).collect();
        Some(move |tile| {
            let over_freed = ways.iter().zip(freed).map(|(way, freed)| way + open(freed, tile));
            let bound = over_freed.fold(landmarks.between(home, tile), u64::min);
            bound.saturating_sub(*discount).max(open(&goal, tile))
        })
    }
}
