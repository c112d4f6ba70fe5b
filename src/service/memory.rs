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
    work: Arc<MemoryPool>,
    patience: Duration,
}

impl Lender {
    pub(crate) fn new(solver: &Solver) -> Arc<Self> {
        Arc::new(Self {
            small: MemoryPool::new(32 * MIB),
            large: MemoryPool::new(24 * MIB),
            work: Arc::clone(solver.work_memory()),
            patience: solver.options().queue_timeout,
        })
    }

    pub(crate) fn lend_now(&self, bytes: usize) -> Result<Reservation> {
        let headroom = if bytes <= 64 * KIB { &self.small } else { &self.large };
        headroom.try_borrow(bytes).or_else(|| self.work.try_borrow(bytes)).ok_or_else(out_of_memory)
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
        self.small.used() + self.large.used()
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
