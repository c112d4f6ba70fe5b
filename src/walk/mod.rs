//! Random walks, and counts of walks.

pub(crate) mod counting;
pub(crate) mod edges;
pub(crate) mod hitting;
mod ratio;
pub(crate) mod return_time;
pub(crate) mod simulation;
mod stencil;
