//! A reply on its way out, which ends with the right status whatever happens to its source.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::HeaderMap;
use http_body::Frame;
use tonic::{Status, body::Body};

use super::{connect, record::Record, stall};
use crate::{limits::KIB, service::CallMemory, solver::fault};

/// hyper takes a frame whole, however large, so large ones are cut up to keep backpressure.
const PIECE: usize = 64 * KIB;

pub(super) struct Outflow {
    /// `None` once the reply has ended, which stops the work behind it.
    source: Option<Body>,
    /// Completes with the status that cuts the call short.
    interruption: BoxFuture<'static, Status>,
    /// Set for a stream in the Connect protocol, which has its own form of messages and ending.
    connect: Option<connect::Replies>,
    unsent: Bytes,
    memory: CallMemory,
    record: Record,
}

/// Keeps a call's memory charged while hyper still holds its bytes.
struct Charged {
    bytes: Bytes,
    _memory: CallMemory,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Outflow {
    pub(super) fn new(
        source: Body,
        interruption: BoxFuture<'static, Status>,
        connect: Option<connect::Replies>,
        memory: CallMemory,
        record: Record,
    ) -> Self {
        Self { source: Some(source), interruption, connect, unsent: Bytes::new(), memory, record }
    }

    fn next_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<Frame<Bytes>>> {
        if !self.unsent.is_empty() {
            // The last byte goes alone: hyper then waits, under the stall watch, until the client
            // has made room for all the rest.
            let len = (self.unsent.len() - 1).clamp(1, PIECE);
            return Poll::Ready(Some(Frame::data(self.unsent.split_to(len))));
        }
        let Some(source) = &mut self.source else { return Poll::Ready(None) };
        let frame = match self.interruption.poll_unpin(cx) {
            Poll::Ready(status) => Some(Err(status)),
            Poll::Pending => {
                let poll = AssertUnwindSafe(|| http_body::Body::poll_frame(Pin::new(source), cx));
                let polled = self.record.span().in_scope(|| catch_unwind(poll));
                ready!(polled.unwrap_or_else(|_| Poll::Ready(Some(Err(fault().into())))))
            }
        };
        let frame = match (frame, &self.connect) {
            (Some(Ok(frame)), Some(connect)) if frame.is_data() => {
                Some(connect.messages(frame.into_data().unwrap_or_default()).map(Frame::data))
            }
            (frame, _) => frame,
        };
        let trailers = match frame.map(|frame| frame.map(Frame::into_data)) {
            Some(Ok(Ok(bytes))) => {
                self.record.sent(bytes.len());
                self.unsent = Bytes::from_owner(Charged { bytes, _memory: self.memory.clone() });
                return Poll::Ready(Some(Frame::data(
                    self.unsent.split_to(PIECE.min(self.unsent.len())),
                )));
            }
            Some(Ok(Err(frame))) => frame.into_trailers().ok(),
            Some(Err(status)) => Some(trailers(&status)),
            None => None,
        };
        self.source = None;
        let last_frame = |trailers: HeaderMap| match self.connect {
            Some(_) => {
                Frame::data(connect::end_of_stream(Status::from_header_map(&trailers).as_ref()))
            }
            None => Frame::trailers(trailers),
        };
        Poll::Ready(trailers.inspect(|trailers| self.record.ended_with(trailers)).map(last_frame))
    }
}

fn trailers(status: &Status) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    // Fails only for metadata that is no valid header, and these statuses carry none.
    _ = status.add_header(&mut trailers);
    trailers
}

impl http_body::Body for Outflow {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = self.get_mut().next_frame(cx);
        stall::note_sending(matches!(&frame, Poll::Ready(Some(frame)) if frame.is_data()));
        frame.map(|frame| frame.map(Ok))
    }
}
