//! Charges connections, calls and their messages to memory pools.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tonic::Request;

use crate::{
    error::Result,
    limits::{KIB, MIB},
    memory::{MemoryPool, Reservation, out_of_memory},
    solver::Solver,
};

/// Lends from a little headroom first, so that searches which fill the work memory don't shut out
/// cached answers, and from the work memory after that.
#[derive(Debug)]
pub(crate) struct Lender {
    /// Kept apart, so that large messages and streams don't shut out small calls either.
    small: Arc<MemoryPool>,
    large: Arc<MemoryPool>,
    health: Arc<MemoryPool>,
    work: Arc<MemoryPool>,
    patience: Duration,
}

impl Lender {
    pub(crate) fn new(solver: &Solver) -> Arc<Self> {
        Arc::new(Self {
            small: MemoryPool::new(20 * MIB),
            large: MemoryPool::new(16 * MIB),
            health: MemoryPool::new(2 * MIB),
            work: Arc::clone(solver.work_memory()),
            patience: solver.options().queue_timeout,
        })
    }

    /// Leaves a quarter of the work memory, or calls could starve the searches that they wait for.
    pub(crate) fn lend_now(&self, bytes: usize) -> Result<Reservation> {
        let headroom = if bytes <= 128 * KIB { &self.small } else { &self.large };
        let has_room = || self.work.used() + bytes <= self.work.capacity() / 4 * 3;
        let from_work = || has_room().then(|| self.work.try_borrow(bytes))?;
        headroom.try_borrow(bytes).or_else(from_work).ok_or_else(out_of_memory)
    }

    /// Health checks have a little of their own, for when all else is taken.
    pub(crate) fn lend_to_health(&self, bytes: usize) -> Result<Reservation> {
        self.lend_now(bytes).or_else(|error| self.health.try_borrow(bytes).ok_or(error))
    }

    pub(crate) async fn lend(&self, bytes: usize) -> Result<Reservation> {
        match self.lend_now(bytes) {
            Ok(reservation) => Ok(reservation),
            Err(_) => self.work.borrow(bytes, self.patience).await,
        }
    }

    pub(crate) fn could_lend(&self, bytes: usize) -> bool {
        bytes <= self.work.capacity()
    }

    pub(crate) fn headroom_used(&self) -> usize {
        self.small.used() + self.large.used() + self.health.used()
    }
}

/// The memory of one call, which is given back once its last byte has been sent.
///
/// The default, for calls made in process, charges nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallMemory(Option<Arc<Charges>>);

#[derive(Debug)]
struct Charges {
    lender: Arc<Lender>,
    _entry: Reservation,
    more: Mutex<Vec<Reservation>>,
}

impl CallMemory {
    /// `entry` covers the call itself, and small messages.
    pub(crate) fn new(lender: Arc<Lender>, entry: Reservation) -> Self {
        Self(Some(Arc::new(Charges { lender, _entry: entry, more: Mutex::default() })))
    }

    pub(super) fn of<T>(request: &Request<T>) -> Self {
        request.extensions().get().cloned().unwrap_or_default()
    }

    /// Borrows `bytes` for the rest of the call.
    pub(crate) async fn hold(&self, bytes: usize) -> Result<()> {
        if let Some(charges) = self.0.as_ref().filter(|_| bytes > 4 * KIB) {
            self.keep(charges.lender.lend(bytes).await?);
        }
        Ok(())
    }

    pub(crate) fn keep(&self, reservation: Reservation) {
        if let Some(charges) = self.0.as_ref().filter(|_| reservation.bytes() > 0) {
            charges.more.lock().push(reservation);
        }
    }
}
