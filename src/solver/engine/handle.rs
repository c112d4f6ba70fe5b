//! The solver and its parts. Each kind of query adds its methods in a file of its own.

use std::{any::Any, fmt, sync::Arc, time::Instant};

use super::{options::SolverOptions, policy::Policy};
use crate::{
    error::{Result, fault},
    resources::{
        Budget, Caller, ComputeOptions, ComputePool, Kind, Load, MemoryPool, Reservation, Term,
        UNCHARGED,
    },
    solver::store::{
        cache::{Cache, CacheStats},
        key::Key,
        ledger::Ledger,
        progress::Progress,
        single_flight::SingleFlight,
    },
};

/// Answers queries, with a cache and a pool of threads that its clones share.
///
/// Its methods need a Tokio runtime with timers. Dropping a method's future stops its work.
#[derive(Clone)]
pub struct Solver {
    pub(crate) parts: Arc<Parts>,
    caller: Caller,
}

pub(crate) struct Parts {
    options: SolverOptions,
    pub(super) policy: Policy,
    pub(crate) cache: Cache,
    pub(super) ledger: Ledger,
    pub(crate) pool: ComputePool,
    flights: SingleFlight<Result<Arc<dyn Any + Send + Sync>>>,
    pub(crate) progress: Progress,
}

impl Solver {
    /// A solver with an empty cache. Its threads start when there is work for them.
    pub fn new(options: SolverOptions) -> Self {
        let SolverOptions {
            cache_bytes,
            work_bytes,
            max_query_time,
            threads,
            queue_size,
            queue_timeout,
            after_job,
        } = options;
        let cache = Cache::new(cache_bytes);
        let compute = ComputeOptions {
            work_bytes,
            max_query_time,
            threads,
            queue_size,
            queue_timeout,
            after_job,
        };
        let parts = Parts {
            options,
            policy: Policy { largest_cached: cache.largest_array(), work_bytes },
            cache,
            ledger: Ledger::new(),
            pool: ComputePool::new(compute),
            flights: SingleFlight::new(),
            progress: Progress::default(),
        };
        Self { parts: Arc::new(parts), caller: Caller::default() }
    }

    /// The cache's counters.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let solver = Solver::default();
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// for target in ["h8", "e4"] {
    ///     solver.min_moves(&graph, "a1".parse()?, target.parse()?, None).await?;
    /// }
    /// let stats = solver.cache_stats();
    /// assert_eq!((stats.misses, stats.hits), (1, 1));
    /// # Ok(())
    /// # }
    /// ```
    pub fn cache_stats(&self) -> CacheStats {
        self.parts.cache.stats()
    }

    pub(crate) fn options(&self) -> &SolverOptions {
        &self.parts.options
    }

    pub(crate) fn work_memory(&self) -> &Arc<MemoryPool> {
        self.parts.pool.memory()
    }

    pub(crate) fn yield_to_network_threads(&self) {
        self.parts.pool.yield_to_network_threads();
    }

    pub(crate) fn load(&self) -> Load {
        self.parts.pool.load()
    }

    /// This solver, working for `caller`.
    pub(crate) fn serving(&self, caller: Caller) -> Self {
        Self { parts: Arc::clone(&self.parts), caller }
    }

    pub(crate) fn caller(&self) -> &Caller {
        &self.caller
    }

    /// This solver, for work that reads an earlier result, which is charged to `memory`.
    pub(crate) fn holding(&self, memory: Option<&Reservation>) -> Self {
        self.serving(self.caller.holding(memory))
    }

    /// Runs `work` with a solver whose jobs all count as one query.
    pub(crate) async fn as_one_query<T, F: Future<Output = Result<T>>>(
        &self,
        work: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        let limit = self.options().max_query_time;
        self.caller.as_one_query(limit, |caller| work(self.serving(caller))).await
    }

    /// Memory that the call holds while its jobs run. In process it is not charged, since those jobs
    /// would not know of it, and could wait for it for ever.
    pub(crate) async fn borrow(&self, bytes: Option<usize>) -> Result<Option<Arc<Reservation>>> {
        let Some(bytes) = bytes else { return Ok(None) };
        self.parts.pool.check_room(&self.caller, bytes)?;
        Ok(self.caller.memory.lend(bytes, Term::Lasting).await?.map(Arc::new))
    }

    /// The same, unless the `bytes` are too few to count.
    pub(super) async fn borrow_unless_few(&self, bytes: usize) -> Result<Option<Arc<Reservation>>> {
        self.borrow((bytes > UNCHARGED).then_some(bytes)).await
    }

    /// See [`ComputePool::run`].
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        let logged = move |budget: &Budget| {
            let began = Instant::now();
            let outcome = work(budget);
            tracing::debug!(?kind, time = ?began.elapsed(), is_done = outcome.is_ok(), "ran a job");
            outcome
        };
        self.parts.pool.run(&self.caller, kind, logged).await
    }

    /// The same, as a single flight: it joins any work under way that has this `key`.
    pub(crate) async fn share<T: Send + Sync + 'static>(
        &self,
        key: Key,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Arc<T>> {
        // Joining is a wait too.
        self.caller.memory.make_way()?;
        let (caller, _sharing) = self.caller.sharing(key.summary());
        let work = Arc::new(work);
        let flight = || {
            let (solver, work) = (self.serving(caller.clone()), Arc::clone(&work));
            async move { Ok(Arc::new(solver.run(kind, move |budget| work(budget)).await?) as _) }
        };
        let landed = self.parts.flights.share(key, self.parts.pool.queue_timeout(), flight).await?;
        landed.downcast().map_err(|_| fault())
    }

    /// Does quick work in place, where it waits for neither a thread nor memory, and any other
    /// work on the pool.
    pub(crate) async fn run_unless<T: Send + 'static>(
        &self,
        is_quick: bool,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        if is_quick { work(&self.parts.pool.budget_in_place()) } else { self.run(kind, work).await }
    }
}

impl Default for Solver {
    fn default() -> Self {
        Self::new(SolverOptions::default())
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").field("options", self.options()).finish_non_exhaustive()
    }
}
