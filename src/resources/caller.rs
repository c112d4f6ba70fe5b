//! Whom work is done for.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::{Either, select};

use super::{
    accounts::{Account, MemoryPool, Reservation, Sharing, next_number},
    clock::{Clock, out_of_time},
    quota::CallMemory,
};
use crate::error::Result;

/// What scheduling needs to know of a caller. The default has no deadline, and holds no memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Caller {
    pub(super) deadline: Option<Instant>,
    pub(crate) memory: CallMemory,
    /// The account of an earlier job's result, which the next job reads.
    input: Option<Arc<Account>>,
    /// Set where many jobs count as one query.
    query: Option<Arc<Query>>,
    /// Names a job that other callers may wait for too.
    shared_job: Option<u64>,
}

/// What the jobs of one query share.
#[derive(Debug)]
pub(super) struct Query {
    pub(super) seniority: u64,
    pub(super) clock: Clock,
}

impl Query {
    pub(super) fn new() -> Arc<Self> {
        Arc::new(Self { seniority: next_number(), clock: Clock::default() })
    }
}

impl Caller {
    pub(crate) fn new(deadline: Option<Instant>, memory: CallMemory) -> Self {
        Self { deadline, memory, ..Self::default() }
    }

    /// This caller, for jobs that can't end before `memory` is given back.
    pub(crate) fn holding(&self, memory: Option<&Reservation>) -> Self {
        Self { input: memory.map(|memory| Arc::clone(memory.account())), ..self.clone() }
    }

    /// Runs a query of many jobs, which share a place in the order of arrival and a time `limit`.
    pub(crate) async fn as_one_query<T, F: Future<Output = Result<T>>>(
        &self,
        limit: Duration,
        work: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        let query = self.query();
        let work = std::pin::pin!(work(Self { query: Some(Arc::clone(&query)), ..self.clone() }));
        let time_up = std::pin::pin!(async {
            while let Some(left) = limit.checked_sub(query.clock.elapsed()) {
                tokio::time::sleep(left).await;
            }
        });
        match select(work, time_up).await {
            Either::Left((outcome, _)) => outcome,
            Either::Right(_) => Err(out_of_time(limit)),
        }
    }

    pub(super) fn query(&self) -> Arc<Query> {
        self.query.clone().unwrap_or_else(Query::new)
    }

    /// This caller, as one of those who wait for `job`. Until the [`Sharing`] is dropped, what
    /// it holds is known not to be freed before that job ends.
    pub(crate) fn sharing(&self, job: u64) -> (Self, Option<Sharing>) {
        let sharing = self.memory.account().filter(|own| own.held() > 0).map(|own| own.share(job));
        (Self { shared_job: Some(job), ..self.clone() }, sharing)
    }

    /// For one of its jobs.
    pub(super) fn open_account(&self, pool: &Arc<MemoryPool>) -> Arc<Account> {
        let beside = self.memory.account().into_iter().chain(&self.input).cloned().collect();
        pool.account(beside, self.shared_job)
    }
}
