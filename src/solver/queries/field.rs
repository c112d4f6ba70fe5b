//! The distance from one square to every square.

use crate::{
    distance::Field,
    error::Result,
    model::{Graph, Square},
    solver::engine::{DistanceMethod, Solver},
};

impl Solver {
    /// The distance from `start` to every square of a finite board.
    ///
    /// `method` says how to make the array if it is not in the cache: by [`DistanceMethod::Bfs`],
    /// by [`DistanceMethod::Formula`], or if `None` by whichever is faster.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("3x3".parse()?, Piece::knight());
    /// let field = Solver::default().distance_field(&graph, "a1".parse()?, None).await?;
    /// assert_eq!(field.moves_to(&"c3".parse()?), Some(4));
    /// assert_eq!(field.moves_in(0..9), [0, 3, 2, 3, -1, 1, 2, 1, 4]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a start that is not free, another method, or a board of more than 10^8 squares.
    pub async fn distance_field(
        &self,
        graph: &Graph,
        start: Square,
        method: Option<DistanceMethod>,
    ) -> Result<Field> {
        graph.board().check_start(&start)?;
        self.field(graph, &start, method, "a distance field").await
    }
}
