//! Breadth-first search of a whole board, by the kernel that suits it.

use super::{array::DistanceArray, queue, tiles};
use crate::{
    error::Result,
    model::{FiniteGraph, Square},
    resources::{Budget, Held},
};

/// Up to this many squares, setting up tiles costs more than the whole search.
const TOO_SMALL_FOR_TILES: usize = 256;

/// What either kernel needs on all but the longest boards: 2 for the array, and either 1 for the
/// narrower one that it grew from, or up to 16 bit planes and 4 more bits of scratch.
const SEARCH_BYTES_PER_SQUARE: usize = 5;

pub(crate) fn search_array(
    graph: &FiniteGraph,
    start: &Square,
    budget: &Budget,
) -> Result<Held<DistanceArray>> {
    let squares = graph.extent().array_len("a distance array")?;
    budget.expect(squares * SEARCH_BYTES_PER_SQUARE)?;
    if squares > TOO_SMALL_FOR_TILES {
        let level = fearless_simd::Level::new();
        if let Some(array) =
            tiles::search(level, graph, start, tiles::Persistence::WhileFaster, budget)?
        {
            tracing::debug!(kernel = "tiles", squares, "searched the whole board");
            return Ok(array);
        }
    }
    let array = queue::search(graph, start, squares, budget)?;
    tracing::debug!(kernel = "queue", squares, "searched the whole board");
    Ok(array)
}
