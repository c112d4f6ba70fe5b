//! Picks the method for each query, and runs it from the cache or on the compute pool.

mod batch;
mod between;
mod cache;
mod field;
mod flights;
mod frame;
mod handle;
mod kept_board;
mod key;
mod lease;
mod ledger;
mod moves;
mod options;
mod path;
mod plan;
mod records;
mod searches;
mod tours;
mod walks;

pub use self::{
    batch::Batch, cache::CacheStats, handle::Solver, moves::Moves, options::SolverOptions,
    path::ShortestPath, plan::DistanceMethod,
};
#[cfg(feature = "server")]
pub(crate) use self::{
    moves::{Lookup, read_all},
    searches::Unread,
};
