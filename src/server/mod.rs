//! Sockets and everything else between a client and the service.

mod call;
mod compression;
mod connect;
mod connection;
mod credentials;
mod dispatch;
mod intake;
mod metrics;
mod outflow;
mod preface;
mod record;
mod routes;
mod stall;
#[cfg(test)]
mod tests;
mod weight;

use std::{io, path::PathBuf, sync::Arc, time::Duration};

use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::BoxError;
use tower_http::cors::CorsLayer;

pub use self::credentials::TlsOptions;
use self::{credentials::Credentials, metrics::Metrics, routes::Routes};
use crate::{limits, service::Lender, solver::Solver};

/// How long the last replies get to leave, once the calls still open have been ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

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
    /// How long calls in flight have to finish at shutdown.
    pub drain_timeout: Duration,
    /// Speak only TLS.
    pub tls: Option<TlsOptions>,
    /// A file with the bearer token that every call to the solver must have.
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
            drain_timeout: limits::DEFAULT_DRAIN_TIMEOUT,
            tls: None,
            token_file: None,
            allowed_origins: Vec::new(),
            page: true,
        }
    }
}

/// What all connections share.
struct Server {
    options: ServerOptions,
    routes: Routes,
    credentials: Credentials,
    cors: Option<CorsLayer>,
    lender: Arc<Lender>,
    metrics: Metrics,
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
/// Only at start-up, for options that can't be used, such as an unreadable certificate.
pub async fn serve(
    listener: TcpListener,
    solver: Solver,
    options: ServerOptions,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let server = Server::new(solver, options).await.map_err(io::Error::other)?;
    tracing::info!(address = %listener.local_addr()?, tls = server.options.tls.is_some(), "listening");
    Arc::new(server).run(listener, shutdown).await;
    Ok(())
}

impl Server {
    async fn new(solver: Solver, options: ServerOptions) -> Result<Self, BoxError> {
        let lender = Lender::new(&solver);
        Ok(Self {
            routes: Routes::new(&solver).await?,
            credentials: Credentials::load(&options)?,
            cors: dispatch::cors(&options.allowed_origins)?,
            metrics: Metrics::new(solver, Arc::clone(&lender)),
            lender,
            draining: CancellationToken::new(),
            closing: CancellationToken::new(),
            options,
        })
    }

    async fn run(self: Arc<Self>, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let connections = TaskTracker::new();
        tokio::select! {
            () = connection::accept_all(listener, &self, &connections) => {}
            () = self.credentials.keep_fresh() => {}
            () = shutdown => {}
        }

        tracing::info!(connections = connections.len(), "draining");
        self.routes.report_not_serving().await;
        self.draining.cancel();
        connections.close();
        _ = tokio::time::timeout(self.options.drain_timeout, connections.wait()).await;
        self.closing.cancel();
        connections.wait().await;
        tracing::info!("stopped");
    }
}
