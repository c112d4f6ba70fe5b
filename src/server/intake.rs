//! Lets a request's messages through to tonic only once their memory is accounted for.
//!
//! Small binary messages pass as they are. Any other is collected, decompressed, converted from JSON
//! and weighed here first.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use bytes::{Buf, BufMut, Bytes};
use futures_util::{FutureExt, stream};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tonic::{Status, body::Body};

use super::{
    Server, compression::Compression, connect, connection::FULL_WINDOW_BYTES, routes::Route,
};
use crate::{
    error::{Error, byte_size},
    limits::{KIB, MAX_REQUEST_BYTES, MIB},
    memory::Reservation,
    service::CallMemory,
    solver::fault,
};

/// A flag byte and a 32-bit length.
pub(super) const HEADER: usize = 5;
/// Messages up to this size are covered by what every call is charged.
const SMALL: usize = 512;
/// Messages up to this size are unpacked on the network thread.
pub(super) const QUICK: usize = 64 * KIB;

/// How a request's body holds its messages.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub(super) compression: Option<Compression>,
    pub(super) is_json: bool,
    /// The body is one message without a header, as in a unary Connect call.
    pub(super) is_bare: bool,
}

pub(super) struct Intake {
    server: Arc<Server>,
    route: Arc<Route>,
    memory: CallMemory,
    encoding: Encoding,
    received: Arc<AtomicUsize>,
    body: Body,
    unread: Bytes,
    /// What the largest message so far was charged. tonic keeps its buffer for the whole call.
    charged: usize,
    /// Held while a stream is not being read, when its client can fill the window.
    window: Option<Reservation>,
}

impl Intake {
    pub(super) fn wrap(
        body: Body,
        server: Arc<Server>,
        route: Arc<Route>,
        memory: CallMemory,
        encoding: Encoding,
        received: Arc<AtomicUsize>,
    ) -> Body {
        let intake = Box::new(Self {
            server,
            route,
            memory,
            encoding,
            received,
            body,
            unread: Bytes::new(),
            charged: 0,
            window: None,
        });
        Body::new(StreamBody::new(stream::try_unfold(intake, |mut intake| async move {
            Ok::<_, Status>(
                intake.next_messages().await?.map(|messages| (Frame::data(messages), intake)),
            )
        })))
    }

    async fn next_messages(&mut self) -> Result<Option<Bytes>, Status> {
        if std::mem::take(&mut self.encoding.is_bare) {
            return Box::pin(self.admit_bare_message()).await.map(Some);
        }
        let is_stream = self.route.method.is_client_streaming();
        let has_more = match self.fill().now_or_never() {
            Some(has_more) => has_more?,
            // Only a stream of requests may be idle, and it costs little while it is.
            None if is_stream => {
                self.window = None;
                self.fill().await?
            }
            None => within(self.server.options.stall_timeout, self.fill()).await?,
        };
        if !has_more {
            return Ok(None);
        }
        if is_stream && self.window.is_none() {
            self.window = Some(self.server.lender.lend_now(FULL_WINDOW_BYTES)?);
        }
        match small_messages_len(&self.unread) {
            len @ 1.. if !self.encoding.is_json => Ok(Some(self.unread.split_to(len))),
            _ => Box::pin(self.admit_message()).await.map(Some),
        }
    }

    /// Whether there is more to read.
    async fn fill(&mut self) -> Result<bool, Status> {
        while self.unread.is_empty() {
            let Some(frame) = self.body.frame().await else { return Ok(false) };
            self.unread = frame?.into_data().unwrap_or_default();
            self.received.fetch_add(self.unread.len(), Relaxed);
        }
        Ok(true)
    }

    /// Appends to `message` until it has `len` bytes. Returns `false` if the body ends first.
    async fn collect(&mut self, message: &mut Vec<u8>, len: usize) -> Result<bool, Status> {
        message.reserve_exact(len - message.len());
        within(self.server.options.stall_timeout, async {
            while message.len() < len && self.fill().await? {
                message.put((&mut self.unread).take(len - message.len()));
            }
            Ok(message.len() == len)
        })
        .await
    }

    async fn admit_message(&mut self) -> Result<Bytes, Status> {
        let whole = |is_whole: bool| {
            is_whole.then_some(()).ok_or_else(|| {
                Status::invalid_argument("the request ends in the middle of a message")
            })
        };
        let mut message = Vec::new();
        whole(self.collect(&mut message, HEADER).await?)?;
        let (flag, len) = (message[0], (&message[1..]).get_u32() as usize);
        if len > MAX_REQUEST_BYTES {
            return Err(too_large(byte_size(len)).into());
        }
        let compression = self.encoding.compression.filter(|_| flag == 1);
        if flag != 0 && compression.is_none() {
            return Err(Status::invalid_argument(
                "a message is marked as compressed, but the call names no compression",
            ));
        }
        if len <= SMALL && compression.is_none() && !self.encoding.is_json {
            whole(self.collect(&mut message, HEADER + len).await?)?;
            return Ok(message.into());
        }
        // For a large message, borrowing for the usual worst case at once keeps half-served ones
        // from holding all the memory while each waits for more.
        let likely = 3 * len + if len > MIB { (21 * len).min(48 * MIB) } else { 0 };
        let loans = vec![
            self.borrow(if self.server.lender.could_lend(likely) { likely } else { 2 * len }, &[])
                .await?,
        ];
        whole(self.collect(&mut message, HEADER + len).await?)?;
        self.unpack(message, compression, loans).await
    }

    async fn admit_bare_message(&mut self) -> Result<Bytes, Status> {
        let (mut message, mut loans) = (vec![0; HEADER], Vec::new());
        for len in [4 * KIB, 256 * KIB, MAX_REQUEST_BYTES + 1] {
            loans.push(self.borrow(2 * len, &loans).await?);
            if !self.collect(&mut message, HEADER + len).await? {
                message.shrink_to_fit();
                return self.unpack(message, self.encoding.compression, loans).await;
            }
        }
        Err(too_large("more than is allowed").into())
    }

    /// Makes a plain binary message of `message`, and keeps what it needs of `loans` for the call.
    async fn unpack(
        &mut self,
        mut message: Vec<u8>,
        compression: Option<Compression>,
        mut loans: Vec<Reservation>,
    ) -> Result<Bytes, Status> {
        if let Some(compression) = compression {
            let expand = move |packed: &[u8], limit| {
                compression.expand(&packed[HEADER..], limit).map_err(|error| {
                    Status::invalid_argument(format!("the message can't be decompressed: {error}"))
                })
            };
            message = match expand(&message, QUICK)? {
                Some(expanded) => expanded,
                None => {
                    loans.push(self.borrow(message.len() + 3 * MAX_REQUEST_BYTES, &loans).await?);
                    let expanded =
                        aside(&mut loans, move || expand(&message, MAX_REQUEST_BYTES)).await??;
                    expanded.ok_or_else(|| too_large("more once decompressed"))?
                }
            };
        }
        if self.encoding.is_json {
            loans.push(self.borrow(connect::weigh_json(&message), &loans).await?);
            let (is_quick, input) = (message.len() <= QUICK, self.route.method.input());
            let convert = move || connect::from_json(&message[HEADER..], input);
            message = if is_quick { convert() } else { aside(&mut loans, convert).await? }?;
        }
        let len = (message.len() - HEADER) as u32;
        (&mut message[..HEADER]).put_uint(len.into(), HEADER);

        let needed = 2 * message.len() + self.route.request_shape.weigh(&message[HEADER..])?;
        loans.push(self.borrow(needed, &loans).await?);
        for mut loan in loans {
            loan.shrink_to(needed.next_multiple_of(16 * KIB).saturating_sub(self.charged));
            self.charged += loan.bytes();
            self.memory.keep(loan);
        }
        Ok(message.into())
    }

    /// Borrows what `total` bytes need beyond the call's charge and `loans`.
    async fn borrow(&mut self, total: usize, loans: &[Reservation]) -> Result<Reservation, Error> {
        let lender = &self.server.lender;
        let held = self.charged + loans.iter().map(Reservation::bytes).sum::<usize>();
        let more = total.saturating_sub(held).next_multiple_of(16 * KIB);
        if let Ok(loan) = lender.lend_now(more) {
            return Ok(loan);
        }
        // While this waits, the client can fill the stream's window.
        let _window = lender.lend_now(FULL_WINDOW_BYTES)?;
        lender.lend(more).await
    }
}

/// Runs `work` off the network threads. The loans go with it, since it runs on if the call is dropped.
pub(super) async fn aside<T: Send + 'static>(
    loans: &mut Vec<Reservation>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let taken = std::mem::take(loans);
    let (output, returned) =
        tokio::task::spawn_blocking(move || (work(), taken)).await.map_err(|_| fault())?;
    *loans = returned;
    Ok(output)
}

/// The length of the whole, small, uncompressed messages at the front of `bytes`.
fn small_messages_len(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let Some(([0, len @ ..], after)) = rest.split_first_chunk::<HEADER>()
        && let len @ ..=SMALL = u32::from_be_bytes(*len) as usize
        && len <= after.len()
    {
        rest = &after[len..];
    }
    bytes.len() - rest.len()
}

async fn within<T>(
    patience: Duration,
    read: impl Future<Output = Result<T, Status>>,
) -> Result<T, Status> {
    tokio::time::timeout(patience, read).await.unwrap_or_else(|_| {
        let patience = humantime::format_duration(patience);
        Err(Status::deadline_exceeded(format!(
            "a message took over {patience} to arrive (--stall-timeout)"
        )))
    })
}

fn too_large(size: impl std::fmt::Display) -> Error {
    Error::limit(format!("the request takes {size}"), byte_size(MAX_REQUEST_BYTES))
}
