//! The fewest moves between two squares.

use crate::{
    error::Result,
    model::{Graph, Square},
    solver::engine::{DistanceMethod, Lookup, Moves, Solver},
};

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
            Lookup::Unread(unread) => Ok(unread.read()),
            Lookup::Needs(plan) => self.search_moves(graph, [start, target], plan).await,
        }
    }

    /// Checks a query, and answers it if a formula, the cache or a very short search can.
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
        self.look_up(graph, [start, target], method)
    }
}
