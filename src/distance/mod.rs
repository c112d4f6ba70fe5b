//! Fewest moves: one algorithm a file, all synchronous and all exact.

mod array;
pub(crate) mod both_ends;
mod cones;
pub(crate) mod deepening;
pub(crate) mod effort;
mod field;
mod formula;
mod guide;
mod mirror;
pub(crate) mod paths;
mod queue;
#[cfg(test)]
mod tests;
pub(crate) mod tiles;
mod whole_board;

#[cfg(feature = "server")]
pub(crate) use self::array::READS_AT_ONCE;
pub use self::field::Field;
pub(crate) use self::{
    array::{DistanceArray, read_scattered},
    formula::{Filler, Formula},
    guide::Guide,
    mirror::Mirror,
    whole_board::{ArrayCost, search_array},
};
