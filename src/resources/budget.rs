//! What one computation may spend.

use std::{
    cell::{Cell, RefCell},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::accounts::{Account, RECHECK, Reservation, out_of_memory};
use crate::{
    error::{Error, ErrorKind, Result},
    limits::Limit,
};

/// Steps between looks at the clock. A step is a few nanoseconds up to a microsecond.
const STEPS_PER_CHECK: usize = 1 << 14;

/// A computation's time limit, cancellation and memory allowance.
///
/// A caller's deadline arrives as cancellation: its future is dropped when the deadline passes.
#[derive(Debug)]
pub(crate) struct Budget {
    started: Instant,
    time_limit: Duration,
    cancelled: Arc<AtomicBool>,
    account: Arc<Account>,
    /// Borrowed ahead of need.
    spare: RefCell<Reservation>,
    memory_patience: Duration,
    unchecked_steps: Cell<usize>,
}

impl Budget {
    pub(crate) fn new(
        time_limit: Duration,
        cancelled: Arc<AtomicBool>,
        account: Arc<Account>,
        memory_patience: Duration,
    ) -> Self {
        let started = Instant::now();
        let unchecked_steps = Cell::new(0);
        let spare = RefCell::new(account.empty_reservation());
        Self { started, time_limit, cancelled, account, spare, memory_patience, unchecked_steps }
    }

    #[cfg(test)]
    pub(crate) fn ample() -> Self {
        let account = super::accounts::MemoryPool::new(1 << 32).account();
        Self::new(Duration::from_secs(600), Arc::default(), account, Duration::ZERO)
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
        if self.cancelled.load(Relaxed) {
            Err(Error::new(ErrorKind::Cancelled, "the query was cancelled"))
        } else if self.started.elapsed() > self.time_limit {
            Err(out_of_time(self.time_limit))
        } else {
            Ok(())
        }
    }

    /// Borrows at once about all that will be needed, so that queries take turns instead of each
    /// getting a part of it.
    pub(crate) fn expect(&self, bytes: usize) -> Result<()> {
        self.spare.borrow_mut().shrink_to(0);
        self.spare.replace(self.reserve(bytes.min(self.account.room()))?);
        Ok(())
    }

    /// Keeps memory that has been freed for this computation's next need.
    pub(crate) fn reuse(&self, mut freed: Reservation) {
        self.spare.borrow_mut().draw_from(&mut freed, usize::MAX);
    }

    /// Borrows memory that the computation can do without, if it is free now.
    pub(crate) fn try_reserve(&self, bytes: usize) -> Option<Reservation> {
        let mut reservation = self.account.empty_reservation();
        (reservation.try_grow_to(bytes, Duration::ZERO) == Ok(true)).then_some(reservation)
    }

    /// Borrows memory, to be allocated after this returns.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<Reservation> {
        let mut reservation = self.account.empty_reservation();
        self.grow(&mut reservation, bytes)?;
        Ok(reservation)
    }

    /// Grows a reservation to at least `bytes`, waiting a bounded time for other work to end.
    pub(crate) fn grow(&self, reservation: &mut Reservation, bytes: usize) -> Result<()> {
        reservation.draw_from(&mut self.spare.borrow_mut(), bytes);
        if reservation.try_grow_to(bytes, Duration::ZERO)? {
            return Ok(());
        }
        let holds_some = self.account.held() > 0;
        let _leave = holds_some
            .then(|| self.account.hold_and_wait().ok_or_else(out_of_memory))
            .transpose()?;
        let began = Instant::now();
        while !reservation.try_grow_to(bytes, RECHECK)? {
            self.check()?;
            if began.elapsed() >= self.memory_patience {
                return Err(out_of_memory());
            }
        }
        Ok(())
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

pub(crate) fn out_of_time(limit: Duration) -> Error {
    Error::past(Limit::QueryTime(limit), None, "the query needs more computing time")
}
