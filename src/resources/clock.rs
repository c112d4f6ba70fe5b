//! How long a query has computed.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::{error::Error, limits::Limit};

/// Runs while at least one thread works on a query, and so leaves out its waits.
#[derive(Debug, Default)]
pub(super) struct Clock(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    threads: usize,
    running_since: Option<Instant>,
    before: Duration,
}

impl Clock {
    pub(super) fn start(&self) {
        let mut state = self.0.lock();
        state.threads += 1;
        state.running_since.get_or_insert_with(Instant::now);
    }

    pub(super) fn stop(&self) {
        let state = &mut *self.0.lock();
        state.threads -= 1;
        if let Some(since) = state.running_since.take_if(|_| state.threads == 0) {
            state.before += since.elapsed();
        }
    }

    pub(super) fn elapsed(&self) -> Duration {
        let state = self.0.lock();
        state.before + state.running_since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

pub(super) fn out_of_time(limit: Duration) -> Error {
    Error::past(Limit::QueryTime(limit), None, "the query needs more computing time")
}
