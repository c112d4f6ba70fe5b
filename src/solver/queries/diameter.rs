//! The two squares that are the most moves apart.

use crate::{
    distance::Diameter,
    error::{Error, Result},
    model::Graph,
    solver::engine::Solver,
};

impl Solver {
    /// The greatest distance between two free squares that have a path between them, and one such pair.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let diameter = Solver::default().diameter(&graph).await?;
    /// assert_eq!((diameter.moves, diameter.connected), (6, true));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a board that is infinite or has no free square, a piece that can't undo its moves, or a board that
    /// needs a search and has more than 10^8 squares.
    pub async fn diameter(&self, graph: &Graph) -> Result<Diameter> {
        let graph = self.two_way(graph, "a diameter").await?;
        if graph.board().squares() == Some(graph.board().blocked_count()) {
            return Err(Error::invalid(
                "board",
                "a diameter needs a free square, and every one is blocked",
            ));
        }
        self.farthest_pair(graph).await
    }
}
