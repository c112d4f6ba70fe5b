//! The memory that connections, calls and their messages may take.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::accounts::{MemoryPool, Reservation, out_of_memory};
use crate::{
    error::Result,
    limits::{KIB, MIB},
};

// The headroom is 38 of the 128 MiB that the server may take beyond its cache and work memory. The
// rest is for code, stacks, and what the allocator has not given back yet.
const SMALL_HEADROOM: usize = 20 * MIB;
const LARGE_HEADROOM: usize = 16 * MIB;
const HEALTH_HEADROOM: usize = 2 * MIB;
/// Enough for a connection, a unary call or an idle stream.
const SMALL_LOAN: usize = 128 * KIB;
/// Up to this, a reply fits the codec's first buffer, which every call is charged for.
const SMALL_REPLY: usize = 4 * KIB;

/// Lends from a little headroom first, so that searches which fill the work memory don't shut out
/// cached answers, and from the work memory after that.
#[derive(Debug)]
pub(crate) struct Quota {
    /// Kept apart, so that large messages and streams don't shut out small calls either.
    small: Arc<MemoryPool>,
    large: Arc<MemoryPool>,
    health: Arc<MemoryPool>,
    work: Arc<MemoryPool>,
    patience: Duration,
}

impl Quota {
    pub(crate) fn new(work: Arc<MemoryPool>, patience: Duration) -> Arc<Self> {
        Arc::new(Self {
            small: MemoryPool::new(SMALL_HEADROOM),
            large: MemoryPool::new(LARGE_HEADROOM),
            health: MemoryPool::new(HEALTH_HEADROOM),
            work,
            patience,
        })
    }

    /// Leaves a quarter of the work memory, or calls could starve the searches that they wait for.
    pub(crate) fn lend_now(&self, bytes: usize) -> Result<Reservation> {
        let headroom = if bytes <= SMALL_LOAN { &self.small } else { &self.large };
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
    quota: Arc<Quota>,
    _entry: Reservation,
    more: Mutex<Vec<Reservation>>,
}

impl CallMemory {
    /// `entry` covers the call itself, and small messages.
    pub(crate) fn new(quota: Arc<Quota>, entry: Reservation) -> Self {
        Self(Some(Arc::new(Charges { quota, _entry: entry, more: Mutex::default() })))
    }

    /// Borrows `bytes` for the rest of the call.
    pub(crate) async fn hold(&self, bytes: usize) -> Result<()> {
        if let Some(charges) = self.0.as_ref().filter(|_| bytes > SMALL_REPLY) {
            self.keep(charges.quota.lend(bytes).await?);
        }
        Ok(())
    }

    pub(crate) fn keep(&self, reservation: Reservation) {
        if let Some(charges) = self.0.as_ref().filter(|_| reservation.bytes() > 0) {
            charges.more.lock().push(reservation);
        }
    }
}
