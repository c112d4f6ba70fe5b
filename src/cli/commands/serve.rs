//! `knight serve`.

use std::{io, num::NonZero, path::PathBuf, time::Duration};

use clap::Args;
use knight_solver::{Listener, ServerOptions, Solver, SolverOptions, TlsOptions};
use tokio::net::TcpListener;

use crate::cli::{
    failure::{Exit, Failure, Result},
    memory_watch,
    quantities::{positive_time, size, time, time_text, work_size},
    telemetry::LogArgs,
};

#[derive(Args, Debug)]
#[command(
    after_help = "Examples:\n  knight serve\n  KNIGHT_CACHE_SIZE=2GiB knight serve --listen 0.0.0.0:50051"
)]
pub(crate) struct ServeArgs {
    /// Where to listen: HOST:PORT, or unix:PATH
    #[arg(long, env = "KNIGHT_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:50051")]
    listen: String,
    /// A second address, without TLS, for health checks and metrics alone
    #[arg(long, env = "KNIGHT_ADMIN_LISTEN", value_name = "HOST:PORT")]
    admin_listen: Option<String>,

    /// The most that the cache holds [default: 512MiB, or less to fit a container]
    #[arg(long, env = "KNIGHT_CACHE_SIZE", value_name = "SIZE", value_parser = size, help_heading = WORK)]
    cache_size: Option<usize>,
    /// The most that all work in flight holds [default: 1GiB, or less to fit a container]
    #[arg(long, env = "KNIGHT_WORK_MEMORY", value_name = "SIZE", value_parser = work_size, help_heading = WORK)]
    work_memory: Option<usize>,
    /// The most processor time that one query takes
    #[arg(long, env = "KNIGHT_MAX_QUERY_TIME", value_name = "TIME", value_parser = positive_time, default_value = time_text(solver().max_query_time), help_heading = WORK)]
    max_query_time: Duration,
    /// How many queries compute at once, and how many threads serve the network [default: one for each core]
    #[arg(long, env = "KNIGHT_THREADS", value_name = "N", help_heading = WORK)]
    threads: Option<NonZero<usize>>,
    /// How many more may wait for their turn, in each lane
    #[arg(long, env = "KNIGHT_QUEUE_SIZE", value_name = "N", default_value_t = solver().queue_size, help_heading = WORK)]
    queue_size: usize,
    /// The longest that a query waits for its turn, or for memory
    #[arg(long, env = "KNIGHT_QUEUE_TIMEOUT", value_name = "TIME", value_parser = positive_time, default_value = time_text(solver().queue_timeout), help_heading = WORK)]
    queue_timeout: Duration,

    /// The most connections at once; others wait to be accepted
    #[arg(long, env = "KNIGHT_MAX_CONNECTIONS", value_name = "N", value_parser = clap::value_parser!(u32).range(1..), default_value_t = server().max_connections as u32, help_heading = CONNECTIONS)]
    max_connections: u32,
    /// The most calls at once on one connection
    #[arg(long, env = "KNIGHT_MAX_STREAMS", value_name = "N", value_parser = clap::value_parser!(u32).range(1..), default_value_t = server().max_streams, help_heading = CONNECTIONS)]
    max_streams: u32,
    /// How long a new connection has for its handshake
    #[arg(long, env = "KNIGHT_HANDSHAKE_TIMEOUT", value_name = "TIME", value_parser = positive_time, default_value = time_text(server().handshake_timeout), help_heading = CONNECTIONS)]
    handshake_timeout: Duration,
    /// How long a client may leave a reply unread, or take to send one message
    #[arg(long, env = "KNIGHT_STALL_TIMEOUT", value_name = "TIME", value_parser = positive_time, default_value = time_text(server().stall_timeout), help_heading = CONNECTIONS)]
    stall_timeout: Duration,
    /// The time between pings on a quiet connection, and the time to answer one
    #[arg(long, env = "KNIGHT_KEEPALIVE_INTERVAL", value_name = "TIME", value_parser = positive_time, default_value = time_text(server().keepalive_interval), help_heading = CONNECTIONS)]
    keepalive_interval: Duration,
    /// Ask each connection to reconnect after this long, give or take a tenth
    #[arg(long, env = "KNIGHT_MAX_CONNECTION_AGE", value_name = "TIME", value_parser = positive_time, help_heading = CONNECTIONS)]
    max_connection_age: Option<Duration>,
    /// How long to go on answering after SIGTERM, while health says not serving
    #[arg(long, env = "KNIGHT_SHUTDOWN_DELAY", value_name = "TIME", value_parser = time, default_value = time_text(server().shutdown_delay), help_heading = CONNECTIONS)]
    shutdown_delay: Duration,
    /// How long calls in flight then have to finish
    #[arg(long, env = "KNIGHT_DRAIN_TIMEOUT", value_name = "TIME", value_parser = time, default_value = time_text(server().drain_timeout), help_heading = CONNECTIONS)]
    drain_timeout: Duration,
    /// Shut down when standard input ends, as a pipe does when the program that holds it is gone
    #[arg(long, env = "KNIGHT_EXIT_WITH_STDIN", value_parser = clap::builder::BoolishValueParser::new(), help_heading = CONNECTIONS)]
    exit_with_stdin: bool,

    /// Speak only TLS, with this PEM certificate chain; reloaded when it changes
    #[arg(long, env = "KNIGHT_TLS_CERT", value_name = "FILE", requires = "tls_key", help_heading = SECURITY)]
    tls_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, env = "KNIGHT_TLS_KEY", value_name = "FILE", requires = "tls_cert", help_heading = SECURITY)]
    tls_key: Option<PathBuf>,
    /// Accept only clients with a certificate from these PEM authorities
    #[arg(long, env = "KNIGHT_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert", help_heading = SECURITY)]
    tls_client_ca: Option<PathBuf>,
    /// Accept only calls with one of the bearer tokens in this file, one a line; reloaded when it changes
    #[arg(long, env = "KNIGHT_TOKEN_FILE", value_name = "FILE", help_heading = SECURITY)]
    token_file: Option<PathBuf>,
    /// Let pages from this origin call from a browser; may be repeated
    #[arg(long, env = "KNIGHT_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', help_heading = SECURITY)]
    allow_origin: Vec<String>,
    /// Don't serve the page at /
    #[arg(long, env = "KNIGHT_NO_PAGE", value_parser = clap::builder::BoolishValueParser::new(), help_heading = SECURITY)]
    no_page: bool,

    #[command(flatten)]
    logs: LogArgs,
}

/// They all start at once, and each keeps some memory.
const MOST_NETWORK_THREADS: usize = 64;

const SECURITY: &str = "Security";
const WORK: &str = "Work";
const CONNECTIONS: &str = "Connections";

impl ServeArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let _telemetry = self.logs.start()?;
        let signal = shutdown_signal()
            .map_err(|error| Failure::no_answer(format!("can't watch for signals: {error}")))?;
        let shutdown = async {
            tokio::select! {
                () = signal => {}
                () = end_of_stdin(), if self.exit_with_stdin => {}
            }
        };
        allow_all_descriptors();
        let listener = Listener::bind(&self.listen).await.map_err(cannot_listen(&self.listen))?;
        let admin = match &self.admin_listen {
            Some(address) => {
                Some(TcpListener::bind(address).await.map_err(cannot_listen(address))?)
            }
            None => None,
        };
        memory_watch::start(&self.solver_options(), self.network_threads())
            .map_err(|error| Failure::no_answer(format!("can't start: {error}")))?;
        let served = knight_solver::serve_with_admin(
            listener,
            admin,
            Solver::new(self.solver_options()),
            self.server_options(),
            shutdown,
        );
        served.await.map_err(|error| Failure::bad_input(error.to_string()))?;
        Ok(Exit::Answered)
    }

    pub(crate) fn network_threads(&self) -> usize {
        self.solver_options().threads.get().min(MOST_NETWORK_THREADS)
    }

    fn solver_options(&self) -> SolverOptions {
        let mut options = SolverOptions::with_memory(self.cache_size, self.work_memory);
        options.max_query_time = self.max_query_time;
        options.threads = self.threads.unwrap_or(options.threads);
        options.queue_size = self.queue_size;
        options.queue_timeout = self.queue_timeout;
        options.after_job = memory_watch::tidy;
        options
    }

    fn server_options(&self) -> ServerOptions {
        let mut options = server();
        options.max_connections = self.max_connections as usize;
        options.max_streams = self.max_streams;
        options.handshake_timeout = self.handshake_timeout;
        options.stall_timeout = self.stall_timeout;
        options.keepalive_interval = self.keepalive_interval;
        options.max_connection_age = self.max_connection_age;
        options.shutdown_delay = self.shutdown_delay;
        options.drain_timeout = self.drain_timeout;
        options.tls =
            self.tls_cert.as_ref().zip(self.tls_key.as_ref()).map(|(certificate, key)| {
                let mut tls = TlsOptions::new(certificate, key);
                tls.client_authorities.clone_from(&self.tls_client_ca);
                tls
            });
        options.token_file.clone_from(&self.token_file);
        options.allowed_origins.clone_from(&self.allow_origin);
        options.page = !self.no_page;
        options
    }
}

fn cannot_listen(address: &str) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::bad_input(format!("can't listen on {address}: {error}"))
}

/// It reads on a thread of its own, since the runtime would wait at its end for a blocked read.
async fn end_of_stdin() {
    let (open, ended) = tokio::sync::oneshot::channel::<()>();
    std::thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        drop(open);
    });
    _ = ended.await;
}

/// The usual soft limit is no more than `--max-connections`, and would leave the admin port none.
fn allow_all_descriptors() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
        let most = getrlimit(Nofile).maximum;
        _ = setrlimit(Nofile, Rlimit { current: most, maximum: most });
    }
}

fn solver() -> SolverOptions {
    SolverOptions::default()
}

fn server() -> ServerOptions {
    ServerOptions::default()
}

/// The handlers are in place once this returns, so no signal after start-up is missed.
#[cfg(unix)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
