//! Looks for cliffs: requests that cost far more than a near twin, or than a plain search does.

mod plain;
mod request;
mod sweep;
mod twins;
mod world;

pub(crate) use self::{sweep::run as sweep, twins::run as twins};
