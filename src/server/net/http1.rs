//! An HTTP/1 connection, served by hyper.

use std::{
    convert::Infallible,
    net::SocketAddr,
    pin::{Pin, pin},
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt};
use http::{Request, header::EXPECT};
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1::Builder, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    runtime::Handle,
};
use tower::BoxError;

use super::{linger::linger, port::Port};
use crate::server::{memory::charges::MAX_HEADER_BYTES, observe::Peer, shutdown::Shutdown, stall};

/// Once `go_away` completes, the request in flight is the last.
pub(super) async fn serve(
    port: &Port,
    socket: impl AsyncRead + AsyncWrite + Unpin,
    peer: Option<SocketAddr>,
    go_away: impl Future<Output = ()>,
) -> Result<(), BoxError> {
    let service = service_fn(|mut request: Request<Incoming>| {
        let peer = Peer::new(peer);
        request.extensions_mut().insert(Arc::clone(&peer));
        let is_coming = !request.headers().contains_key(EXPECT);
        let shutdown = Arc::clone(port.shutdown());
        let request = request.map(|body| Lingering { rest: Some(body), is_coming, peer, shutdown });
        Arc::clone(&port.router)
            .answer(request.map(tonic::body::Body::new))
            .map(Ok::<_, Infallible>)
    });
    let connection = Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(port.limits.handshake_timeout)
        .max_buf_size(2 * MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(socket), service);
    let serving = async {
        let mut connection = pin!(connection);
        tokio::select! {
            // First, so that a request which has arrived is answered.
            biased;
            ended = &mut connection => return ended,
            () = go_away => connection.as_mut().graceful_shutdown(),
        }
        connection.await
    };
    Ok(stall::watched(serving, port.limits.stall_timeout)
        .await
        .ok_or("the reply went unread")??)
}

/// A request's body, which throws away its rest when it is dropped.
struct Lingering {
    /// `None` once there is no rest.
    rest: Option<Incoming>,
    /// With `expect: 100-continue`, a client sends nothing until it is first read.
    is_coming: bool,
    peer: Arc<Peer>,
    shutdown: Arc<Shutdown>,
}

impl Body for Lingering {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        self.is_coming = true;
        let Some(body) = &mut self.rest else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(body).poll_frame(cx));
        if let Some(Err(_)) = frame {
            self.peer.has_left.store(true, Relaxed);
        }
        if !matches!(frame, Some(Ok(_))) {
            self.rest = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.rest.as_ref().is_none_or(Body::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.rest.as_ref().map_or(SizeHint::with_exact(0), Body::size_hint)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if let Some(rest) = self.rest.take().filter(|body| self.is_coming && !body.is_end_stream())
            && let Ok(runtime) = Handle::try_current()
        {
            let rest = rest.into_data_stream().map(|piece| piece.map_or(0, |piece| piece.len()));
            let shutdown = Arc::clone(&self.shutdown);
            runtime.spawn(async move { linger(rest, &shutdown).await });
        }
    }
}
