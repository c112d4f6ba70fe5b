//! Takes a job through its waits for memory and for a core, as often as it has to start.

use std::{
    num::NonZero,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::oneshot;

use super::{
    accounts::{MemoryPool, Reservation, out_of_memory},
    budget::Budget,
    caller::{Caller, Query},
    forecasts::{Forecasts, Kind},
    quota::Term,
    scheduler::{Delivery, Job, Load, Scheduler, Stop, Turn},
};
use crate::error::{Result, contain_panic, fault};

/// As in [`SolverOptions`](crate::SolverOptions).
#[derive(Clone, Copy)]
pub(crate) struct ComputeOptions {
    pub(crate) work_bytes: usize,
    pub(crate) max_query_time: Duration,
    pub(crate) threads: NonZero<usize>,
    pub(crate) queue_size: usize,
    pub(crate) queue_timeout: Duration,
    pub(crate) after_job: fn(),
}

pub(crate) struct ComputePool {
    options: ComputeOptions,
    memory: Arc<MemoryPool>,
    forecasts: Arc<Forecasts>,
    scheduler: Arc<Scheduler>,
}

/// What stays the same each time that a job starts.
struct Task<W> {
    /// Keeps its call's memory charged, since `work` has parts of the request.
    caller: Caller,
    query: Arc<Query>,
    kind: Kind,
    work: W,
}

impl ComputePool {
    pub(crate) fn new(options: ComputeOptions) -> Self {
        Self {
            options,
            memory: MemoryPool::new(options.work_bytes),
            forecasts: Arc::new(Forecasts::new()),
            scheduler: Scheduler::new(
                options.threads.get(),
                options.queue_size,
                options.queue_timeout,
            ),
        }
    }

    pub(crate) fn memory(&self) -> &Arc<MemoryPool> {
        &self.memory
    }

    pub(crate) fn queue_timeout(&self) -> Duration {
        self.options.queue_timeout
    }

    /// Lowers the priority of its threads, so that cached answers stay quick while every core
    /// searches. That is for a server alone, since it yields to other programs as well.
    pub(crate) fn yield_to_network_threads(&self) {
        self.scheduler.yield_to_network_threads();
    }

    pub(crate) fn load(&self) -> Load {
        let load = self.scheduler.load();
        Load { queued: load.queued + self.memory.waiting(), ..load }
    }

    /// Whether any work is waiting for a core.
    pub(crate) fn is_full(&self) -> bool {
        self.scheduler.load().queued > 0
    }

    /// Fails if a job of `caller` could never have `bytes`.
    pub(crate) fn check_room(&self, caller: &Caller, bytes: usize) -> Result<()> {
        caller.open_account(&self.memory).check_room(bytes)
    }

    /// Borrows memory for work on the caller's thread.
    pub(crate) async fn borrow(&self, caller: &Caller, bytes: usize) -> Result<Reservation> {
        match caller.memory.lend(bytes, Term::Lasting).await? {
            Some(loan) => Ok(loan),
            None => self.memory.call_account().borrow(bytes, self.options.queue_timeout).await,
        }
    }

    /// For quick work on the caller's thread, whose memory is not charged.
    pub(crate) fn budget_in_place(&self) -> Budget {
        Budget::apart(self.options.max_query_time, self.options.work_bytes)
    }

    /// Runs `work` on the pool. Dropping the future cancels it, queued or running.
    ///
    /// `work` is called again if its budget stopped it to make way for other work.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        caller: &Caller,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        caller.memory.make_way()?;
        let task = Arc::new(Task { caller: caller.clone(), query: caller.query(), kind, work });
        let account = caller.open_account(&self.memory);
        let _counted = task.query.clock.count_job();
        let mut claimed = 0;
        let mut patience = self.options.queue_timeout;
        let mut claim = account.empty_reservation();
        loop {
            match self.attempt(&task, claim).await {
                Ok(result) => return Ok(result),
                Err(Stop::Failed(error)) => return Err(error),
                Err(Stop::Crowded) => {}
                Err(Stop::ShortOfMemory(bytes)) => claimed = bytes,
            }
            tracing::debug!(?kind, claimed, "starting again");
            if claimed > 0 && account.waiters_ahead() > self.options.queue_size {
                return Err(out_of_memory());
            }
            let began = Instant::now();
            claim = account.borrow(claimed.min(account.room()), patience).await?;
            patience = patience.saturating_sub(began.elapsed());
        }
    }

    async fn attempt<T: Send + 'static>(
        &self,
        task: &Arc<Task<impl Fn(&Budget) -> Result<T> + Send + Sync + 'static>>,
        claim: Reservation,
    ) -> Result<T, Stop> {
        let forecast = self.forecasts.of(task.kind, Instant::now());
        let job = Job::new(Arc::clone(&task.query), task.caller.deadline, forecast);
        let ComputeOptions { max_query_time, after_job, .. } = self.options;
        let task = Arc::clone(task);
        let forecasts = Arc::clone(&self.forecasts);
        let span = tracing::Span::current();
        let (reply, mut outcome) = oneshot::channel();
        let work = move |turn: &Turn| -> Delivery {
            let budget = Budget::new(Some(turn.clone()), max_query_time, claim);
            let result = span.in_scope(|| contain_panic(|| (task.work)(&budget)));
            let outcome =
                result.map_err(|error| budget.stop().cloned().unwrap_or(Stop::Failed(error)));
            match budget.stop() {
                Some(Stop::ShortOfMemory(_)) => {}
                stop => forecasts.record(task.kind, budget.used(), stop.is_none()),
            }
            Box::new(move || {
                _ = reply.send(outcome);
                _ = contain_panic(|| {
                    after_job();
                    Ok(())
                });
            })
        };
        let ticket = self.scheduler.submit(job, Box::new(work)).map_err(Stop::Failed)?;
        let outcome = match tokio::time::timeout(ticket.patience, &mut outcome).await {
            Ok(outcome) => outcome,
            Err(_) => {
                ticket.check_started().map_err(Stop::Failed)?;
                outcome.await
            }
        };
        outcome.unwrap_or_else(|_| Err(Stop::Failed(fault())))
    }
}

impl Drop for ComputePool {
    fn drop(&mut self) {
        self.scheduler.close();
    }
}
