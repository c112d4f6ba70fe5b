//! One connection, from its handshake to its end.

use std::{
    hash::{BuildHasher, RandomState},
    net::SocketAddr,
    time::Duration,
};

use futures_util::FutureExt;
use prometheus_client::metrics::gauge::Gauge;
use tokio::time::{sleep, timeout};
use tower::BoxError;

use super::{http1, http2, listener::Duplex, port::Port, socket::Socket};
use crate::server::memory::charges;

pub(super) async fn serve(
    port: &Port,
    socket: Box<dyn Duplex>,
    peer: Option<SocketAddr>,
) -> Result<(), BoxError> {
    let Port { limits, tls, open_connections, router } = port;
    let bytes = charges::CONNECTION + tls.as_ref().map_or(0, |_| charges::TLS);
    let _memory = router.calls.quota.lend_to_health(bytes)?;
    let _counted = Counted::new(open_connections);
    let handshake = async {
        let socket: Box<dyn Duplex> = match tls {
            Some(tls) => Box::new(tls.acceptor().accept(socket).await?),
            None => socket,
        };
        Socket::greet(socket).await
    };
    let draining = &port.shutdown().draining;
    let socket = tokio::select! {
        greeted = timeout(limits.handshake_timeout, handshake) => {
            greeted.map_err(|_| "the handshake timed out")??
        }
        () = draining.cancelled() => return Ok(()),
    };
    let go_away = draining.run_until_cancelled(old_age(limits.max_age)).map(drop);
    match socket.round() {
        Some(round) => http2::serve(port, socket, round, peer, go_away).await,
        None => http1::serve(port, socket, peer, go_away).await,
    }
}

/// Counts a connection until it is dropped.
struct Counted<'a>(&'a Gauge);

impl<'a> Counted<'a> {
    fn new(gauge: &'a Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

/// Completes within a tenth of `age`, so that connections made together don't all end together.
async fn old_age(age: Option<Duration>) {
    let jitter = (RandomState::new().hash_one(()) % 2001) as f64 / 10_000.0;
    match age.and_then(|age| Duration::try_from_secs_f64(age.as_secs_f64() * (0.9 + jitter)).ok()) {
        Some(age) => sleep(age).await,
        None => std::future::pending().await,
    }
}
