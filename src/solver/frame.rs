//! A box cut from the infinite board, in which no path can pass the largest coordinate.

use crate::{
    error::{Error, Result},
    limits::{Limit, MAX_COORDINATE},
    model::{Blocked, Board, Graph, Offset, Square},
};

pub(super) struct Frame {
    pub(super) graph: Graph,
    /// From a square of the infinite board to what the box calls it.
    shift: Offset,
}

impl Frame {
    /// Has every path as short as `path` that stays in range. `None` if `path` itself does.
    pub(super) fn around(graph: &Graph, path: &[Square]) -> Result<Option<Self>> {
        let board = graph.board();
        if board.sides().is_some() || path.iter().all(|square| board.admits(square)) {
            return Ok(None);
        }
        let start = path[0];
        let reach = path.len() as i64 * i64::from(graph.piece().longest_leg());
        // What the box calls (0, 0), which is just outside it.
        let origin =
            Square::from_fn(start.len(), |axis| (start[axis] - reach).max(-MAX_COORDINATE) - 1);
        let side = |axis: usize| (start[axis] + reach).min(MAX_COORDINATE) - origin[axis];
        let open = Board::new(&Square::from_fn(start.len(), side))?;
        let shift = Square::from_fn(start.len(), |_| 0).minus(&origin);
        let mut blocked = Vec::new();
        if let Some(Blocked::Few(squares)) = board.blocked() {
            let moved = squares.iter().map(|square| square.plus(&shift));
            blocked.extend(moved.filter(|square| open.contains(square)));
        }
        Ok(Some(Self {
            graph: Graph::new(open.with_blocked(&blocked)?, graph.piece().clone()),
            shift,
        }))
    }

    pub(super) fn inward(&self, square: &Square) -> Square {
        square.plus(&self.shift)
    }

    pub(super) fn outward(&self, square: &Square) -> Square {
        square.plus_times(&self.shift, -1)
    }
}

/// For where every path in the frame is longer than the shortest.
pub(super) fn out_of_range() -> Error {
    let need = "every shortest path passes the largest coordinate";
    Error::past(Limit::Coordinate, Some(MAX_COORDINATE as u64 + 1), need)
}
