//! The solver's public methods, a kind of query to a file. None names a search kernel.

mod all_paths;
mod batch;
mod field;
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

pub use self::{all_paths::Paths, path::ShortestPath, via::Via};
#[cfg(feature = "server")]
pub(crate) use self::{maps::Layer, via::check_waypoints};
