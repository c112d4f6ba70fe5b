//! Fewest moves: one algorithm a file, all synchronous and all exact.

mod array;
pub(crate) mod both_ends;
pub(crate) mod deepening;
mod field;
mod formula;
mod guide;
mod mirror;
pub(crate) mod paths;
mod queue;
#[cfg(test)]
mod tests;
mod tiles;
mod whole_board;

pub use self::field::Field;
pub(crate) use self::{
    array::{DistanceArray, cell_bytes},
    formula::{Filler, Formula},
    guide::Guide,
    mirror::Mirror,
    whole_board::search_array,
};
