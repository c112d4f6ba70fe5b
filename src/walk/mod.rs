//! Random walks, and counts of walks.

mod aggregation;
pub(crate) mod counting;
pub(crate) mod edges;
pub(crate) mod hitting;
mod matrix;
mod multigrid;
mod ratio;
pub(crate) mod return_time;
pub(crate) mod simulation;
