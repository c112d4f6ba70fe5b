//! The squares within a cost of some starts.
//!
//! A square costs the same from whichever side it is entered, so the first label that it gets is
//! its best, and a label need only say that it has been reached.

use std::{ops::Range, sync::Arc};

use super::{
    label::Label,
    store::{Ending, Store, Work},
};
use crate::{
    distance::heuristic::CostHeuristic,
    error::Result,
    model::{Extent, Square, SquareSet},
    resources::Reservation,
};

/// The squares within a cost of some starts, cheapest first, the starts included.
#[derive(Clone, Debug)]
pub struct Reach {
    pub(super) numbering: Numbering,
    pub(super) order: Order,
    pub(super) _memory: Arc<Reservation>,
}

/// What a node stands for.
#[derive(Clone, Debug)]
pub(super) enum Numbering {
    Positions(SquareSet),
    BoardOrder(Extent),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Order {
    nodes: Vec<u32>,
    /// Each cost that there is, after the place of its first node.
    costs: Vec<(usize, u64)>,
}

impl Order {
    /// In nodes, four of which take as much as a cost.
    pub(super) fn capacity(&self) -> usize {
        self.nodes.capacity() + 4 * self.costs.capacity()
    }
}

impl Reach {
    /// How many squares there are.
    pub fn len(&self) -> usize {
        self.order.nodes.len()
    }

    /// Whether there are none, as there were no starts.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each square, with its cost from the start that is nearest to it.
    pub fn iter(&self) -> impl Iterator<Item = (Square, u64)> {
        self.part(0..self.len())
    }

    pub(crate) fn part(&self, places: Range<usize>) -> impl Iterator<Item = (Square, u64)> {
        let Order { nodes, costs } = &self.order;
        let mut next_cost = costs.partition_point(|&(first, _)| first <= places.start);
        places.map(move |place| {
            next_cost += usize::from(costs.get(next_cost).is_some_and(|next| next.0 == place));
            let square = match &self.numbering {
                Numbering::Positions(squares) => squares.get(nodes[place] as usize),
                Numbering::BoardOrder(extent) => extent.square_at(nodes[place] as usize),
            };
            (square, costs[next_cost - 1].1)
        })
    }
}

/// Fills `order` with the squares that cost at most `most`.
pub(super) fn search(
    store: &mut impl Store,
    work: &mut Work<'_>,
    starts: impl Iterator<Item = Square>,
    most: u64,
    order: &mut Order,
) -> Result<Ending> {
    *order = Order::default();
    store.clear();
    work.buckets.restart(0);
    for start in starts {
        work.count_square(store, 0)?;
        store.seed(&start).into_iter().for_each(|node| work.buckets.push(0, node));
        if store.is_outgrown() {
            return Ok(Ending::Outgrown);
        }
    }
    let heuristic = CostHeuristic::none();
    let mut wave = Vec::new();
    while let Some(cost) = work.buckets.take_least(&mut wave).filter(|&cost| cost <= most) {
        if order.costs.last().is_none_or(|&(_, last)| last < cost) {
            order.costs.push((order.nodes.len(), cost));
        }
        order.nodes.extend(&wave);
        if cost + u64::from(store.least_cost()) > most {
            continue;
        }
        for &node in &wave {
            let buckets = &mut work.buckets;
            store
                .relax(node, Label::SOURCE, &heuristic, |node, own| buckets.push(cost + own, node));
            work.count_square(store, wave.capacity() + order.capacity())?;
            if store.is_outgrown() {
                return Ok(Ending::Outgrown);
            }
        }
    }
    Ok(Ending::Done)
}
