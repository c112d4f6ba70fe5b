//! The best route from a square, from what is known about the squares beyond it.
//!
//! Both functions take `onward`: the price of landing on a square and going on from it to a target.
//! It must be exact on the best routes. Elsewhere it may be that of a worse route, or missing.

use super::paths;
use crate::model::{Graph, Square};

/// The cheaper is the better and, of two that cost the same, the shorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Price {
    pub(crate) cost: u64,
    pub(crate) moves: u64,
}

impl Price {
    /// On a board without costs.
    pub(crate) fn of_moves(moves: u64) -> Self {
        Self { cost: moves, moves }
    }
}

/// For a start that is not a target. It may be blocked.
#[inline]
pub(crate) fn best_from(
    graph: &Graph,
    start: Square,
    onward: impl Fn(&Square) -> Option<Price>,
) -> Option<Price> {
    graph.landings(start).filter_map(|square| onward(&square)).min()
}

/// The squares that a route at the `best` price lands on.
#[inline]
pub(crate) fn squares(
    graph: &Graph,
    start: Square,
    best: Price,
    onward: impl Fn(&Square) -> Option<Price>,
) -> impl Iterator<Item = Square> {
    let mut cost = best.cost;
    paths::follow(graph, start, best.moves, move |square, left| {
        let leads_on = onward(square) == Some(Price { cost, moves: left + 1 });
        if leads_on {
            cost -= u64::from(graph.board().cost_of(square));
        }
        leads_on
    })
}
