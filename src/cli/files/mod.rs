//! The files that users bring: queries, tours, maps and costs.

mod columns;
pub(crate) mod costs;
mod grid;
pub(crate) mod heading;
pub(crate) mod lines;
pub(crate) mod map;
pub(crate) mod moving_ai;
pub(crate) mod queries;
pub(crate) mod query;
pub(crate) mod tour;
