//! How long a query has computed.

use std::time::Duration;

use parking_lot::Mutex;

use crate::{error::Error, limits::Limit};

/// The processor time of a query's jobs. Those that are under way together count as if each had a
/// core, so that it shows about what an idle server would have taken.
#[derive(Debug, Default)]
pub(super) struct Clock(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    jobs: u32,
    elapsed: Duration,
}

/// Counts a job, running or not, until it is dropped.
pub(super) struct Counted<'a>(&'a Clock);

impl Clock {
    pub(super) fn count_job(&self) -> Counted<'_> {
        self.0.lock().jobs += 1;
        Counted(self)
    }

    pub(super) fn add(&self, processor_time: Duration) {
        let State { jobs, elapsed } = &mut *self.0.lock();
        // A job that is cancelled runs on for a moment.
        *elapsed += processor_time / (*jobs).max(1);
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.0.lock().elapsed
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.0.lock().jobs -= 1;
    }
}

pub(super) fn out_of_time(limit: Duration) -> Error {
    Error::past(Limit::QueryTime(limit), None, "the query needs more computing time")
}
