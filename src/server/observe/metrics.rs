//! The page of Prometheus metrics.

use std::{fmt, sync::Arc};

use http::{HeaderMap, header::ACCEPT};
use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, text},
    metrics::{MetricType, gauge::Gauge, info::Info},
    registry::Registry,
};

use super::call_metrics::CallMetrics;
use crate::{resources::Quota, solver::Solver};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const OLDER_FORMAT: &str = "text/plain; version=0.0.4; charset=utf-8";

pub(crate) struct Metrics {
    registry: Registry,
    calls: Arc<CallMetrics>,
    open_connections: Gauge,
}

impl Metrics {
    pub(crate) fn new(solver: Solver, quota: Arc<Quota>) -> Self {
        let mut registry = Registry::default();
        let calls = Arc::new(CallMetrics::new(&mut registry));
        let open_connections = Gauge::default();
        #[cfg(target_os = "linux")]
        registry.register_collector(Box::new(super::process::ProcessState));
        let own = registry.sub_registry_with_prefix("knight");
        let build = [
            ("version", env!("CARGO_PKG_VERSION")),
            ("revision", option_env!("KNIGHT_REVISION").unwrap_or("unknown")),
        ];
        own.register("build", "What is running", Info::new(build));
        own.register("connections", "Open connections", open_connections.clone());
        own.register_collector(Box::new(SolverState { solver, quota }));
        Self { registry, calls, open_connections }
    }

    pub(crate) fn calls(&self) -> &Arc<CallMetrics> {
        &self.calls
    }

    pub(crate) fn open_connections(&self) -> &Gauge {
        &self.open_connections
    }

    /// Its content type and text: OpenMetrics for a scraper that lists it, and otherwise the older
    /// format, which is all that `promtool` reads. Their samples are the same.
    pub(crate) fn page(&self, request: &HeaderMap) -> (&'static str, String) {
        let mut accepted = request.get_all(ACCEPT).iter().filter_map(|list| list.to_str().ok());
        let mut page = String::new();
        // Writing to a string can't fail.
        _ = text::encode(&mut page, &self.registry);
        match accepted.any(|list| list.contains("application/openmetrics-text")) {
            true => (OPEN_METRICS, page),
            false => (OLDER_FORMAT, in_older_format(&page)),
        }
    }
}

/// Changes only the comments. The library's encoder would respell the `le` labels, and so rename
/// the series of every bucket.
fn in_older_format(page: &str) -> String {
    let families = page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split_once(' '));
    families.fold(page.to_owned(), |page, (name, kind)| {
        let (suffix, older_kind) = match kind {
            "counter" => ("_total", kind),
            "info" => ("_info", "gauge"),
            _ => return page,
        };
        page.replace(&format!("HELP {name} "), &format!("HELP {name}{suffix} "))
            .replace(&format!("TYPE {name} {kind}"), &format!("TYPE {name}{suffix} {older_kind}"))
    })
}

/// Read at each scrape.
#[derive(Debug)]
struct SolverState {
    solver: Solver,
    quota: Arc<Quota>,
}

impl Collector for SolverState {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let cache = self.solver.cache_stats();
        let load = self.solver.load();
        let memory = self.solver.work_memory();
        let counters = [
            ("cache_hits", "Look-ups answered by an array that was there.", cache.hits),
            ("cache_misses", "Look-ups that had to wait for an array.", cache.misses),
            (
                "cache_answer_hits",
                "Look-ups that found a single answer, or an answer about a whole board.",
                cache.answer_hits,
            ),
            (
                "cache_answer_misses",
                "Look-ups that had to wait for a search between two squares, or an answer about a whole board.",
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
            ("cache_entries", "Arrays, single answers and boards held.", cache.entries),
            ("cache_bytes", "The memory that the cache holds.", cache.bytes),
            ("cache_capacity_bytes", "The most that the cache may hold.", cache.capacity_bytes),
            ("queue_running", "Queries that are computing.", load.running as u64),
            ("queue_waiting", "Queries that wait for a core, or for memory.", load.queued as u64),
            ("work_memory_bytes", "The memory lent to work in flight.", memory.used() as u64),
            (
                "work_memory_capacity_bytes",
                "The most that may be lent to it.",
                memory.capacity() as u64,
            ),
            (
                "headroom_bytes",
                "The memory lent to connections and calls outside the work memory.",
                self.quota.headroom_used() as u64,
            ),
        ];
        gauges.into_iter().try_for_each(|(name, help, value)| {
            encoder.encode_descriptor(name, help, None, MetricType::Gauge)?.encode_gauge(&value)
        })
    }
}
