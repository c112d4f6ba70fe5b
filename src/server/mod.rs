//! Sockets and everything else between a client and the service. This file builds the parts, and
//! hands each only what it needs.

mod auth;
mod http;
mod memory;
mod net;
mod observe;
mod options;
mod protocol;
mod rpc;
mod shutdown;
mod stall;
#[cfg(test)]
mod tests;

use std::{io, sync::Arc, time::Duration};

use tokio::net::TcpListener;
use tower::BoxError;

pub use self::{auth::TlsOptions, options::ServerOptions};
use self::{
    auth::{Tls, Token},
    http::Router,
    net::{Acceptor, ConnectionLimits},
    observe::Metrics,
    rpc::{Calls, Methods},
    shutdown::Shutdown,
};
use crate::{resources::Quota, solver::Solver};

/// Credentials are read again this often. That also catches a swapped symbolic link, which is how
/// Kubernetes updates a secret, and which file events miss.
const CREDENTIALS_POLL: Duration = Duration::from_secs(1);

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
    let methods = Methods::new(&solver).await.map_err(io::Error::other)?;
    let server = Server::new(methods, solver, &options).map_err(io::Error::other)?;
    tracing::info!(address = %listener.local_addr()?, tls = options.tls.is_some(), "listening");
    server.run(listener, shutdown).await;
    Ok(())
}

struct Server {
    acceptor: Acceptor,
    router: Arc<Router>,
    methods: Arc<Methods>,
    tls: Option<Arc<Tls>>,
    token: Option<Arc<Token>>,
    drain_timeout: Duration,
}

impl Server {
    fn new(methods: Methods, solver: Solver, options: &ServerOptions) -> Result<Self, BoxError> {
        let methods = Arc::new(methods);
        let tls = options.tls.as_ref().map(Tls::load).transpose()?.map(Arc::new);
        let token = options.token_file.as_deref().map(Token::load).transpose()?.map(Arc::new);
        let quota = Quota::new(Arc::clone(solver.work_memory()), solver.options().queue_timeout);
        let metrics = Metrics::new(solver, Arc::clone(&quota));
        let shutdown = Arc::new(Shutdown::default());
        let calls = Calls {
            methods: Arc::clone(&methods),
            token: token.clone(),
            quota: Arc::clone(&quota),
            metrics: Arc::clone(metrics.calls()),
            shutdown: Arc::clone(&shutdown),
            stall_timeout: options.stall_timeout,
        };
        let acceptor = Acceptor {
            limits: ConnectionLimits {
                max_connections: options.max_connections,
                max_streams: options.max_streams,
                handshake_timeout: options.handshake_timeout,
                stall_timeout: options.stall_timeout,
                keepalive_interval: options.keepalive_interval,
                max_age: options.max_connection_age,
            },
            tls: tls.clone(),
            quota,
            open_connections: metrics.open_connections().clone(),
            shutdown: Arc::clone(&shutdown),
        };
        let router = Arc::new(Router {
            calls,
            routes: http::PlainRoutes { metrics, shutdown, has_page: options.page },
            cors: http::cors(&options.allowed_origins)?,
        });
        Ok(Self { acceptor, router, methods, tls, token, drain_timeout: options.drain_timeout })
    }

    async fn run(self, listener: TcpListener, stop: impl Future<Output = ()>) {
        let Self { acceptor, router, methods, tls, token, drain_timeout } = self;
        let connections = net::Connections::new(acceptor);
        let answer = move |request| Arc::clone(&router).answer(request);
        let keep_credentials_fresh = async {
            loop {
                tokio::time::sleep(CREDENTIALS_POLL).await;
                tls.iter().for_each(|tls| tls.refresh());
                token.iter().for_each(|token| token.refresh());
            }
        };
        tokio::select! {
            () = connections.accept_all(listener, answer) => {}
            () = keep_credentials_fresh => {}
            () = stop => {}
        }

        tracing::info!(connections = connections.len(), "draining");
        methods.report_not_serving().await;
        connections.drain(drain_timeout).await;
        tracing::info!("stopped");
    }
}
