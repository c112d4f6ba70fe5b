//! A box cut from a board around two squares. No path in it can pass the largest coordinate.

use crate::{
    error::{Error, Result},
    limits::{Limit, MAX_COORDINATE},
    model::{Blocked, Board, Graph, Offset, Square, SquareSet},
    resources::{Budget, Reservation},
};

pub(super) struct ClippedBoard {
    pub(super) graph: Graph,
    /// From a square of the whole board to what the box calls it.
    shift: Offset,
    pub(super) memory: Reservation,
}

impl ClippedBoard {
    /// Has every path of up to so many `moves` between the `ends` that stays in range.
    pub(super) fn around(
        graph: &Graph,
        ends: [&Square; 2],
        moves: u64,
        budget: &Budget,
    ) -> Result<Self> {
        let (origin, sides) = frame(graph, ends, moves);
        let open = Board::new(&sides).map_err(|_| out_of_range("the way that was found passes"))?;
        let shift = Square::from_fn(origin.len(), |_| 0).minus(&origin);
        // An obstacle is in a list of coordinates that may be half full, in one of slices, and in the set.
        let each = 16 * sides.len() + 16 + SquareSet::bytes_with_capacity(sides.len(), 1);
        let (mut packed, mut memory) = (Vec::new(), budget.reserve(0)?);
        for square in graph.board().blocked().into_iter().flat_map(Blocked::squares) {
            budget.spend(1)?;
            let inside = square.plus(&shift);
            if open.contains(&inside) {
                packed.extend_from_slice(&inside);
                budget.track(&mut memory, packed.len() / sides.len() * each)?;
            }
        }
        Ok(Self { graph: graph.on(open.with_obstacles(Vec::new(), &packed, &[])?), shift, memory })
    }

    /// How many squares that box has.
    pub(super) fn squares(graph: &Graph, ends: [&Square; 2], moves: u64) -> u64 {
        let (_, sides) = frame(graph, ends, moves);
        sides.iter().fold(1, |squares, &side| squares.saturating_mul(side as u64))
    }

    /// Whether any path of so many `moves` from `start` could pass the largest coordinate.
    pub(super) fn may_be_needed(graph: &Graph, start: &Square, moves: u64) -> bool {
        let is_near_the_edge = |at: &i64| at.abs() + span(graph, moves) > MAX_COORDINATE;
        graph.board().sides().is_none() && start.iter().any(is_near_the_edge)
    }

    pub(super) fn inward(&self, square: &Square) -> Square {
        square.plus(&self.shift)
    }

    pub(super) fn outward(&self, square: &Square) -> Square {
        square.plus_times(&self.shift, -1)
    }
}

/// What the box calls (0, 0), which is just outside it, and its sides.
fn frame(graph: &Graph, [start, target]: [&Square; 2], moves: u64) -> (Square, Square) {
    // On each axis, a path that goes out to a square and on to the target covers both distances.
    let reach = span(graph, moves.div_ceil(2));
    let range = |axis: usize| {
        let edges = graph.board().sides().map(|sides| [1, sides[axis]]);
        let [low, high] = edges.unwrap_or([-MAX_COORDINATE, MAX_COORDINATE]);
        let middle = (start[axis] + target[axis]) / 2;
        [(middle - reach - 1).max(low), (middle + reach + 1).min(high)]
    };
    let origin = Square::from_fn(start.len(), |axis| range(axis)[0] - 1);
    (origin, Square::from_fn(start.len(), |axis| range(axis)[1] - origin[axis]))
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
