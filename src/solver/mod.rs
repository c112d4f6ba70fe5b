//! Picks the method for each query, and runs it from the cache or on the compute pool.

mod all_paths;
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
mod maps;
mod moves;
mod options;
mod path;
mod plan;
mod reach;
mod records;
mod routes;
mod searches;
mod tour_counts;
mod tours;
mod two_way;
mod via;
mod walks;

pub use self::{
    all_paths::Paths,
    batch::Batch,
    cache::CacheStats,
    handle::Solver,
    moves::Moves,
    options::SolverOptions,
    path::ShortestPath,
    plan::DistanceMethod,
    routes::{Route, RouteOptions},
    via::Via,
};
#[cfg(feature = "server")]
pub(crate) use self::{
    maps::Layer,
    moves::{Lookup, read_all},
    routes::too_many_squares,
    searches::Unread,
    via::check_waypoints,
};
