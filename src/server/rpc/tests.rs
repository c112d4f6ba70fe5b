//! The two bodies and the interruption, each alone and on paused time.

use std::{io::Write, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{FutureExt, Stream, StreamExt, stream};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost::Message;
use prost_reflect::{DescriptorPool, MethodDescriptor};
use tokio::time::{Instant, sleep, timeout};
use tonic::{Code, Status, body::Body};

use super::{
    interruption::interruption,
    methods::Role,
    request_body::{Admission, RequestBody, RequestType},
    response_body::ResponseBody,
};
use crate::{
    limits::{KIB, MIB},
    resources::{CallMemory, MemoryPool, Quota, Term},
    server::{
        observe::{CallMetrics, CallReport},
        protocol::{
            Codec, Protocol,
            compression::Compression,
            framing::{COMPRESSED, framed},
        },
        shutdown::Shutdown,
    },
    service::proto,
};

const STALL: Duration = Duration::from_secs(60);
const PATIENCE: Duration = Duration::from_secs(10);
const DAY: Duration = Duration::from_secs(86_400);

/// One call to a method, with a quota of its own.
struct Call {
    method: MethodDescriptor,
    work: Arc<MemoryPool>,
    quota: Arc<Quota>,
    shutdown: Arc<Shutdown>,
}

impl Call {
    fn to(name: &str) -> Self {
        let pool = DescriptorPool::decode(proto::FILE_DESCRIPTOR_SET).unwrap();
        let method = pool.services().next().unwrap().methods().find(|own| own.name() == name);
        let work = MemoryPool::new(128 * MIB);
        let quota = Quota::new(Arc::clone(&work), PATIENCE);
        Self { method: method.unwrap(), quota, work, shutdown: Arc::default() }
    }

    fn charged(&self) -> usize {
        self.quota.headroom_used() + self.work.used()
    }

    fn memory(&self, bytes: usize) -> CallMemory {
        let memory = CallMemory::new(Arc::clone(&self.quota));
        memory.keep(memory.lend_now(bytes, Term::Lasting).unwrap());
        memory
    }

    fn request(&self, protocol: Protocol, compression: Option<Compression>, source: Body) -> Body {
        let terms = Admission {
            request_type: Arc::new(RequestType::of(&self.method)),
            protocol,
            compression,
            quota: Arc::clone(&self.quota),
            memory: self.memory(0),
            shutdown: Arc::clone(&self.shutdown),
            stall_timeout: STALL,
            received: Arc::default(),
        };
        RequestBody::wrap(source, terms)
    }

    /// A reply that is charged 1 KiB, and cut short at `deadline`.
    fn response(&self, protocol: Protocol, source: Body, deadline: Duration) -> Body {
        let metrics = Arc::new(CallMetrics::new(&mut Default::default()));
        let report = CallReport::new(metrics, None, protocol, &http::Request::new(()));
        let interruption =
            interruption(Arc::default(), Role::Solver, Some(Instant::now() + deadline), None)
                .boxed();
        Body::new(ResponseBody::new(
            source,
            protocol,
            &self.method,
            interruption,
            self.memory(KIB),
            report,
        ))
    }
}

fn body(chunks: impl Stream<Item = Vec<u8>> + Send + 'static) -> Body {
    Body::new(StreamBody::new(chunks.map(|chunk| Ok::<_, Status>(Frame::data(Bytes::from(chunk))))))
}

fn in_chunks(bytes: &[u8], len: usize) -> Body {
    body(stream::iter(bytes.chunks(len).map(Vec::from).collect::<Vec<_>>()))
}

fn then_silence(bytes: &[u8]) -> Body {
    body(stream::iter([bytes.to_vec()]).chain(stream::pending()))
}

fn query_with_mask(len: usize) -> Vec<u8> {
    let board = Some(proto::Board { rows: 8, blocked_mask: vec![1; len], ..Default::default() });
    proto::MinMovesRequest { board, ..Default::default() }.encode_to_vec()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

async fn next_data(body: &mut Body) -> Bytes {
    body.frame().await.unwrap().unwrap().into_data().unwrap()
}

async fn next_status(body: &mut Body) -> Status {
    let trailers = body.frame().await.unwrap().unwrap().into_trailers().unwrap();
    Status::from_header_map(&trailers).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_request_in_any_form_and_any_pieces_becomes_the_same_message() {
    let binary = query_with_mask(3);
    let json = br#"{"board":{"rows":8,"blockedMask":"AQEB"}}"#;
    let gzip = Some(Compression::Gzip);
    let forms = [
        (Protocol::Grpc, None, framed(0, &binary)),
        (Protocol::Grpc, gzip, framed(0, &binary)),
        (Protocol::Grpc, gzip, framed(COMPRESSED, &gzipped(&binary))),
        (Protocol::ConnectUnary(Codec::Proto), None, binary.clone()),
        (Protocol::ConnectUnary(Codec::Json), gzip, gzipped(json)),
        (Protocol::ConnectStream(Codec::Json), None, framed(0, json)),
    ];
    for (protocol, compression, bytes) in forms {
        for len in [1, 7, bytes.len()] {
            let request =
                Call::to("MinMoves").request(protocol, compression, in_chunks(&bytes, len));
            let message = request.collect().await.unwrap().to_bytes();
            assert_eq!(message, framed(0, &binary), "{protocol:?} in chunks of {len}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_faulty_request_is_refused_with_its_cause() {
    let bomb = framed(COMPRESSED, &gzipped(&vec![0; 17 * MIB]));
    let faults = [
        (None, framed(0, &[1; 9])[..8].to_vec(), Code::Internal, "middle of a message"),
        (None, [framed(0, &[1]), vec![0]].concat(), Code::Internal, "middle of a message"),
        (None, framed(COMPRESSED, &[1]), Code::Internal, "names no compression"),
        (None, vec![], Code::Unimplemented, "got none"),
        (None, framed(0, &[]).repeat(2), Code::Unimplemented, "got more"),
        (None, framed(0, &query_with_mask(KIB)).repeat(2), Code::Unimplemented, "got more"),
        (None, vec![0, 8, 0, 0, 0], Code::ResourceExhausted, "128.0 MiB"),
        (
            None,
            framed(0, &vec![0; 32 * MIB])[..17 * MIB].to_vec(),
            Code::ResourceExhausted,
            "32.0 MiB",
        ),
        (Some(Compression::Gzip), bomb, Code::ResourceExhausted, "once decompressed"),
    ];
    for (compression, bytes, code, words) in faults {
        let call = Call::to("MinMoves");
        let request = call.request(Protocol::Grpc, compression, in_chunks(&bytes, MIB));
        let status = request.collect().await.unwrap_err();
        assert!(status.code() == code && status.message().contains(words), "{status}");
        assert_eq!(call.charged(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_half_sent_message_ends_at_the_stall_timeout() {
    for method in ["MinMoves", "StreamMinMoves"] {
        let began = Instant::now();
        let source = then_silence(&framed(0, &[1; 9])[..8]);
        let status = Call::to(method).request(Protocol::Grpc, None, source).collect().await;
        assert_eq!((status.unwrap_err().code(), began.elapsed()), (Code::DeadlineExceeded, STALL));
    }
}

#[tokio::test(start_paused = true)]
async fn a_stream_may_be_idle_until_a_drain_which_lets_through_what_has_arrived() {
    let call = Call::to("StreamMinMoves");
    let message = framed(0, &[8, 1]);
    let [mut idle, mut busy] =
        [(); 2].map(|()| call.request(Protocol::Grpc, None, then_silence(&message)));
    next_data(&mut idle).await;
    assert!(timeout(DAY, idle.frame()).await.is_err());
    call.shutdown.draining.cancel();
    assert_eq!(next_data(&mut busy).await, message);
    for request in [idle, busy] {
        let ending = timeout(Duration::from_millis(50), request.collect()).await.unwrap();
        assert_eq!(ending.unwrap_err().code(), Code::Unavailable);
    }
}

#[tokio::test(start_paused = true)]
async fn a_large_message_waits_for_memory_and_keeps_only_what_it_needs() {
    let call = Call::to("MinMoves");
    let message = framed(0, &query_with_mask(6 * MIB));
    let other_work = call.work.account(Vec::new(), None).try_borrow(call.work.capacity()).unwrap();
    let began = Instant::now();
    let refused = call.request(Protocol::Grpc, None, in_chunks(&message, MIB)).collect().await;
    assert_eq!((refused.unwrap_err().code(), began.elapsed()), (Code::Unavailable, PATIENCE));

    tokio::spawn(sleep(PATIENCE / 2).map(|()| drop(other_work)));
    let mut request = call.request(Protocol::Grpc, None, in_chunks(&message, MIB));
    assert_eq!(next_data(&mut request).await, message);
    assert_eq!(call.charged(), 18 * MIB + 16 * KIB);
    drop(request);
    assert_eq!(call.charged(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_large_reply_leaves_in_pieces_and_is_charged_until_the_last_is_sent() {
    let call = Call::to("DistanceField");
    let mut response = call.response(Protocol::Grpc, in_chunks(&[7; 150 * KIB], MIB), DAY);
    let mut pieces = Vec::new();
    while let Some(frame) = response.frame().await {
        pieces.push(frame.unwrap().into_data().unwrap());
    }
    drop(response);
    let lens: Vec<_> = pieces.iter().map(Bytes::len).collect();
    assert_eq!(lens, [64 * KIB, 64 * KIB, 22 * KIB]);
    assert_eq!(call.charged(), KIB);
    drop(pieces);
    assert_eq!(call.charged(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_ends_a_reply_and_stops_the_work_behind_it() {
    let work = Arc::new(());
    let held = Arc::clone(&work);
    let source = body(stream::pending().inspect(move |_| _ = &held));
    let began = Instant::now();
    let mut response = Call::to("DistanceField").response(Protocol::Grpc, source, STALL);
    let status = next_status(&mut response).await;
    assert_eq!((status.code(), began.elapsed()), (Code::DeadlineExceeded, STALL));
    assert_eq!(Arc::strong_count(&work), 1);
    assert!(response.frame().await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_connect_stream_has_json_messages_and_then_its_status() {
    let reply = proto::DistanceFieldResponse { moves: vec![0, -1], ..Default::default() };
    let source = then_silence(&framed(0, &reply.encode_to_vec()).repeat(2));
    let protocol = Protocol::ConnectStream(Codec::Json);
    let response = Call::to("DistanceField").response(protocol, source, STALL);
    let message = framed(0, br#"{"moves":[0,-1],"squaresAtDistance":[]}"#);
    let ending =
        br#"{"error":{"code":"deadline_exceeded","message":"the call's deadline passed"}}"#;
    let expected = [message.repeat(2), framed(2, ending)].concat();
    assert_eq!(response.collect().await.unwrap().to_bytes(), expected);
}

#[tokio::test(start_paused = true)]
async fn a_drain_ends_health_watches_at_once_and_other_calls_only_at_its_end() {
    let shutdown = Arc::new(Shutdown::default());
    let ending = |role| timeout(DAY, interruption(Arc::clone(&shutdown), role, None, None));
    shutdown.draining.cancel();
    let began = Instant::now();
    assert_eq!(ending(Role::Health).await.unwrap().code(), Code::Unavailable);
    assert_eq!(began.elapsed(), Duration::from_millis(100));
    assert!(ending(Role::Solver).await.is_err());
    shutdown.closing.cancel();
    assert_eq!(ending(Role::Solver).await.unwrap().code(), Code::Unavailable);
}
