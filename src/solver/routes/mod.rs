//! The cheapest route for each of many units, as one job.

mod far;
mod found;
mod query;
mod router;

use std::sync::Arc;

#[cfg(feature = "server")]
pub(crate) use self::found::too_many_squares;
pub use self::{found::Route, query::RouteOptions};
use self::{query::Query, router::Router};
use super::{handle::Solver, plan};
use crate::{
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Held},
};

impl Solver {
    /// The best route for each pair of a start and a target, or `None` where there is none. A single
    /// start or target goes with all the others. Starts may be blocked.
    ///
    /// A route costs the sum of the board's costs over the squares that it lands on. Of two that
    /// cost the same, the one with fewer moves is better. Which it is does not depend on the cache.
    ///
    /// ```
    /// use knight_solver::{Board, Graph, Piece, RouteOptions, Solver, Square};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let units: [Square; 2] = ["a1".parse()?, "h7".parse()?];
    /// let goals = ["h4".parse()?, "d4".parse()?];
    /// let graph = Graph::new(Board::new(&[8, 8])?.with_blocked(&units)?, Piece::knight());
    /// let mut options = RouteOptions::default();
    /// options.nearest = true;
    /// options.steps = Some(1);
    /// let routes = Solver::default().find_routes(&graph, &units, &goals, options).await?;
    /// let first = routes[0].as_ref().unwrap();
    /// assert_eq!((first.moves, first.target), (2, 1));
    /// assert!(first.squares().eq(["c2".parse::<Square>()?]));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a square off the board, lists that don't pair up, more than 250,000 routes, more squares
    /// than a reply may hold, or searches that together are past a limit.
    pub async fn find_routes(
        &self,
        graph: &Graph,
        starts: &[Square],
        targets: &[Square],
        options: RouteOptions,
    ) -> Result<Vec<Option<Route>>> {
        let starts = graph.board().pack("starts", starts)?;
        let targets = graph.board().pack("targets", targets)?;
        Ok(self.packed_routes(graph, starts, targets, options).await?.value)
    }

    pub(crate) async fn packed_routes(
        &self,
        graph: &Graph,
        starts: Vec<i64>,
        targets: Vec<i64>,
        options: RouteOptions,
    ) -> Result<Held<Vec<Option<Route>>>> {
        let query = Query::new(graph.clone(), starts, targets, options)?;
        let plan = self.0.planner.for_routes(graph, options.nearest);
        let name = match (graph.board().costs(), options.nearest) {
            (None, false) => "routes",
            (None, true) => "routes to the nearest",
            (Some(_), false) => "routes by costs",
            (Some(_), true) => "routes to the nearest by costs",
        };
        let kind = plan::kind(name, graph, query.size());
        let records = Arc::clone(&self.0.records);
        let work = move |budget: &Budget| Router::answer(&query, plan, &records.cache, budget);
        self.run(kind, work).await
    }
}
