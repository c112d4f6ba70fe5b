//! A goal that is walled in would keep a search from elsewhere going over the whole board. So a long search
//! now and then looks for a pocket around the goal that it is waiting for.

use crate::model::{Graph, Square, SquareSet};

/// Each look takes one square for so much of the search's effort, which makes those in vain a thirtieth of it.
const EFFORT_PER_SQUARE: u64 = 8192;
/// What a square costs a look.
const SQUARE_EFFORT: u64 = 256;
/// A look has no budget, so it must be short and small.
const MOST_SQUARES: u64 = 8192;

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
        let squares = (self.next / EFFORT_PER_SQUARE).min(MOST_SQUARES) as usize;
        let found = around(graph, &goal(), squares, reached);
        // Many goals in one pocket must not each have a look at once.
        self.next += found.map_or(self.next, |squares| squares as u64 * SQUARE_EFFORT);
        found.is_some()
    }
}

/// Whether `goal` leads to at most so many `squares`, and to none that is `reached`, blocked or not.
pub(crate) fn is_walled_in(
    graph: &Graph,
    goal: &Square,
    squares: usize,
    reached: &dyn Fn(&Square) -> bool,
) -> bool {
    around(graph, goal, squares, reached).is_some()
}

/// The size of such a pocket.
fn around(
    graph: &Graph,
    goal: &Square,
    squares: usize,
    reached: &dyn Fn(&Square) -> bool,
) -> Option<usize> {
    let (mut seen, mut expanded) = (SquareSet::of_one(goal), 0);
    while expanded < seen.len() {
        for square in graph.landings(seen.get(expanded)) {
            if reached(&square) || seen.len() > squares {
                return None;
            }
            if !graph.board().is_blocked(&square) {
                seen.insert(&square);
            }
        }
        expanded += 1;
    }
    Some(expanded)
}
