//! A call's span, log line and metrics.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use http::HeaderMap;
use opentelemetry::{
    propagation::{Extractor, TextMapPropagator},
    trace::TraceContextExt,
};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tonic::{Code, Status};
use tracing::{Span, field::Empty};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::call_metrics::{CallMetrics, Traffic};
use crate::server::protocol::status_name;

/// Reports its call when it is dropped, however the call ended.
pub(crate) struct CallReport {
    metrics: Arc<CallMetrics>,
    method: Arc<str>,
    span: Span,
    started: Instant,
    /// A call that is dropped without a status was cancelled.
    code: Code,
    received: Arc<AtomicUsize>,
    sent: usize,
}

impl CallReport {
    pub(crate) fn new(metrics: Arc<CallMetrics>, method: Arc<str>, headers: &HeaderMap) -> Self {
        metrics.started(&method);
        let span = tracing::info_span!(parent: None, "call", otel.name = &*method, otel.kind = "server", trace_id = Empty);
        if headers.contains_key("traceparent") {
            let parent = TraceContextPropagator::new().extract(&Headers(headers));
            if parent.span().span_context().is_valid() {
                span.record("trace_id", parent.span().span_context().trace_id().to_string());
                // Fails where spans are not exported, and there is then nothing to continue.
                _ = span.set_parent(parent);
            }
        }
        Self {
            metrics,
            method,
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
            self.span.set_status(opentelemetry::trace::Status::error(status));
        }
        tracing::debug!(parent: &self.span, status, ?duration, "call ended");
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
