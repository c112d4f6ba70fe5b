//! The squares within a cost of some starts.

use crate::{
    distance::Reach,
    error::{Error, Result},
    model::{Graph, Square},
    solver::engine::Solver,
};

impl Solver {
    /// The squares that cost at most `max_cost` to get to from any of `starts`, which may be
    /// blocked. On a board without costs, that counts moves.
    ///
    /// ```
    /// use knight_solver::{Board, Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new(Board::infinite(2)?, Piece::knight());
    /// let reach = Solver::default().reach(&graph, &[[0, 0].into()], Some(2)).await?;
    /// assert_eq!(reach.len(), 41);
    /// assert_eq!(reach.iter().filter(|&(_, cost)| cost == 1).count(), 8);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a start off the board, the infinite board without `max_cost`, or a search past a limit.
    pub async fn reach(
        &self,
        graph: &Graph,
        starts: &[Square],
        max_cost: Option<u64>,
    ) -> Result<Reach> {
        self.packed_reach(graph, graph.board().pack("starts", starts)?, max_cost).await
    }

    pub(crate) async fn packed_reach(
        &self,
        graph: &Graph,
        starts: Vec<i64>,
        max_cost: Option<u64>,
    ) -> Result<Reach> {
        graph.check()?;
        let board = graph.board();
        board.check_packed("starts", &starts)?;
        if board.sides().is_none() && max_cost.is_none() {
            return Err(Error::invalid("max_cost", "reach on the infinite board needs a max_cost"));
        }
        self.within(graph, starts, max_cost.unwrap_or(u64::MAX)).await
    }
}
