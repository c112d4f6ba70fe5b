//! The fewest moves between two squares.

use super::{
    handle::Solver,
    plan::{ArraySource, DistanceMethod, Plan},
    searches::Address,
};
use crate::{
    distance::deepening,
    error::Result,
    model::{Graph, Square},
};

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

/// How far a query got without computing.
pub(crate) enum Lookup {
    Known(Moves),
    /// To be passed to [`Solver::search_moves`].
    Needs(DistanceMethod),
}

impl Solver {
    /// The fewest moves from `start` to `target`. With no `method`, the solver chooses.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let answer = Solver::default().min_moves(&graph, "a1".parse()?, "h8".parse()?, None).await?;
    /// assert_eq!(answer.moves, Some(6));
    /// # Ok(())
    /// # }
    /// ```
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
        let searches = &self.0.searches;
        let plan = self.0.planner.for_moves(graph, method)?;
        let cached = match plan {
            Plan::Formula(formula) => {
                return Ok(known(formula.distance(start, target), plan.method(), false));
            }
            Plan::Array(extent) => searches
                .cached_in_array(graph, extent, start, target)
                .or_else(|| searches.cached_in_array(graph, extent, target, start))
                .or_else(|| searches.cached_answer(graph, start, target, 1)),
            Plan::BothEnds { unless_cached } => {
                let in_array = |extent| searches.cached_in_array(graph, extent, start, target);
                if let Some(moves) = unless_cached.and_then(in_array) {
                    return Ok(known(moves, DistanceMethod::Bfs, true));
                }
                if graph.board().is_blocked(target) {
                    return Ok(known(None, plan.method(), false));
                }
                searches.cached_answer(graph, start, target, 1)
            }
            Plan::Deepening => None,
        };
        Ok(cached.map_or(Lookup::Needs(plan.method()), |moves| known(moves, plan.method(), true)))
    }

    /// Computes what [`Self::look_up_moves`] could not find.
    pub(crate) async fn search_moves(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        method: DistanceMethod,
    ) -> Result<Moves> {
        let searches = &self.0.searches;
        let moves = match method {
            DistanceMethod::Bfs => {
                let extent = graph.board().finite_extent("a distance array")?;
                let Address { key, mirror } = Address::new(graph, extent, &start);
                let array = searches.array(graph, key, ArraySource::Search, 1).await?.array;
                let moves = array.get(mirror.index(&target));
                searches.keep_answer(graph, &array, [&start, &target], moves);
                moves
            }
            DistanceMethod::IterativeDeepening => {
                let graph = graph.clone();
                let work = move |budget: &_| deepening::distance(&graph, &start, &target, budget);
                self.0.pool.run(work).await?
            }
            _ => searches.answer(graph, start, target).await?,
        };
        Ok(Moves { moves, method, cached: false })
    }
}
