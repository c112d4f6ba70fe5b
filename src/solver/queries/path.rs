//! One shortest path, and how many there are.

use std::sync::Arc;

use crate::{
    error::Result,
    model::{Graph, Square},
    resources::Reservation,
    solver::engine::{Answers, Pairs, Solver, Wanted},
};

/// One shortest path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShortestPath {
    /// From start to target, both included; empty where there is no path.
    pub squares: Vec<Square>,
    /// How many shortest paths there are, in decimal, if that was asked.
    pub number_of_paths: Option<String>,
    pub(super) _memory: Option<Arc<Reservation>>,
}

impl Solver {
    /// One shortest path from `start` to `target` and, with `count_paths`, how many there are.
    ///
    /// Which path it is depends on neither the cache nor the memory.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let path = Solver::default().shortest_path(&graph, "a1".parse()?, "h8".parse()?, true).await?;
    /// assert_eq!(path.squares.len(), 7);
    /// assert_eq!(path.number_of_paths.as_deref(), Some("108"));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a square off the board, a blocked start, a path of more than 100,000 moves or one that
    /// must pass the largest coordinate, or a search past a limit.
    pub async fn shortest_path(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        count_paths: bool,
    ) -> Result<ShortestPath> {
        graph.check()?;
        graph.board().check_start(&start)?;
        graph.board().check_square("target", &target)?;
        let wanted = Wanted::Path { count: count_paths };
        let Answers { mut routes, count, mut memory, .. } =
            self.ways(graph, Pairs::one([&start, &target]), wanted).await?;
        let Some(way_back) = routes.remove(0) else { return Ok(ShortestPath::none(count_paths)) };
        let mut squares: Vec<_> = [target].into_iter().chain(way_back.squares()).collect();
        squares.reverse();
        Ok(ShortestPath { squares, number_of_paths: count, _memory: memory.pop() })
    }
}

impl ShortestPath {
    pub(super) fn none(count_paths: bool) -> Self {
        let number_of_paths = count_paths.then(|| "0".into());
        Self { squares: Vec::new(), number_of_paths, _memory: None }
    }
}
