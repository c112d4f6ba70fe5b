//! One shortest path, and how many there are.

use std::sync::Arc;

use super::{Solver, moves::SMALL_BOARD};
use crate::{
    budget::Budget,
    distance::{Field, Formula, Guide, both_ends, paths},
    error::Result,
    graph::Graph,
    memory::Reservation,
    square::Square,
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
        let is_small = graph.board().squares().is_some_and(|squares| squares <= SMALL_BOARD);
        let has_array = self.array_bytes(graph).is_some();
        let distances = match Formula::exact(graph) {
            Some(formula) if !(is_small && has_array) => Distances::Formula(formula, start),
            _ if has_array => Distances::Field(self.distance_field(graph, start, None).await?),
            _ => {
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
    let (moves, guide) = (squares.len() as u64 - 1, Guide::new(graph));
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

/// Room for a path and one copy of it, such as a reply.
fn reserve_path(moves: u64, budget: &Budget) -> Result<Option<Arc<Reservation>>> {
    let bytes = moves as usize * 3 * size_of::<Square>();
    (moves > SHORT_PATH).then(|| budget.reserve(bytes).map(Arc::new)).transpose()
}
