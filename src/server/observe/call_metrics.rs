//! The metrics of calls, which are named after gRFC A66.

use std::{sync::Arc, time::Duration};

use prometheus_client::{
    encoding::EncodeLabelSet,
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};
use tonic::Code;

use crate::server::protocol::status_name;

const SECONDS: [f64; 15] =
    [1e-5, 5e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0];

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

/// The bytes of a call's two bodies.
#[derive(Clone, Copy)]
pub(super) struct Traffic {
    pub(super) received: usize,
    pub(super) sent: usize,
}

pub(crate) struct CallMetrics {
    started: Family<Started, Counter>,
    duration: Family<Ended, Histogram>,
    received: Family<Ended, Histogram>,
    sent: Family<Ended, Histogram>,
}

impl CallMetrics {
    pub(crate) fn new(registry: &mut Registry) -> Self {
        let calls = registry.sub_registry_with_prefix("grpc_server_call");
        let started = Family::default();
        calls.register("started", "Calls begun", started.clone());
        let mut histogram = |name: &str, help: &str, unit, new: fn() -> Histogram| {
            let family = Family::new_with_constructor(new);
            calls.register_with_unit(name, help, unit, family.clone());
            family
        };
        let seconds = || Histogram::new(SECONDS);
        let bytes = || Histogram::new(exponential_buckets(64.0, 4.0, 13));
        Self {
            started,
            duration: histogram("duration", "How long calls took", Unit::Seconds, seconds),
            received: histogram(
                "rcvd_total_compressed_message_size",
                "What each call received",
                Unit::Bytes,
                bytes,
            ),
            sent: histogram(
                "sent_total_compressed_message_size",
                "What each call sent",
                Unit::Bytes,
                bytes,
            ),
        }
    }

    pub(super) fn started(&self, method: &Arc<str>) {
        self.started.get_or_create(&Started { grpc_method: Arc::clone(method) }).inc();
    }

    pub(super) fn ended(&self, method: &Arc<str>, code: Code, duration: Duration, bytes: Traffic) {
        let labels = Ended { grpc_method: Arc::clone(method), grpc_status: status_name(code) };
        self.duration.get_or_create(&labels).observe(duration.as_secs_f64());
        self.received.get_or_create(&labels).observe(bytes.received as f64);
        self.sent.get_or_create(&labels).observe(bytes.sent as f64);
    }
}
