//! The solver's public methods, a kind of query to a file. None names a search kernel.

mod all_paths;
mod batch;
mod cost_field;
mod diameter;
mod field;
mod hitting;
mod maps;
mod moves;
mod path;
mod reach;
mod routes;
mod tour_counts;
mod tours;
mod two_way;
mod via;
mod walks;

pub use self::{
    all_paths::Paths,
    cost_field::CostFieldOptions,
    hitting::{HittingOptions, HittingTimes},
    path::ShortestPath,
    reach::ReachOptions,
    via::Via,
};
#[cfg(feature = "server")]
pub(crate) use self::{maps::Layer, via::check_waypoints};
