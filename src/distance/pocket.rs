//! A goal that is walled in would keep a search from elsewhere going over the whole board. So a long search
//! now and then looks for a pocket around the goal that it is waiting for.

use crate::model::{Graph, Square, SquareSet};

/// Each look takes one square for so much of the search's effort, which makes all of them a thirtieth of it.
const EFFORT_PER_SQUARE: u64 = 8192;

pub(super) struct PocketWatch {
    /// The effort at which the next look is due.
    next: u64,
}

impl PocketWatch {
    pub(super) fn new() -> Self {
        Self { next: 32 * EFFORT_PER_SQUARE }
    }

    /// Whether a look is due after the effort `spent`, and shows that no way on `graph` leads from the `goal`
    /// to a square that the search has `reached`.
    #[inline]
    pub(super) fn finds(
        &mut self,
        spent: u64,
        (graph, goal): (&Graph, impl FnOnce() -> Square),
        reached: &dyn Fn(&Square) -> bool,
    ) -> bool {
        if spent < self.next {
            return false;
        }
        let squares = (self.next / EFFORT_PER_SQUARE) as usize;
        let is_found = is_walled_in(graph, &goal(), squares, reached);
        self.next *= if is_found { 1 } else { 2 };
        is_found
    }
}

/// Whether `goal` leads to at most so many `squares`, and to none that is `reached`, blocked or not.
pub(crate) fn is_walled_in(
    graph: &Graph,
    goal: &Square,
    squares: usize,
    reached: &dyn Fn(&Square) -> bool,
) -> bool {
    let (mut seen, mut expanded) = (SquareSet::of_one(goal), 0);
    while expanded < seen.len() {
        for square in graph.landings(seen.get(expanded)) {
            if reached(&square) || seen.len() > squares {
                return false;
            }
            if !graph.board().is_blocked(&square) {
                seen.insert(&square);
            }
        }
        expanded += 1;
    }
    true
}
