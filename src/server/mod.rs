//! Sockets and everything else between a client and the service.

mod call;
mod connection;
mod intake;
mod outflow;
mod preface;
mod routes;
mod stall;
mod weight;

use std::{io, sync::Arc, time::Duration};

use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::routes::Routes;
use crate::{limits, service::Lender, solver::Solver};

/// How long the last replies get to leave, once the calls still open have been ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// How a server treats its connections.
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
    /// How long calls in flight have to finish at shutdown.
    pub drain_timeout: Duration,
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
            drain_timeout: limits::DEFAULT_DRAIN_TIMEOUT,
        }
    }
}

/// What all connections share.
struct Server {
    options: ServerOptions,
    routes: Routes,
    lender: Arc<Lender>,
    /// Set when shutdown begins.
    draining: CancellationToken,
    /// Set when calls have had their time to finish.
    closing: CancellationToken,
}

/// Serves `solver` on `listener` until `shutdown` completes, then drains and returns.
///
/// ```no_run
/// # async fn run() -> std::io::Result<()> {
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:50051").await?;
/// let shutdown = async { _ = tokio::signal::ctrl_c().await };
/// knight_solver::serve(listener, Default::default(), Default::default(), shutdown).await
/// # }
/// ```
///
/// # Errors
///
/// Only at start-up, for options that can't be used.
pub async fn serve(
    listener: TcpListener,
    solver: Solver,
    options: ServerOptions,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let server = Arc::new(Server {
        routes: Routes::new(&solver).await.map_err(io::Error::other)?,
        lender: Lender::new(&solver),
        draining: CancellationToken::new(),
        closing: CancellationToken::new(),
        options,
    });
    let connections = TaskTracker::new();
    tracing::info!(address = %listener.local_addr()?, "listening");
    tokio::select! {
        () = connection::accept_all(listener, &server, &connections) => {}
        () = shutdown => {}
    }

    tracing::info!(connections = connections.len(), "draining");
    server.routes.report_not_serving().await;
    server.draining.cancel();
    connections.close();
    _ = tokio::time::timeout(server.options.drain_timeout, connections.wait()).await;
    server.closing.cancel();
    connections.wait().await;
    tracing::info!("stopped");
    Ok(())
}
