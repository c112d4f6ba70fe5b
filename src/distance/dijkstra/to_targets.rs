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
        effort::LOOKUP,
        heuristic::CostHeuristic,
        pocket::PocketWatch,
        route::{self, Pays, Price},
    },
    error::Result,
    limits::Limit,
    model::{Graph, Square, Squares},
};

/// Which of the starts' routes a search is for.
#[derive(Clone, Copy)]
pub(super) enum Needs {
    All,
    /// Only those that tie for the least cost. Once its effort is past `within`, the search ends without them, so
    /// the caller must call `Effort::check` before it reads a label.
    Cheapest {
        within: u64,
    },
}

/// The price of going on from a square, as [`route`] needs it.
#[inline]
pub(super) fn beyond(store: &impl Store, square: &Square) -> Option<Price> {
    Some(store.label_of(square)).filter(|label| label.is_reached()).map(Label::price)
}

/// Gives exact labels to all squares on the best routes from `starts` that cost at most `most` or, with
/// no starts, to all squares within that cost. The store must be that of the reversed graph.
pub(super) fn search(
    (graph, pays): (&Graph, Pays),
    store: &mut impl Store,
    work: &mut Work<'_>,
    (starts, needs): (impl Squares, Needs),
    targets: impl Squares,
    most: u64,
) -> Result<Ending> {
    let only = starts.clone().only();
    let heuristic =
        only.map_or_else(Default::default, |_| CostHeuristic::new(graph, store.least_cost()));
    let start = only.unwrap_or([0, 0].into());
    // The heuristic counts a landing on the target, and a captured one may be cheaper than any free square.
    let landing = graph.weights()[1] * u64::from(store.least_cost());
    store.clear();
    work.buckets.restart();
    let mut seeds = Vec::new();
    for target in targets {
        work.count_square(store, 4 * seeds.capacity())?;
        if let Some(node) = store.seed(&target) {
            let (ahead, own) = (heuristic.between(&start, &target), u64::from(store.cost(node)));
            let key = match pays {
                Pays::Landing => ahead.saturating_sub(landing) + graph.weights()[0] * own,
                Pays::Leaving => ahead,
            };
            seeds.push((key, node));
        }
        if store.is_outgrown() {
            return Ok(Ending::Outgrown);
        }
    }
    work.buckets.seed(seeds);
    let is_whole = starts.clone().next().is_none();
    // It also counts a landing on the start, which is not paid for or, if captured, may be cheaper.
    let excess = match pays {
        Pays::Landing => heuristic.per_move,
        Pays::Leaving => only.map_or(0, |_| landing),
    };
    Search {
        graph,
        pays,
        store,
        work,
        heuristic,
        excess,
        start,
        is_whole,
        needs,
        next_look: 0,
        pockets: PocketWatch::new(),
        waiting: starts.peekable(),
    }
    .run(most)
}

struct Search<'a, 'b, S, Starts: Iterator> {
    graph: &'a Graph,
    pays: Pays,
    store: &'a mut S,
    work: &'a mut Work<'b>,
    heuristic: CostHeuristic,
    /// The most by which a key on a route exceeds that route's cost.
    excess: u64,
    /// What the heuristic aims at.
    start: Square,
    is_whole: bool,
    /// The starts whose routes are not known yet.
    waiting: Peekable<Starts>,
    needs: Needs,
    /// The effort at which they are next looked at.
    next_look: u64,
    pockets: PocketWatch,
}

impl<S: Store, Starts: Squares> Search<'_, '_, S, Starts> {
    fn run(mut self, most: u64) -> Result<Ending> {
        let mut wave = Vec::new();
        let mut later = Vec::new();
        let last_key = most.saturating_add(self.excess);
        while let Some(key) = self.work.buckets.take_least(&mut wave).filter(|&key| key <= last_key)
        {
            if let Err(error) = route::check_cost(key) {
                // The key may be that of a far target, which the routes that are wanted don't need.
                self.next_look = 0;
                let is_done = self.knows_enough(Limit::RouteCost.most() + 1, 0)?;
                return if is_done { Ok(Ending::Done) } else { Err(error) };
            }
            let mut moves = 0;
            loop {
                if self.knows_enough(key, moves)? {
                    return Ok(Ending::Done);
                }
                if self.expand(&wave, wave.capacity() + 2 * later.capacity())? == Ending::Outgrown {
                    return Ok(Ending::Outgrown);
                }
                self.work.buckets.take_again(&mut wave);
                if moves == 0 {
                    let moves_of = |node| self.store.label(node).price().moves as u32;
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
        }
        Ok(Ending::Done)
    }

    /// Whether the routes that are wanted are settled, given that no open square has a price below this
    /// `key` and these `moves`.
    fn knows_enough(&mut self, key: u64, moves: u32) -> Result<bool> {
        let frontier = Price { cost: key, moves: moves.into() };
        let Self { graph, pays, store, work, excess, waiting, needs, next_look, pockets, .. } =
            self;
        let keyed = |start| {
            let best = route::best_from((graph, *pays), start, |at| beyond(*store, at));
            best.map(|best| Price { cost: best.cost + *excess, ..best })
        };
        // A bucket may have only a square or two, and a look at the starts costs more than those.
        if work.effort < *next_look {
            return Ok(false);
        }
        *next_look = work.effort + work.effort / 32;
        if let Needs::Cheapest { within } = *needs {
            let lookups = waiting.clone().count() * work.moves;
            work.budget.spend(lookups)?;
            *next_look += LOOKUP * lookups as u64;
            return Ok(work.effort > within
                || waiting.clone().filter_map(keyed).any(|keyed| keyed.cost < key));
        }
        while let Some(&start) = waiting.peek() {
            work.budget.spend(work.moves)?;
            let reached = &|at: &Square| beyond(*store, at).is_some();
            if keyed(start).is_none_or(|keyed| keyed > frontier)
                && !pockets.finds(work.effort, (graph, || start), reached)
            {
                return Ok(false);
            }
            waiting.next();
        }
        Ok(!self.is_whole)
    }

    #[inline]
    fn expand(&mut self, wave: &[u32], listed: usize) -> Result<Ending> {
        let Self { graph, pays, store, work, heuristic, start, .. } = self;
        let lightest = graph.weights()[0];
        for &node in wave {
            if store.close(node) {
                let mut push = |node, cost, square: &[i64]| {
                    work.buckets.push(cost + heuristic.between(square, start.padded()), node);
                };
                match pays {
                    // A key has the least that landing on its square will cost.
                    Pays::Landing => store.relax::<false, true>(node, |node, cost, own, square| {
                        push(node, cost + lightest * u64::from(own), square);
                    }),
                    Pays::Leaving => store.relax::<true, true>(node, |node, cost, _, square| {
                        push(node, cost, square)
                    }),
                }
                work.count_square(*store, listed)?;
                if store.is_outgrown() {
                    return Ok(Ending::Outgrown);
                }
            }
        }
        Ok(Ending::Done)
    }
}
