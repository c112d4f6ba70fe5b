//! The RPCs: from the wire to the solver and back.

mod batches;
mod boards;
mod codec;
mod context;
mod field_stream;
mod handlers;
mod int_array;
mod moves_stream;
mod paths;
pub mod proto;
mod routes;
pub(crate) mod schema;
mod status;
mod tour_counts;
mod tours;
mod walks;
mod wire;

pub use self::handlers::service;
