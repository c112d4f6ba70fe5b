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

use self::{
    auth::{Tls, Tokens},
    http::{Origins, PlainRoutes, Purpose, Router},
    memory::charges,
    net::{Address, ConnectionLimits, Connections, Port},
    observe::Metrics,
    rpc::{Calls, Methods},
    shutdown::Shutdown,
};
pub use self::{
    auth::{TlsOptions, tokens_in},
    http::is_loopback,
    net::Listener,
    options::ServerOptions,
};
use crate::{
    resources::{Quota, container_limit},
    solver::Solver,
    text::byte_size,
};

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
    listener: impl Into<Listener>,
    solver: Solver,
    options: ServerOptions,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    serve_with_admin(listener, None, solver, options, shutdown).await
}

/// The same as [`serve`], and serves health and metrics on `admin` too.
///
/// That port has no TLS, and a few connections of its own, so it answers however full the other
/// is. It stays open until the drain is over.
///
/// ```no_run
/// # async fn run() -> std::io::Result<()> {
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:50051").await?;
/// let admin = tokio::net::TcpListener::bind("127.0.0.1:9090").await?;
/// let (solver, options) = Default::default();
/// let shutdown = async { _ = tokio::signal::ctrl_c().await };
/// knight_solver::serve_with_admin(listener, Some(admin), solver, options, shutdown).await
/// # }
/// ```
///
/// # Errors
///
/// As for [`serve`].
pub async fn serve_with_admin(
    listener: impl Into<Listener>,
    admin: Option<TcpListener>,
    solver: Solver,
    options: ServerOptions,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let methods = Methods::new(&solver).await.map_err(io::Error::other)?;
    let (listener, admin) = (listener.into(), admin.map(Listener::from));
    let address = listener.address()?;
    let admin_address = admin.as_ref().map(Listener::address).transpose()?;
    let server = Server::new(methods, solver.clone(), &options, &address, admin_address.as_ref());
    let server = server.await.map_err(io::Error::other)?;
    solver.yield_to_network_threads();
    tracing::info!(
        %address,
        tls = options.tls.is_some(),
        admin = admin_address.map(tracing::field::display),
        cache_size = %byte_size(solver.options().cache_bytes),
        work_memory = %byte_size(solver.options().work_bytes),
        memory_limit = container_limit().map(byte_size).map(tracing::field::display),
        "listening"
    );
    server.run(listener, admin, shutdown).await;
    Ok(())
}

struct Server {
    main: Connections,
    admin: Connections,
    shutdown_delay: Duration,
    drain_timeout: Duration,
}

impl Server {
    async fn new(
        methods: Methods,
        solver: Solver,
        options: &ServerOptions,
        address: &Address,
        admin_address: Option<&Address>,
    ) -> Result<Self, BoxError> {
        let tls = match &options.tls {
            Some(tls) => Some(Tls::follow(tls).await?),
            None => None,
        };
        let tokens = match &options.token_file {
            Some(path) => Some(Tokens::follow(path).await?),
            None => None,
        };
        let quota = Quota::new(Arc::clone(solver.work_memory()), solver.options().queue_timeout);
        let metrics = Arc::new(Metrics::new(solver, Arc::clone(&quota)));
        let shutdown = Arc::new(Shutdown::default());
        let calls = Calls {
            methods,
            tokens,
            quota,
            metrics: Arc::clone(metrics.calls()),
            shutdown: Arc::clone(&shutdown),
            stall_timeout: options.stall_timeout,
        };
        let limits = ConnectionLimits {
            max_connections: options.max_connections,
            max_streams: options.max_streams,
            handshake_timeout: options.handshake_timeout,
            stall_timeout: options.stall_timeout,
            keepalive_interval: options.keepalive_interval,
            max_age: options.max_connection_age,
        };
        let origins =
            |address: &Address| Origins::allowing(&options.allowed_origins, address.is_local());
        let open_connections = metrics.open_connections().clone();
        let purpose = Purpose::Main { has_page: options.page };
        let routes = PlainRoutes { metrics, shutdown, purpose };
        let router = Arc::new(Router { calls, routes, origins: origins(address)? });
        let main = Port { limits, tls, open_connections, router };
        let admin = admin_beside(&main, origins(admin_address.unwrap_or(address))?.without_cors());
        let ServerOptions { shutdown_delay, drain_timeout, .. } = *options;
        let [main, admin] = [main, admin].map(Connections::new);
        Ok(Self { main, admin, shutdown_delay, drain_timeout })
    }

    async fn run(
        self,
        listener: Listener,
        admin_listener: Option<Listener>,
        stop: impl Future<Output = ()>,
    ) {
        let Self { main, admin, shutdown_delay, drain_timeout } = self;
        let notice = async {
            stop.await;
            main.port.shutdown().leaving.cancel();
            main.port.router.calls.methods.report_not_serving().await;
            if !shutdown_delay.is_zero() {
                tracing::info!(delay = ?shutdown_delay, "not serving, and still answering");
                tokio::time::sleep(shutdown_delay).await;
            }
        };
        let serving = async {
            main.accept_during(Some(listener), notice).await;
            tracing::info!(connections = main.len(), "draining");
            main.drain(drain_timeout).await;
        };
        admin.accept_during(admin_listener, serving).await;
        admin.drain(Duration::ZERO).await;
        tracing::info!("stopped");
    }
}

/// It reports on the main port, but has memory, places and a shutdown of its own.
fn admin_beside(main: &Port, origins: Origins) -> Port {
    let Router { calls, routes, .. } = &*main.router;
    let calls = Calls {
        methods: calls.methods.health_alone(),
        tokens: None,
        quota: Quota::apart(charges::ADMIN_PORT),
        metrics: Arc::clone(&calls.metrics),
        shutdown: Arc::default(),
        stall_timeout: calls.stall_timeout,
    };
    let routes = PlainRoutes { purpose: Purpose::Admin, ..routes.clone() };
    Port {
        limits: ConnectionLimits {
            max_connections: charges::ADMIN_CONNECTIONS,
            max_streams: charges::ADMIN_STREAMS as u32,
            // So that idle connections can't keep the few places from a probe.
            max_age: Some(main.limits.handshake_timeout),
            ..main.limits
        },
        tls: None,
        open_connections: Default::default(),
        router: Arc::new(Router { calls, routes, origins }),
    }
}
