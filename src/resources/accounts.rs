//! Accounts for the memory of work in flight, so that its total stays bounded.
//!
//! Borrowers that must wait stand in a line, oldest first, and are served as memory is given back.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use foldhash::{HashMap, HashSet};
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::oneshot;

use crate::{
    error::{Error, Result},
    limits::Limit,
    text::byte_size,
};

/// One part in so many of a pool is kept for small computations.
const KEPT_FOR_SMALL: usize = 32;
/// A computation is small while so many of it would fit in that part.
const SMALL_ONES: usize = 8;
/// A borrower passes one who waits for at least so many times as much.
const PASSING_RATIO: usize = 4;

/// A fixed number of bytes that queries borrow before they allocate.
#[derive(Debug)]
pub(crate) struct MemoryPool {
    capacity: usize,
    /// The most that calls hold together, so that the searches they wait for get the rest.
    for_calls: usize,
    for_small: usize,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    usage: Usage,
    line: Vec<Waiter>,
    /// Calls that wait for a shared job, each with that job's name, by a number of their own.
    sharers: HashMap<u64, (u64, Arc<Account>)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    in_all: usize,
    by_calls: usize,
}

#[derive(Debug)]
struct Waiter {
    id: u64,
    account: Arc<Account>,
    bytes: usize,
    reply: oneshot::Sender<Reservation>,
}

impl MemoryPool {
    /// A pool that calls share with computations.
    pub(crate) fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            for_calls: capacity / 4 * 3,
            for_small: capacity / KEPT_FOR_SMALL,
            state: Mutex::default(),
        })
    }

    pub(crate) fn for_calls_alone(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, for_calls: capacity, for_small: 0, state: Mutex::default() })
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn used(&self) -> usize {
        self.state.lock().usage.in_all
    }

    /// How many computations stand in line.
    pub(crate) fn waiting(&self) -> usize {
        self.state.lock().line.iter().filter(|waiter| !waiter.account.is_call).count()
    }

    /// For the messages and buffers of one call.
    pub(crate) fn call_account(self: &Arc<Self>) -> Arc<Account> {
        self.open(true, Vec::new(), None)
    }

    /// For one computation, whose caller holds the accounts `beside` until it ends.
    pub(crate) fn account(
        self: &Arc<Self>,
        beside: Vec<Arc<Account>>,
        shared_job: Option<u64>,
    ) -> Arc<Account> {
        self.open(false, beside, shared_job)
    }

    fn open(
        self: &Arc<Self>,
        is_call: bool,
        beside: Vec<Arc<Account>>,
        shared_job: Option<u64>,
    ) -> Arc<Account> {
        let seniority = beside.iter().map(|other| other.seniority).min();
        Arc::new(Account {
            pool: Arc::clone(self),
            is_call,
            seniority: seniority.unwrap_or_else(next_number),
            beside,
            shared_job,
            held: AtomicUsize::new(0),
            floor: AtomicUsize::new(0),
        })
    }

    /// Whether `account` can be charged `more` on top of `usage`. One that is too large for its
    /// share by itself may have what is free.
    fn fits(&self, usage: Usage, account: &Account, more: usize) -> bool {
        let own = account.charged() + account.held_beside() + more;
        let keeps_to = |share, used| used + more <= share || own > share;
        usage.in_all + more <= self.capacity
            && (!account.is_call || keeps_to(self.for_calls, usage.by_calls))
            && (self.is_small(account, more)
                || keeps_to(self.capacity - self.for_small, usage.in_all))
    }

    fn is_small(&self, account: &Account, more: usize) -> bool {
        !account.is_call && account.charged() + more <= self.for_small / SMALL_ONES
    }

    /// Whether a waiter who wants `wanted` goes before `account`, though it came earlier.
    fn holds_up(&self, wanted: usize, account: &Account, more: usize) -> bool {
        wanted / PASSING_RATIO < more && !self.is_small(account, more)
    }

    /// Whether the next `waiter` in the line can be served on top of `usage`. `least_wanted` is by
    /// those before it who can't: calls and computations have different shares, so neither waits
    /// behind the other.
    fn can_serve(&self, waiter: &Waiter, usage: Usage, least_wanted: &mut [usize; 2]) -> bool {
        let Waiter { account, bytes, .. } = waiter;
        let least = &mut least_wanted[usize::from(account.is_call)];
        let can = self.fits(usage, account, *bytes) && !self.holds_up(*least, account, *bytes);
        if !can {
            *least = (*least).min(*bytes);
        }
        can
    }

    /// Serves every waiter who now can be, and releases the lock.
    fn serve_line(&self, mut state: MutexGuard<'_, State>) {
        let State { usage, line, .. } = &mut *state;
        let mut least_wanted = [usize::MAX; 2];
        let serve = |waiter: &mut Waiter| {
            let is_served = self.can_serve(waiter, *usage, &mut least_wanted);
            if is_served {
                let Waiter { account, bytes, .. } = waiter;
                account.record(usage, account.held() + *bytes, account.floor());
            }
            is_served
        };
        let served: Vec<_> = line.extract_if(.., serve).collect();
        drop(state);
        for Waiter { account, bytes, reply, .. } in served {
            _ = reply.send(Reservation { account, bytes });
        }
    }

    /// Refuses, youngest first, those who wait for each other's memory. Then serves the rest.
    ///
    /// As in the banker's algorithm, a waiter who can be served once running work has ended will
    /// get on, so what it holds is counted on too. If it asks for more, this runs again.
    fn end_deadlock(&self, mut state: MutexGuard<'_, State>) {
        let mut refused = Vec::new();
        let State { line, sharers, .. } = &mut *state;
        let mut stuck: Vec<_> = line.iter().collect();
        loop {
            let mut held = Usage::default();
            let mut counted = HashSet::default();
            // Those behind the last who holds anything are in nobody's way.
            let mut suspects = 0;
            for (place, Waiter { account, .. }) in stuck.iter().enumerate() {
                let sharers = sharers.values().filter(|(job, _)| Some(*job) == account.shared_job);
                let beside = account.beside.iter().chain(sharers.map(|(_, sharer)| sharer));
                for holder in beside.chain([account]).filter(|holder| holder.charged() > 0) {
                    suspects = place + 1;
                    if counted.insert(Arc::as_ptr(holder)) {
                        held.change(holder, 0, holder.charged());
                    }
                }
            }
            let (before, mut least_wanted) = (stuck.len(), [usize::MAX; 2]);
            stuck.retain(|waiter| !self.can_serve(waiter, held, &mut least_wanted));
            if stuck.len() < before {
                continue;
            }
            let is_hopeless = |waiter: &&Waiter| !self.fits(held, &waiter.account, waiter.bytes);
            let Some(place) = stuck[..suspects].iter().rposition(is_hopeless) else { break };
            refused.push(stuck.remove(place).id);
        }
        // They are woken once the lock is released.
        let _refused: Vec<_> = line.extract_if(.., |waiter| refused.contains(&waiter.id)).collect();
        self.serve_line(state);
    }
}

impl Usage {
    fn change(&mut self, account: &Account, from: usize, to: usize) {
        self.in_all = self.in_all + to - from;
        if account.is_call {
            self.by_calls = self.by_calls + to - from;
        }
    }
}

/// All that one call or computation holds, which tells "not now" from "never".
#[derive(Debug)]
pub(crate) struct Account {
    pool: Arc<MemoryPool>,
    is_call: bool,
    seniority: u64,
    beside: Vec<Arc<Account>>,
    shared_job: Option<u64>,
    /// In reservations. This and the next change only under the pool's lock.
    held: AtomicUsize,
    /// What it is charged at least, so that memory which it frees and needs again stays its own.
    floor: AtomicUsize,
}

impl Account {
    pub(crate) fn empty_reservation(self: &Arc<Self>) -> Reservation {
        Reservation { account: Arc::clone(self), bytes: 0 }
    }

    pub(crate) fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    /// How much more would fit if its caller had the pool to itself.
    pub(crate) fn room(&self) -> usize {
        self.pool.capacity.saturating_sub(self.held() + self.held_beside())
    }

    /// How much more would fit if no other computation held any.
    pub(super) fn room_beside_calls(&self) -> usize {
        let by_calls = self.pool.state.lock().usage.by_calls;
        self.room().min(self.pool.capacity.saturating_sub(by_calls + self.held()))
    }

    /// How many older computations stand in line.
    pub(super) fn waiters_ahead(&self) -> usize {
        let is_ahead = |other: &Self| !other.is_call && other.seniority < self.seniority;
        self.pool.state.lock().line.iter().filter(|waiter| is_ahead(&waiter.account)).count()
    }

    /// Fails if `more` could never be had.
    pub(crate) fn check_room(&self, more: usize) -> Result<()> {
        if more <= self.room() {
            return Ok(());
        }
        let needed = (self.held() + self.held_beside()).saturating_add(more);
        let need = format!("the query needs over {} of memory", byte_size(needed));
        Err(Error::past(Limit::WorkMemory(self.pool.capacity), Some(needed as u64), need))
    }

    /// Borrows `bytes` if they can be had now.
    pub(crate) fn try_borrow(self: &Arc<Self>, bytes: usize) -> Option<Reservation> {
        let mut reservation = self.empty_reservation();
        (bytes <= self.room() && reservation.take(bytes)).then_some(reservation)
    }

    /// Borrows `bytes`, standing in line for up to `patience`.
    pub(crate) async fn borrow(
        self: &Arc<Self>,
        bytes: usize,
        patience: Duration,
    ) -> Result<Reservation> {
        let mut reservation = self.empty_reservation();
        if reservation.try_grow_to(bytes)? {
            return Ok(reservation);
        }
        let (reply, served) = oneshot::channel();
        let _place =
            Place::new(Waiter { id: next_number(), account: Arc::clone(self), bytes, reply });
        let served = tokio::time::timeout(patience, served).await;
        served.ok().and_then(Result::ok).ok_or_else(out_of_memory)
    }

    /// Notes that this call waits for a job which another may have begun.
    pub(super) fn share(self: &Arc<Self>, job: u64) -> Sharing {
        let sharing = Sharing { pool: Arc::clone(&self.pool), id: next_number() };
        let mut state = self.pool.state.lock();
        state.sharers.insert(sharing.id, (job, Arc::clone(self)));
        self.pool.end_deadlock(state);
        sharing
    }

    /// Goes on being charged for all that it holds now, until [`Self::drop_floor`].
    pub(super) fn raise_floor(&self) {
        self.record(&mut self.pool.state.lock().usage, self.held(), self.charged());
    }

    pub(super) fn drop_floor(&self) {
        if self.floor() > 0 {
            let mut state = self.pool.state.lock();
            self.record(&mut state.usage, self.held(), 0);
            self.pool.serve_line(state);
        }
    }

    fn floor(&self) -> usize {
        self.floor.load(Relaxed)
    }

    fn charged(&self) -> usize {
        self.held().max(self.floor())
    }

    fn held_beside(&self) -> usize {
        self.beside.iter().map(|other| other.charged()).sum()
    }

    fn record(&self, usage: &mut Usage, held: usize, floor: usize) {
        usage.change(self, self.charged(), held.max(floor));
        self.held.store(held, Relaxed);
        self.floor.store(floor, Relaxed);
    }
}

/// A place in a pool's line, which is given up on drop.
struct Place {
    pool: Arc<MemoryPool>,
    id: u64,
}

impl Place {
    fn new(waiter: Waiter) -> Self {
        let place = Self { pool: Arc::clone(&waiter.account.pool), id: waiter.id };
        let mut state = place.pool.state.lock();
        let seniority = waiter.account.seniority;
        let at = state.line.partition_point(|other| other.account.seniority <= seniority);
        state.line.insert(at, waiter);
        place.pool.end_deadlock(state);
        place
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        if let Some(at) = state.line.iter().position(|waiter| waiter.id == self.id) {
            let _left = state.line.remove(at);
            self.pool.serve_line(state);
        }
    }
}

/// See [`Account::share`].
pub(crate) struct Sharing {
    pool: Arc<MemoryPool>,
    id: u64,
}

impl Drop for Sharing {
    fn drop(&mut self) {
        self.pool.state.lock().sharers.remove(&self.id);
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

    pub(super) fn account(&self) -> &Arc<Account> {
        &self.account
    }

    pub(super) fn is_from(&self, pool: &Arc<MemoryPool>) -> bool {
        Arc::ptr_eq(&self.account.pool, pool)
    }

    /// Grows to at least `bytes`. Returns whether it did, or an error if it never could.
    pub(crate) fn try_grow_to(&mut self, bytes: usize) -> Result<bool> {
        let more = bytes.saturating_sub(self.bytes);
        self.account.check_room(more)?;
        Ok(self.take(more))
    }

    fn take(&mut self, bytes: usize) -> bool {
        if bytes == 0 {
            return true;
        }
        let account = &*self.account;
        let pool = &account.pool;
        let State { usage, line, .. } = &mut *pool.state.lock();
        let held = account.held() + bytes;
        let more = held.saturating_sub(account.charged());
        let goes_first = |waiter: &Waiter| {
            waiter.account.seniority < account.seniority
                && waiter.account.is_call == account.is_call
                && pool.holds_up(waiter.bytes, account, more)
        };
        let is_taken =
            more == 0 || (pool.fits(*usage, account, more) && !line.iter().any(goes_first));
        if is_taken {
            account.record(usage, held, account.floor());
            self.bytes += bytes;
        }
        is_taken
    }

    /// Makes a reservation of its own of up to `bytes` of this one.
    pub(crate) fn split_off(&mut self, bytes: usize) -> Self {
        let bytes = bytes.min(self.bytes);
        self.bytes -= bytes;
        Self { account: Arc::clone(&self.account), bytes }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let Self { account, bytes } = self;
        if *bytes > 0 {
            let mut state = account.pool.state.lock();
            account.record(&mut state.usage, account.held() - *bytes, account.floor());
            account.pool.serve_line(state);
        }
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
}

/// Numbers that rise with time, to keep things in order of arrival.
pub(super) fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

pub(super) fn out_of_memory() -> Error {
    Error::busy("other work holds the server's memory", Duration::ZERO)
}
