//! The cheapest route for each of many units.

use crate::{
    error::Result,
    model::{Graph, Square},
    solver::engine::{Answers, Route, RouteOptions, Solver},
};

impl Solver {
    /// The best route for each pair of a start and a target, or `None` where there is none. A single
    /// start or target goes with all the others. Starts may be blocked.
    ///
    /// Each move costs its weight times the cost of the square that it lands on. Of two routes that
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
        Ok(self.packed_routes(graph, starts, targets, options).await?.routes)
    }

    pub(crate) async fn packed_routes(
        &self,
        graph: &Graph,
        starts: Vec<i64>,
        targets: Vec<i64>,
        options: RouteOptions,
    ) -> Result<Answers> {
        graph.check()?;
        graph.board().check_packed("starts", &starts)?;
        graph.board().check_packed("targets", &targets)?;
        self.routes(graph, [starts, targets], options).await
    }
}
