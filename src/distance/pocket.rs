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
    /// The last that was found, which may have the next goals too.
    pocket: Option<SquareSet>,
}

impl PocketWatch {
    pub(super) fn new() -> Self {
        Self { next: 32 * EFFORT_PER_SQUARE, pocket: None }
    }

    /// Whether the last look, or one that is due after the effort `spent`, shows that no way on `graph` leads from
    /// the `goal` to a square that the search has `reached`.
    #[inline]
    pub(super) fn finds(
        &mut self,
        spent: u64,
        (graph, goal): (&Graph, impl Fn() -> Square),
        reached: &dyn Fn(&Square) -> bool,
    ) -> bool {
        if self.pocket.as_ref().is_some_and(|pocket| pocket.position(&goal()).is_some()) {
            return true;
        }
        if spent < self.next {
            return false;
        }
        let squares = (self.next / EFFORT_PER_SQUARE).min(MOST_SQUARES) as usize;
        self.pocket = around(graph, &goal(), squares, reached);
        // Goals in many pockets must not each have a look at once.
        self.next += self.pocket.as_ref().map_or(self.next, |own| own.len() as u64 * SQUARE_EFFORT);
        self.pocket.is_some()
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

/// The squares of such a pocket.
fn around(
    graph: &Graph,
    goal: &Square,
    squares: usize,
    reached: &dyn Fn(&Square) -> bool,
) -> Option<SquareSet> {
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
    Some(seen)
}
