//! Accepting, handshakes, HTTP/1 and HTTP/2, and draining.

mod accept;
mod connection;
mod http1;
mod http2;
mod inbox;
mod linger;
mod outbox;
mod pace;
mod port;
mod socket;

pub(super) use self::{
    accept::Connections,
    port::{ConnectionLimits, Port},
};
