//! Many distances on one board at once.

use crate::{
    error::Result,
    model::Graph,
    solver::engine::{Batch, Pairs, Solver},
};

impl Solver {
    /// The fewest moves for each pair, or -1. Pairs that share a square may share its array.
    ///
    /// ```
    /// use knight_solver::{Batch, Graph, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, "camel".parse()?);
    /// let batch = Batch::paired(&[1, 1], &[2, 4, 1, 2]);
    /// assert_eq!(Solver::default().batch_min_moves(&graph, batch).await?, [1, -1]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If any square is off the board or any start blocked, for more than 250,000 pairs, or if the
    /// searches together are past a limit.
    pub async fn batch_min_moves(&self, graph: &Graph, batch: Batch<'_>) -> Result<Vec<i64>> {
        let pairs = Pairs::new(graph.board(), batch, "all_pairs")?;
        pairs.check_starts_are_free(graph.board())?;
        self.distances(graph, pairs).await
    }
}
