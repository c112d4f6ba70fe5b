//! A box cut from the infinite board, in which no path can pass the largest coordinate.

use crate::{
    error::{Error, Result},
    limits::{Limit, MAX_COORDINATE},
    model::{Blocked, Board, Graph, Offset, Square},
};

pub(crate) struct ClippedBoard {
    pub(super) graph: Graph,
    /// From a square of the infinite board to what the box calls it.
    shift: Offset,
}

impl ClippedBoard {
    /// Has every path of so many `moves` from `start` that stays in range.
    pub(super) fn around(graph: &Graph, start: &Square, moves: u64) -> Result<Self> {
        let reach = span(graph, moves);
        // What the box calls (0, 0), which is just outside it.
        let origin =
            Square::from_fn(start.len(), |axis| (start[axis] - reach).max(-MAX_COORDINATE) - 1);
        let side = |axis: usize| (start[axis] + reach).min(MAX_COORDINATE) - origin[axis];
        let open = Board::new(&Square::from_fn(start.len(), side))
            .map_err(|_| out_of_range("the way that was found passes"))?;
        let shift = Square::from_fn(start.len(), |_| 0).minus(&origin);
        let blocked = graph.board().blocked().into_iter().flat_map(Blocked::squares);
        let blocked = blocked.map(|square| square.plus(&shift));
        let blocked: Vec<_> = blocked.filter(|square| open.contains(square)).collect();
        Ok(Self { graph: graph.on(open.with_blocked(&blocked)?), shift })
    }

    /// Whether any path of so many `moves` from `start` could pass the largest coordinate.
    pub(super) fn may_be_needed(graph: &Graph, start: &Square, moves: u64) -> bool {
        let is_near_the_edge = |at: &i64| at.abs() + span(graph, moves) > MAX_COORDINATE;
        graph.board().sides().is_none() && start.iter().any(is_near_the_edge)
    }

    pub(crate) fn inward(&self, square: &Square) -> Square {
        square.plus(&self.shift)
    }

    pub(crate) fn outward(&self, square: &Square) -> Square {
        square.plus_times(&self.shift, -1)
    }
}

/// No less than so many moves cover on one axis, unless that is more than any board spans.
fn span(graph: &Graph, moves: u64) -> i64 {
    // In a box, a move needs room for squares that on the empty infinite board it could ignore.
    let widest = graph.widest().max(graph.piece().widest_move());
    let span = moves.saturating_add(1).saturating_mul(widest.into());
    span.min(2 * MAX_COORDINATE as u64) as i64
}

/// For where every path in the box is longer than the shortest.
pub(super) fn no_path_in_range() -> Error {
    out_of_range("every shortest path passes")
}

/// `what` is as in "the path passes".
pub(super) fn out_of_range(what: &str) -> Error {
    let need = format!("{what} the largest coordinate");
    Error::past(Limit::Coordinate, Some(MAX_COORDINATE as u64 + 1), need)
}
