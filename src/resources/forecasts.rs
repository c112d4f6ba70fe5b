//! How long a job will take, from how long the last few of its kind did.
//!
//! Forecasts decide only when a job runs and whether a busy server takes it, never its result.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use hashlink::LruCache;
use parking_lot::Mutex;

const MOST_KINDS: usize = 512;
const REMEMBERED: usize = 8;
/// So often, a job is not taken to be as long as its kind, in case it is quick.
const BETWEEN_DOUBTS: Duration = Duration::from_millis(100);

/// Jobs that are likely to take about as long as each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    name: &'static str,
    magnitudes: [u32; 2],
}

impl Kind {
    /// `sizes` are what the time mostly depends on. Those within a factor of two may count as alike.
    pub(crate) fn new(name: &'static str, sizes: [u64; 2]) -> Self {
        Self { name, magnitudes: sizes.map(u64::leading_zeros) }
    }
}

/// The default is that of a kind which is new.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Forecast {
    pub(super) least: Duration,
    pub(super) mean: Duration,
    /// Whether the job should start as a quick one all the same.
    pub(super) is_doubted: bool,
}

impl Forecast {
    /// The time to allow for it before a deadline. A few long ones of its kind don't raise this much.
    pub(super) fn allowance(&self) -> Duration {
        self.mean.min(2 * self.least) * 5 / 4
    }
}

pub(super) struct Forecasts(Mutex<LruCache<Kind, History, foldhash::fast::RandomState>>);

struct History {
    times: VecDeque<Duration>,
    next_doubt: Instant,
}

impl History {
    fn mean(&self) -> Duration {
        self.times.iter().sum::<Duration>() / self.times.len().max(1) as u32
    }
}

impl Forecasts {
    pub(super) fn new() -> Self {
        Self(Mutex::new(LruCache::with_hasher(MOST_KINDS, Default::default())))
    }

    pub(super) fn of(&self, kind: Kind, now: Instant) -> Forecast {
        let mut kinds = self.0.lock();
        let Some(history) = kinds.get_mut(&kind) else { return Forecast::default() };
        let is_doubted = now >= history.next_doubt;
        if is_doubted {
            history.next_doubt = now + BETWEEN_DOUBTS;
        }
        let least = history.times.iter().min().copied().unwrap_or_default();
        Forecast { least, mean: history.mean(), is_doubted }
    }

    /// The time of a job that was cut short counts only if it shows the forecast to be too low.
    pub(super) fn record(&self, kind: Kind, time: Duration, is_whole: bool) {
        let mut kinds = self.0.lock();
        let Some(history) = kinds.get_mut(&kind) else {
            kinds.insert(kind, History { times: [time].into(), next_doubt: Instant::now() });
            return;
        };
        if is_whole || time > history.mean() {
            history.times.truncate(REMEMBERED - 1);
            history.times.push_front(time);
        }
    }
}
