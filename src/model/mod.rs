//! Squares, boards, pieces and graphs: values that can't be invalid once built.

mod adjacency;
mod bits;
mod blocked;
mod board;
mod checks;
mod coordinates;
mod costs;
mod end;
mod extent;
mod graph;
mod leaper;
mod move_set;
mod named;
pub mod notation;
mod offset;
mod one_move;
mod piece;
mod square;
mod square_set;
pub(crate) mod stencil;
mod step;
mod two_way;

pub(crate) use self::{
    adjacency::{Adjacency, NONE},
    bits::Bits,
    blocked::Blocked,
    checks::count_packed,
    end::End,
    extent::Extent,
    graph::{Digest, FiniteGraph},
    leaper::Leaper,
    move_set::Stride,
    offset::Offset,
    square::Squares,
    square_set::SquareSet,
    step::Step,
    two_way::TwoWayGraph,
};
#[cfg(feature = "server")]
pub(crate) use self::{
    blocked::bytes_beyond_mask,
    board::check_dimensions,
    checks::check_listed,
    coordinates::Coordinates,
    named::piece_names,
    piece::{check_move_count, too_many_leaps},
};
pub use self::{board::Board, graph::Graph, one_move::Move, piece::Piece, square::Square};
