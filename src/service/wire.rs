//! Messages into domain types and back. A request is validated here, once.

use futures_util::stream::BoxStream;
use prost::Message;
use tonic::Status;

use super::proto;
use crate::{
    error::{Error, Result, check_limit},
    limits::{Limit, MAX_DIMENSIONS, MAX_PIECE_NAME_BYTES},
    model::{Coordinates, Move, Piece, Square, check_move_count},
    solver::{CacheStats, DistanceMethod, Moves},
    text::{Part, Sentence, byte_size, grouped},
};

pub(super) type Replies<T> = BoxStream<'static, Result<T, Status>>;

pub(super) fn piece(wire: Option<&proto::Piece>) -> Result<Piece> {
    let Some(wire) = wire else { return Ok(Piece::knight()) };
    check_move_count(wire.moves.len())?;
    let moves = wire.moves.iter().enumerate().map(|(index, own)| {
        Move::new(&own.offset, &own.over)
            .and_then(|made| made.with_weight(own.weight.max(1)))
            .map_err(|error| error.within(&format!("piece.moves[{index}]")))
    });
    let leaps = wire.leaps.iter().map(|leap| ((leap.a, leap.b), leap.weight.max(1)));
    let listed = Piece::of(leaps, &[], moves.collect::<Result<_>>()?)?;
    if wire.name.is_empty() {
        return Ok(listed);
    }
    let named = named_piece(&wire.name).map_err(|error| error.about("piece.name".into()))?;
    if wire.leaps.is_empty() && wire.moves.is_empty() {
        return Ok(named);
    }
    listed.plus(&named).map_err(|error| error.about("piece".into()))
}

fn named_piece(name: &str) -> Result<Piece> {
    if name.len() > MAX_PIECE_NAME_BYTES {
        let (size, most) = (grouped(name.len()), grouped(MAX_PIECE_NAME_BYTES));
        return Err(Error::invalid(
            "piece",
            format!("the piece's name has {size} bytes; the most is {most}"),
        ));
    }
    name.parse()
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
pub(super) fn coordinates(row: i64, col: i64, layers: &[i64]) -> Coordinates {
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
