//! Lets a request's messages through to tonic only once their memory is accounted for.
//!
//! Small messages pass as they are. Any other is collected, decompressed and weighed here first.

use std::{
    io::{self, Read},
    sync::Arc,
    time::Duration,
};

use bytes::{Buf, BufMut, Bytes};
use futures_util::stream;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tonic::{Status, body::Body};

use super::{Server, connection::STREAM_WINDOW, routes::Route};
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
/// Messages up to this size are decompressed on the network thread.
const QUICK: usize = 64 * KIB;

#[derive(Clone, Copy)]
pub(super) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"gzip" => Some(Self::Gzip),
            b"zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// The message after room for its header, or `None` if it is longer than `limit`.
    fn expand(self, packed: &[u8], limit: usize) -> io::Result<Option<Vec<u8>>> {
        let reader: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(MAX_REQUEST_BYTES.ilog2())?;
                Box::new(decoder)
            }
        };
        let mut message = vec![0; HEADER];
        let len = reader.take(limit as u64 + 1).read_to_end(&mut message)?;
        Ok((len <= limit).then_some(message))
    }
}

pub(super) struct Intake {
    server: Arc<Server>,
    route: Arc<Route>,
    memory: CallMemory,
    compression: Option<Compression>,
    body: Body,
    unread: Bytes,
    /// What the largest message so far was charged. tonic keeps its buffer for the whole call.
    charged: usize,
}

impl Intake {
    pub(super) fn new(
        server: Arc<Server>,
        route: Arc<Route>,
        memory: CallMemory,
        compression: Option<Compression>,
        body: Body,
    ) -> Self {
        Self { server, route, memory, compression, body, unread: Bytes::new(), charged: 0 }
    }

    pub(super) fn into_body(self) -> Body {
        Body::new(StreamBody::new(stream::try_unfold(self, |mut intake| async move {
            Ok::<_, Status>(
                intake.next_messages().await?.map(|messages| (Frame::data(messages), intake)),
            )
        })))
    }

    async fn next_messages(&mut self) -> Result<Option<Bytes>, Status> {
        let patience = self.server.options.stall_timeout;
        // Only a stream of requests may be idle.
        let is_stream = self.route.method.is_client_streaming();
        if !within(if is_stream { Duration::MAX } else { patience }, self.fill()).await? {
            return Ok(None);
        }
        match small_messages_len(&self.unread) {
            0 => Box::pin(self.admit_message()).await.map(Some),
            len => Ok(Some(self.unread.split_to(len))),
        }
    }

    /// Whether there is more to read.
    async fn fill(&mut self) -> Result<bool, Status> {
        while self.unread.is_empty() {
            let Some(frame) = self.body.frame().await else { return Ok(false) };
            self.unread = frame?.into_data().unwrap_or_default();
        }
        Ok(true)
    }

    /// Appends to `message` until it has `len` bytes.
    async fn collect(&mut self, message: &mut Vec<u8>, len: usize) -> Result<(), Status> {
        message.reserve_exact(len - message.len());
        within(self.server.options.stall_timeout, async {
            while message.len() < len {
                if !self.fill().await? {
                    return Err(Status::invalid_argument(
                        "the request ends in the middle of a message",
                    ));
                }
                message.put((&mut self.unread).take(len - message.len()));
            }
            Ok(())
        })
        .await
    }

    async fn admit_message(&mut self) -> Result<Bytes, Status> {
        let mut message = Vec::new();
        self.collect(&mut message, HEADER).await?;
        let (flag, len) = (message[0], (&message[1..]).get_u32() as usize);
        if len > MAX_REQUEST_BYTES {
            return Err(too_large(byte_size(len)).into());
        }
        let compression = self.compression.filter(|_| flag == 1);
        if len <= SMALL && compression.is_none() {
            self.collect(&mut message, HEADER + len).await?;
            return Ok(message.into());
        }

        // Borrowing for the usual worst case at once keeps half-served messages from holding all
        // the memory while each waits for more.
        let likely = (24 * len).min(3 * len + 48 * MIB);
        let mut loans = vec![
            self.borrow(if self.server.lender.could_lend(likely) { likely } else { 2 * len }, &[])
                .await?,
        ];
        self.collect(&mut message, HEADER + len).await?;
        if let Some(compression) = compression {
            message = self.expand(compression, message, &mut loans).await?;
        }
        let needed = 2 * message.len() + self.route.request_shape.weigh(&message[HEADER..])?;
        loans.push(self.borrow(needed, &loans).await?);
        for mut loan in loans {
            loan.shrink_to(needed.next_multiple_of(16 * KIB).saturating_sub(self.charged));
            self.charged += loan.bytes();
            self.memory.keep(loan);
        }
        Ok(message.into())
    }

    async fn expand(
        &mut self,
        compression: Compression,
        packed: Vec<u8>,
        loans: &mut Vec<Reservation>,
    ) -> Result<Vec<u8>, Status> {
        let corrupt =
            |error| Status::invalid_argument(format!("the message can't be decompressed: {error}"));
        let mut message = match compression.expand(&packed[HEADER..], QUICK).map_err(corrupt)? {
            Some(message) => message,
            None => {
                let loan = self.borrow(packed.len() + 3 * MAX_REQUEST_BYTES, loans).await?;
                // The loan travels with the work, which goes on if the call is dropped.
                let work = move || (compression.expand(&packed[HEADER..], MAX_REQUEST_BYTES), loan);
                let (expanded, loan) =
                    tokio::task::spawn_blocking(work).await.map_err(|_| fault())?;
                loans.push(loan);
                expanded.map_err(corrupt)?.ok_or_else(|| too_large("more once decompressed"))?
            }
        };
        let len = (message.len() - HEADER) as u32;
        message[1..HEADER].copy_from_slice(&len.to_be_bytes());
        Ok(message)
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
        let _window = lender.lend_now(STREAM_WINDOW)?;
        lender.lend(more).await
    }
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

pub(super) fn too_large(size: impl std::fmt::Display) -> Error {
    Error::limit(format!("the request takes {size}"), byte_size(MAX_REQUEST_BYTES))
}
