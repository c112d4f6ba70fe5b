//! Accepts connections and sees each through its life.

use std::{
    convert::Infallible,
    hash::{BuildHasher, RandomState},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use futures_util::FutureExt;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::{either::Either, task::TaskTracker};

use super::{
    LAST_WORDS, Server, ServerOptions, dispatch,
    preface::{Replay, greet},
    stall,
};
use crate::limits::KIB;

/// How much a client may send on one call before the server has read it.
const STREAM_WINDOW: usize = 256 * KIB;
/// What a full window takes: h2 keeps about 256 bytes for each frame, and a frame may be one query.
pub(super) const FULL_WINDOW_BYTES: usize = 12 * STREAM_WINDOW;
/// The protocol's largest, so that unread streams never use up their connection's window.
const CONNECTION_WINDOW: u32 = (1 << 31) - 1;
const SEND_BUFFER: usize = 128 * KIB;
const MAX_HEADER_BYTES: usize = 16 * KIB;
/// What a connection's buffers are charged.
const CONNECTION_BYTES: usize = 64 * KIB;

const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);

pub(super) async fn accept_all(
    listener: TcpListener,
    server: &Arc<Server>,
    connections: &TaskTracker,
) {
    let places =
        Arc::new(Semaphore::new(server.options.max_connections.min(Semaphore::MAX_PERMITS)));
    let mut backoff = FIRST_BACKOFF;
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let (socket, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                // Usually out of file descriptors, which only time will mend.
                tracing::warn!(%error, ?backoff, "can't accept a connection");
                sleep(backoff).await;
                backoff = LONGEST_BACKOFF.min(backoff * 2);
                continue;
            }
        };
        backoff = FIRST_BACKOFF;
        let server = Arc::clone(server);
        connections.spawn(async move {
            let cut_off = server.closing.cancelled().then(|()| sleep(LAST_WORDS));
            tokio::select! {
                ended = stall::watched(run(socket, &server), server.options.stall_timeout) => {
                    if let Some(Err(error)) = ended {
                        tracing::debug!(%peer, %error, "connection failed");
                    }
                }
                () = cut_off => {}
            }
            drop(place);
        });
    }
}

async fn run(socket: TcpStream, server: &Arc<Server>) -> Result<(), tower::BoxError> {
    let options = &server.options;
    let _memory = server.lender.lend_to_health(CONNECTION_BYTES)?;
    let _counted = server.metrics.count_connection();
    socket.set_nodelay(true)?;
    let handshake = async {
        greet(match server.credentials.tls() {
            Some(tls) => Either::Left(Box::new(tls.accept(socket).await?)),
            None => Either::Right(socket),
        })
        .await
    };
    let (socket, preface) = tokio::select! {
        greeted = timeout(options.handshake_timeout, handshake) => greeted.map_err(|_| "the handshake timed out")??,
        () = server.draining.cancelled() => return Ok(()),
    };
    let socket = TokioIo::new(Replay::new(preface, socket));
    let service = hyper::service::service_fn({
        let server = Arc::clone(server);
        move |request| dispatch::answer(Arc::clone(&server), request).map(Ok::<_, Infallible>)
    });
    let calls = TaskTracker::new();
    let builder = builder(options, calls.clone());
    let serving = async {
        let mut connection = pin!(builder.serve_connection(socket, service));
        tokio::select! {
            // First, so that the protocol is known by the time of a shutdown.
            biased;
            ended = &mut connection => return ended,
            () = server.draining.cancelled() => {}
            () = old_age(options.max_connection_age) => {}
        }
        connection.as_mut().graceful_shutdown();
        connection.await
    };
    let ended = serving.await;
    // Its calls end with it, and a shutdown should not overtake their spans and log lines.
    calls.close();
    calls.wait().await;
    ended
}

/// Completes within a tenth of `age`, so that connections made together don't all end together.
async fn old_age(age: Option<Duration>) {
    let jitter = (RandomState::new().hash_one(()) % 2001) as f64 / 10_000.0;
    match age.and_then(|age| Duration::try_from_secs_f64(age.as_secs_f64() * (0.9 + jitter)).ok()) {
        Some(age) => sleep(age).await,
        None => std::future::pending().await,
    }
}

fn builder(options: &ServerOptions, tasks: TaskTracker) -> Builder<stall::Executor> {
    let mut builder = Builder::new(stall::Executor { patience: options.stall_timeout, tasks });
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(options.handshake_timeout)
        .max_buf_size(2 * MAX_HEADER_BYTES);
    builder
        .http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .max_concurrent_streams(options.max_streams)
        .max_header_list_size(MAX_HEADER_BYTES as u32)
        .initial_stream_window_size(STREAM_WINDOW as u32)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buf_size(SEND_BUFFER)
        .keep_alive_interval(options.keepalive_interval)
        .keep_alive_timeout(options.keepalive_interval);
    builder
}
