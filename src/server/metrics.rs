//! Prometheus metrics. Those of calls are named after gRFC A66.

use std::{fmt, sync::Arc, time::Duration};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeLabelSet, text},
    metrics::{
        MetricType,
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};
use tonic::Code;

use crate::{service::Lender, solver::Solver};

pub(super) const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// By number.
const STATUS_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub(super) fn status_name(code: Code) -> &'static str {
    STATUS_NAMES[code as usize]
}

/// The method is one that the server has, or `other`, so labels can't grow with what clients send.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Started {
    grpc_method: Arc<str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Ended {
    grpc_method: Arc<str>,
    grpc_status: &'static str,
}

pub(super) struct Metrics {
    registry: Registry,
    started: Family<Started, Counter>,
    duration: Family<Ended, Histogram>,
    /// Received, and sent.
    sizes: [Family<Ended, Histogram>; 2],
    connections: Gauge,
}

impl Metrics {
    pub(super) fn new(solver: Solver, lender: Arc<Lender>) -> Self {
        let seconds: fn() -> _ = || {
            Histogram::new([
                1e-5, 5e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0,
                100.0,
            ])
        };
        let bytes: fn() -> _ = || Histogram::new(exponential_buckets(64.0, 4.0, 13));
        let (started, connections) = (Family::default(), Gauge::default());
        let (duration, sizes) =
            (Family::new_with_constructor(seconds), [bytes; 2].map(Family::new_with_constructor));
        let mut registry = Registry::default();
        let calls = registry.sub_registry_with_prefix("grpc_server_call");
        calls.register("started", "Calls begun", started.clone());
        calls.register_with_unit(
            "duration",
            "How long calls took",
            Unit::Seconds,
            duration.clone(),
        );
        calls.register_with_unit(
            "rcvd_total_compressed_message_size",
            "What each call received",
            Unit::Bytes,
            sizes[0].clone(),
        );
        calls.register_with_unit(
            "sent_total_compressed_message_size",
            "What each call sent",
            Unit::Bytes,
            sizes[1].clone(),
        );
        let own = registry.sub_registry_with_prefix("knight");
        own.register("connections", "Open connections", connections.clone());
        own.register_collector(Box::new(SolverState { solver, lender }));
        Self { registry, started, duration, sizes, connections }
    }

    pub(super) fn call_started(&self, method: &Arc<str>) {
        self.started.get_or_create(&Started { grpc_method: Arc::clone(method) }).inc();
    }

    pub(super) fn call_ended(
        &self,
        method: &Arc<str>,
        code: Code,
        duration: Duration,
        sizes: [usize; 2],
    ) {
        let labels = Ended { grpc_method: Arc::clone(method), grpc_status: status_name(code) };
        self.duration.get_or_create(&labels).observe(duration.as_secs_f64());
        self.sizes
            .iter()
            .zip(sizes)
            .for_each(|(family, size)| family.get_or_create(&labels).observe(size as f64));
    }

    /// Counts a connection until the result is dropped.
    pub(super) fn count_connection(&self) -> impl Drop {
        struct Counted<'a>(&'a Gauge);
        impl Drop for Counted<'_> {
            fn drop(&mut self) {
                self.0.dec();
            }
        }
        self.connections.inc();
        Counted(&self.connections)
    }

    pub(super) fn text(&self) -> String {
        let mut page = String::new();
        // Writing to a string can't fail.
        _ = text::encode(&mut page, &self.registry);
        page
    }
}

/// Read at each scrape.
#[derive(Debug)]
struct SolverState {
    solver: Solver,
    lender: Arc<Lender>,
}

impl Collector for SolverState {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let (cache, load, memory) =
            (self.solver.cache_stats(), self.solver.load(), self.solver.work_memory());
        let counters = [
            ("cache_hits", "Look-ups answered by an array that was there.", cache.hits),
            ("cache_misses", "Look-ups that had to wait for an array.", cache.misses),
            (
                "cache_answer_hits",
                "Look-ups answered by a single answer that was there.",
                cache.answer_hits,
            ),
            (
                "cache_answer_misses",
                "Look-ups that had to wait for a search from both ends.",
                cache.answer_misses,
            ),
            ("cache_searches", "Arrays computed.", cache.searches),
            ("cache_evictions", "Entries dropped to make room.", cache.evictions),
        ];
        for (name, help, count) in counters {
            encoder
                .encode_descriptor(name, help, None, MetricType::Counter)?
                .encode_counter::<prometheus_client::encoding::NoLabelSet, _, u64>(&count, None)?;
        }
        let gauges = [
            ("cache_entries", "Arrays and single answers held.", cache.entries),
            ("cache_bytes", "The memory that the cache holds.", cache.bytes),
            ("cache_capacity_bytes", "The most that the cache may hold.", cache.capacity_bytes),
            ("queue_running", "Queries that are computing.", load.running as u64),
            ("queue_waiting", "Queries that wait for a thread.", load.queued as u64),
            ("work_memory_bytes", "The memory lent to work in flight.", memory.used() as u64),
            (
                "work_memory_capacity_bytes",
                "The most that may be lent to it.",
                memory.capacity() as u64,
            ),
            (
                "headroom_bytes",
                "The memory lent to connections and calls outside the work memory.",
                self.lender.headroom_used() as u64,
            ),
        ];
        gauges.into_iter().try_for_each(|(name, help, value)| {
            encoder.encode_descriptor(name, help, None, MetricType::Gauge)?.encode_gauge(&value)
        })
    }
}
