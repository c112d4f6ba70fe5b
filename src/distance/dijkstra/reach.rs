//! The squares within a cost of some starts.

use std::{ops::Range, sync::Arc};

use super::store::{Ending, Store, Work};
use crate::{
    distance::route::check_cost,
    error::Result,
    model::{Extent, Square, SquareSet},
    resources::Reservation,
};

/// The squares within a cost of some starts, cheapest first, the starts included. If each start's own were
/// asked for, that holds for each in turn.
#[derive(Clone, Debug)]
pub struct Reach {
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
    pub(super) nodes: Vec<u32>,
    /// Each run of one cost, after the place of its first node.
    costs: Vec<(usize, u64)>,
    /// The same for each search.
    pub(super) parts: Vec<(usize, Numbering)>,
}

impl Order {
    /// In nodes, four of which take as much as a cost.
    pub(super) fn capacity(&self) -> usize {
        let parts = self.parts.capacity() * size_of::<(usize, Numbering)>() / size_of::<u32>();
        self.nodes.capacity() + 4 * self.costs.capacity() + parts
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

    /// Each square, with its cost from the start that is nearest to it, or from its own.
    pub fn iter(&self) -> impl Iterator<Item = (Square, u64)> {
        self.by_start().map(|(_, square, cost)| (square, cost))
    }

    /// The same, after which start's own reach it is in, counting from 0. For their union that is 0.
    pub fn by_start(&self) -> impl Iterator<Item = (usize, Square, u64)> {
        self.part(0..self.len())
    }

    pub(crate) fn part(&self, places: Range<usize>) -> impl Iterator<Item = (usize, Square, u64)> {
        let Order { nodes, costs, parts } = &self.order;
        let mut next_cost = costs.partition_point(|&(first, _)| first <= places.start);
        let mut next_part = parts.partition_point(|&(first, _)| first <= places.start);
        places.map(move |place| {
            next_cost += usize::from(costs.get(next_cost).is_some_and(|next| next.0 == place));
            next_part += usize::from(parts.get(next_part).is_some_and(|next| next.0 == place));
            let square = match &parts[next_part - 1].1 {
                Numbering::Positions(squares) => squares.get(nodes[place] as usize),
                Numbering::BoardOrder(extent) => extent.square_at(nodes[place] as usize),
            };
            (next_part - 1, square, costs[next_cost - 1].1)
        })
    }
}

/// Adds the squares that cost at most `most` to `order`, from its place `first` on. No move costs less
/// than `least`, and none is made from one of the `captures` unless it is a start.
pub(super) fn search(
    store: &mut impl Store,
    work: &mut Work<'_>,
    (starts, captures): (impl Iterator<Item = Square>, Option<&SquareSet>),
    (least, most): (u64, u64),
    (order, first): (&mut Order, usize),
) -> Result<Ending> {
    order.nodes.truncate(first);
    order.costs.truncate(order.costs.partition_point(|&(place, _)| place < first));
    store.clear();
    work.buckets.restart();
    for start in starts {
        work.count_square(store, order.capacity())?;
        store.seed(&start).into_iter().for_each(|node| work.buckets.push(0, node));
        if store.is_outgrown() {
            return Ok(Ending::Outgrown);
        }
    }
    let mut wave = Vec::new();
    while let Some(cost) = work.buckets.take_least(&mut wave).filter(|&cost| cost <= most) {
        check_cost(cost)?;
        wave.retain(|&node| store.close(node));
        if !wave.is_empty() && order.costs.last().is_none_or(|&(_, last)| last != cost) {
            order.costs.push((order.nodes.len(), cost));
        }
        order.nodes.extend(&wave);
        for &node in wave.iter().filter(|_| cost + least <= most) {
            let is_start = store.label(node).price().moves == 0;
            if is_start || captures.is_none_or(|all| all.position(&store.square(node)).is_none()) {
                store.relax::<true, false>(node, |node, cost, _, _| work.buckets.push(cost, node));
            }
            work.count_square(store, wave.capacity() + order.capacity())?;
            if store.is_outgrown() {
                return Ok(Ending::Outgrown);
            }
        }
    }
    Ok(Ending::Done)
}
