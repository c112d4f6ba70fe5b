//! Accounts for the memory of work in flight, so that its total stays bounded.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{
    error::{Error, ErrorKind, Result},
    limits::Limit,
    text::byte_size,
};

/// A fixed number of bytes that queries borrow before they allocate.
#[derive(Debug)]
pub(crate) struct MemoryPool {
    capacity: usize,
    used: Mutex<usize>,
    freed: Condvar,
    /// Taken by a query that waits for more while it holds some. Two of them could wait for each
    /// other, so a second one gives up at once, which frees what it holds.
    hold_and_wait: Mutex<()>,
}

impl MemoryPool {
    pub(crate) fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            used: Mutex::new(0),
            freed: Condvar::new(),
            hold_and_wait: Mutex::new(()),
        })
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn used(&self) -> usize {
        *self.used.lock()
    }

    /// Borrows `bytes` if they are free now.
    pub(crate) fn try_borrow(self: &Arc<Self>, bytes: usize) -> Option<Reservation> {
        let mut reservation = self.account().empty_reservation();
        let fits =
            bytes <= self.capacity && reservation.try_grow_to(bytes, Duration::ZERO) == Ok(true);
        fits.then_some(reservation)
    }

    /// Borrows `bytes`, waiting up to `patience` for them without blocking the thread.
    pub(crate) async fn borrow(
        self: &Arc<Self>,
        bytes: usize,
        patience: Duration,
    ) -> Result<Reservation> {
        let mut reservation = self.account().empty_reservation();
        let mut waited = Duration::ZERO;
        while !reservation.try_grow_to(bytes, Duration::ZERO)? {
            if waited >= patience {
                return Err(out_of_memory());
            }
            tokio::time::sleep(RECHECK).await;
            waited += RECHECK;
        }
        Ok(reservation)
    }

    /// Opens the account of one query.
    pub(crate) fn account(self: &Arc<Self>) -> Arc<Account> {
        Arc::new(Account { pool: Arc::clone(self), held: AtomicUsize::new(0) })
    }
}

/// All that one query holds, which tells "not now" from "never".
#[derive(Debug)]
pub(crate) struct Account {
    pool: Arc<MemoryPool>,
    held: AtomicUsize,
}

impl Account {
    pub(crate) fn empty_reservation(self: &Arc<Self>) -> Reservation {
        Reservation { account: Arc::clone(self), bytes: 0 }
    }

    pub(crate) fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    /// How much more would fit if this query had the pool to itself.
    pub(crate) fn room(&self) -> usize {
        self.pool.capacity.saturating_sub(self.held())
    }

    /// Leave to wait while holding memory, unless another query has it.
    pub(crate) fn hold_and_wait(&self) -> Option<MutexGuard<'_, ()>> {
        self.pool.hold_and_wait.try_lock()
    }
}

/// Borrowed bytes, given back on drop.
#[derive(Debug)]
pub(crate) struct Reservation {
    account: Arc<Account>,
    bytes: usize,
}

impl Reservation {
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Grows to at least `bytes`, blocking up to `patience` for other work to free them.
    /// Returns whether it did, or an error if it never could.
    pub(crate) fn try_grow_to(&mut self, bytes: usize, patience: Duration) -> Result<bool> {
        let more = bytes.saturating_sub(self.bytes);
        let Account { pool, held } = &*self.account;
        if more == 0 {
            return Ok(true);
        }
        if more > self.account.room() {
            let needed = held.load(Relaxed).saturating_add(more);
            let need = format!("the query needs over {} of memory", byte_size(needed));
            return Err(Error::past(Limit::WorkMemory(pool.capacity), Some(needed as u64), need));
        }
        let mut used = pool.used.lock();
        if *used + more > pool.capacity && !patience.is_zero() {
            pool.freed.wait_while_for(&mut used, |used| *used + more > pool.capacity, patience);
        }
        if *used + more > pool.capacity {
            return Ok(false);
        }
        *used += more;
        held.fetch_add(more, Relaxed);
        self.bytes = bytes;
        Ok(true)
    }

    /// Grows towards `bytes` at the expense of another reservation of the same query.
    pub(crate) fn draw_from(&mut self, other: &mut Self, bytes: usize) {
        let drawn = bytes.saturating_sub(self.bytes).min(other.bytes);
        self.bytes += drawn;
        other.bytes -= drawn;
    }

    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        let less = self.bytes.saturating_sub(bytes);
        if less > 0 {
            self.bytes = bytes;
            self.account.held.fetch_sub(less, Relaxed);
            *self.account.pool.used.lock() -= less;
            self.account.pool.freed.notify_all();
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

/// A value together with the memory that it is charged to.
#[derive(Debug)]
pub(crate) struct Held<T> {
    pub(crate) value: T,
    pub(crate) memory: Reservation,
}

impl<T> Held<T> {
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Held<U> {
        Held { value: change(self.value), memory: self.memory }
    }

    /// Frees the value.
    pub(crate) fn into_memory(self) -> Reservation {
        self.memory
    }
}

/// How often a wait for memory looks up from it.
pub(crate) const RECHECK: Duration = Duration::from_millis(10);

pub(crate) fn out_of_memory() -> Error {
    Error::new(ErrorKind::Busy, "other work holds the server's memory; try again")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_not_now_from_never() {
        let pool = MemoryPool::new(100);
        let mut first = pool.account().empty_reservation();
        let mut second = pool.account().empty_reservation();
        assert_eq!(first.try_grow_to(60, Duration::ZERO), Ok(true));
        assert_eq!(second.try_grow_to(60, Duration::ZERO), Ok(false));
        let never = first.account.empty_reservation().try_grow_to(60, Duration::ZERO);
        assert_eq!(never.unwrap_err().kind(), ErrorKind::Limit);
        drop(first);
        assert_eq!(second.try_grow_to(60, Duration::ZERO), Ok(true));
        assert_eq!(pool.used(), 60);
    }
}
