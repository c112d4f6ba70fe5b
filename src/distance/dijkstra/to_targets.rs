//! A search outwards from targets, until the best route from each start is known.
//!
//! A bucket holds the squares with one sum of cost and heuristic. Those in it at first are expanded in
//! any order. Those that join it, over squares that cost nothing or straight towards the start, go in
//! order of their moves. So no square is expanded more than twice.

use std::{cmp::Reverse, iter::Peekable};

use super::{
    label::Label,
    store::{Ending, Store, Work},
};
use crate::{
    distance::{
        heuristic::CostHeuristic,
        route::{self, Price},
    },
    error::Result,
    model::{Graph, Square, Squares},
};

/// The price of landing on a square and going on from it, as [`route`] needs it.
#[inline]
pub(super) fn onward(graph: &Graph, store: &impl Store, square: &Square) -> Option<Price> {
    let label = store.label_of(square);
    label.is_reached().then(|| label.onward(graph.board().cost_of(square)))
}

/// Gives exact labels to all squares on the best routes from `starts` that cost at most `most`.
/// The store must be that of the reversed graph.
pub(super) fn search(
    graph: &Graph,
    store: &mut impl Store,
    work: &mut Work<'_>,
    starts: impl Squares,
    targets: impl Squares,
    most: u64,
) -> Result<Ending> {
    let (heuristic, first_key) = match (only(starts.clone()), only(targets.clone())) {
        (Some(start), Some(target)) => {
            let heuristic = CostHeuristic::towards(start, graph.stride(), store.least_cost());
            (heuristic, heuristic.from(&target))
        }
        _ => (CostHeuristic::none(), 0),
    };
    store.clear();
    work.buckets.restart(first_key);
    for target in targets {
        work.count_square(store, 0)?;
        if let Some(node) = store.seed(&target) {
            work.buckets.push(first_key + u64::from(store.cost(node)), node);
        }
        if store.is_outgrown() {
            return Ok(Ending::Outgrown);
        }
    }
    Search { graph, store, work, heuristic, waiting: starts.peekable() }.run(most)
}

fn only(mut squares: impl Iterator<Item = Square>) -> Option<Square> {
    squares.next().filter(|_| squares.next().is_none())
}

struct Search<'a, 'b, S, Starts: Iterator> {
    graph: &'a Graph,
    store: &'a mut S,
    work: &'a mut Work<'b>,
    heuristic: CostHeuristic,
    /// The starts whose routes are not known yet.
    waiting: Peekable<Starts>,
}

impl<S: Store, Starts: Iterator<Item = Square>> Search<'_, '_, S, Starts> {
    fn run(mut self, most: u64) -> Result<Ending> {
        let mut wave = Vec::new();
        let mut later = Vec::new();
        // The heuristic counts a landing on the start, which no route pays for.
        let last_key = most.saturating_add(self.heuristic.per_move);
        while let Some(key) = self.work.buckets.take_least(&mut wave).filter(|&key| key <= last_key)
        {
            let mut moves = 0;
            while !self.knows_all(key, moves)? {
                if self.expand(&wave, wave.capacity() + 2 * later.capacity())? == Ending::Outgrown {
                    return Ok(Ending::Outgrown);
                }
                self.work.buckets.take_again(&mut wave);
                if moves == 0 {
                    let mut moves_of = |node| self.store.label(node).onward(0).moves as u32 - 1;
                    later.extend(wave.drain(..).map(|node| (moves_of(node), node)));
                    later.sort_unstable_by_key(|&(moves, _)| Reverse(moves));
                }
                moves = match later.last() {
                    _ if !wave.is_empty() => moves + 1,
                    Some(&(fewest, _)) => fewest,
                    None => break,
                };
                while let Some((_, node)) = later.pop_if(|(own, _)| *own <= moves) {
                    wave.push(node);
                }
            }
            if self.waiting.peek().is_none() {
                break;
            }
        }
        Ok(Ending::Done)
    }

    /// Whether every start's best route is settled, given that no open square has a price below this
    /// `key` and these `moves`.
    fn knows_all(&mut self, key: u64, moves: u32) -> Result<bool> {
        let frontier = Price { cost: key, moves: moves.into() };
        while let Some(&start) = self.waiting.peek() {
            self.work.budget.spend(self.work.moves)?;
            let best = route::best_from(self.graph, start, |at| onward(self.graph, self.store, at));
            let keyed =
                best.map(|best| Price { cost: best.cost + self.heuristic.per_move, ..best });
            if keyed.is_none_or(|keyed| keyed > frontier) {
                return Ok(false);
            }
            self.waiting.next();
        }
        Ok(true)
    }

    #[inline]
    fn expand(&mut self, wave: &[u32], listed: usize) -> Result<Ending> {
        let Self { store, work, heuristic, .. } = self;
        for &node in wave {
            let label = store.label(node);
            if label.close() {
                let price = { *label }.onward(store.cost(node));
                let buckets = &mut work.buckets;
                let push = |node, ahead| buckets.push(price.cost + ahead, node);
                store.relax(node, Label::open(price), heuristic, push);
                work.count_square(*store, listed)?;
                if store.is_outgrown() {
                    return Ok(Ending::Outgrown);
                }
            }
        }
        Ok(Ending::Done)
    }
}
