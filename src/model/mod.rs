//! Squares, boards, pieces and graphs: values that can't be invalid once built.

mod adjacency;
mod bits;
mod blocked;
mod board;
mod checks;
mod coordinates;
mod costs;
mod extent;
mod graph;
pub mod notation;
mod offset;
mod piece;
mod square;
mod square_set;

pub(crate) use self::{
    adjacency::{Adjacency, NONE},
    bits::Bits,
    blocked::Blocked,
    checks::count_packed,
    extent::Extent,
    graph::{Digest, FiniteGraph},
    offset::Offset,
    square_set::SquareSet,
};
#[cfg(feature = "server")]
pub(crate) use self::{
    blocked::bytes_beyond_mask, board::check_dimensions, checks::check_listed,
    coordinates::Coordinates, piece::too_many_leaps,
};
pub use self::{board::Board, graph::Graph, piece::Piece, square::Square};
