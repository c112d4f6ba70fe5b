//! Accepting, handshakes, HTTP/1 and HTTP/2, and draining.

mod accept;
mod connection;
mod http1;
mod http2;
mod inbox;
mod linger;
mod listener;
mod outbox;
mod pace;
mod port;
mod socket;

pub use self::listener::Listener;
pub(super) use self::{
    accept::Connections,
    listener::Address,
    port::{ConnectionLimits, Port},
};
