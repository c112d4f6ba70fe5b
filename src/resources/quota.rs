//! The memory that connections, calls and their messages may take.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;

use super::accounts::{Account, MemoryPool, Reservation, out_of_memory};
use crate::{
    error::Result,
    limits::{KIB, MIB},
};

// The headroom is 38 of the 128 MiB that the server may take beyond its cache and work memory. The
// rest is for code, threads, the admin port, and what the allocator has not given back yet.
const BRIEF_HEADROOM: usize = 10 * MIB;
const SMALL_HEADROOM: usize = 10 * MIB;
const LARGE_HEADROOM: usize = 16 * MIB;
const HEALTH_HEADROOM: usize = 2 * MIB;
/// Enough for a request with the mask of a 2000 x 2000 board.
const BRIEF_LOAN: usize = 2 * MIB;
/// Enough for a connection, a unary call or an idle stream.
const SMALL_LOAN: usize = 128 * KIB;
/// Up to this, a reply fits the codec's first buffer, which every call is charged for.
pub(crate) const UNCHARGED: usize = 4 * KIB;

/// Lends from a little headroom first, so that searches which fill the work memory don't shut out
/// cached answers, and from the work memory after that.
#[derive(Debug)]
pub(crate) struct Quota {
    /// For unary calls until they wait for a search, so that nothing which lasts can use it up.
    brief: Arc<MemoryPool>,
    /// Kept apart, so that large messages and busy streams don't shut out connections.
    small: Arc<MemoryPool>,
    large: Arc<MemoryPool>,
    health: Arc<MemoryPool>,
    work: Arc<MemoryPool>,
    patience: Duration,
}

impl Quota {
    pub(crate) fn new(work: Arc<MemoryPool>, patience: Duration) -> Arc<Self> {
        Arc::new(Self {
            brief: MemoryPool::for_calls_alone(BRIEF_HEADROOM),
            small: MemoryPool::for_calls_alone(SMALL_HEADROOM),
            large: MemoryPool::for_calls_alone(LARGE_HEADROOM),
            health: MemoryPool::for_calls_alone(HEALTH_HEADROOM),
            work,
            patience,
        })
    }

    /// Has `bytes` for connections and health checks, which no other quota can take.
    pub(crate) fn apart(bytes: usize) -> Arc<Self> {
        let nothing = MemoryPool::for_calls_alone(0);
        Arc::new(Self {
            brief: Arc::clone(&nothing),
            small: MemoryPool::for_calls_alone(bytes),
            large: Arc::clone(&nothing),
            health: Arc::clone(&nothing),
            work: nothing,
            patience: Duration::ZERO,
        })
    }

    /// For a connection or a health check, which have a little of their own for when all else is taken.
    pub(crate) fn lend_to_health(&self, bytes: usize) -> Result<Reservation> {
        let from = |pool: &Arc<MemoryPool>| pool.call_account().try_borrow(bytes);
        [&self.small, &self.work, &self.health].into_iter().find_map(from).ok_or_else(out_of_memory)
    }

    /// For more streams on a connection, which cached answers need too.
    pub(crate) fn lend_to_streams(&self, bytes: usize) -> Option<Reservation> {
        let from = |pool: &Arc<MemoryPool>| pool.call_account().try_borrow(bytes);
        from(&self.small).or_else(|| from(&self.work)).or_else(|| self.lend_briefly(bytes, 2))
    }

    /// Fills only so many `quarters` of the brief headroom. The last is for small calls themselves.
    fn lend_briefly(&self, bytes: usize, quarters: usize) -> Option<Reservation> {
        let has_room = self.brief.used() + bytes <= BRIEF_HEADROOM / 4 * quarters;
        has_room.then(|| self.brief.call_account().try_borrow(bytes)).flatten()
    }

    pub(crate) fn could_lend(&self, bytes: usize) -> bool {
        bytes <= self.work.capacity()
    }

    pub(crate) fn headroom_used(&self) -> usize {
        [&self.brief, &self.small, &self.large, &self.health].map(|pool| pool.used()).iter().sum()
    }
}

/// How long a call is likely to keep a loan.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Term {
    /// For a unary call and its request, which end at once unless they need a search.
    Brief,
    /// For as long as the client likes.
    Lasting,
}

/// The memory of one call, which is given back once its last byte has been sent.
///
/// The default, for calls made in process, charges nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallMemory(Option<Arc<Charges>>);

#[derive(Debug)]
struct Charges {
    quota: Arc<Quota>,
    /// In the work memory. Most calls never need one.
    account: OnceLock<Arc<Account>>,
    kept: Mutex<Vec<Reservation>>,
    has_waited: AtomicBool,
}

impl Charges {
    fn account(&self) -> &Arc<Account> {
        self.account.get_or_init(|| self.quota.work.call_account())
    }

    fn is_brief(&self, term: Term) -> bool {
        term == Term::Brief && !self.has_waited.load(Relaxed)
    }

    fn try_lend(&self, bytes: usize, term: Term) -> Option<Reservation> {
        let Quota { small, large, .. } = &*self.quota;
        let (headroom, quarters) = if bytes <= SMALL_LOAN { (small, 4) } else { (large, 3) };
        let is_brief = self.is_brief(term) && bytes <= BRIEF_LOAN;
        let brief = is_brief.then(|| self.quota.lend_briefly(bytes, quarters)).flatten();
        brief
            .or_else(|| headroom.call_account().try_borrow(bytes))
            .or_else(|| self.account().try_borrow(bytes))
    }
}

impl CallMemory {
    pub(crate) fn new(quota: Arc<Quota>) -> Self {
        Self(Some(Arc::new(Charges {
            quota,
            account: OnceLock::new(),
            kept: Mutex::default(),
            has_waited: false.into(),
        })))
    }

    /// Borrows `bytes` if they can be had now.
    pub(crate) fn lend_now(&self, bytes: usize, term: Term) -> Result<Option<Reservation>> {
        let Some(charges) = &self.0 else { return Ok(None) };
        charges.try_lend(bytes, term).ok_or_else(out_of_memory).map(Some)
    }

    /// The same, for what has arrived and is not read yet. That grows by small loans to a large one.
    pub(crate) fn lend_to_backlog(&self, bytes: usize, term: Term) -> Result<Option<Reservation>> {
        let Some(charges) = &self.0 else { return Ok(None) };
        let loan = charges.quota.large.call_account().try_borrow(bytes);
        loan.or_else(|| charges.account().try_borrow(bytes))
            .or_else(|| charges.is_brief(term).then(|| charges.quota.lend_briefly(bytes, 3))?)
            .ok_or_else(out_of_memory)
            .map(Some)
    }

    /// Borrows `bytes`, waiting a bounded time for them.
    pub(crate) async fn lend(&self, bytes: usize, term: Term) -> Result<Option<Reservation>> {
        let Some(charges) = &self.0 else { return Ok(None) };
        if let Some(loan) = charges.try_lend(bytes, term) {
            return Ok(Some(loan));
        }
        // A quota that stands apart has no work memory to wait for.
        if charges.quota.work.capacity() == 0 {
            return Err(out_of_memory());
        }
        self.make_way()?;
        charges.account().borrow(bytes, charges.quota.patience).await.map(Some)
    }

    /// Borrows `bytes` for the rest of the call.
    pub(crate) async fn hold(&self, bytes: usize) -> Result<()> {
        if bytes > UNCHARGED {
            self.keep(self.lend(bytes, Term::Lasting).await?);
        }
        Ok(())
    }

    /// Borrows `bytes` without waiting, unless they are too few to count.
    pub(crate) fn charge(&self, bytes: usize) -> Result<Option<Reservation>> {
        if bytes > UNCHARGED { self.lend_now(bytes, Term::Lasting) } else { Ok(None) }
    }

    pub(crate) fn keep(&self, loans: impl IntoIterator<Item = Reservation>) {
        if let Some(charges) = &self.0 {
            charges.kept.lock().extend(loans.into_iter().filter(|loan| loan.bytes() > 0));
        }
    }

    pub(super) fn account(&self) -> Option<&Arc<Account>> {
        self.0.as_deref().map(Charges::account)
    }

    /// For a call that is about to wait: leaves half of the brief headroom to those that don't.
    /// It fails only the first time, when no work is lost.
    pub(crate) fn make_way(&self) -> Result<()> {
        let Some(charges) = &self.0 else { return Ok(()) };
        let brief = &charges.quota.brief;
        if !charges.has_waited.swap(true, Relaxed) && brief.used() > BRIEF_HEADROOM / 2 {
            for loan in charges.kept.lock().iter_mut().filter(|loan| loan.is_from(brief)) {
                *loan = charges.try_lend(loan.bytes(), Term::Lasting).ok_or_else(out_of_memory)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_requests_and_their_backlogs_leave_room_for_small_calls() {
        let quota = Quota::new(MemoryPool::new(MIB), Duration::ZERO);
        let call = CallMemory::new(Arc::clone(&quota));
        let fill = |lend: &dyn Fn() -> Result<Option<Reservation>>| {
            std::iter::from_fn(|| lend().ok().flatten()).collect::<Vec<_>>()
        };
        let _taken = [
            fill(&|| call.lend_now(4 * KIB, Term::Lasting)),
            fill(&|| call.lend_now(256 * KIB, Term::Brief)),
            fill(&|| call.lend_to_backlog(4 * KIB, Term::Brief)),
            fill(&|| Ok(quota.lend_to_streams(4 * KIB))),
        ];
        assert_eq!(fill(&|| call.lend_now(32 * KIB, Term::Brief)).len(), 80);
    }
}
