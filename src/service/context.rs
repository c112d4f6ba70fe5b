//! What a stream remembers for its later queries: the last board sent, and the piece sent with it.

use super::{proto, wire};
use crate::{
    error::{Error, Result},
    model::{Board, Graph, Piece},
    resources::{CallMemory, Reservation},
};

/// Either of the two may have been refused.
pub(super) struct BoardContext {
    board: Result<Board>,
    piece: Result<Piece>,
    /// The messages that they came in, if small, since some clients repeat them in every query.
    pub(super) spelling: Option<(proto::Board, Option<proto::Piece>)>,
    last: Option<LastGraph>,
}

struct LastGraph {
    graph: Graph,
    /// The query's own piece that it was made for, if any.
    own_piece: Option<proto::Piece>,
    /// Set where the piece has many moves.
    memory: Option<Reservation>,
}

impl BoardContext {
    pub(super) fn new(
        board: Result<Board>,
        wire_piece: Option<proto::Piece>,
        spelling: Option<proto::Board>,
    ) -> Self {
        // Distances don't go by costs, which would stay in the cache for as long as the stream is open.
        let board = board.and_then(|board| board.with_costs(Vec::new()));
        let piece = wire::piece(wire_piece.as_ref());
        Self { board, piece, spelling: spelling.map(|board| (board, wire_piece)), last: None }
    }

    /// For a query with its `own_piece`, if any. Nothing but the query fixes the `dimensions` of the empty
    /// infinite board.
    #[inline]
    pub(super) fn graph(
        &mut self,
        own_piece: &mut Option<proto::Piece>,
        dimensions: impl FnOnce() -> usize,
        memory: &CallMemory,
    ) -> Result<&Graph> {
        let board = self.board.as_mut().map_err(|error| error.clone())?;
        if board.sides().is_none() && !board.has_obstacles() {
            let dimensions = dimensions();
            if dimensions != board.dimensions() {
                *board = Board::infinite(dimensions)?;
                self.last = None;
            }
        }
        self.last.take_if(|last| last.own_piece != *own_piece);
        match &mut self.last {
            Some(last) => Ok(&last.graph),
            last => {
                let piece = own_piece
                    .as_ref()
                    .map_or_else(|| self.piece.clone(), |own| wire::piece(Some(own)))?;
                let graph = Graph::new(board.clone(), piece);
                let memory = memory.charge(graph.moves_bytes())?;
                Ok(&last.insert(LastGraph { graph, own_piece: own_piece.take(), memory }).graph)
            }
        }
    }

    /// A graph with many moves is not kept while its stream is idle.
    pub(super) fn rest(&mut self) {
        self.last.take_if(|last| last.memory.is_some());
    }
}

#[cold]
pub(super) fn no_board() -> Error {
    Error::invalid("board", "board is missing, and none was sent earlier on this stream")
}

/// An unknown field's error. As in a stream's other errors, that is named from within its `parent`.
#[cold]
pub(super) fn from_within(parent: &str, error: &Error) -> Error {
    let field = error.field().unwrap_or_default();
    error.about(field.strip_prefix(parent).unwrap_or(field).into())
}
