//! Finding and checking tours.

use crate::{
    error::Result,
    model::Graph,
    solver::engine::{Solver, kind},
    tour,
    tour::{Finding, TourCheck, TourChecker, TourOptions, TourPlan, TourVerdict},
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
    /// For an infinite board, a piece that can't undo its moves, a start or end that is not free, a method
    /// that does not apply, or a board too large for its method.
    pub async fn find_tour(&self, graph: &Graph, options: TourOptions) -> Result<TourVerdict> {
        self.look_for_tour(graph, options).await.map(TourVerdict::from)
    }

    pub(crate) async fn look_for_tour(
        &self,
        graph: &Graph,
        options: TourOptions,
    ) -> Result<Finding> {
        let graph = self.two_way(graph, "a tour").await?;
        match tour::plan(&graph, &options)? {
            TourPlan::Impossible(reason) => Ok(Finding::Impossible(reason)),
            plan => {
                let name = match plan {
                    TourPlan::Construct(_) => "built tour",
                    TourPlan::AroundHoles { .. } => "tour around holes",
                    _ => "tour",
                };
                let kind = kind(name, &graph, graph.stride().longest_leg.into());
                self.run(kind, move |budget| tour::find(&graph, &options, &plan, budget)).await
            }
        }
    }

    /// Begins to check a claimed tour. Give the checker the squares, then pass it to
    /// [`Self::finish_check`]. With `reachable_only`, the tour need visit only what the piece can reach.
    ///
    /// ```
    /// use knight_solver::{Graph, Solver, TourCheck};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let solver = Solver::default();
    /// let graph = Graph::new("2x2".parse()?, "wazir".parse()?);
    /// let mut checker = solver.tour_checker(&graph, false).await?;
    /// checker.extend(&[1, 1, 1, 2]);
    /// checker.extend(&[2, 2, 2, 1]);
    /// assert!(matches!(solver.finish_check(checker).await?, TourCheck::Valid { closed: true, .. }));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For an infinite board, or one of more than 10^8 squares.
    pub async fn tour_checker(&self, graph: &Graph, reachable_only: bool) -> Result<TourChecker> {
        const PURPOSE: &str = "checking a tour";
        let graph = graph.finite(PURPOSE)?;
        let squares = graph.extent().array_len(PURPOSE)?;
        let memory = self.parts.pool.borrow(self.caller(), squares / 8).await?;
        Ok(TourChecker::new(graph, reachable_only, squares, memory))
    }

    /// The verdict on all the squares that `checker` was given.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver, TourCheck};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let solver = Solver::default();
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let mut checker = solver.tour_checker(&graph, false).await?;
    /// assert!(!checker.extend(&[1, 1, 2, 3, 2, 4]));
    /// let check = solver.finish_check(checker).await?;
    /// assert!(matches!(check, TourCheck::Faulty { position: Some(3), .. }));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If the last square lacks coordinates.
    pub async fn finish_check(&self, checker: TourChecker) -> Result<TourCheck> {
        let kind = kind("check", checker.graph(), 0);
        self.run_unless(!checker.is_slow_to_finish(), kind, move |budget| checker.finish(budget))
            .await
    }
}
