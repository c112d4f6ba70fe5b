//! The `queries` check their input and shape their results. The `engine` chooses and runs the kernels,
//! and the `store` keeps what they leave behind.

mod engine;
mod queries;
mod store;

pub use self::{
    engine::{Batch, BatchPart, DistanceMethod, Moves, Route, RouteOptions, Solver, SolverOptions},
    queries::{
        CostFieldOptions, HittingOptions, HittingTimes, Paths, ReachOptions, ShortestPath, Via,
    },
    store::cache::CacheStats,
};
#[cfg(feature = "server")]
pub(crate) use self::{
    engine::{Lookup, Unread, check_answers, read_all, too_many_squares},
    queries::{Layer, check_waypoints},
};
