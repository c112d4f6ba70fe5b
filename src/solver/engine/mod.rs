//! The one search engine between the queries and the kernels. `strategy` has its sequence.

mod band;
mod batches;
mod cached_arrays;
mod clipped;
mod cost_searcher;
mod flat;
mod handle;
mod hubs;
mod job;
mod lease;
mod levels;
mod listing;
mod lookup;
mod many_to_one;
mod one_to_all;
mod options;
mod outcomes;
mod pairs;
mod plan;
mod policy;
mod precheck;
mod reader;
mod routes;
mod scheduling;
mod searcher;
mod sources;
mod strategy;
mod wanted;
mod whole_by_costs;
mod windows;
mod without_tiles;

pub use self::{
    band::BatchPart, handle::Solver, lookup::Moves, options::SolverOptions, pairs::Batch,
    plan::DistanceMethod, reader::Route, wanted::RouteOptions,
};
pub(super) use self::{
    listing::Cursor,
    outcomes::Outcome,
    pairs::Pairs,
    policy::{is_small, kind},
    reader::Answers,
    wanted::{Wanted, path_bytes},
    whole_by_costs::ReachQuery,
};
pub(crate) use self::{lookup::Lookup, pairs::check_answers};
#[cfg(feature = "server")]
pub(crate) use self::{
    lookup::{Unread, read_all},
    wanted::too_many_squares,
};
