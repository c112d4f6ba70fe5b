//! The distance from one square to every square.

use std::sync::Arc;

use super::{
    cache::Origin,
    handle::Solver,
    key::Address,
    plan::{ArraySource, DistanceMethod},
    searches::SharedArray,
};
use crate::{
    distance::Field,
    error::Result,
    model::{Extent, Graph, Square},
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
        let (extent, source) = self.0.planner.for_field(graph, method, "a distance field")?;
        self.planned_field(graph, extent, &start, source).await
    }

    /// For a free start.
    pub(super) async fn planned_field(
        &self,
        graph: &Graph,
        extent: &Extent,
        start: &Square,
        source: ArraySource,
    ) -> Result<Field> {
        let address = Address::new(graph, extent, start);
        let SharedArray { array, memory } =
            match self.0.records.cache.array(&address.key, 1, Arc::clone) {
                Some(array) => SharedArray { array, memory: None },
                None => {
                    self.0
                        .searches
                        .array(self.caller(), graph, &address, source, 1, Origin::Query)
                        .await?
                }
            };
        Ok(Field { extent: *extent, mirror: address.mirror, array, memory })
    }
}
