//! Turns what a kernel found into what the query wants, and charges for it.

use std::{iter::once, sync::Arc};

use super::wanted::{SHORT_PATH, Wanted, path_bytes, too_many_squares};
use crate::{
    distance::{
        effort::{Attempt, Stop},
        paths,
        route::{self, Price},
    },
    error::Result,
    limits::Limit,
    model::{Graph, Square},
    resources::{Budget, Reservation},
};

/// The best way from a start to a target. A start that is its own target has one of no moves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// Of the whole route.
    pub cost: u64,
    /// Of the whole route.
    pub moves: u64,
    /// Where the nearest was asked for, which target it ends on, counting from 0.
    pub target: usize,
    pub(crate) packed: Vec<i64>,
    pub(super) dimensions: usize,
}

impl Route {
    /// One with no squares listed.
    pub(super) fn at(Price { cost, moves }: Price, graph: &Graph) -> Self {
        Self { cost, moves, target: 0, packed: Vec::new(), dimensions: graph.board().dimensions() }
    }

    /// One that holds only a distance, or `None` where there is no way.
    #[inline]
    pub(super) fn bare(moves: Option<u64>, graph: &Graph) -> Option<Self> {
        moves.map(|moves| Self::at(Price::of_moves(moves), graph))
    }

    /// The squares that it lands on, as many as were asked for. The start is not one of them.
    pub fn squares(&self) -> impl ExactSizeIterator<Item = Square> {
        Square::unpack(&self.packed, self.dimensions)
    }
}

/// The ways that were found for some pairs, in order.
#[derive(Clone, Default)]
pub(crate) struct Answers {
    pub(crate) routes: Vec<Option<Route>>,
    /// How many shortest paths there are, in decimal, if that was wanted and there are any.
    pub(crate) count: Option<String>,
    /// What the routes' squares take.
    pub(super) bytes: usize,
    pub(crate) memory: Vec<Arc<Reservation>>,
}

/// Distances from a pair's start, as [`route::way_back`] needs them.
pub(super) type FromStart<'a> = &'a dyn Fn(&Square) -> Option<u64>;

/// The best way between two squares, if there is one and the search did not give up.
pub(super) type Found = Attempt<Option<Route>>;

pub(super) struct Reader<'a> {
    pub(super) graph: &'a Graph,
    pub(super) wanted: Wanted,
    pub(super) budget: &'a Budget,
    /// On the caller's thread, it gives up on all that is not quick.
    pub(super) is_in_place: bool,
    pub(super) answers: Answers,
    memory: Option<Reservation>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        graph: &'a Graph,
        wanted: Wanted,
        budget: &'a Budget,
        is_in_place: bool,
    ) -> Self {
        Self { graph, wanted, budget, is_in_place, answers: Answers::default(), memory: None }
    }

    /// The way back from `target`, which is `moves` from the start.
    #[inline]
    pub(super) fn trace(
        &mut self,
        target: &Square,
        moves: u64,
        from_start: FromStart<'_>,
    ) -> Found {
        if self.wanted.is_distance() {
            return Ok(Route::bare(Some(moves), self.graph));
        }
        let mut way = route::way_back(self.graph, target, moves, from_start);
        let found = self.keep(target, Price::of_moves(moves), &mut way)?;
        self.count(target, moves, from_start).map(|()| found)
    }

    /// The best way back from `target`, given the prices `beyond` the squares on it.
    pub(super) fn cheapest(
        &mut self,
        target: &Square,
        beyond: impl Fn(&Square) -> Option<Price>,
    ) -> Found {
        let back = (self.graph.reversed(), self.wanted.pays(self.graph));
        let Some(best) = route::best_from(back, *target, &beyond) else { return Ok(None) };
        self.keep(target, best, &mut route::squares(back, *target, best, &beyond))
    }

    /// Makes a route of as much of the `way` back from `target` as is wanted, and charges for its memory.
    pub(super) fn keep(
        &mut self,
        target: &Square,
        price: Price,
        way: &mut dyn Iterator<Item = Square>,
    ) -> Found {
        if price.cost > self.wanted.most_cost() {
            return Ok(None);
        }
        let steps = self.check_steps(price.moves)? as usize;
        let mut route = Route::at(price, self.graph);
        self.answers.bytes += match self.wanted {
            Wanted::Route(..) => steps * route.dimensions * size_of::<i64>(),
            _ => path_bytes(steps as u64).unwrap_or(0),
        };
        let memory = match &mut self.memory {
            Some(memory) => memory,
            none => none.insert(self.budget.reserve(0)?),
        };
        self.budget.track(memory, self.answers.bytes)?;
        route.packed.reserve_exact(steps * route.dimensions);
        if self.wanted.is_backwards() && steps > 0 {
            route.packed.resize(steps * route.dimensions, 0);
            for (made, square) in (0..price.moves as usize).rev().zip(once(*target).chain(way)) {
                self.budget.spend(self.graph.lookups())?;
                let slot = route.packed.chunks_exact_mut(square.len()).nth(made);
                slot.into_iter().for_each(|slot| slot.copy_from_slice(&square));
            }
            return Ok(Some(route));
        }
        for square in way.take(steps) {
            self.budget.spend(self.graph.lookups())?;
            route.packed.extend_from_slice(&square);
        }
        Ok(Some(route))
    }

    /// How many squares are kept of a way of so many `moves`, if that is within the limits.
    pub(super) fn check_steps(&self, moves: u64) -> Attempt<u64> {
        let steps = self.wanted.kept_steps().min(moves);
        match self.wanted {
            Wanted::Route(..) => {
                let more = steps.saturating_mul(self.graph.board().dimensions() as u64);
                self.answers.check_room(more)?;
            }
            _ => paths::check_path_length(steps)?,
        }
        let is_slow = steps > SHORT_PATH || self.wanted.counts_paths();
        if self.is_in_place && is_slow { Err(Stop::GaveUp) } else { Ok(steps) }
    }

    /// Counts the shortest paths, if that is wanted. See [`paths::count`].
    pub(super) fn count(
        &mut self,
        target: &Square,
        moves: u64,
        from_start: FromStart<'_>,
    ) -> Attempt<()> {
        if self.wanted.counts_paths() {
            let count = paths::count(self.graph, target, moves, from_start, self.budget)?;
            self.answers.count = Some(count.to_string());
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Answers {
        Answers { memory: self.memory.into_iter().map(Arc::new).collect(), ..self.answers }
    }
}

impl Answers {
    /// Fails unless a reply could hold these routes and `more` coordinates, at a byte or more each.
    pub(super) fn check_room(&self, more: u64) -> Result<()> {
        let bytes = more.saturating_add((self.bytes / size_of::<i64>()) as u64);
        if bytes > Limit::ReplyBytes.most() { Err(too_many_squares(bytes)) } else { Ok(()) }
    }
}
