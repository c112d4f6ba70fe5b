//! Messages into domain types and back. A request is validated here, once.

use futures_util::stream::BoxStream;
use prost::Message;
use tonic::Status;

use super::proto;
use crate::{
    error::{Error, Result, check_limit, fault},
    limits::{KIB, Limit, MAX_DIMENSIONS},
    model::{Board, Coordinates, Graph, Piece, Square, check_dimensions, check_listed_blocked},
    resources::CallMemory,
    solver::{CacheStats, DistanceMethod, Moves, Solver},
    text::{Part, Sentence, byte_size},
};

pub(super) type Replies<T> = BoxStream<'static, Result<T, Status>>;

/// The dimensions of an infinite board: the start's or, without a usable one, the obstacles'.
pub(super) fn dimensions(board: Option<&proto::Board>, start: Option<&proto::Square>) -> usize {
    let squares = start.into_iter().chain(board.and_then(|board| board.blocked.first()));
    squares
        .map(|square| 2 + square.layers.len())
        .find(|&count| count <= MAX_DIMENSIONS)
        .unwrap_or(2)
}

/// Charged to the call that `solver` is serving.
pub(super) async fn graph(
    solver: &Solver,
    board: Option<proto::Board>,
    piece: Option<&proto::Piece>,
    start: Option<&proto::Square>,
) -> Result<Graph> {
    let dimensions = dimensions(board.as_ref(), start);
    let memory = &solver.caller().memory;
    let board = any_board(required("board", board)?, dimensions, memory.clone()).await?;
    let graph = Graph::new(board, self::piece(piece)?);
    memory.hold(graph.moves_bytes()).await?;
    Ok(graph)
}

/// Whether sorting and hashing the obstacles would hold up a network thread.
pub(super) fn is_large(board: &proto::Board) -> bool {
    board.blocked.len() > 2048 || board.blocked_mask.len() > 256 * KIB
}

/// Builds a large board off the network threads, but not on the compute pool: its answer may well
/// be in the cache.
pub(super) async fn any_board(
    board: proto::Board,
    dimensions: usize,
    memory: CallMemory,
) -> Result<Board> {
    if !is_large(&board) {
        return self::board(board, dimensions);
    }
    // The call's memory goes with the task, which runs on if the call is dropped.
    let task = tokio::task::spawn_blocking(move || (self::board(board, dimensions), memory));
    task.await.map_err(|_| fault())?.0
}

/// `dimensions` applies only if the board is infinite.
pub(super) fn board(wire: proto::Board, dimensions: usize) -> Result<Board> {
    let board = if wire.infinite {
        let set = [
            ("rows", wire.rows != 0),
            ("cols", wire.cols != 0),
            ("layers", !wire.layers.is_empty()),
        ];
        if let Some((name, _)) = set.iter().find(|(_, is_set)| *is_set) {
            return Err(Error::invalid(
                format!("board.{name}"),
                format!("an infinite board has no {name}; leave it unset"),
            ));
        }
        Board::infinite(dimensions)?
    } else {
        check_dimensions(2 + wire.layers.len(), "board.layers")?;
        Board::new(&coordinates(wire.rows, wire.cols, &wire.layers))?
    };
    check_listed_blocked(wire.blocked.len())?;
    let mut packed = Vec::with_capacity(wire.blocked.len() * board.dimensions());
    for (index, square) in wire.blocked.iter().enumerate() {
        let first = packed.len();
        packed.extend([square.row, square.col].iter().chain(&square.layers));
        board.check_blocked(index, &packed[first..])?;
    }
    board.with_checked_blocked(&packed, wire.blocked_mask)
}

pub(super) fn piece(wire: Option<&proto::Piece>) -> Result<Piece> {
    Piece::new(wire.iter().flat_map(|piece| &piece.leaps).map(|leap| (leap.a, leap.b)))
}

#[inline]
pub(super) fn required<T>(field: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::invalid(field, format!("{field} is missing")))
}

#[inline]
pub(super) fn square(field: &str, wire: Option<&proto::Square>) -> Result<Square> {
    let wire = required(field, wire)?;
    let count = 2 + wire.layers.len();
    if count > MAX_DIMENSIONS {
        let message =
            format!("{field} has {count} coordinates; a square has at most {MAX_DIMENSIONS}");
        return Err(Error::invalid(format!("{field}.layers"), message));
    }
    Ok(Square::at(coordinates(wire.row, wire.col, &wire.layers)))
}

#[inline]
pub(super) fn ends(
    start: Option<&proto::Square>,
    target: Option<&proto::Square>,
) -> Result<[Square; 2]> {
    Ok([square("start", start)?, square("target", target)?])
}

pub(super) fn optional_square(field: &str, wire: Option<&proto::Square>) -> Result<Option<Square>> {
    wire.map(|wire| square(field, Some(wire))).transpose()
}

#[inline]
fn coordinates(row: i64, col: i64, layers: &[i64]) -> Coordinates {
    let plane = Coordinates::from_fn(2 + layers.len(), |_| 0).with(0, row).with(1, col);
    layers.iter().enumerate().fold(plane, |numbers, (layer, &at)| numbers.with(2 + layer, at))
}

#[inline]
pub(super) fn distance_method(wire: i32) -> Result<Option<DistanceMethod>> {
    use proto::DistanceMethod as Wire;
    Ok(match Wire::try_from(wire).map_err(|_| unknown_method(wire))? {
        Wire::Unspecified => None,
        Wire::Bfs => Some(DistanceMethod::Bfs),
        Wire::Bidirectional => Some(DistanceMethod::Bidirectional),
        Wire::Formula => Some(DistanceMethod::Formula),
        Wire::IterativeDeepening => Some(DistanceMethod::IterativeDeepening),
    })
}

pub(super) fn unknown_method(wire: i32) -> Error {
    Error::invalid("method", format!("method {wire} is not one that this server knows"))
}

/// The size of a unary reply, if clients will accept it.
pub(super) fn reply_bytes(reply: &impl Message) -> Result<usize> {
    let bytes = reply.encoded_len();
    check_limit(Limit::ReplyBytes, bytes as u64, |_| {
        format!("the reply would take {}", byte_size(bytes))
    })?;
    Ok(bytes)
}

/// `None` where it names no square, and so says no more than its text.
pub(super) fn sentence(sentence: &Sentence) -> Option<proto::Sentence> {
    use proto::sentence::{Part as WirePart, part::Content};
    let content = |part: &Part| match part {
        Part::Words(words) => Content::Words(words.clone()),
        Part::Square(square) => Content::Square(Square::of(square).into()),
    };
    let parts = sentence.parts().iter().map(|part| WirePart { content: Some(content(part)) });
    sentence.squares().next().map(|_| proto::Sentence { parts: parts.collect() })
}

impl From<Square> for proto::Square {
    fn from(square: Square) -> Self {
        Self { row: square[0], col: square[1], layers: square[2..].to_vec() }
    }
}

impl From<Moves> for proto::MinMovesResponse {
    #[inline]
    fn from(answer: Moves) -> Self {
        let method = match answer.method {
            DistanceMethod::Bfs => proto::DistanceMethod::Bfs,
            DistanceMethod::Bidirectional => proto::DistanceMethod::Bidirectional,
            DistanceMethod::Formula => proto::DistanceMethod::Formula,
            DistanceMethod::IterativeDeepening => proto::DistanceMethod::IterativeDeepening,
        };
        Self {
            moves: answer.moves.map_or(-1, |moves| moves as i64),
            method: method.into(),
            cached: answer.cached,
        }
    }
}

impl From<CacheStats> for proto::GetCacheStatsResponse {
    fn from(stats: CacheStats) -> Self {
        Self {
            hits: stats.hits,
            misses: stats.misses,
            searches: stats.searches,
            evictions: stats.evictions,
            entries: stats.entries,
            bytes: stats.bytes,
            capacity_bytes: stats.capacity_bytes,
            answer_hits: stats.answer_hits,
            answer_misses: stats.answer_misses,
        }
    }
}
