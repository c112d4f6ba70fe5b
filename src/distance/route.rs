//! The best route from a square, from what is known about the squares beyond it.
//!
//! `onward` is the price of landing on a square and going on from it to a target.
//! It must be exact on the best routes. Elsewhere it may be that of a worse route, or missing.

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
    follow(graph, start, best.moves, move |square, left| {
        let leads_on = onward(square) == Some(Price { cost, moves: left + 1 });
        if leads_on {
            cost -= u64::from(graph.board().cost_of(square));
        }
        leads_on
    })
}

/// The squares of a walk back from `target`, always to a square one move nearer the start. Either
/// end may be blocked.
#[inline]
pub(crate) fn way_back(
    graph: &Graph,
    target: &Square,
    moves: u64,
    from_start: impl Fn(&Square) -> Option<u64>,
) -> impl Iterator<Item = Square> {
    follow(graph.reversed(), *target, moves, move |square, left| {
        from_start(square) == Some(left) && (left == 0 || !graph.board().is_blocked(square))
    })
}

/// Makes up to `moves` moves, each to the first square that `leads_on`, given how many moves are
/// left after it. Methods that break their ties here all give the same way.
#[inline]
pub(crate) fn follow(
    graph: &Graph,
    mut here: Square,
    moves: u64,
    mut leads_on: impl FnMut(&Square, u64) -> bool,
) -> impl Iterator<Item = Square> {
    let steps = graph.moves();
    let mut last_step = 0;
    (0..moves).rev().map_while(move |left| {
        // The last move comes first: on an open board it usually still leads on.
        last_step = (last_step..steps.len()).chain(0..last_step).find(|&step| {
            steps[step].landing(graph.board(), &here).is_some_and(|square| leads_on(&square, left))
        })?;
        here = here.plus(&steps[last_step].offset);
        Some(here)
    })
}
