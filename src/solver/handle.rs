//! The solver and its parts. Each kind of query adds its methods in a file of its own.

use std::{fmt, sync::Arc};

use super::{
    cache::CacheStats, options::SolverOptions, plan::Planner, records::Records, searches::Searches,
};
use crate::{
    distance::Field,
    error::Result,
    resources::{Budget, Caller, ComputeOptions, ComputePool, Kind, Load, MemoryPool, Reservation},
};

/// Answers queries, with a cache and a pool of threads that its clones share.
///
/// Its methods need a Tokio runtime with timers. Dropping a method's future stops its work.
#[derive(Clone)]
pub struct Solver(pub(super) Arc<Parts>, Caller);

pub(super) struct Parts {
    options: SolverOptions,
    pub(super) planner: Planner,
    pub(super) records: Arc<Records>,
    pub(super) pool: Arc<ComputePool>,
    pub(super) searches: Searches,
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
        } = options;
        let records = Arc::new(Records::new(cache_bytes));
        let planner = Planner::new(records.cache.largest_array(), work_bytes);
        let compute =
            ComputeOptions { work_bytes, max_query_time, threads, queue_size, queue_timeout };
        let pool = Arc::new(ComputePool::new(compute));
        let parts = Parts {
            options,
            planner,
            searches: Searches::new(planner, Arc::clone(&records), Arc::clone(&pool)),
            records,
            pool,
        };
        Self(Arc::new(parts), Caller::default())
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
        self.0.records.cache.stats()
    }

    pub(crate) fn options(&self) -> &SolverOptions {
        &self.0.options
    }

    pub(crate) fn work_memory(&self) -> &Arc<MemoryPool> {
        self.0.pool.memory()
    }

    pub(crate) fn yield_to_network_threads(&self) {
        self.0.pool.yield_to_network_threads();
    }

    pub(crate) fn load(&self) -> Load {
        self.0.pool.load()
    }

    /// This solver, working for `caller`.
    pub(crate) fn serving(&self, caller: Caller) -> Self {
        Self(Arc::clone(&self.0), caller)
    }

    pub(crate) fn caller(&self) -> &Caller {
        &self.1
    }

    /// This solver, for work that reads `field`.
    pub(super) fn holding(&self, field: &Field) -> Self {
        self.serving(self.1.holding(field.memory.as_deref()))
    }

    /// Runs `work` with a solver whose jobs all count as one query.
    pub(super) async fn as_one_query<T, F: Future<Output = Result<T>>>(
        &self,
        work: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        let limit = self.options().max_query_time;
        self.1.as_one_query(limit, |caller| work(self.serving(caller))).await
    }

    /// Memory for work on the caller's thread, if it needs any.
    pub(super) async fn borrow(&self, bytes: Option<usize>) -> Result<Option<Arc<Reservation>>> {
        let Some(bytes) = bytes else { return Ok(None) };
        Ok(Some(Arc::new(self.0.pool.borrow(&self.1, bytes).await?)))
    }

    /// See [`ComputePool::run`].
    pub(super) async fn run<T: Send + 'static>(
        &self,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        self.0.pool.run(&self.1, kind, work).await
    }

    /// Does quick work in place, where it waits for neither a thread nor memory, and any other
    /// work on the pool.
    pub(super) async fn run_unless<T: Send + 'static>(
        &self,
        is_quick: bool,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        if is_quick { work(&self.0.pool.budget_in_place()) } else { self.run(kind, work).await }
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
