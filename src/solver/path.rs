//! One shortest path, and how many there are.

use std::sync::Arc;

use super::{
    handle::Solver,
    plan::{ArraySource, Plan},
};
use crate::{
    distance::{Field, Formula, Guide, both_ends, paths},
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Reservation},
};

/// Paths up to this long are traced on the caller's thread.
const SHORT_PATH: u64 = 128;

/// One shortest path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShortestPath {
    /// From start to target, both included; empty where there is no path.
    pub squares: Vec<Square>,
    /// How many shortest paths there are, in decimal, if that was asked.
    pub number_of_paths: Option<String>,
    _memory: Option<Arc<Reservation>>,
}

/// What knows the distance from the start to every square.
enum Distances {
    Field(Field),
    Formula(Formula, Square),
}

impl Distances {
    fn to(&self, square: &Square) -> Option<u64> {
        match self {
            Self::Field(field) => field.moves_to(square),
            Self::Formula(formula, start) => formula.distance(start, square),
        }
    }
}

impl Solver {
    /// One shortest path from `start` to `target` and, with `count_paths`, how many there are.
    ///
    /// Which path it is does not depend on the cache.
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
    /// For a square off the board, a blocked start, a path of more than 100,000 moves, or a search
    /// past a limit.
    pub async fn shortest_path(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        count_paths: bool,
    ) -> Result<ShortestPath> {
        graph.board().check_start(&start)?;
        graph.board().check_square("target", &target)?;
        let distances = match self.0.planner.for_path(graph) {
            Plan::Formula(formula) => Distances::Formula(formula, start),
            Plan::Array(extent) => Distances::Field(
                self.planned_field(graph, extent, &start, ArraySource::Search).await?,
            ),
            Plan::BothEnds { .. } | Plan::Deepening => {
                let graph = graph.clone();
                let work =
                    move |budget: &_| by_search(&graph, &start, &target, count_paths, budget);
                return self.0.pool.run(work).await;
            }
        };
        let Some(moves) = distances.to(&target) else { return Ok(no_path(count_paths)) };
        paths::check_path_length(moves)?;
        let graph = graph.clone();
        let work = move |budget: &Budget| {
            let from_start = |square: &Square| distances.to(square);
            let _memory = reserve_path(moves, budget)?;
            let squares = paths::trace(&graph, &target, moves, from_start, budget)?;
            let count =
                count_paths.then(|| paths::count(&graph, &target, moves, from_start, budget));
            let number_of_paths = count.transpose()?.map(|count| count.to_string());
            Ok(ShortestPath { squares, number_of_paths, _memory })
        };
        self.0.pool.run_unless(moves <= SHORT_PATH && !count_paths, work).await
    }
}

fn by_search(
    graph: &Graph,
    start: &Square,
    target: &Square,
    count_paths: bool,
    budget: &Budget,
) -> Result<ShortestPath> {
    let Some(squares) = both_ends::path(graph, start, target, budget)? else {
        return Ok(no_path(count_paths));
    };
    let moves = squares.len() as u64 - 1;
    let guide = Guide::new(graph);
    let _memory = reserve_path(moves, budget)?;
    let from_start = |square: &Square| guide.bound(start, square);
    let count = count_paths.then(|| paths::count(graph, target, moves, from_start, budget));
    Ok(ShortestPath {
        squares,
        number_of_paths: count.transpose()?.map(|count| count.to_string()),
        _memory,
    })
}

fn no_path(count_paths: bool) -> ShortestPath {
    ShortestPath {
        squares: Vec::new(),
        number_of_paths: count_paths.then(|| "0".into()),
        _memory: None,
    }
}

/// Room for a path, and for a reply made of it: there a square takes 40 bytes, and up to 64 for its
/// further coordinates.
fn reserve_path(moves: u64, budget: &Budget) -> Result<Option<Arc<Reservation>>> {
    let bytes = moves as usize * 3 * size_of::<Square>();
    (moves > SHORT_PATH).then(|| budget.reserve(bytes).map(Arc::new)).transpose()
}
