//! One module for each command, or family of them.

pub(super) mod batch;
pub(super) mod count;
pub(super) mod diameter;
pub(super) mod field;
mod hit;
pub(super) mod moves;
mod names;
pub(super) mod path;
pub(super) mod routes;
pub(super) mod serve;
pub(super) mod stats;
pub(super) mod tour;
pub(super) mod verify;
pub(super) mod walk;
