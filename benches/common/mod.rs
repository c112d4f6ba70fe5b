//! What the comparison and the soak share.

// Each of them uses a part of it.
#![allow(dead_code)]

pub(crate) mod boards;
pub(crate) mod maps;
pub(crate) mod process;
pub(crate) mod textbook;

use std::time::Duration;

pub(crate) fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 1e-3.. => format!("{:.2} ms", seconds * 1e3),
        seconds @ ..1e-5 => format!("{:.2} µs", seconds * 1e6),
        seconds => format!("{:.0} µs", seconds * 1e6),
    }
}

pub(crate) fn p99(mut latencies: Vec<Duration>) -> Duration {
    latencies.sort_unstable();
    latencies[latencies.len() * 99 / 100]
}
