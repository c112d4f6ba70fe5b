//! Fewest moves and least costs: one algorithm a file, all synchronous and all exact.

mod array;
pub(crate) mod bidirectional;
pub(crate) mod cost_field;
pub(crate) mod cost_tiles;
pub(crate) mod deepening;
pub(crate) mod diameter;
pub(crate) mod dijkstra;
pub(crate) mod effort;
mod field;
mod formula;
mod gaps;
mod heuristic;
pub(crate) mod levels;
pub(crate) mod listing;
mod mirror;
mod paged;
pub(crate) mod paths;
pub(crate) mod pocket;
mod queue;
pub(crate) mod rays;
pub(crate) mod route;
#[cfg(test)]
mod tests;
pub(crate) mod tiles;
pub(crate) mod waypoints;
mod whole_board;

#[cfg(feature = "server")]
pub(crate) use self::array::READS_AT_ONCE;
pub(crate) use self::{
    array::{DistanceArray, ranges, read_scattered},
    formula::{Filler, Formula},
    heuristic::Heuristic,
    mirror::Mirror,
    whole_board::{ArrayCost, is_thin, search_array},
};
pub use self::{cost_field::CostField, diameter::Diameter, dijkstra::Reach, field::Field};
