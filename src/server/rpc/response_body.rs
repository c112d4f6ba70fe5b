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
use prost_reflect::{MessageDescriptor, MethodDescriptor};
use tonic::{Status, body::Body};

use crate::{
    error::fault,
    limits::KIB,
    resources::CallMemory,
    server::{
        memory::{Loans, charges, holding},
        observe::CallReport,
        protocol::{Codec, Protocol, connect},
        stall,
    },
};

/// Large replies are cut up, since each piece has `--stall-timeout` to be read.
const PIECE: usize = 64 * KIB;

pub(super) struct ResponseBody {
    /// `None` once the reply has ended, which stops the work behind it.
    source: Option<Body>,
    /// Completes with the status that cuts the call short.
    interruption: BoxFuture<'static, Status>,
    protocol: Protocol,
    /// The type of a stream's messages, if they are to become JSON.
    json_type: Option<MessageDescriptor>,
    /// Messages that are too large to become JSON on a network thread.
    converting: Option<BoxFuture<'static, Result<Bytes, Status>>>,
    unsent: Bytes,
    memory: CallMemory,
    report: CallReport,
}

impl ResponseBody {
    pub(super) fn new(
        source: Body,
        protocol: Protocol,
        method: &MethodDescriptor,
        interruption: BoxFuture<'static, Status>,
        memory: CallMemory,
        report: CallReport,
    ) -> Self {
        let json_type = (protocol == Protocol::ConnectStream(Codec::Json)).then(|| method.output());
        Self {
            source: Some(source),
            interruption,
            protocol,
            json_type,
            converting: None,
            unsent: Bytes::new(),
            memory,
            report,
        }
    }

    fn next_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<Frame<Bytes>>> {
        if !self.unsent.is_empty() {
            let len = self.unsent.len().min(PIECE);
            return Poll::Ready(Some(Frame::data(self.unsent.split_to(len))));
        }
        let Some(source) = &mut self.source else { return Poll::Ready(None) };
        let frame = match self.interruption.poll_unpin(cx) {
            Poll::Ready(status) => Some(Err(status)),
            Poll::Pending if self.converting.is_some() => return self.converted(cx),
            Poll::Pending => {
                let poll = AssertUnwindSafe(|| http_body::Body::poll_frame(Pin::new(source), cx));
                let polled = self.report.span().in_scope(|| catch_unwind(poll));
                ready!(polled.unwrap_or_else(|_| Poll::Ready(Some(Err(fault().into())))))
            }
        };
        match frame.map(|frame| frame.map(Frame::into_data)) {
            Some(Ok(Ok(messages))) => match &self.json_type {
                None => Poll::Ready(Some(self.first_piece(Ok(messages)))),
                Some(json)
                    if messages.len() > charges::QUICK_REPLY
                        && charges::listed_messages(json).count() > 0 =>
                {
                    let memory = self.memory.clone();
                    self.converting = Some(lists_to_json(messages, json.clone(), memory).boxed());
                    self.converted(cx)
                }
                Some(json) => {
                    Poll::Ready(Some(self.first_piece(connect::messages_to_json(&messages, json))))
                }
            },
            Some(Ok(Err(frame))) => {
                Poll::Ready(frame.into_trailers().ok().map(|all| self.end(all)))
            }
            Some(Err(status)) => Poll::Ready(Some(self.end(trailers(&status)))),
            None => {
                self.source = None;
                Poll::Ready(None)
            }
        }
    }

    fn converted(&mut self, cx: &mut Context<'_>) -> Poll<Option<Frame<Bytes>>> {
        let Some(converting) = &mut self.converting else { return Poll::Ready(None) };
        let json = ready!(converting.poll_unpin(cx));
        self.converting = None;
        Poll::Ready(Some(self.first_piece(json)))
    }

    fn first_piece(&mut self, bytes: Result<Bytes, Status>) -> Frame<Bytes> {
        let bytes = match bytes {
            Ok(bytes) => bytes,
            Err(status) => return self.end(trailers(&status)),
        };
        self.report.sent(bytes.len());
        self.unsent = holding(bytes, self.memory.clone());
        Frame::data(self.unsent.split_to(PIECE.min(self.unsent.len())))
    }

    /// The last frame, which carries the status.
    fn end(&mut self, trailers: HeaderMap) -> Frame<Bytes> {
        self.source = None;
        self.converting = None;
        self.report.ended_with(&trailers);
        match self.protocol {
            Protocol::ConnectStream(_) => {
                Frame::data(connect::end_of_stream(Status::from_header_map(&trailers).as_ref()))
            }
            _ => Frame::trailers(trailers),
        }
    }
}

async fn lists_to_json(
    messages: Bytes,
    json_type: MessageDescriptor,
    memory: CallMemory,
) -> Result<Bytes, Status> {
    let bytes = charges::writing_json(messages.len(), &json_type);
    let mut loans = Loans::lasting(&memory, bytes).await?;
    let convert = move || connect::messages_to_json(&messages, &json_type);
    let bytes = loans.run_off_network_threads(convert).await??;
    // Its vector may have doubled.
    let loans = loans.split_off(2 * bytes.len());
    Ok(holding(bytes, loans))
}

fn trailers(status: &Status) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    // Fails only for metadata that is no valid header, and these statuses have none such.
    _ = status.add_header(&mut trailers);
    trailers
}

impl http_body::Body for ResponseBody {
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
