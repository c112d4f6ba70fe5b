//! The compute pool: a few threads behind a bounded queue.
//!
//! Work is handed to the threads directly, not through an async semaphore, so a caller that stops
//! being polled, such as a stream whose client does not read, can't hold up the queue.

use std::{
    collections::VecDeque,
    num::NonZero,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use super::{accounts::MemoryPool, budget::Budget};
use crate::error::{Error, ErrorKind, Result, contain_panic, fault};

/// As in [`SolverOptions`](crate::SolverOptions).
#[derive(Clone, Copy)]
pub(crate) struct ComputeOptions {
    pub(crate) work_bytes: usize,
    pub(crate) max_query_time: Duration,
    pub(crate) threads: NonZero<usize>,
    pub(crate) queue_size: usize,
    pub(crate) queue_timeout: Duration,
}

pub(crate) struct ComputePool {
    options: ComputeOptions,
    memory: Arc<MemoryPool>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    work_added: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Job>,
    running: usize,
    threads: usize,
    closed: bool,
}

struct Job {
    cancelled: Arc<AtomicBool>,
    work: Box<dyn FnOnce(&Shared) + Send>,
}

/// How busy a pool is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Load {
    pub(crate) running: usize,
    pub(crate) queued: usize,
}

impl ComputePool {
    pub(crate) fn new(options: ComputeOptions) -> Self {
        Self { memory: MemoryPool::new(options.work_bytes), options, shared: Arc::default() }
    }

    pub(crate) fn memory(&self) -> &Arc<MemoryPool> {
        &self.memory
    }

    pub(crate) fn load(&self) -> Load {
        let state = self.shared.state.lock();
        Load { running: state.running, queued: state.queue.len() }
    }

    /// Whether any work is waiting for a thread.
    pub(crate) fn is_full(&self) -> bool {
        let load = self.load();
        load.running + load.queued > self.options.threads.get()
    }

    /// Does quick work in place, where it waits for neither a thread nor memory, and any other
    /// work on the pool.
    pub(crate) async fn run_unless<T: Send + 'static>(
        &self,
        is_quick: bool,
        work: impl FnOnce(&Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if is_quick { work(&self.budget_in_place()) } else { self.run(work).await }
    }

    /// For quick work on the caller's thread, whose memory is not charged.
    pub(crate) fn budget_in_place(&self) -> Budget {
        let memory = MemoryPool::new(self.options.work_bytes).account();
        Budget::new(self.options.max_query_time, Arc::default(), memory, Duration::ZERO)
    }

    /// Runs `work` on the pool. Dropping the future cancels it, queued or running.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ComputeOptions { max_query_time, queue_timeout, .. } = self.options;
        let ticket = Ticket { shared: &self.shared, cancelled: Arc::default() };
        let cancelled = Arc::clone(&ticket.cancelled);
        let account = self.memory.account();
        let (reply, mut result) = oneshot::channel();
        let span = tracing::Span::current();
        let work = Box::new(move |shared: &Shared| {
            let budget = || Budget::new(max_query_time, cancelled, account, queue_timeout);
            let outcome = span.in_scope(|| contain_panic(|| work(&budget())));
            // Before the reply, so that the span ends with its call and the next job finds a thread.
            drop(span);
            shared.state.lock().running -= 1;
            _ = reply.send(outcome);
        });
        self.submit(Job { cancelled: Arc::clone(&ticket.cancelled), work })?;
        let outcome = match tokio::time::timeout(queue_timeout, &mut result).await {
            Ok(outcome) => outcome,
            Err(_) if ticket.withdraw() => {
                return Err(busy("the query waited too long for its turn"));
            }
            Err(_) => result.await,
        };
        outcome.unwrap_or_else(|_| Err(fault()))
    }

    fn submit(&self, job: Job) -> Result<()> {
        let mut state = self.shared.state.lock();
        let jobs = state.running + state.queue.len();
        let threads = self.options.threads.get();
        if jobs >= threads.saturating_add(self.options.queue_size) {
            return Err(busy("the server's work queue is full"));
        }
        if jobs >= state.threads && state.threads < threads {
            let shared = Arc::clone(&self.shared);
            let thread = std::thread::Builder::new().name("knight-compute".into());
            match thread.spawn(move || shared.work()) {
                Ok(_) => state.threads += 1,
                Err(error) if state.threads == 0 => {
                    return Err(busy(&format!("no thread could start ({error})")));
                }
                Err(_) => {}
            }
        }
        state.queue.push_back(job);
        drop(state);
        self.shared.work_added.notify_one();
        Ok(())
    }
}

impl Drop for ComputePool {
    fn drop(&mut self) {
        self.shared.state.lock().closed = true;
        self.shared.work_added.notify_all();
    }
}

impl Shared {
    fn work(&self) {
        yield_to_network_threads();
        loop {
            let mut state = self.state.lock();
            self.work_added.wait_while(&mut state, |state| state.queue.is_empty() && !state.closed);
            let Some(job) = state.queue.pop_front() else { return };
            state.running += 1;
            drop(state);
            (job.work)(self);
        }
    }
}

/// Lowers this thread's priority, so that cached answers stay quick while every core searches.
fn yield_to_network_threads() {
    #[cfg(target_os = "linux")]
    {
        _ = rustix::process::nice(10);
    }
}

/// A caller's claim on a job.
struct Ticket<'a> {
    shared: &'a Shared,
    cancelled: Arc<AtomicBool>,
}

impl Ticket<'_> {
    /// Takes the job out of the queue, unless it has started.
    fn withdraw(&self) -> bool {
        let mut state = self.shared.state.lock();
        let place = state.queue.iter().position(|job| Arc::ptr_eq(&job.cancelled, &self.cancelled));
        let job = place.and_then(|place| state.queue.remove(place));
        drop(state);
        job.is_some()
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.cancelled.store(true, Relaxed);
        self.withdraw();
    }
}

fn busy(cause: &str) -> Error {
    Error::new(ErrorKind::Busy, format!("{cause}; try again"))
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, poll};

    use super::*;

    fn one_thread(queue_size: usize, queue_timeout: Duration) -> ComputePool {
        ComputePool::new(ComputeOptions {
            threads: NonZero::<usize>::MIN,
            queue_size,
            queue_timeout,
            max_query_time: Duration::from_secs(30),
            work_bytes: 1 << 30,
        })
    }

    fn endless(budget: &Budget) -> Result<()> {
        loop {
            budget.spend(1)?;
        }
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_job() {
        let pool = one_thread(0, Duration::from_secs(60));
        let failed = pool.run::<()>(|_| panic!("on purpose")).await;
        assert_eq!(failed.unwrap_err().kind(), ErrorKind::Internal);
        assert_eq!(pool.run(|_| Ok(7)).await, Ok(7));
    }

    #[tokio::test]
    async fn a_full_queue_refuses_and_a_dropped_job_frees_its_place() {
        let pool = one_thread(1, Duration::from_secs(60));
        let mut running = pool.run(endless).boxed();
        let mut queued = pool.run(endless).boxed();
        assert!(poll!(&mut running).is_pending() && poll!(&mut queued).is_pending());
        assert_eq!(pool.run(|_| Ok(())).await.unwrap_err().kind(), ErrorKind::Busy);
        drop((queued, running));
        assert_eq!(pool.run(|_| Ok(7)).await, Ok(7));
    }

    #[tokio::test]
    async fn a_job_that_waits_too_long_is_refused() {
        let pool = one_thread(1, Duration::from_millis(20));
        let mut running = pool.run(endless).boxed();
        assert!(poll!(&mut running).is_pending());
        assert_eq!(pool.run(|_| Ok(())).await.unwrap_err().kind(), ErrorKind::Busy);
    }
}
