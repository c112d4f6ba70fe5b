//! Lets a request's messages through to tonic only once their memory is accounted for.
//!
//! Small binary messages pass as they are. Any other is collected, decompressed, converted from JSON
//! and measured here first.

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
use prost_reflect::{MessageDescriptor, MethodDescriptor};
use tokio::time::{Instant, timeout_at};
use tonic::{Status, body::Body};

use super::request_limit::RequestLimit;
use crate::{
    error::Error,
    limits::KIB,
    resources::{CallMemory, Quota, Term},
    server::{
        memory::{DecodedSize, Loans, charges},
        protocol::{
            Codec, Protocol,
            compression::Compression,
            connect,
            framing::{self, COMPRESSED, HEADER},
        },
        shutdown::{Shutdown, shutting_down},
    },
};

/// Messages up to this size are covered by what every call is charged.
const SMALL: usize = 512;
/// Messages up to this size are unpacked on the network thread.
const QUICK: usize = 64 * KIB;
/// How long a drain waits for a stream's queries that may be on their way.
const LAST_CALL: Duration = Duration::from_millis(20);

/// How long a call may keep the memory of its requests.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tenure {
    Unary,
    /// The requests or the replies are a stream.
    OneStream,
    /// Each message gets its own reply, so that nothing is owed between them.
    MayIdle,
}

impl Tenure {
    pub(crate) fn term(self) -> Term {
        if self == Self::Unary { Term::Brief } else { Term::Lasting }
    }
}

/// What a method's requests are.
pub(super) struct RequestType {
    message: MessageDescriptor,
    decoded_size: DecodedSize,
    is_stream: bool,
    pub(super) tenure: Tenure,
}

impl RequestType {
    pub(super) fn of(method: &MethodDescriptor) -> Self {
        let message = method.input();
        let is_stream = method.is_client_streaming();
        let tenure = match (is_stream, method.is_server_streaming()) {
            (false, false) => Tenure::Unary,
            (true, true) => Tenure::MayIdle,
            _ => Tenure::OneStream,
        };
        Self { decoded_size: DecodedSize::new(&message), message, is_stream, tenure }
    }
}

/// The terms on which one call's messages are let in.
pub(super) struct Admission {
    pub(super) request_type: Arc<RequestType>,
    pub(super) protocol: Protocol,
    pub(super) compression: Option<Compression>,
    pub(super) quota: Arc<Quota>,
    pub(super) memory: CallMemory,
    pub(super) shutdown: Arc<Shutdown>,
    /// How long one message may take to arrive.
    pub(super) stall_timeout: Duration,
    /// Counts the bytes of the body, for the call's report.
    pub(super) received: Arc<AtomicUsize>,
}

pub(super) struct RequestBody {
    terms: Admission,
    source: Body,
    unread: Bytes,
    /// The body is one message without a header, which is still to come.
    expects_bare_message: bool,
    has_had_message: bool,
    /// What the largest message so far was charged. tonic keeps its buffer while it reads this body.
    charged: usize,
    /// The part of that for a single request's bytes, which are freed once it is decoded.
    undecoded: Loans,
    /// In a drain, when an idle stream ends.
    last_call: Option<Instant>,
}

impl RequestBody {
    /// A body of plain, binary gRPC messages.
    pub(super) fn wrap(source: Body, terms: Admission) -> Body {
        let body = Box::new(Self {
            expects_bare_message: matches!(terms.protocol, Protocol::ConnectUnary(_)),
            terms,
            source,
            unread: Bytes::new(),
            has_had_message: false,
            charged: 0,
            undecoded: Loans::default(),
            last_call: None,
        });
        Body::new(StreamBody::new(stream::try_unfold(body, |mut body| async move {
            let messages = body.next_messages().await?;
            body.check_count(messages.is_some())?;
            Ok::<_, Status>(messages.map(|messages| (Frame::data(messages), body)))
        })))
    }

    /// gRPC has its own status for a call that takes one message, and gets none or two.
    fn check_count(&mut self, has_next: bool) -> Result<(), Status> {
        let has_had_message = std::mem::replace(&mut self.has_had_message, true);
        let count = match (has_had_message, has_next) {
            _ if self.terms.request_type.is_stream => return Ok(()),
            (false, false) => "none",
            (true, true) => "more",
            _ => return Ok(()),
        };
        Err(Status::unimplemented(format!("this method takes one message, and got {count}")))
    }

    async fn next_messages(&mut self) -> Result<Option<Bytes>, Status> {
        if std::mem::take(&mut self.expects_bare_message) {
            return Box::pin(self.admit_bare_message()).await.map(Some);
        }
        let RequestType { is_stream, tenure, .. } = *self.terms.request_type;
        let has_more = match self.fill().now_or_never() {
            Some(has_more) => has_more?,
            None if tenure == Tenure::MayIdle => Box::pin(self.idle()).await?,
            None => within(self.terms.stall_timeout, self.fill()).await?,
        };
        if !has_more {
            return Ok(None);
        }
        let plain = framing::plain_messages_len(&self.unread, SMALL, !is_stream);
        match (self.terms.protocol.codec(), plain) {
            (Codec::Proto, len @ 1..) => Ok(Some(self.unread.split_to(len))),
            _ => Box::pin(self.admit_message()).await.map(Some),
        }
    }

    /// Waits for a stream's next message. The earlier ones are answered, so a drain need not wait.
    async fn idle(&mut self) -> Result<bool, Status> {
        let shutdown = Arc::clone(&self.terms.shutdown);
        if let Some(has_more) = shutdown.draining.run_until_cancelled(self.fill()).await {
            return has_more;
        }
        let last_call = *self.last_call.get_or_insert_with(|| Instant::now() + LAST_CALL);
        timeout_at(last_call, self.fill()).await.unwrap_or_else(|_| Err(shutting_down()))
    }

    /// Whether there is more to read.
    async fn fill(&mut self) -> Result<bool, Status> {
        while self.unread.is_empty() {
            let Some(frame) = self.source.frame().await else { return Ok(false) };
            self.unread = frame?.into_data().unwrap_or_default();
            self.terms.received.fetch_add(self.unread.len(), Relaxed);
        }
        Ok(true)
    }

    /// Appends to `message` until it has `len` bytes. Returns `false` if the body ends first.
    async fn collect(&mut self, message: &mut Vec<u8>, len: usize) -> Result<bool, Status> {
        message.reserve_exact(len - message.len());
        within(self.terms.stall_timeout, async {
            while message.len() < len && self.fill().await? {
                message.put((&mut self.unread).take(len - message.len()));
            }
            Ok(message.len() == len)
        })
        .await
    }

    async fn collect_all(&mut self, message: &mut Vec<u8>, len: usize) -> Result<(), Status> {
        let cut_short = || Status::internal("the request ends in the middle of a message");
        self.collect(message, len).await?.then_some(()).ok_or_else(cut_short)
    }

    async fn admit_message(&mut self) -> Result<Bytes, Status> {
        let mut message = Vec::new();
        self.collect_all(&mut message, HEADER).await?;
        let (flags, len) = framing::read_header(&message);
        self.limit().check_len(len)?;
        let compression = self.terms.compression.filter(|_| flags == COMPRESSED);
        if flags != 0 && compression.is_none() {
            return Err(Status::internal(
                "a message is marked as compressed, but the call names no compression",
            ));
        }
        if len <= SMALL && compression.is_none() && self.terms.protocol.codec() == Codec::Proto {
            self.collect_all(&mut message, HEADER + len).await?;
            return Ok(message.into());
        }
        let mut loans = Loans::default();
        for step in self.limit().steps().map(|step| step.min(len)) {
            let likely =
                Some(charges::likely(step)).filter(|&all| self.terms.quota.could_lend(all));
            self.borrow(likely.unwrap_or(charges::undecoded(step)), &mut loans).await?;
            self.collect_all(&mut message, HEADER + step).await?;
            if compression.is_none() {
                self.limit().check(&message[HEADER..], Some(len))?;
            }
            if step == len {
                break;
            }
        }
        self.unpack(message, compression, loans).await
    }

    /// Its length is not known beforehand, so room is borrowed in a few growing steps.
    async fn admit_bare_message(&mut self) -> Result<Bytes, Status> {
        let mut message = vec![0; HEADER];
        let mut loans = Loans::default();
        for step in [4 * KIB, 256 * KIB].into_iter().chain(self.limit().steps()) {
            self.borrow(charges::undecoded(step), &mut loans).await?;
            let has_more = self.collect(&mut message, HEADER + step).await?;
            match self.terms.compression {
                None => self.limit().check(&message[HEADER..], None)?,
                Some(_) => self.limit().check_len(message.len() - HEADER)?,
            }
            if !has_more {
                break;
            }
        }
        message.shrink_to_fit();
        self.unpack(message, self.terms.compression, loans).await
    }

    fn limit(&self) -> RequestLimit<'_> {
        RequestLimit(&self.terms.request_type.decoded_size, self.terms.protocol.codec())
    }

    /// Makes a plain binary message of `message`, and keeps what it needs of `loans` for the call.
    async fn unpack(
        &mut self,
        mut message: Vec<u8>,
        compression: Option<Compression>,
        mut loans: Loans,
    ) -> Result<Bytes, Status> {
        // No bytes are the empty message, whatever they are marked as.
        if let Some(compression) = compression.filter(|_| message.len() > HEADER) {
            message = self.decompress(message, compression, &mut loans).await?;
        }
        if self.terms.protocol.codec() == Codec::Json && message.len() > HEADER {
            message = self.convert_json(message, &mut loans).await?;
            RequestLimit(&self.terms.request_type.decoded_size, Codec::Proto)
                .check(&message[HEADER..], None)?;
        }
        framing::write_header(&mut message);

        let decoded = self.terms.request_type.decoded_size.of(&message[HEADER..])?;
        let needed = charges::undecoded(message.len()) + decoded;
        self.borrow(needed, &mut loans).await?;
        let more = needed.next_multiple_of(charges::STEP).saturating_sub(self.charged);
        self.charged += more.min(loans.bytes());
        let is_stream = self.terms.request_type.is_stream;
        let for_call = if is_stream { more } else { more.min(decoded) };
        self.terms.memory.keep(loans.split_off(for_call));
        self.undecoded.extend(loans.split_off(more - for_call));
        Ok(message.into())
    }

    async fn decompress(
        &mut self,
        packed: Vec<u8>,
        compression: Compression,
        loans: &mut Loans,
    ) -> Result<Vec<u8>, Status> {
        let packed = Bytes::from(packed);
        let mut message = Vec::new();
        for step in [QUICK].into_iter().chain(self.limit().steps()) {
            drop(message);
            let packed = packed.slice(HEADER..);
            let bytes = charges::decompressing(packed.len(), step);
            let expand = move || compression.expand(&packed, step);
            let expanded = if step == QUICK {
                expand()
            } else {
                self.borrow(bytes, loans).await?;
                loans.run_off_network_threads(expand).await?
            };
            message = expanded.map_err(|error| {
                Status::internal(format!("the message can't be decompressed: {error}"))
            })?;
            self.limit()
                .check(&message[HEADER..], None)
                .map_err(|error| error.after("once decompressed, "))?;
            if message.len() < HEADER + step {
                break;
            }
        }
        Ok(message)
    }

    async fn convert_json(&mut self, json: Vec<u8>, loans: &mut Loans) -> Result<Vec<u8>, Status> {
        self.borrow(charges::reading_json(&json), loans).await?;
        let is_quick = json.len() <= QUICK;
        let input = self.terms.request_type.message.clone();
        let convert = move || connect::from_json(&json[HEADER..], input);
        if is_quick { convert() } else { loans.run_off_network_threads(convert).await? }
    }

    /// Adds to `loans` until they and the call's charge come to `total` bytes.
    async fn borrow(&mut self, total: usize, loans: &mut Loans) -> Result<(), Error> {
        let more =
            total.saturating_sub(self.charged + loans.bytes()).next_multiple_of(charges::STEP);
        loans.extend(self.terms.memory.lend(more, self.terms.request_type.tenure.term()).await?);
        Ok(())
    }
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
