//! Breadth-first search of a whole board, by the kernel that suits it.

use fearless_simd::Level;

use super::{
    array::{DistanceArray, cell_bytes},
    effort::{self, if_it_fits},
    queue,
    tiles::{
        Layout, PackedArray,
        whole::{self, Persistence},
    },
};
use crate::{
    error::Result,
    model::{Extent, FiniteGraph, Graph, Square},
    resources::{Budget, Held},
};

/// Up to this many squares, a plain array is quick to make, small, and quicker to read.
const TOO_SMALL_FOR_TILES: u64 = 4096;
/// The same goes for a rectangle with a side of up to this, whose tiles would be mostly padding.
const TOO_THIN_FOR_TILES: i64 = 4;

/// What an array will probably cost. Long detours raise all three.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArrayCost {
    pub(crate) effort: u64,
    /// Of the array itself.
    pub(crate) bytes: usize,
    /// While it is being made.
    pub(crate) work_bytes: usize,
}

impl ArrayCost {
    /// For a board that may have an array.
    #[inline]
    pub(crate) fn of(graph: &Graph, extent: &Extent) -> Self {
        if let Some(layout) = layout(graph, extent) {
            return Self {
                effort: whole::likely_effort(graph, &layout),
                bytes: PackedArray::likely_bytes(&layout),
                work_bytes: whole::work_bytes(graph, &layout),
            };
        }
        Self::of_queue(graph, extent)
    }

    #[inline]
    fn of_queue(graph: &Graph, extent: &Extent) -> Self {
        let squares = extent.sides().iter().product::<i64>() as usize;
        // From any start, some edge is half the longest side away.
        let half_side = extent.sides().iter().fold(0, |most, &side| side.max(most)) as u32 / 2;
        let width = cell_bytes((half_side / graph.stride().longest_leg).into());
        Self {
            effort: effort::of_plain_search(graph, squares as u64),
            bytes: squares * width,
            // Widening holds the narrower array too, of up to 2 bytes a square, beside a bit for each.
            work_bytes: squares * (width + 3),
        }
    }
}

#[inline]
pub(crate) fn is_thin(extent: &Extent) -> bool {
    matches!(extent.sides(), [..=TOO_THIN_FOR_TILES, _] | [_, ..=TOO_THIN_FOR_TILES])
}

#[inline]
fn layout(graph: &Graph, extent: &Extent) -> Option<Layout> {
    extent.squares().filter(|&squares| squares > TOO_SMALL_FOR_TILES && !is_thin(extent))?;
    Layout::new(graph)
}

pub(crate) fn search_array(
    graph: &FiniteGraph,
    start: &Square,
    budget: &Budget,
) -> Result<Held<DistanceArray>> {
    let extent = graph.extent();
    let squares = extent.array_len("a distance array")?;
    if let Some(layout) = layout(graph, extent) {
        budget.expect(whole::work_bytes(graph, &layout))?;
        let array =
            whole::search(Level::new(), graph, layout, start, Persistence::WhileFaster, budget);
        // A thin board's padding may need more memory than the queue does.
        if let Some(array) = if_it_fits(array)?.flatten() {
            tracing::debug!(kernel = "tiles", squares, "searched the whole board");
            return Ok(array.map(|array| DistanceArray::Packed(Box::new(array))));
        }
    }
    budget.expect(ArrayCost::of_queue(graph, extent).work_bytes)?;
    let array = queue::search(graph, start, squares, budget)?;
    tracing::debug!(kernel = "queue", squares, "searched the whole board");
    Ok(array)
}
