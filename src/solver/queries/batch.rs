//! Many distances on one board at once.

use std::pin::pin;

use futures_util::{Stream, TryStreamExt};

use crate::{
    error::Result,
    model::Graph,
    solver::engine::{Batch, BatchPart, Pairs, Solver},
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
        let work = async |solver: Self| {
            let mut moves = Vec::with_capacity(pairs.len);
            let mut parts = pin!(solver.distances(graph, pairs));
            while let Some(part) = parts.try_next().await? {
                if let Some((_, error)) = part.failed.into_iter().next() {
                    return Err(error);
                }
                moves.extend(part.moves);
            }
            Ok(moves)
        };
        self.as_one_query(work).await
    }

    /// The same for a batch of any size, in flat memory. Its answers come in order as they are found, and a bad
    /// pair fails alone. The time limit is for each search.
    ///
    /// ```
    /// use futures_util::TryStreamExt;
    /// use knight_solver::{Batch, BatchPart, Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let (solver, graph) = (Solver::default(), Graph::new("8x8".parse()?, Piece::knight()));
    /// let mut parts = solver.stream_batch_min_moves(&graph, Batch::paired(&[1, 1], &[8, 8, 9, 9]))?;
    /// let mut moves = Vec::new();
    /// while let Some(part) = parts.try_next().await? {
    ///     moves.extend(part.moves);
    /// }
    /// assert_eq!(moves, [6, BatchPart::FAILED]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If the lists don't fit each other. The stream ends with an error if the piece does not suit the board, or
    /// the solver is too busy; the answers before that hold.
    pub fn stream_batch_min_moves<'a>(
        &'a self,
        graph: &'a Graph,
        batch: Batch<'a>,
    ) -> Result<impl Stream<Item = Result<BatchPart>> + Send + Unpin + 'a> {
        Ok(Box::pin(self.distances(graph, Pairs::unchecked(graph.board(), batch, "all_pairs")?)))
    }
}
