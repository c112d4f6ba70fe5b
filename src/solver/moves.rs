//! The fewest moves between two squares.

use super::{
    Solver,
    arrays::{Address, Means},
};
use crate::{
    cache::{Entry, Key},
    distance::{Formula, both_ends, deepening},
    error::{Error, Result},
    graph::Graph,
    limits::MAX_ARRAY_SQUARES,
    square::Square,
};

/// Up to this many squares, an array is made even where a formula would do.
pub(super) const SMALL_BOARD: u64 = 4096;

/// A way to find a distance. All give the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DistanceMethod {
    /// Breadth-first search of the whole board, kept in the cache.
    Bfs,
    /// Search from both ends, which visits only part of the board.
    Bidirectional,
    /// Arithmetic alone, where that is exact.
    Formula,
    /// Ever longer move sequences: a slow cross-check.
    IterativeDeepening,
}

/// The fewest moves between two squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moves {
    /// `None` where the target can't be reached.
    pub moves: Option<u64>,
    /// The method that answered.
    pub method: DistanceMethod,
    /// The answer was already in the cache.
    pub cached: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Plan {
    Array,
    Formula(Formula),
    BothEnds,
    Deepening,
}

/// How far a query got without computing.
pub(crate) enum Lookup {
    Known(Moves),
    /// To be passed to [`Solver::search_moves`].
    Needs(DistanceMethod),
}

impl Solver {
    /// The fewest moves from `start` to `target`. With no `method`, the solver chooses.
    ///
    /// # Errors
    ///
    /// For a square off the board, a blocked start, a method that does not apply, or a search past
    /// a limit.
    pub async fn min_moves(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        method: Option<DistanceMethod>,
    ) -> Result<Moves> {
        match self.look_up_moves(graph, &start, &target, method)? {
            Lookup::Known(moves) => Ok(moves),
            Lookup::Needs(method) => self.search_moves(graph, start, target, method).await,
        }
    }

    /// Checks a query, and answers it if a formula or the cache can. Allocates nothing.
    #[inline]
    pub(crate) fn look_up_moves(
        &self,
        graph: &Graph,
        start: &Square,
        target: &Square,
        method: Option<DistanceMethod>,
    ) -> Result<Lookup> {
        graph.board().check_start(start)?;
        graph.board().check_square("target", target)?;
        let known = |moves, method, cached| Lookup::Known(Moves { moves, method, cached });
        // Where no formula goes before it, an array that is there settles the choice of method.
        let board = graph.board();
        let most_squares = if board.is_empty() { SMALL_BOARD } else { MAX_ARRAY_SQUARES };
        if method.is_none()
            && board.squares().is_some_and(|squares| squares <= most_squares)
            && let Some(moves) = self.cached_in_array(graph, start, target)
        {
            return Ok(known(moves, DistanceMethod::Bfs, true));
        }
        let (method, cached) = match self.plan(graph, method)? {
            Plan::Formula(formula) => {
                return Ok(known(formula.distance(start, target), DistanceMethod::Formula, false));
            }
            Plan::BothEnds if graph.board().is_blocked(target) => {
                return Ok(known(None, DistanceMethod::Bidirectional, false));
            }
            Plan::BothEnds => {
                (DistanceMethod::Bidirectional, self.cached_answer(graph, start, target, 1))
            }
            Plan::Array => {
                let cached = self.cached_in_array(graph, start, target);
                let cached = cached.or_else(|| self.cached_in_array(graph, target, start));
                (
                    DistanceMethod::Bfs,
                    cached.or_else(|| self.cached_answer(graph, start, target, 1)),
                )
            }
            Plan::Deepening => (DistanceMethod::IterativeDeepening, None),
        };
        Ok(cached.map_or(Lookup::Needs(method), |moves| known(moves, method, true)))
    }

    /// Computes what [`Self::look_up_moves`] could not find.
    pub(crate) async fn search_moves(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        method: DistanceMethod,
    ) -> Result<Moves> {
        let moves = match method {
            DistanceMethod::Bfs => {
                let Address { key, mirror } = Address::new(graph, &start);
                let array = self.await_array(graph, key, Means::Search, 1).await?.array;
                let moves = array.get(mirror.index(&target));
                if !self.can_cache(array.bytes()) {
                    self.0.cache.insert(Key::answer(graph, &start, &target), Entry::Answer(moves));
                }
                moves
            }
            DistanceMethod::IterativeDeepening => {
                let graph = graph.clone();
                self.0
                    .pool
                    .run(move |budget| deepening::distance(&graph, &start, &target, budget))
                    .await?
            }
            _ => self.await_answer(graph, start, target, 1).await?,
        };
        Ok(Moves { moves, method, cached: false })
    }

    #[inline]
    pub(super) fn plan(&self, graph: &Graph, method: Option<DistanceMethod>) -> Result<Plan> {
        let is_small = graph.board().squares().is_some_and(|squares| squares <= SMALL_BOARD);
        Ok(match method {
            None if is_small && self.array_fits_cache(graph) => Plan::Array,
            None => match Formula::exact(graph) {
                Some(formula) => Plan::Formula(formula),
                None if self.array_fits_cache(graph) => Plan::Array,
                None => Plan::BothEnds,
            },
            Some(DistanceMethod::Bfs) => {
                graph.board().array_len("a search of the whole board").map(|_| Plan::Array)?
            }
            Some(DistanceMethod::Formula) => {
                Plan::Formula(Formula::exact(graph).ok_or_else(|| no_formula(graph))?)
            }
            Some(DistanceMethod::Bidirectional) => Plan::BothEnds,
            Some(DistanceMethod::IterativeDeepening) => Plan::Deepening,
        })
    }

    #[inline]
    fn cached_in_array(&self, graph: &Graph, from: &[i64], to: &[i64]) -> Option<Option<u64>> {
        let Address { key, mirror } = Address::new(graph, from);
        let index = mirror.index(to);
        self.0.cache.array(&key, 1, |array| array.get(index))
    }

    pub(super) fn cached_answer(
        &self,
        graph: &Graph,
        start: &Square,
        target: &Square,
        hits: u64,
    ) -> Option<Option<u64>> {
        self.0.cache.answer(&Key::answer(graph, start, target), hits)
    }

    /// Waits for a search from both ends, on behalf of `misses` look-ups.
    pub(super) async fn await_answer(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        misses: u64,
    ) -> Result<Option<u64>> {
        self.0.cache.count(|stats| stats.answer_misses += misses);
        let key = Key::answer(graph, &start, &target);
        let (solver, graph) = (self.clone(), graph.clone());
        let search = async move {
            // An earlier flight may have landed between the miss and now.
            if let Some(moves) = solver.0.cache.answer(&key, 0) {
                return Ok(moves);
            }
            let work = move |budget: &_| both_ends::distance(&graph, &start, &target, budget);
            let moves = solver.0.pool.run(work).await?;
            if let Some(moves) = moves.filter(|&moves| moves > i64::MAX as u64) {
                return Err(Error::limit(format!("the distance is {moves} moves"), "2^63 - 1"));
            }
            solver.0.cache.insert(key, Entry::Answer(moves));
            Ok(moves)
        };
        self.0.answer_flights.join(key, search).await
    }
}

fn no_formula(graph: &Graph) -> Error {
    let (piece, board) = (graph.piece(), graph.board());
    let blocked = if board.is_empty() { "" } else { " with blocked squares" };
    let message =
        format!("there is no exact formula for the {piece} on the {board} board{blocked}");
    Error::invalid("method", message)
}
