//! Every shortest path, one at a time.

use std::{fmt, sync::Arc};

use tokio::task::coop::consume_budget;

use crate::{
    distance::paths::check_path_length,
    error::Result,
    model::{Graph, Square},
    resources::Reservation,
    solver::engine::{Cursor, Solver, path_bytes},
};

/// The shortest paths between two squares, in order of their second squares, then their third,
/// and so on. Its memory does not depend on how many there are.
pub struct Paths {
    solver: Solver,
    /// `None` once there are no more.
    cursor: Option<Cursor>,
    _memory: Option<Arc<Reservation>>,
}

impl Solver {
    /// Every shortest path from `start` to `target`.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let mut paths = Solver::default().list_paths(&graph, "a1".parse()?, "d4".parse()?).await?;
    /// let mut seconds = Vec::new();
    /// while let Some(path) = paths.next_path().await? {
    ///     seconds.push(path[1]);
    /// }
    /// assert_eq!(seconds, ["c2".parse()?, "b3".parse()?]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::shortest_path`].
    pub async fn list_paths(&self, graph: &Graph, start: Square, target: Square) -> Result<Paths> {
        let mut paths = Paths { solver: self.clone(), cursor: None, _memory: None };
        let work = async |solver: Self| {
            let Some(moves) = solver.min_moves(graph, start, target, None).await?.moves else {
                return Ok(paths);
            };
            check_path_length(moves)?;
            // The last path is kept beside the next one, and beside its reply.
            paths._memory = solver.borrow(path_bytes(moves).map(|bytes| 2 * bytes)).await?;
            Ok(Paths {
                cursor: Some(solver.listing(graph, [start, target], moves).await?),
                ..paths
            })
        };
        self.as_one_query(work).await
    }
}

impl Paths {
    /// The next path, from start to target, both included.
    ///
    /// # Errors
    ///
    /// For a search past a limit, or if the solver is too busy. It can then be asked again.
    pub async fn next_path(&mut self) -> Result<Option<Vec<Square>>> {
        consume_budget().await;
        let Some(cursor) = &mut self.cursor else { return Ok(None) };
        let next = self.solver.next_listed(cursor).await?;
        // A path of no moves is the only one.
        if next.as_ref().is_none_or(|path| path.len() == 1) {
            (self.cursor, self._memory) = (None, None);
        }
        Ok(next)
    }
}

impl fmt::Debug for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Paths").finish_non_exhaustive()
    }
}
