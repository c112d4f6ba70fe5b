//! Runs the jobs that [`Lanes`] gives a turn, on as many threads as that takes.
//!
//! A job that loses its turn pauses its thread at its next check. Its successor does not wait for
//! that, and starts at once on another. Jobs reach threads directly, not through their callers, so
//! a caller that is no longer polled can't hold up the rest.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{
    accounts::next_number,
    caller::Query,
    clock::Clock,
    forecasts::Forecast,
    lanes::{Lanes, Rank, lane_for},
};
use crate::error::{Error, ErrorKind, Result};

/// How long a thread that is not needed for a core stays for the next job.
const LINGER: Duration = Duration::from_secs(5);
/// So many jobs in a lane may be paused behind those that could have a turn.
const MOST_PAUSED: usize = 2;

/// Computes, and returns what hands the result over.
pub(super) type Work = Box<dyn FnOnce(&Turn) -> Delivery + Send>;
pub(super) type Delivery = Box<dyn FnOnce()>;

pub(super) struct Scheduler {
    cores: usize,
    queue_size: usize,
    queue_timeout: Duration,
    /// Whether its threads have a low priority.
    yields: AtomicBool,
    state: Mutex<State>,
    work_added: Condvar,
}

struct State {
    /// Each job with its work, until that starts.
    lanes: Lanes<(Arc<Job>, Option<Work>)>,
    /// Jobs that have got their first turn, and that no thread has taken yet.
    starting: VecDeque<(Arc<Job>, Work)>,
    threads: usize,
    /// Threads that have no job, and how many of them are asleep.
    free_threads: usize,
    asleep: usize,
    is_closed: bool,
}

pub(super) struct Job {
    rank: Rank,
    query: Arc<Query>,
    deadline: Option<Instant>,
    forecast: Forecast,
    has_turn: AtomicBool,
    is_cancelled: AtomicBool,
    woken: Condvar,
}

/// How busy a pool is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Load {
    pub(crate) running: usize,
    pub(crate) queued: usize,
}

/// Why a job must stop before its end.
#[derive(Clone, Debug)]
pub(super) enum Stop {
    /// Its lane is crowded, so it should free its thread and memory, and queue again.
    Crowded,
    /// It should do the same, and come back with at least so many bytes.
    ShortOfMemory(usize),
    Failed(Error),
}

impl Job {
    pub(super) fn new(query: Arc<Query>, deadline: Option<Instant>, forecast: Forecast) -> Self {
        Self {
            rank: [query.seniority, next_number()],
            query,
            deadline,
            forecast,
            has_turn: AtomicBool::new(false),
            is_cancelled: AtomicBool::new(false),
            woken: Condvar::new(),
        }
    }

    /// Its lane, by its query's time so far and, once that is past the doubted lanes, by its forecast.
    fn lane(&self, used: Duration) -> usize {
        match lane_for(self.query.clock.elapsed().max(used)) {
            lane if lane < self.forecast.doubted_lanes => lane,
            lane => lane.max(lane_for(self.forecast.least)),
        }
    }

    /// How long it can wait and still finish in time, if it has `used` so much.
    fn slack(&self, lane: usize, used: Duration, now: Instant) -> Duration {
        let is_doubted = lane < self.forecast.doubted_lanes;
        let needed = if is_doubted { used } else { self.forecast.allowance() };
        self.deadline.map_or(Duration::MAX, |deadline| {
            deadline.saturating_duration_since(now).saturating_sub(needed.saturating_sub(used))
        })
    }
}

impl Scheduler {
    pub(super) fn new(cores: usize, queue_size: usize, queue_timeout: Duration) -> Arc<Self> {
        // Shares of time are worked out in 32 bits.
        let cores = cores.min(u16::MAX.into());
        let state = Mutex::new(State {
            lanes: Lanes::new(cores, Instant::now()),
            starting: VecDeque::new(),
            threads: 0,
            free_threads: 0,
            asleep: 0,
            is_closed: false,
        });
        Arc::new(Self {
            cores,
            queue_size,
            queue_timeout,
            yields: false.into(),
            state,
            work_added: Condvar::new(),
        })
    }

    pub(super) fn yield_to_network_threads(&self) {
        self.yields.store(true, Relaxed);
    }

    pub(super) fn load(&self) -> Load {
        let lanes = &self.state.lock().lanes;
        Load { running: lanes.turns(), queued: lanes.len() - lanes.turns() }
    }

    /// Queues a job, unless its lane is full or too slow for it.
    pub(super) fn submit(self: &Arc<Self>, job: Job, work: Work) -> Result<Ticket<'_>> {
        let job = Arc::new(job);
        let lane = job.lane(Duration::ZERO);
        let mut state = self.state.lock();
        let now = Instant::now();
        let at = state.lanes.position_in(lane, job.rank);
        let wait = state.lanes.wait_at(at);
        let slack = job.slack(lane, Duration::ZERO, now);
        if at.ahead >= self.cores.saturating_add(self.queue_size) {
            return Err(Error::busy("the server's work queue is full", wait));
        }
        // The margin keeps jobs from starting at the last moment, when any delay wastes them.
        if wait * 5 / 4 > slack {
            return Err(too_late(wait));
        }
        if wait > self.queue_timeout {
            return Err(Error::busy("the query would wait too long for its turn", wait));
        }
        state.lanes.insert(at, job.rank, job.forecast.mean, (Arc::clone(&job), Some(work)));
        self.deal(&mut state);
        Ok(Ticket { scheduler: self, job, patience: slack.min(self.queue_timeout) })
    }

    /// Lets the threads end once they have no work.
    pub(super) fn close(&self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        state.asleep -= self.work_added.notify_all();
    }

    fn deal(self: &Arc<Self>, state: &mut State) {
        let State { lanes, starting, .. } = state;
        lanes.deal(Instant::now(), |(job, work), has_turn| {
            job.has_turn.store(has_turn, Relaxed);
            if has_turn {
                starting.extend(work.take().map(|work| (Arc::clone(job), work)));
                job.woken.notify_one();
            }
        });
        while state.starting.len() > state.free_threads - state.asleep {
            if self.work_added.notify_one() {
                state.asleep -= 1;
                continue;
            }
            let scheduler = Arc::clone(self);
            let thread = std::thread::Builder::new().name("knight-compute".into());
            if let Err(error) = thread.spawn(move || scheduler.work()) {
                // Its caller gives up on a job that no thread has taken.
                return tracing::warn!(%error, "can't start a thread");
            }
            state.threads += 1;
            state.free_threads += 1;
        }
    }

    fn work(self: Arc<Self>) {
        let mut has_yielded = false;
        let mut state = self.state.lock();
        while let Some((job, work)) = self.next_job(&mut state) {
            state.free_threads -= 1;
            let turn = Turn { scheduler: Arc::clone(&self), job };
            let deliver = MutexGuard::unlocked(&mut state, || {
                if !has_yielded && self.yields.load(Relaxed) {
                    lower_priority();
                    has_yielded = true;
                }
                work(&turn)
            });
            // Before the delivery, so that the caller's next job finds a core and this thread free.
            state.free_threads += 1;
            state.lanes.remove(turn.job.rank);
            self.deal(&mut state);
            MutexGuard::unlocked(&mut state, deliver);
        }
        state.free_threads -= 1;
        state.threads -= 1;
    }

    /// `None` once this thread should end.
    fn next_job(&self, state: &mut MutexGuard<'_, State>) -> Option<(Arc<Job>, Work)> {
        while state.starting.is_empty() && !state.is_closed {
            state.asleep += 1;
            if self.work_added.wait_for(state, LINGER).timed_out() {
                state.asleep -= 1;
                if state.threads > self.cores {
                    break;
                }
            }
        }
        state.starting.pop_front()
    }

    /// The error for a job that has waited for all of its `patience`.
    fn waited_out(&self, patience: Duration, wait: Duration) -> Error {
        if patience < self.queue_timeout {
            return too_late(wait);
        }
        Error::busy("the query waited too long for its turn", wait)
    }
}

/// Of this thread alone.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    {
        // The main thread's, since this one may have been started by another compute thread.
        let main = rustix::process::getpriority_process(Some(rustix::process::getpid()));
        _ = rustix::process::setpriority_process(None, main.unwrap_or(0) + 10);
    }
}

/// A running job's side of the scheduler.
#[derive(Clone)]
pub(super) struct Turn {
    scheduler: Arc<Scheduler>,
    job: Arc<Job>,
}

impl Turn {
    pub(super) fn clock(&self) -> &Clock {
        &self.job.query.clock
    }

    pub(super) fn is_lost(&self) -> bool {
        !self.job.has_turn.load(Relaxed) || self.job.is_cancelled.load(Relaxed)
    }

    /// Moves a job that has `used` so much to its lane, and blocks until it has a turn there.
    pub(super) fn renew(&self, used: Duration) -> Result<(), Stop> {
        let Self { scheduler, job } = self;
        let lane = job.lane(used);
        let mut state = scheduler.state.lock();
        state.lanes.remove(job.rank);
        job.has_turn.store(false, Relaxed);
        let at = state.lanes.position_in(lane, job.rank);
        let left = job.forecast.mean.saturating_sub(used);
        state.lanes.insert(at, job.rank, left, (Arc::clone(job), None));
        scheduler.deal(&mut state);
        if at.ahead >= scheduler.cores + MOST_PAUSED.min(scheduler.queue_size) {
            return Err(Stop::Crowded);
        }
        self.pause(&mut state, job.slack(lane, used, Instant::now())).map_err(Stop::Failed)
    }

    fn pause(&self, state: &mut MutexGuard<'_, State>, slack: Duration) -> Result<()> {
        let Self { scheduler, job } = self;
        let mut patience = slack.min(scheduler.queue_timeout);
        loop {
            let is_paused =
                |_: &mut State| !job.has_turn.load(Relaxed) && !job.is_cancelled.load(Relaxed);
            job.woken.wait_while_for(state, is_paused, patience);
            if job.is_cancelled.load(Relaxed) {
                return Err(Error::new(ErrorKind::Cancelled, "the query was cancelled"));
            }
            if job.has_turn.load(Relaxed) {
                return Ok(());
            }
            // At the head of its lane it only waits for the lane's share, and must get to finish.
            if let Some(at) = state.lanes.find(job.rank).filter(|at| at.ahead >= scheduler.cores) {
                return Err(scheduler.waited_out(patience, state.lanes.wait_at(at)));
            }
            patience = scheduler.queue_timeout.max(LINGER);
        }
    }
}

/// A caller's claim on a job. Dropping it cancels the job.
pub(super) struct Ticket<'a> {
    scheduler: &'a Arc<Scheduler>,
    job: Arc<Job>,
    /// How long the job may wait for its first turn.
    pub(super) patience: Duration,
}

impl Ticket<'_> {
    /// For when its patience has run out: fails if the job has yet to get a turn, and drops it.
    pub(super) fn check_started(&self) -> Result<()> {
        let is_untaken = self.patience >= self.scheduler.queue_timeout;
        match self.withdraw(is_untaken) {
            Some(wait) => Err(self.scheduler.waited_out(self.patience, wait)),
            None => Ok(()),
        }
    }

    /// Takes the job out if it has had no turn or, with `even_untaken`, no thread. Returns how much
    /// longer it would have waited.
    fn withdraw(&self, even_untaken: bool) -> Option<Duration> {
        let mut state = self.scheduler.state.lock();
        let at = state.lanes.find(self.job.rank)?;
        let untaken = state.starting.iter().position(|(job, _)| Arc::ptr_eq(job, &self.job));
        let untaken = untaken.filter(|_| even_untaken).and_then(|at| state.starting.remove(at));
        if untaken.is_none() && state.lanes.job(at).1.is_none() {
            return None;
        }
        let wait = state.lanes.wait_at(at);
        let _work = state.lanes.remove(self.job.rank);
        self.scheduler.deal(&mut state);
        drop(state);
        Some(wait)
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.job.is_cancelled.store(true, Relaxed);
        // That takes the lock, after which a paused job is either asleep or will see the flag.
        self.withdraw(true);
        self.job.woken.notify_one();
    }
}

fn too_late(wait: Duration) -> Error {
    Error::busy("the server is too busy to answer before the deadline", wait)
}
