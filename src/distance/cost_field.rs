//! The least cost between every square and the nearest of some.

use std::{ops::Range, sync::Arc};

use super::{
    paged::Paged,
    route::{self, Pays, Price},
};
use crate::{
    error::Result,
    model::{Extent, FiniteGraph, Square, Step},
    resources::{Budget, Held, Reservation},
};

/// The bits for the moves in a wide label.
const WIDE_SHIFT: u32 = 28;

/// For each square in board order, its cost above its moves.
#[derive(Debug)]
pub(crate) enum Prices {
    /// All ones where there is no route.
    Narrow { labels: Vec<u32>, shift: u32 },
    /// With one added to the cost, and zero where there is no route.
    Wide(Paged<u64>),
    /// Where each move has the same price: the moves plus one, and zero where there is no route.
    Even { cells: Paged<u32>, price: u64 },
}

impl Prices {
    /// Each comes after its square's place in board order. Squares that are left out have no route.
    pub(crate) fn of(
        extent: &Extent,
        prices: impl Iterator<Item = (usize, Price)>,
        budget: &Budget,
    ) -> Result<Held<Self>> {
        let mut labels = Paged::new(extent.array_len("a cost field")?, budget)?;
        for (index, price) in prices {
            budget.spend(1)?;
            labels.set(index, (price.cost + 1) << WIDE_SHIFT | price.moves, budget)?;
        }
        Ok(labels.map(Self::Wide))
    }

    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Narrow { labels, .. } => labels.capacity() * size_of::<u32>(),
            Self::Wide(labels) => labels.bytes(),
            Self::Even { cells, .. } => cells.bytes(),
        }
    }

    /// With -1 where there is no route.
    fn costs(&self, range: Range<usize>) -> Vec<i64> {
        match self {
            Self::Narrow { labels, shift } => {
                let cost =
                    |&label: &u32| if label == u32::MAX { -1 } else { (label >> shift).into() };
                labels[range].iter().map(cost).collect()
            }
            Self::Wide(labels) => labels.map(range, |label| (label >> WIDE_SHIFT) as i64 - 1),
            Self::Even { cells, price } => cells.map(range, |cell| {
                cell.checked_sub(1).map_or(-1, |moves| i64::from(moves) * *price as i64)
            }),
        }
    }

    /// `None` also past the last square.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<Price> {
        let (label, shift) = match self {
            Self::Narrow { labels, shift } => {
                (u64::from(*labels.get(index).filter(|&&label| label != u32::MAX)?), *shift)
            }
            Self::Wide(labels) => (labels.get(index).checked_sub(1 << WIDE_SHIFT)?, WIDE_SHIFT),
            Self::Even { cells, price } => {
                let moves = u64::from(cells.get(index).checked_sub(1)?);
                return Some(Price { cost: moves * price, moves });
            }
        };
        Some(Price { cost: label >> shift, moves: label & ((1 << shift) - 1) })
    }
}

/// For every square of a finite board, the cost to the nearest target, or from the nearest start.
///
/// The solver's cache can't evict the costs while a field holds them.
#[derive(Clone, Debug)]
pub struct CostField {
    /// With its weights.
    pub(crate) graph: FiniteGraph,
    pub(crate) prices: Arc<Prices>,
    pub(crate) has_targets: bool,
    /// Set where the cache had no room for the prices.
    pub(crate) _memory: Option<Arc<Reservation>>,
}

impl CostField {
    /// How many squares the board has.
    pub fn squares(&self) -> usize {
        self.graph.extent().squares().unwrap_or(0) as usize
    }

    /// 0 at a start or a target. `None` at any other blocked square, off the board, and where there is no route.
    pub fn cost(&self, square: &Square) -> Option<u64> {
        Some(self.price(square)?.cost)
    }

    /// The costs of a range of squares in row-major order, with -1 for none. The range is cut off at the end
    /// of the board.
    pub fn costs_in(&self, range: Range<usize>) -> Vec<i64> {
        let end = range.end.min(self.squares());
        self.prices.costs(range.start.min(end)..end)
    }

    /// Where the best route from `square` lands first, as [`find_routes`](crate::Solver::find_routes) has it.
    /// `None` at a target, where there is no cost, and in a field from starts.
    pub fn next_square(&self, square: &Square) -> Option<Square> {
        let price = self.price(square).filter(|_| self.has_targets)?;
        let beyond = |at: &Square| self.prices.get(self.graph.extent().index(at));
        route::squares((&self.graph, Pays::Landing), *square, price, beyond).next()
    }

    /// For a range of squares, the place of the move to each one's [`Self::next_square`] among those of the
    /// piece without weights, or -1.
    pub(crate) fn next_moves_in(&self, range: Range<usize>) -> Vec<i64> {
        let (graph, extent) = (&*self.graph, self.graph.extent());
        let aparts: Vec<_> =
            graph.moves().iter().map(|step| extent.index_offset(&step.offset)).collect();
        let next = |index| {
            let best = self.prices.get(index).filter(|_| self.has_targets)?;
            let here = extent.square_at(index);
            graph.moves().iter().zip(&aparts).position(|(step, &apart)| {
                // The count of moves rules out most, before anything is known of the board.
                let rest = self.prices.get(index.wrapping_add_signed(apart));
                rest.is_some_and(|rest| {
                    (rest.moves + 1 == best.moves) & (rest.cost <= best.cost)
                        && step
                            .landing(graph.board(), &here)
                            .is_some_and(|at| rest.after(step, graph, &at) == best)
                })
            })
        };
        // One offset may have several weights.
        let place =
            |step: &Step| graph.plain().moves().partition_point(|own| own.offset < step.offset);
        let places: Vec<_> = graph.moves().iter().map(place).collect();
        range.map(|index| next(index).map_or(-1, |step| places[step] as i64)).collect()
    }

    fn price(&self, square: &Square) -> Option<Price> {
        self.graph
            .board()
            .admits(square)
            .then(|| self.prices.get(self.graph.extent().index(square)))?
    }
}
