//! How long a job will take, from how long the last few of its kind did.
//!
//! Forecasts decide only when a job runs and whether a busy server takes it, never its result.
//! A job that is refused teaches nothing, so now and then one is run as if it had no forecast.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use hashlink::LruCache;
use parking_lot::Mutex;

use super::lanes::{LANE_TIMES, LANES, lane_for};

const MOST_KINDS: usize = 512;
const REMEMBERED: usize = 8;
/// A kind earns a doubt in a lane in so many times the lane's length, which bounds what they waste.
const DOUBT_INTERVAL: u32 = 20;
/// How many it can save up beyond one, so that a few long jobs leave some for a quick one.
const SAVED_DOUBTS: u32 = 3;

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
    /// In so many of the first lanes, the job runs as if it had no forecast.
    pub(super) doubted_lanes: usize,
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
    /// A token bucket for each lane but the last, as the time at which it will be full again.
    doubts: [Instant; LANES - 1],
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
        let least = history.times.iter().min().copied().unwrap_or_default();
        let mut doubted_lanes = 0;
        for (full_at, time) in history.doubts.iter_mut().zip(LANE_TIMES).take(lane_for(least) + 1) {
            let interval = DOUBT_INTERVAL * time;
            if *full_at > now + SAVED_DOUBTS * interval {
                break;
            }
            *full_at = now.max(*full_at) + interval;
            doubted_lanes += 1;
        }
        Forecast { least, mean: history.mean(), doubted_lanes }
    }

    /// The time of a job that was cut short counts only if it shows the forecast to be too low.
    pub(super) fn record(&self, kind: Kind, time: Duration, is_whole: bool) {
        let mut kinds = self.0.lock();
        let Some(history) = kinds.get_mut(&kind) else {
            kinds.insert(
                kind,
                History { times: [time].into(), doubts: [Instant::now(); LANES - 1] },
            );
            return;
        };
        if is_whole || time > history.mean() {
            history.times.truncate(REMEMBERED - 1);
            history.times.push_front(time);
        }
    }
}
