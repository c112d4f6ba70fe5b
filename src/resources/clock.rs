//! How long a query has computed.

use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

use crate::{error::Error, limits::Limit};

/// Leaves out a query's waits. While only some of its jobs run, it is slower in proportion, so that
/// it shows about what an idle server would have taken.
#[derive(Debug)]
pub(super) struct Clock(Mutex<State>);

#[derive(Debug)]
struct State {
    jobs: u32,
    running: u32,
    elapsed: Duration,
    read_at: Instant,
}

/// Counts a job, running or not, until it is dropped.
pub(super) struct Counted<'a>(&'a Clock);

impl Clock {
    pub(super) fn new() -> Self {
        Self(Mutex::new(State {
            jobs: 0,
            running: 0,
            elapsed: Duration::ZERO,
            read_at: Instant::now(),
        }))
    }

    pub(super) fn count_job(&self) -> Counted<'_> {
        self.brought_up_to_date().jobs += 1;
        Counted(self)
    }

    pub(super) fn start(&self) {
        self.brought_up_to_date().running += 1;
    }

    pub(super) fn stop(&self) {
        self.brought_up_to_date().running -= 1;
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.brought_up_to_date().elapsed
    }

    fn brought_up_to_date(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.lock();
        let State { jobs, running, elapsed, read_at } = &mut *state;
        let now = Instant::now();
        // A job that is cancelled runs on for a moment.
        *elapsed += (now - *read_at) * *running / (*jobs).max(*running).max(1);
        *read_at = now;
        state
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.brought_up_to_date().jobs -= 1;
    }
}

pub(super) fn out_of_time(limit: Duration) -> Error {
    Error::past(Limit::QueryTime(limit), None, "the query needs more computing time")
}
