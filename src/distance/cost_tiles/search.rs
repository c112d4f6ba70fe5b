//! The order of visits, and the labels that they leave.

use std::{cmp::Reverse, collections::BinaryHeap};

use fearless_simd::{Level, dispatch};

use super::{
    grid::{Floor, Grid, Layout, MOST_WEIGHTS, TILE, WALL},
    sweep::{Changes, NONE, OVERHANG, Rows, Sweep, TILE_ROWS},
};
use crate::{
    distance::{
        array::ranges,
        cost_field::Prices,
        effort::{Attempt, Effort, Stop},
        heuristic::CostHeuristic,
        pocket::PocketWatch,
        route::Price,
    },
    error::Result,
    model::{Board, Graph, Square, Squares, Step},
    resources::{Budget, Held, Reservation},
};

const ROW_EFFORT: u64 = 14;
const UNTOUCHED: u32 = u32::MAX;

/// What a search is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aim {
    /// The cost and the moves of routes to its sources, on the reversed graph.
    Routes,
    /// Their cost alone, which then has all 31 bits.
    CostsTo,
    /// The cost from its sources. All moves must have one weight.
    CostsFrom,
}

/// A map's costs, and scratch space for one search at a time.
pub(crate) struct CostTiles {
    simd: Level,
    pub(super) layout: Layout,
    pub(super) grid: Grid,
    pub(super) labels: Vec<u32>,
    /// From a square to the labels that it reads: on the way down, and on the way up.
    pulls: [Vec<usize>; 2],
    /// For each tile, its key in the queue or [`NONE`]. Those of the ring have 0, so nothing wakes them.
    keys: Vec<u32>,
    /// For each tile, the rows that read a label that has changed since they were last relaxed.
    stale: Vec<Rows>,
    /// For each tile, the heuristic as a label, or [`UNTOUCHED`].
    bounds: Vec<u32>,
    pub(super) touched: Vec<usize>,
    queue: BinaryHeap<Reverse<u64>>,
    /// A label has the moves in so many low bits, and the cost above them.
    shift: u32,
    aim: Aim,
}

impl CostTiles {
    /// Without the board's edits.
    pub(crate) fn new(simd: Level, graph: &Graph, layout: Layout, budget: &Budget) -> Result<Self> {
        let pulls = [1, -1].map(|down| {
            let steps = graph.moves().iter().filter(|step| down * step.offset[0] >= 0);
            let pull = |step: &Step| {
                let plane = layout.weights.partition_point(|&weight| weight < step.weight);
                let offset = step.offset[0] * layout.stride() as i64 + step.offset[1];
                (plane * layout.len()).wrapping_add_signed(-offset as isize)
            };
            steps.map(pull).collect()
        });
        let is_inner = |tile| graph.board().contains(&layout.corner(tile));
        Ok(Self {
            simd,
            grid: Grid::new(graph, &layout, budget)?,
            labels: Vec::new(),
            pulls,
            keys: (0..layout.tiles).map(|tile| if is_inner(tile) { NONE } else { 0 }).collect(),
            stale: vec![0; layout.tiles],
            bounds: vec![UNTOUCHED; layout.tiles],
            touched: Vec::new(),
            queue: BinaryHeap::new(),
            shift: 0,
            aim: Aim::Routes,
            layout,
        })
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Makes the edits that `board` has to its map, or undoes them.
    pub(crate) fn edit(&mut self, board: &Board, is_undoing: bool) {
        let map = is_undoing.then(|| board.unedited());
        self.grid.copy(&self.layout, board, map.as_ref().unwrap_or(board));
    }

    /// A lower bound on what a route from `goal` costs before it lands in a tile, in the open.
    pub(crate) fn open_bound(&self, graph: &Graph) -> impl Fn(&Square, usize) -> u64 + use<> {
        let (Floor { least, usual, discount }, layout) = (self.grid.floor, self.layout.clone());
        let [cheapest, mostly] = [least, usual].map(|cost| CostHeuristic::new(graph, cost));
        let discount = discount * graph.weights()[1];
        move |goal, tile| {
            let corner = layout.corner(tile);
            let nearest =
                [0, 1].map(|axis| goal[axis].clamp(corner[axis], corner[axis] + TILE as i64 - 1));
            let by = |own: &CostHeuristic| own.between(&nearest, goal).saturating_sub(own.per_move);
            by(&cheapest).max(by(&mostly).saturating_sub(discount))
        }
    }

    /// As [`Dijkstra::search`](crate::distance::dijkstra::Dijkstra::search), where `bound` is as
    /// [`Self::open_bound`] for all the goals. It gives up if a cost or a count of moves outgrows its bits.
    pub(crate) fn search(
        &mut self,
        graph: &Graph,
        (sources, goals): (impl Squares, impl Squares),
        (aim, most): (Aim, u64),
        bound: &dyn Fn(usize) -> u64,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Attempt<()> {
        self.clear();
        let heaviest = graph.weights()[1];
        // Moves and costs are likely to run out of bits at about the same length of route.
        let moves_bits = (31 - (self.grid.mean * heaviest).ilog2()) / 2;
        let dearest = (heaviest * u64::from(graph.board().most_cost())).max(1);
        (self.aim, self.shift) =
            (aim, if aim == Aim::Routes { moves_bits.min(28 - dearest.ilog2()) } else { 0 });
        let (shift, per_move) = (self.shift, u32::from(aim == Aim::Routes));
        let factors: Vec<_> =
            self.layout.weights.iter().map(|&weight| u32::from(weight) << shift).collect();
        for source in sources {
            budget.spend(9)?;
            let (index, cost) =
                (self.layout.index(&source), u32::from(graph.board().cost_of(&source)));
            for (plane, factor) in factors.iter().enumerate() {
                let label = if aim == Aim::CostsFrom { 0 } else { cost * factor + per_move };
                self.labels[plane * self.layout.len() + index] = label;
            }
            let changes = Changes { least: [self.labels[index]; 9], stale: [Rows::MAX; 3] };
            self.wake(self.layout.tile_of(&source), &changes, bound);
        }

        let mut goals = goals.map(|goal| self.layout.index(&goal)).collect::<Vec<_>>();
        let (is_whole, margin) = (goals.is_empty(), graph.stride().longest_leg as usize);
        let readers = graph.moves().iter().fold(0, |readers: Rows, step| {
            let (down, bit) = (step.offset[0], 1 << (OVERHANG as i64 + step.offset[0]));
            readers | if down >= 0 { bit } else { 0 } | if down <= 0 { bit << 32 } else { 0 }
        });
        let (began, mut pockets) = (effort.spent(), PocketWatch::new());
        while let Some(Reverse(entry)) = self.queue.pop() {
            let (key, tile) = ((entry >> 32) as u32, entry as u32 as usize);
            if self.keys[tile] != key {
                continue;
            }
            let mut is_settled = |goal: &mut usize| {
                let unit = (graph.reversed(), || self.layout.square_at(*goal));
                let reached = &|at: &Square| self.labels[self.layout.index(at)] != NONE;
                self.best_from(*goal) < key || pockets.finds(effort.spent() - began, unit, reached)
            };
            while goals.pop_if(&mut is_settled).is_some() {}
            if (goals.is_empty() && !is_whole) || u64::from(key >> shift) > most {
                break;
            }
            self.keys[tile] = NONE;
            let mut sweep = Sweep {
                costs: &self.grid.costs,
                labels: &mut self.labels,
                stride: self.layout.stride(),
                pulls: [&self.pulls[0], &self.pulls[1]],
                readers,
                factors: &factors,
                per_move,
                margin,
            };
            let (corner, stale) = (self.layout.index(&self.layout.corner(tile)), self.stale[tile]);
            let (mut changes, rows) = match factors.len() {
                1 => dispatch!(self.simd, simd => sweep.visit::<_, 1>(simd, corner, stale)),
                2 => dispatch!(self.simd, simd => sweep.visit::<_, 2>(simd, corner, stale)),
                _ => {
                    dispatch!(self.simd, simd => sweep.visit::<_, MOST_WEIGHTS>(simd, corner, stale))
                }
            };
            // The tile itself has settled.
            (changes.least[4], self.stale[tile]) = (NONE, 0);
            if changes.stale[1] != 0 {
                self.wake(tile, &changes, bound);
            }
            effort.add(rows as u64 * ROW_EFFORT);
            budget.spend(rows)?;
        }
        if self.has_overflowed((dearest as u32) << shift) { Err(Stop::GaveUp) } else { Ok(()) }
    }

    /// Queues the tiles around `centre`, each for the least label that has changed within its reach.
    #[inline]
    fn wake(&mut self, centre: usize, changes: &Changes, bound: &dyn Fn(usize) -> u64) {
        for (at, tile) in self.layout.around(centre).into_iter().enumerate() {
            let (label, stale) = (changes.least[at], changes.stale[at % 3]);
            let rows = [
                stale << TILE & !(TILE_ROWS >> OVERHANG),
                stale,
                stale >> TILE & !(TILE_ROWS << OVERHANG),
            ][at / 3];
            self.stale[tile] |= if label < NONE { rows & TILE_ROWS } else { 0 };
            if label < self.keys[tile] {
                if self.bounds[tile] == UNTOUCHED {
                    self.touched.push(tile);
                    self.bounds[tile] =
                        (bound(tile).min(NONE.into()) << self.shift).min(NONE.into()) as u32;
                }
                let key = (label + self.bounds[tile]).min(NONE - 1);
                if key < self.keys[tile] {
                    self.keys[tile] = key;
                    self.queue.push(Reverse(u64::from(key) << 32 | tile as u64));
                }
            }
        }
    }

    /// The label of the best route from the square at `index`, which may be blocked.
    #[inline]
    fn best_from(&self, index: usize) -> u32 {
        self.pulls
            .iter()
            .flatten()
            .map(|&pull| self.labels[index.wrapping_add(pull)])
            .fold(NONE, u32::min)
    }

    /// Whether a label has as many moves as fit, or is so near [`NONE`] that a route may have ended there.
    fn has_overflowed(&self, dearest_move: u32) -> bool {
        let moves = (1 << self.shift) - 1;
        let near = NONE - 2 * dearest_move - 2;
        let is_full = |&label: &u32| {
            (label != NONE) & ((label > near) | ((moves != 0) & (label & moves == moves)))
        };
        let rows = self.touched.iter().flat_map(|&tile| self.layout.rows(tile));
        rows.fold(false, |any, row| {
            self.labels[row..][..TILE].iter().fold(any, |any, label| any | is_full(label))
        })
    }

    fn clear(&mut self) {
        for tile in self.touched.drain(..) {
            (self.keys[tile], self.stale[tile], self.bounds[tile]) = (NONE, 0, UNTOUCHED);
            for plane in self.labels.chunks_exact_mut(self.layout.len()) {
                self.layout.rows(tile).into_iter().for_each(|row| plane[row..][..TILE].fill(NONE));
            }
        }
        // There are none before the first search, and after a field.
        self.labels.resize(self.layout.weights.len() * self.layout.len(), NONE);
        self.queue.clear();
    }

    /// What a label in the first plane has for landing on a square of this cost.
    #[inline]
    pub(super) fn landing(&self, cost: u16) -> u32 {
        let price = (u32::from(self.layout.weights[0]) * u32::from(cost)) << self.shift;
        if self.aim == Aim::CostsFrom { 0 } else { price + u32::from(self.aim == Aim::Routes) }
    }

    /// The price of going on from a square to a source.
    #[inline]
    pub(crate) fn beyond(&self, board: &Board, square: &Square) -> Option<Price> {
        let index = self.layout.index(square);
        let label = Some(self.labels[index]).filter(|&label| label != NONE)?;
        let cost = Some(self.grid.costs[index]).filter(|&cost| cost != WALL);
        let label = label - self.landing(cost.unwrap_or_else(|| board.cost_of(square).into()));
        Some(Price {
            cost: (label >> self.shift).into(),
            moves: (label & ((1 << self.shift) - 1)).into(),
        })
    }

    /// The prices that a search without goals has left, up to `most`. They are made in the place of its labels,
    /// and take their share of the tiles' `memory`, so that the largest field needs no more.
    pub(crate) fn take_prices(
        &mut self,
        sources: impl Squares,
        most: u64,
        memory: &mut Reservation,
        budget: &Budget,
    ) -> Result<Held<Prices>> {
        let [rows, cols] = self.layout.sides;
        let limit = ((most.min(NONE.into()) + 1) << self.shift).min(NONE.into()) as u32;
        let (mut labels, mut prices) = (std::mem::take(&mut self.labels), [0; 1024]);
        for row in 0..rows {
            budget.spend(cols / 8)?;
            for part in ranges(cols, prices.len()) {
                let first = self.layout.index(&[row as i64 + 1, 1]) + part.start;
                let cells = labels[first..].iter().zip(&self.grid.costs[first..][..part.len()]);
                for (price, (&label, &cost)) in prices.iter_mut().zip(cells) {
                    let beyond = label.wrapping_sub(self.landing(cost & 255));
                    *price = if (label != NONE) & (beyond < limit) { beyond } else { u32::MAX };
                }
                labels[row * cols..][part.clone()].copy_from_slice(&prices[..part.len()]);
            }
        }
        labels.truncate(rows * cols);
        // A blocked one has no cost in the grid.
        sources.for_each(|at| labels[(at[0] as usize - 1) * cols + at[1] as usize - 1] = 0);
        // Wide margins and further planes are worth a copy.
        let memory = if labels.capacity() > labels.len() + labels.len() / 8 {
            let memory = budget.reserve(size_of_val(&labels[..]))?;
            labels = labels.clone();
            memory
        } else {
            memory.split_off(labels.capacity() * size_of::<u32>())
        };
        Ok(Held { value: Prices::Narrow { labels, shift: self.shift }, memory })
    }
}
