//! What the connections of one port share.

use std::{sync::Arc, time::Duration};

use prometheus_client::metrics::gauge::Gauge;

use crate::server::{auth::Tls, http::Router, shutdown::Shutdown};

/// As in [`ServerOptions`](crate::ServerOptions).
#[derive(Clone, Copy)]
pub(crate) struct ConnectionLimits {
    pub(crate) max_connections: usize,
    pub(crate) max_streams: u32,
    pub(crate) handshake_timeout: Duration,
    pub(crate) stall_timeout: Duration,
    pub(crate) keepalive_interval: Duration,
    pub(crate) max_age: Option<Duration>,
}

pub(crate) struct Port {
    pub(crate) limits: ConnectionLimits,
    pub(crate) tls: Option<Tls>,
    pub(crate) open_connections: Gauge,
    pub(crate) router: Arc<Router>,
}

impl Port {
    pub(crate) fn shutdown(&self) -> &Arc<Shutdown> {
        &self.router.calls.shutdown
    }
}
