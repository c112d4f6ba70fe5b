//! An HTTP/2 connection.
//!
//! It uses h2 without hyper, which reopens a stream's window as soon as a frame is taken. Frames
//! must leave h2 at once, since each costs hundreds of bytes there and pins a read buffer, however
//! small it is. So the connection moves them into each request's [`Inbox`] after every [`Round`].

use std::{
    future::poll_fn,
    net::SocketAddr,
    pin::pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use h2::{
    Ping, PingPong, Reason, RecvStream,
    server::{Builder, Connection, SendResponse},
};
use http::{HeaderMap, Method, Request};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::{sleep, timeout},
};
use tokio_util::task::TaskTracker;
use tonic::body::Body;
use tower::BoxError;

use super::{inbox::Inbox, outbox, pace::Round, port::Port};
use crate::{
    resources::{CallMemory, Reservation},
    server::{
        memory::charges::{self, MAX_HEADER_BYTES, STREAM_WINDOW, STREAMS_A_LOAN},
        observe::Peer,
    },
};

/// The protocol's largest, so that unread streams never use up their connection's window.
const CONNECTION_WINDOW: u32 = (1 << 31) - 1;

/// Once `go_away` completes, the client gets GOAWAY, and the calls in flight are the last.
pub(super) async fn serve(
    port: &Port,
    socket: impl AsyncRead + AsyncWrite + Unpin,
    round: Round,
    peer: Option<SocketAddr>,
    go_away: impl Future<Output = ()>,
) -> Result<(), BoxError> {
    let handshake = Builder::new()
        .max_concurrent_streams(port.limits.max_streams)
        .max_header_list_size(MAX_HEADER_BYTES as u32)
        .initial_window_size(STREAM_WINDOW as u32)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .handshake(socket);
    let mut connection = handshake.await?;
    let pings = connection.ping_pong().ok_or("no pings")?;
    let calls = TaskTracker::new();
    let silence = until_silent(pings, round.clone(), port.limits.keepalive_interval);
    let (arriving, tables) = Default::default();
    let mut streams = Streams { port, peer, connection, round, arriving, calls: &calls, tables };
    let serving = async move {
        tokio::select! {
            biased;
            ended = poll_fn(|cx| streams.poll(cx)) => return ended,
            () = go_away => streams.connection.graceful_shutdown(),
        }
        poll_fn(|cx| streams.poll(cx)).await
    };
    let ended = tokio::select! {
        biased;
        ended = serving => ended.map_err(BoxError::from),
        () = silence => Err("a ping got no answer".into()),
    };
    // Its calls end with it, and a shutdown should not overtake their spans and log lines.
    calls.close();
    calls.wait().await;
    ended
}

/// Any bytes show that the peer is there, since its answer to a ping may wait behind a slow upload.
async fn until_silent(mut pings: PingPong, round: Round, interval: Duration) {
    loop {
        sleep(interval).await;
        if round.has_heard_more() {
            continue;
        }
        let mut pong = pin!(pings.ping(Ping::opaque()));
        while timeout(interval, &mut pong).await.is_err() {
            if !round.has_heard_more() {
                return;
            }
        }
        // The answer itself is no reason to skip the next ping.
        round.has_heard_more();
    }
}

struct Streams<'a, S> {
    port: &'a Port,
    peer: Option<SocketAddr>,
    connection: Connection<S, Bytes>,
    round: Round,
    /// Each fills the inbox of a request that has not all come yet.
    arriving: FuturesUnordered<BoxFuture<'a, ()>>,
    calls: &'a TaskTracker,
    /// For the most streams that have been open at once, since h2's tables never shrink.
    tables: Vec<Reservation>,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Streams<'_, S> {
    /// Ready once the connection has ended.
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), h2::Error>> {
        loop {
            self.round.begin();
            while let Poll::Ready(accepted) = self.connection.poll_accept(cx)? {
                let Some((request, reply)) = accepted else { return Poll::Ready(Ok(())) };
                self.start_call(request, reply, cx);
            }
            while let Poll::Ready(Some(())) = self.arriving.poll_next_unpin(cx) {}
            if !self.round.is_full() {
                return Poll::Pending;
            }
        }
    }

    /// Charges what a stream takes before it is known to be a call, or whether or not it is one.
    fn admit(&mut self, headers: &HeaderMap) -> Option<CallMemory> {
        let quota = &self.port.router.calls.quota;
        let open = self.calls.len().max(self.arriving.len());
        // h2 stops counting a stream once the client resets it, when its task may not have run yet.
        if open > STREAMS_A_LOAN + 2 * self.port.limits.max_streams as usize {
            return None;
        }
        if open >= (1 + self.tables.len()) * STREAMS_A_LOAN {
            self.tables.push(quota.lend_to_streams(STREAMS_A_LOAN * charges::STREAM)?);
        }
        let memory = CallMemory::new(Arc::clone(quota));
        memory.keep(memory.charge(charges::many_headers(headers)).ok()?);
        Some(memory)
    }

    fn start_call(
        &mut self,
        request: Request<RecvStream>,
        mut reply: SendResponse<Bytes>,
        cx: &mut Context<'_>,
    ) {
        let Port { router, limits, .. } = self.port;
        let (mut head, source) = request.into_parts();
        let Some(memory) = self.admit(&head.headers) else {
            return reply.send_reset(Reason::REFUSED_STREAM);
        };
        let peer = Peer::new(self.peer);
        head.extensions.insert(Arc::clone(&peer));
        head.extensions.insert(memory.clone());
        let tenure = router.calls.methods.tenure(head.uri.path());
        let (inbox, filler) = Inbox::open(source, peer, memory, tenure);
        if filler.poll_fill(cx).is_pending() {
            self.arriving.push(filler.run(self.port.shutdown()).boxed());
        }
        let wants_body = head.method != Method::HEAD;
        let answer = Arc::clone(router).answer(Request::from_parts(head, Body::new(inbox)));
        self.calls.spawn(outbox::send(answer.boxed(), reply, wants_body, limits.stall_timeout));
    }
}
