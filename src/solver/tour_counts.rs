//! Counting tours.

use std::sync::Arc;

use super::{
    cache::{Entry, Origin},
    handle::Solver,
    key::Key,
    plan,
};
use crate::{
    error::Result,
    model::Graph,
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
        let key = Key::tour_count(&graph, &options);
        let cache = &self.0.records.cache;
        if let Some(tours) = cache.tour_count(&key) {
            return Ok(tours.to_string());
        }
        let shortest = graph.extent().sides().iter().copied().fold(i64::MAX, i64::min).min(32);
        // Each line more across takes many times as long.
        let name = if options.closed { "closed tours" } else { "open tours" };
        let kind = plan::kind(name, &graph, 1 << shortest);
        let tours =
            self.run(kind, move |budget| tour::count(&graph, options, &report, budget)).await?;
        cache.count(|stats| stats.answer_misses += 1);
        cache.insert(key, Entry::TourCount(Arc::from(&*tours)), Origin::Query);
        Ok(tours)
    }
}
