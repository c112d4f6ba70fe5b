//! What has arrived of an HTTP/2 request and is not yet read: one buffer, charged to its call.
//!
//! The stream's window reopens only as that is read, so it never holds more than the window.

use std::{
    collections::VecDeque,
    future::poll_fn,
    pin::Pin,
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Context, Poll, Waker, ready},
};

use bytes::Bytes;
use futures_util::stream;
use h2::RecvStream;
use http_body::{Body, Frame};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tonic::Status;

use super::linger::linger;
use crate::{
    error::Result,
    resources::{CallMemory, Reservation},
    server::{
        memory::charges::{FREE_INBOX, REQUEST_PIECE},
        observe::Peer,
        rpc::Tenure,
        shutdown::Shutdown,
    },
};

/// The reader's side, which is the request's body.
pub(super) struct Inbox {
    buffer: Arc<Mutex<Buffer>>,
    _reading: oneshot::Sender<()>,
}

/// The connection's side.
pub(super) struct Filler {
    buffer: Arc<Mutex<Buffer>>,
    /// Completes when the inbox is dropped.
    abandoned: oneshot::Receiver<()>,
    peer: Arc<Peer>,
}

struct Buffer {
    source: RecvStream,
    bytes: VecDeque<u8>,
    /// What the reader gets after the bytes, once no more are taken.
    ending: Option<Result<(), Status>>,
    reader: Option<Waker>,
    memory: CallMemory,
    tenure: Tenure,
    /// Only a stream that may idle keeps its loans here, to give them back when it is empty.
    loans: Vec<Reservation>,
}

impl Inbox {
    pub(super) fn open(
        source: RecvStream,
        peer: Arc<Peer>,
        memory: CallMemory,
        tenure: Tenure,
    ) -> (Self, Filler) {
        let buffer = Arc::new(Mutex::new(Buffer {
            source,
            bytes: VecDeque::new(),
            ending: None,
            reader: None,
            memory,
            tenure,
            loans: Vec::new(),
        }));
        let (_reading, abandoned) = oneshot::channel();
        (Self { buffer: Arc::clone(&buffer), _reading }, Filler { buffer, abandoned, peer })
    }
}

impl Body for Inbox {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let buffer = &mut *self.buffer.lock();
        let (front, _) = buffer.bytes.as_slices();
        if !front.is_empty() {
            let piece = Bytes::copy_from_slice(&front[..front.len().min(REQUEST_PIECE)]);
            buffer.bytes.drain(..piece.len());
            _ = buffer.source.flow_control().release_capacity(piece.len());
            return Poll::Ready(Some(Ok(Frame::data(piece))));
        }
        if !buffer.loans.is_empty() {
            buffer.free();
        }
        if let Some(ending) = &buffer.ending {
            return Poll::Ready(ending.clone().err().map(Err));
        }
        buffer.reader = Some(cx.waker().clone());
        Poll::Pending
    }
}

impl Filler {
    /// Takes all of the request's frames out of h2. Ready once no more can come.
    pub(super) fn poll_fill(&self, cx: &mut Context<'_>) -> Poll<()> {
        let buffer = &mut *self.buffer.lock();
        loop {
            let frame = ready!(buffer.source.poll_data(cx));
            if let Some(reader) = buffer.reader.take() {
                reader.wake();
            }
            let ending = match frame {
                Some(Ok(data)) => {
                    if buffer.ending.is_none() {
                        buffer.ending = buffer.push(&data).err().map(|error| Err(error.into()));
                    }
                    continue;
                }
                Some(Err(error)) => {
                    self.peer.has_left.store(true, Relaxed);
                    Err(Status::unknown(format!("the request broke off: {error}")))
                }
                None => {
                    // They mean nothing, and would stay in h2 uncharged.
                    _ = buffer.source.poll_trailers(cx);
                    Ok(())
                }
            };
            buffer.ending.get_or_insert(ending);
            return Poll::Ready(());
        }
    }

    /// Fills the inbox for as long as it has a reader, and then throws the rest away.
    pub(super) async fn run(mut self, shutdown: &Shutdown) {
        let has_ended = poll_fn(|cx| match self.poll_fill(cx) {
            Poll::Ready(()) => Poll::Ready(true),
            Poll::Pending => Pin::new(&mut self.abandoned).poll(cx).map(|_| false),
        });
        if has_ended.await {
            return;
        }
        {
            let buffer = &mut *self.buffer.lock();
            buffer.free();
            // Lingering must not keep the call's charge.
            buffer.memory = CallMemory::default();
        }
        let rest = stream::poll_fn(|cx| {
            let source = &mut self.buffer.lock().source;
            let window = source.flow_control();
            _ = window.release_capacity(window.used_capacity());
            source.poll_data(cx).map(|frame| Some(frame?.ok()?.len()))
        });
        linger(rest, shutdown).await;
    }
}

impl Buffer {
    /// Fails if there is no memory for `data`, since the connection can't wait for one call.
    fn push(&mut self, data: &[u8]) -> Result<()> {
        let len = self.bytes.len() + data.len();
        if len > self.bytes.capacity() {
            let charge = |capacity| if capacity > FREE_INBOX { capacity } else { 0 };
            let capacity = len.next_power_of_two();
            if let more @ 1.. = charge(capacity) - charge(self.bytes.capacity()) {
                let loan = self.memory.lend_to_backlog(more, self.tenure.term())?;
                match self.tenure {
                    Tenure::MayIdle => self.loans.extend(loan),
                    _ => self.memory.keep(loan),
                }
            }
            self.bytes.reserve_exact(capacity - self.bytes.len());
        }
        self.bytes.extend(data);
        Ok(())
    }

    fn free(&mut self) {
        self.bytes = VecDeque::new();
        self.loans.clear();
    }
}
