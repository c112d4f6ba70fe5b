//! Counting tours.

use std::sync::Arc;

use crate::{
    error::Result,
    model::Graph,
    resources::{Budget, Held},
    solver::{
        engine::{Solver, kind},
        store::key::Key,
    },
    tour::{self, CountOptions},
};

impl Solver {
    /// How many tours there are, in decimal.
    ///
    /// ```
    /// use knight_solver::{CountOptions, Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("6x6".parse()?, Piece::knight());
    /// let mut options = CountOptions::default();
    /// options.closed = true;
    /// assert_eq!(Solver::default().count_tours(&graph, options).await?, "9862");
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For an infinite board, a piece that can't undo its moves, an end that is not free or is given
    /// for closed tours, or a count that is past the limits on time and memory.
    pub async fn count_tours(&self, graph: &Graph, options: CountOptions) -> Result<String> {
        self.count_tours_with_progress(graph, options, |_| {}).await
    }

    /// The same, and tells `report` how much is done: a guess from 0 to 1, which may go back. It is
    /// called often, and on the thread that counts, so it should be quick.
    ///
    /// # Errors
    ///
    /// As for [`Self::count_tours`].
    pub async fn count_tours_with_progress(
        &self,
        graph: &Graph,
        options: CountOptions,
        report: impl Fn(f64) + Send + Sync + 'static,
    ) -> Result<String> {
        let graph = self.two_way(graph, "a count of tours").await?;
        let key =
            Key::hashed("tour count", (graph.digest(), options.closed, options.start, options.end));
        let shortest = graph.extent().sides().iter().copied().fold(i64::MAX, i64::min).min(32);
        // Each line more across takes many times as long.
        let name = if options.closed { "closed tours" } else { "open tours" };
        let kind = kind(name, &graph, 1 << shortest);
        let parts = Arc::clone(&self.parts);
        let work = move |budget: &Budget| {
            let report = |done| parts.progress.report(&key, done);
            let value = tour::count(&graph, options, &report, budget)?;
            Ok(Held { memory: budget.reserve(value.len())?, value })
        };
        let _listening = self.parts.progress.listen(key, report);
        Ok(self.outcome(key, kind, work).await?.value.to_string())
    }
}
