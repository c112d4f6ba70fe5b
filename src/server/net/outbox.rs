//! Sends a reply over HTTP/2, no faster than the client takes it.

use std::{future::poll_fn, time::Duration};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use h2::{Reason, SendStream, server::SendResponse};
use http::{Response, header::CONTENT_LENGTH};
use http_body::{Body as _, Frame};
use http_body_util::BodyExt;
use tokio::{sync::oneshot, time::timeout};
use tonic::body::Body;
use tower::BoxError;

use crate::server::memory::{
    charges::{QUEUED_FRAME, SEND_QUEUE},
    holding,
};

/// Drops the call if the client resets it, or leaves what is queued unread for `patience`.
pub(super) async fn send(
    answer: BoxFuture<'static, Response<Body>>,
    mut reply: SendResponse<Bytes>,
    wants_body: bool,
    patience: Duration,
) {
    let response = tokio::select! {
        biased;
        response = answer => response,
        _ = poll_fn(|cx| reply.poll_reset(cx)) => return,
    };
    let (mut head, body) = response.into_parts();
    if let Some(len @ 1..) = body.size_hint().exact() {
        head.headers.insert(CONTENT_LENGTH, len.into());
    }
    let has_body = wants_body && !body.is_end_stream();
    if let Ok(mut stream) = reply.send_response(Response::from_parts(head, ()), !has_body)
        && has_body
        && let Err(error) = send_body(body, &mut stream, patience).await
    {
        tracing::debug!(%error, "dropped a reply");
        stream.send_reset(Reason::CANCEL);
    }
}

async fn send_body(
    mut body: Body,
    stream: &mut SendStream<Bytes>,
    patience: Duration,
) -> Result<(), BoxError> {
    let mut queue = Queue::default();
    loop {
        let frame = tokio::select! {
            biased;
            frame = body.frame() => frame.transpose()?,
            reset = poll_fn(|cx| stream.poll_reset(cx)) => return Err(h2::Error::from(reset?).into()),
        };
        match frame.map(Frame::into_data) {
            Some(Ok(data)) if body.is_end_stream() => {
                break stream.send_data(queue.add(data), true)?;
            }
            Some(Ok(data)) => stream.send_data(queue.add(data), false)?,
            Some(Err(frame)) => {
                break stream.send_trailers(frame.into_trailers().unwrap_or_default())?;
            }
            None => break stream.send_data(Bytes::new(), true)?,
        }
        if queue.bytes >= SEND_QUEUE {
            queue.until_sent(patience).await?;
        }
    }
    drop(body);
    queue.until_sent(patience).await
}

/// The frames that h2 may still hold. It would take any number, whatever the client's window.
#[derive(Default)]
struct Queue {
    bytes: usize,
    /// Completes when h2 drops the newest of them.
    sent: Option<oneshot::Receiver<()>>,
}

impl Queue {
    fn add(&mut self, data: Bytes) -> Bytes {
        let (unsent, sent) = oneshot::channel();
        *self = Self { bytes: self.bytes + QUEUED_FRAME + data.len(), sent: Some(sent) };
        holding(data, unsent)
    }

    async fn until_sent(&mut self, patience: Duration) -> Result<(), BoxError> {
        if let Some(sent) = std::mem::take(self).sent {
            _ = timeout(patience, sent).await.map_err(|_| "the client stopped reading")?;
        }
        Ok(())
    }
}
