//! The settings of a server.

use std::{path::PathBuf, time::Duration};

use super::auth::TlsOptions;
use crate::limits;

/// How a server treats its connections, and whom it lets in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// Further connections wait in the listener's backlog.
    pub max_connections: usize,
    /// The most calls at once on one connection.
    pub max_streams: u32,
    /// How long a new connection has to say what it is.
    pub handshake_timeout: Duration,
    /// How long a client may leave a reply unread, or take to send one message.
    pub stall_timeout: Duration,
    /// The time between pings on a quiet connection, and the time to answer one.
    pub keepalive_interval: Duration,
    /// After about this long, a connection is asked to reconnect. Its calls may still finish.
    pub max_connection_age: Option<Duration>,
    /// How long it goes on answering at shutdown, while its health says that it is not serving.
    pub shutdown_delay: Duration,
    /// How long calls in flight then have to finish.
    pub drain_timeout: Duration,
    /// Speak only TLS.
    pub tls: Option<TlsOptions>,
    /// A file of bearer tokens, one a line. Every call to the solver must have one of them.
    pub token_file: Option<PathBuf>,
    /// The origins whose pages may call from a browser, such as `https://example.com`.
    pub allowed_origins: Vec<String>,
    /// Serve the page at `/`.
    pub page: bool,
}

impl Default for ServerOptions {
    fn default() -> Self {
        Self {
            max_connections: limits::DEFAULT_MAX_CONNECTIONS,
            max_streams: limits::DEFAULT_MAX_STREAMS,
            handshake_timeout: limits::DEFAULT_HANDSHAKE_TIMEOUT,
            stall_timeout: limits::DEFAULT_STALL_TIMEOUT,
            keepalive_interval: limits::DEFAULT_KEEPALIVE_INTERVAL,
            max_connection_age: None,
            shutdown_delay: Duration::ZERO,
            drain_timeout: limits::DEFAULT_DRAIN_TIMEOUT,
            tls: None,
            token_file: None,
            allowed_origins: Vec::new(),
            page: true,
        }
    }
}
