//! The RPCs: from the wire to the solver and back.

mod field_stream;
mod handlers;
mod moves_stream;
pub mod proto;
mod status;
mod tours;
mod wire;

pub use self::handlers::service;
