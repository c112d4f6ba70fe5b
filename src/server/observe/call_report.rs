//! A call's span, log line and metrics.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use http::{HeaderMap, Request};
use opentelemetry::{
    StringValue,
    propagation::{Extractor, TextMapPropagator},
    trace::TraceContextExt,
};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tonic::{Code, Status};
use tracing::{Span, field::Empty};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::call_metrics::{CallMetrics, Traffic};
use crate::server::protocol::{Protocol, status_name};

const LONGEST_REQUEST_ID: usize = 128;

/// Who makes one call.
pub(crate) struct Peer {
    /// `None` on a Unix socket.
    pub(crate) address: Option<SocketAddr>,
    /// Set if it went in mid-request, which tonic takes for the request's end or for a fault.
    pub(crate) has_left: AtomicBool,
}

impl Peer {
    pub(crate) fn new(address: Option<SocketAddr>) -> Arc<Self> {
        Arc::new(Self { address, has_left: false.into() })
    }
}

/// Reports its call when it is dropped, however the call ended.
pub(crate) struct CallReport {
    metrics: Arc<CallMetrics>,
    method: Arc<str>,
    peer: Option<Arc<Peer>>,
    span: Span,
    started: Instant,
    /// A call that is dropped without a status was cancelled.
    code: Code,
    received: Arc<AtomicUsize>,
    sent: usize,
}

impl CallReport {
    /// `method` is `None` if the server has none such.
    pub(crate) fn new<B>(
        metrics: Arc<CallMetrics>,
        method: Option<Arc<str>>,
        protocol: Protocol,
        request: &Request<B>,
    ) -> Self {
        let headers = request.headers();
        let label = method.clone().unwrap_or_else(|| "other".into());
        metrics.started(&label);
        let request_id = headers.get("x-request-id").and_then(|id| id.to_str().ok());
        let span = tracing::info_span!(
            parent: None,
            "call",
            otel.name = &*label,
            otel.kind = "server",
            trace_id = Empty,
            request_id = request_id.map(|id| &id[..id.len().min(LONGEST_REQUEST_ID)]),
        );
        if headers.contains_key("traceparent") {
            let parent = TraceContextPropagator::new().extract(&Headers(headers));
            if parent.span().span_context().is_valid() {
                span.record("trace_id", parent.span().span_context().trace_id().to_string());
                // Fails where spans are not exported, and there is then nothing to continue.
                _ = span.set_parent(parent);
            }
        }
        let system = match protocol {
            Protocol::Grpc | Protocol::GrpcWeb => "grpc",
            Protocol::ConnectUnary(_) | Protocol::ConnectStream(_) => "connectrpc",
        };
        span.set_attribute("rpc.system.name", system);
        span.set_attribute("rpc.method", method.map_or("_OTHER".into(), StringValue::from));
        Self {
            metrics,
            method: label,
            peer: request.extensions().get().cloned(),
            span,
            started: Instant::now(),
            code: Code::Cancelled,
            received: Arc::default(),
            sent: 0,
        }
    }

    pub(crate) fn span(&self) -> &Span {
        &self.span
    }

    pub(crate) fn received(&self) -> Arc<AtomicUsize> {
        Arc::clone(&self.received)
    }

    pub(crate) fn sent(&mut self, bytes: usize) {
        self.sent += bytes;
    }

    pub(crate) fn ended(&mut self, code: Code) {
        self.code = code;
    }

    pub(crate) fn ended_with(&mut self, trailers: &HeaderMap) {
        self.ended(
            trailers
                .get(Status::GRPC_STATUS)
                .map_or(Code::Unknown, |code| Code::from_bytes(code.as_bytes())),
        );
    }
}

impl Drop for CallReport {
    fn drop(&mut self) {
        let duration = self.started.elapsed();
        if self.peer.as_ref().is_some_and(|peer| peer.has_left.load(Relaxed)) {
            self.code = Code::Cancelled;
        }
        let status = status_name(self.code);
        let traffic = Traffic { received: self.received.load(Relaxed), sent: self.sent };
        self.metrics.ended(&self.method, self.code, duration, traffic);
        self.span.set_attribute("rpc.response.status_code", status);
        if matches!(
            self.code,
            Code::Unknown
                | Code::DeadlineExceeded
                | Code::Unimplemented
                | Code::Internal
                | Code::Unavailable
        ) {
            self.span.set_attribute("error.type", status);
            self.span.set_status(opentelemetry::trace::Status::error(status));
        }
        let peer = self.peer.as_ref().and_then(|peer| peer.address).map(tracing::field::display);
        tracing::debug!(parent: &self.span, status, ?duration, peer, "call ended");
    }
}

struct Headers<'a>(&'a HeaderMap);

impl Extractor for Headers<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(http::HeaderName::as_str).collect()
    }
}
