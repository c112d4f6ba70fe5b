//! Which jobs have a turn on a core. It is told the time, and knows nothing of threads.
//!
//! A job moves down the lanes as it uses time. Lanes that have work get equal shares of the cores,
//! so short jobs pass long ones and long ones still finish. Within a lane the oldest go first, and
//! keep their turns, so that few jobs are half done at once.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

/// A job is in the first lane whose time it has not used up.
pub(super) const LANE_TIMES: [Duration; LANES] =
    [SLICE, Duration::from_millis(100), Duration::from_secs(2), Duration::MAX];
pub(super) const LANES: usize = 4;
const QUICK: usize = 0;
/// How often the turns are dealt afresh.
pub(super) const SLICE: Duration = Duration::from_millis(5);
/// The most slices on each core that a lane saves up while it leaves its share unused.
const SAVED_SLICES: u32 = 4;

/// A job's query's number, then its own.
pub(super) type Rank = [u64; 2];

pub(super) struct Lanes<T> {
    cores: usize,
    lanes: [Lane<T>; LANES],
    dealt_at: Instant,
}

struct Lane<T> {
    /// By rank.
    entries: VecDeque<Entry<T>>,
    turns: u32,
    served: Duration,
}

struct Entry<T> {
    rank: Rank,
    /// The time that it is likely to need still.
    left: Duration,
    has_turn: bool,
    job: T,
}

/// Where a job is, or would be.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) lane: usize,
    /// How many jobs in that lane go before it.
    pub(super) ahead: usize,
}

pub(super) fn lane_for(time: Duration) -> usize {
    LANE_TIMES[..LANES - 1].partition_point(|&most| most <= time)
}

impl<T> Lanes<T> {
    pub(super) fn new(cores: usize, now: Instant) -> Self {
        let lane = |_| Lane { entries: VecDeque::new(), turns: 0, served: Duration::ZERO };
        Self { cores, lanes: std::array::from_fn(lane), dealt_at: now }
    }

    pub(super) fn len(&self) -> usize {
        self.lanes.iter().map(|lane| lane.entries.len()).sum()
    }

    pub(super) fn turns(&self) -> usize {
        self.lanes.iter().map(|lane| lane.turns as usize).sum()
    }

    pub(super) fn position_in(&self, lane: usize, rank: Rank) -> Position {
        let ahead = self.lanes[lane].entries.partition_point(|entry| entry.rank < rank);
        Position { lane, ahead }
    }

    pub(super) fn find(&self, rank: Rank) -> Option<Position> {
        (0..LANES).map(|lane| self.position_in(lane, rank)).find(|at| {
            self.lanes[at.lane].entries.get(at.ahead).is_some_and(|entry| entry.rank == rank)
        })
    }

    pub(super) fn job(&self, at: Position) -> &T {
        &self.lanes[at.lane].entries[at.ahead].job
    }

    /// About how long a job would wait there.
    pub(super) fn wait_at(&self, at: Position) -> Duration {
        if at.ahead < self.cores {
            return Duration::ZERO;
        }
        let ahead = self.lanes[at.lane].entries.iter().take(at.ahead);
        let work: Duration = ahead.map(|entry| entry.left.min(LANE_TIMES[at.lane])).sum();
        // The quick lane is seldom busy for long enough to count.
        let shares = |&lane: &usize| {
            lane == at.lane || (lane != QUICK && !self.lanes[lane].entries.is_empty())
        };
        work * (0..LANES).filter(shares).count() as u32 / self.cores as u32
    }

    /// The job has no turn until the next [`Self::deal`], which must follow each change.
    pub(super) fn insert(&mut self, at: Position, rank: Rank, left: Duration, job: T) {
        self.lanes[at.lane].entries.insert(at.ahead, Entry { rank, left, has_turn: false, job });
    }

    pub(super) fn remove(&mut self, rank: Rank) -> Option<T> {
        let at = self.find(rank)?;
        self.lanes[at.lane].entries.remove(at.ahead).map(|entry| entry.job)
    }

    /// Deals the turns, and tells `changed` of each job that gains or loses one.
    pub(super) fn deal(&mut self, now: Instant, mut changed: impl FnMut(&mut T, bool)) {
        self.count_service(now);
        for _ in 0..self.cores {
            let with_work =
                self.lanes.iter_mut().filter(|lane| (lane.turns as usize) < lane.entries.len());
            let Some(lane) = with_work.min_by_key(|lane| lane.served + SLICE * lane.turns) else {
                break;
            };
            lane.turns += 1;
        }
        for lane in &mut self.lanes {
            // An insertion may have pushed a job with a turn one place further back.
            for (ahead, entry) in lane.entries.iter_mut().enumerate().take(self.cores + 1) {
                let has_turn = ahead < lane.turns as usize;
                if std::mem::replace(&mut entry.has_turn, has_turn) != has_turn {
                    changed(&mut entry.job, has_turn);
                }
            }
        }
    }

    /// Takes back all turns, and notes how long each lane had them.
    fn count_service(&mut self, now: Instant) {
        let elapsed = now.saturating_duration_since(std::mem::replace(&mut self.dealt_at, now));
        for lane in &mut self.lanes {
            lane.served += elapsed * std::mem::take(&mut lane.turns);
        }
        let most = self.lanes.iter().map(|lane| lane.served).max().unwrap_or_default();
        let least = most.saturating_sub(SLICE * SAVED_SLICES * self.cores as u32);
        self.lanes.iter_mut().for_each(|lane| lane.served = lane.served.max(least));
    }
}
