//! Fewest moves: one algorithm a file, all synchronous and all exact.

mod array;
pub(crate) mod both_ends;
pub(crate) mod deepening;
mod field;
mod formula;
mod guide;
mod mirror;
pub(crate) mod paths;
mod queue;
#[cfg(test)]
mod tests;
mod tiles;

pub use self::field::Field;
pub(crate) use self::{
    array::{DistanceArray, cell_bytes},
    formula::Formula,
    guide::Guide,
    mirror::Mirror,
};
use crate::{budget::Budget, error::Result, graph::Graph, memory::Held, square::Square};

/// Up to this many squares, setting up tiles costs more than the whole search.
const TOO_SMALL_FOR_TILES: usize = 256;

/// What either kernel needs on all but the longest boards.
const SEARCH_BYTES_PER_SQUARE: usize = 5;

/// Breadth-first search of the whole board, by the kernel that suits it.
pub(crate) fn search_array(
    graph: &Graph,
    start: &Square,
    budget: &Budget,
) -> Result<Held<DistanceArray>> {
    let squares = graph.board().array_len("a distance array")?;
    budget.expect(squares * SEARCH_BYTES_PER_SQUARE)?;
    if squares > TOO_SMALL_FOR_TILES {
        let (level, persistence) = (fearless_simd::Level::new(), tiles::Persistence::WhileFaster);
        if let Some(array) = tiles::search(level, graph, start, persistence, budget)? {
            return Ok(array);
        }
    }
    queue::search(graph, start, squares, budget)
}

/// The same array by the fastest means, which is a formula where there is one.
pub(crate) fn fastest_array(
    graph: &Graph,
    start: &Square,
    budget: &Budget,
) -> Result<Held<DistanceArray>> {
    let filled = Formula::exact(graph).map(|formula| formula.fill(graph.board(), start, budget));
    filled.transpose()?.flatten().map_or_else(|| search_array(graph, start, budget), Ok)
}
