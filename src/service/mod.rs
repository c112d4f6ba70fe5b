//! The RPCs: from the wire to the solver and back.

mod boards;
mod field_stream;
mod handlers;
mod moves_stream;
mod paths;
pub mod proto;
mod routes;
mod status;
mod tours;
mod wire;

pub use self::handlers::service;
