//! Finding and checking tours.

use super::Solver;
use crate::{
    error::Result,
    graph::Graph,
    tour::{self, TourCheck, TourChecker, TourOptions, TourPlan, TourVerdict},
};

impl Solver {
    /// A route that visits every square once, or the reason why there is none.
    ///
    /// ```
    /// use knight_solver::{Board, Graph, Piece, Solver, TourOptions, TourVerdict};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new(Board::new(&[1_000_000_000, 1_000_000_000])?, Piece::knight());
    /// let verdict = Solver::default().find_tour(&graph, TourOptions::default()).await?;
    /// let TourVerdict::Found(tour) = verdict else { panic!("{verdict:?}") };
    /// let middle = tour.length() / 2;
    /// assert_eq!(tour.squares(middle..middle + 10).len(), 20);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For an infinite board, a start that is not free, a method that does not apply, or a board
    /// too large for its method.
    pub async fn find_tour(&self, graph: &Graph, options: TourOptions) -> Result<TourVerdict> {
        match tour::plan(graph, &options)? {
            TourPlan::Impossible(reason) => Ok(TourVerdict::Impossible(reason)),
            plan => {
                let graph = graph.clone();
                self.0.pool.run(move |budget| tour::find(&graph, &options, plan, budget)).await
            }
        }
    }

    /// Begins to check a claimed tour. Give the checker the squares, then pass it to
    /// [`Self::finish_check`]. With `reachable_only`, the tour need visit only what the piece can reach.
    ///
    /// # Errors
    ///
    /// For an infinite board, or one of more than 10^8 squares.
    pub async fn tour_checker(&self, graph: &Graph, reachable_only: bool) -> Result<TourChecker> {
        let squares = graph.board().array_len("checking a tour")?;
        let memory = self.work_memory().borrow(squares / 8, self.options().queue_timeout).await?;
        Ok(TourChecker::new(graph.clone(), reachable_only, squares, memory))
    }

    /// The verdict on all the squares that `checker` was given.
    ///
    /// # Errors
    ///
    /// If the last square lacks coordinates.
    pub async fn finish_check(&self, checker: TourChecker) -> Result<TourCheck> {
        self.0.pool.run_unless(!checker.is_slow_to_finish(), |budget| checker.finish(budget)).await
    }
}
