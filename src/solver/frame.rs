//! A box cut from the infinite board, in which no path can pass the largest coordinate.

use crate::{
    error::{Error, Result},
    limits::{Limit, MAX_COORDINATE},
    model::{Blocked, Board, Graph, Square},
};

pub(super) struct Frame {
    pub(super) graph: Graph,
    /// What the box calls (0, 0), which is just outside it.
    origin: Square,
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
        let origin =
            Square::from_fn(start.len(), |axis| (start[axis] - reach).max(-MAX_COORDINATE) - 1);
        let side = |axis: usize| (start[axis] + reach).min(MAX_COORDINATE) - origin[axis];
        let open = Board::new(&Square::from_fn(start.len(), side))?;
        let mut blocked = Vec::new();
        if let Some(Blocked::Few(squares)) = board.blocked() {
            let moved = squares.iter().map(|square| shifted(&square, &origin, -1));
            blocked.extend(moved.filter(|square| open.contains(square)));
        }
        Ok(Some(Self {
            graph: Graph::new(open.with_blocked(&blocked)?, graph.piece().clone()),
            origin,
        }))
    }

    pub(super) fn inward(&self, square: &Square) -> Square {
        shifted(square, &self.origin, -1)
    }

    pub(super) fn outward(&self, square: &Square) -> Square {
        shifted(square, &self.origin, 1)
    }
}

/// For where every path in the frame is longer than the shortest.
pub(super) fn out_of_range() -> Error {
    let need = "every shortest path passes the largest coordinate";
    Error::past(Limit::Coordinate, Some(MAX_COORDINATE as u64 + 1), need)
}

fn shifted(square: &Square, by: &Square, sign: i64) -> Square {
    Square::from_fn(square.len(), |axis| square[axis] + sign * by[axis])
}
