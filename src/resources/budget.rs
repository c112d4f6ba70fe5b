//! What one computation may spend.

use std::{
    cell::{Cell, OnceCell},
    sync::Arc,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;

use super::{
    accounts::{Account, MemoryPool, Reservation},
    clock::out_of_time,
    lanes::SLICE,
    scheduler::{Stop, Turn},
};
use crate::error::{Error, Result};

/// Steps between looks at the clock. A step is a few nanoseconds up to a microsecond.
const STEPS_PER_CHECK: usize = 1 << 14;

/// A computation's time limit, turn on a core, cancellation and memory allowance.
///
/// A caller's deadline arrives as cancellation: its future is dropped when the deadline passes.
/// Any use may block the thread while other work has its turn, so hold no lock across one.
pub(crate) struct Budget {
    /// `None` on the caller's thread.
    turn: Option<Turn>,
    slice_began: Cell<Instant>,
    used_before: Cell<Duration>,
    /// The thread's processor time when it was last read, and how much of it is this computation's.
    processor_read_at: Cell<Option<Duration>>,
    processor_time: Cell<Duration>,
    /// In processor time, so that other programs on the machine don't use it up.
    time_limit: Duration,
    account: Arc<Account>,
    /// Once this is set, every check fails.
    stop: OnceCell<Stop>,
    unchecked_steps: Cell<usize>,
}

impl Budget {
    /// Starts with `claim`, which stays its own however often it is freed and used again.
    pub(super) fn new(turn: Option<Turn>, time_limit: Duration, claim: Reservation) -> Self {
        let account = Arc::clone(claim.account());
        if claim.bytes() > 0 {
            account.raise_floor();
        }
        Self {
            // That takes a system call, which quick work on the caller's thread can't afford.
            processor_read_at: Cell::new(turn.as_ref().map(|_| ThreadTime::now().as_duration())),
            processor_time: Cell::default(),
            turn,
            slice_began: Cell::new(Instant::now()),
            used_before: Cell::default(),
            time_limit,
            account,
            stop: OnceCell::new(),
            unchecked_steps: Cell::new(0),
        }
    }

    /// For work that shares neither its thread nor its memory.
    pub(crate) fn apart(time_limit: Duration, bytes: usize) -> Self {
        Self::new(
            None,
            time_limit,
            MemoryPool::new(bytes).account(Vec::new(), None).empty_reservation(),
        )
    }

    #[cfg(test)]
    pub(crate) fn ample() -> Self {
        Self::apart(Duration::from_secs(600), 1 << 32)
    }

    /// Counts work done, and fails once the computation should stop.
    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Result<()> {
        let steps = self.unchecked_steps.get().saturating_add(steps);
        self.unchecked_steps.set(steps);
        if steps < STEPS_PER_CHECK { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&self) -> Result<()> {
        self.unchecked_steps.set(0);
        if let Some(stop) = self.stop.get() {
            return Err(self.stop_for(stop.clone()));
        }
        let used = self.used();
        if used > self.time_limit && self.count_processor_time() > self.time_limit {
            return Err(out_of_time(self.time_limit));
        }
        match &self.turn {
            Some(turn) if turn.is_lost() || used - self.used_before.get() >= SLICE => {
                self.count_processor_time();
                let renewed = turn.renew(used);
                self.used_before.set(used);
                self.slice_began.set(Instant::now());
                renewed.map_err(|stop| self.stop_for(stop))
            }
            _ => Ok(()),
        }
    }

    /// Brings it up to date, on its query's clock too.
    fn count_processor_time(&self) -> Duration {
        let now = ThreadTime::now().as_duration();
        let more = now.saturating_sub(self.processor_read_at.replace(Some(now)).unwrap_or(now));
        if let Some(turn) = &self.turn {
            turn.clock().add(more);
        }
        self.processor_time.update(|time| time + more);
        self.processor_time.get()
    }

    pub(crate) fn time_limit(&self) -> Duration {
        self.time_limit
    }

    /// How long it has had a turn, by the wall clock, which is what others wait for.
    pub(super) fn used(&self) -> Duration {
        self.used_before.get() + self.slice_began.get().elapsed()
    }

    /// Why it was stopped from outside, if it was.
    pub(super) fn stop(&self) -> Option<&Stop> {
        self.stop.get()
    }

    /// The error that unwinds the computation.
    fn stop_for(&self, stop: Stop) -> Error {
        match self.stop.get_or_init(|| stop) {
            Stop::Failed(error) => error.clone(),
            _ => Error::busy("the query had to make way for others", Duration::ZERO),
        }
    }

    /// Borrows at once about all that will be needed, so that queries take turns instead of each
    /// getting a part of it.
    pub(crate) fn expect(&self, bytes: usize) -> Result<()> {
        let _all = self.reserve(bytes.min(self.account.room()))?;
        self.account.raise_floor();
        Ok(())
    }

    /// Fails if `bytes` more could never be had.
    pub(crate) fn check_room(&self, bytes: usize) -> Result<()> {
        self.account.check_room(bytes)
    }

    /// Borrows memory that the computation can do without, if it is free now.
    pub(crate) fn try_reserve(&self, bytes: usize) -> Option<Reservation> {
        self.account.try_borrow(bytes)
    }

    /// Borrows memory, to be allocated after this returns.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<Reservation> {
        let mut reservation = self.account.empty_reservation();
        self.grow(&mut reservation, bytes)?;
        Ok(reservation)
    }

    /// Grows a reservation to at least `bytes`. If other work has them, the computation fails, to
    /// start again once they are free: so none waits for memory while it holds some.
    pub(crate) fn grow(&self, reservation: &mut Reservation, bytes: usize) -> Result<()> {
        if reservation.try_grow_to(bytes)? {
            return Ok(());
        }
        let held = self.account.held();
        let more = bytes - reservation.bytes();
        // What has grown may grow on, and should not have to start again for each step.
        let to_grow = held.min(self.account.room_beside_calls().saturating_sub(more) / 2);
        Err(self.stop_for(Stop::ShortOfMemory(held + more + to_grow)))
    }

    /// For a structure that keeps growing: grows in strides, so that most calls cost a comparison.
    #[inline]
    pub(crate) fn track(&self, reservation: &mut Reservation, bytes: usize) -> Result<()> {
        if bytes <= reservation.bytes() {
            return Ok(());
        }
        self.grow(reservation, bytes + bytes / 16)
    }
}

impl Drop for Budget {
    fn drop(&mut self) {
        if self.turn.is_some() {
            self.count_processor_time();
        }
        self.account.drop_floor();
    }
}
