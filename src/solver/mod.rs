//! Picks the method for each query, and runs it from the cache or on the compute pool.

mod arrays;
mod batch;
mod flights;
mod moves;
mod path;
mod pool;
mod tours;
mod walks;

use std::{fmt, num::NonZero, sync::Arc, thread, time::Duration};

use self::{arrays::SharedArray, flights::Flights, pool::Pool};
pub use self::{
    batch::Batch,
    moves::{DistanceMethod, Moves},
    path::ShortestPath,
};
pub(crate) use self::{
    moves::Lookup,
    pool::{Load, contain_panic, fault},
};
use crate::{
    cache::{Cache, CacheStats},
    error::Result,
    limits,
    memory::MemoryPool,
};

/// How much memory and time a [`Solver`] may use.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SolverOptions {
    /// The most that the cache holds, keys included.
    pub cache_bytes: usize,
    /// The most that all work in flight holds.
    pub work_bytes: usize,
    /// The longest that one query computes.
    pub max_query_time: Duration,
    /// How many queries compute at once.
    pub threads: NonZero<usize>,
    /// How many more may wait for their turn.
    pub queue_size: usize,
    /// The longest that a query waits for its turn, or for memory.
    pub queue_timeout: Duration,
}

impl Default for SolverOptions {
    fn default() -> Self {
        Self {
            cache_bytes: limits::DEFAULT_CACHE_BYTES,
            work_bytes: limits::DEFAULT_WORK_BYTES,
            max_query_time: limits::DEFAULT_QUERY_TIME,
            threads: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            queue_size: limits::DEFAULT_QUEUE_SIZE,
            queue_timeout: limits::DEFAULT_QUEUE_TIMEOUT,
        }
    }
}

/// Answers queries, with a cache and a pool of threads that its clones share.
///
/// Its methods need a Tokio runtime with timers. Dropping a method's future stops its work.
#[derive(Clone)]
pub struct Solver(Arc<Parts>);

struct Parts {
    options: SolverOptions,
    cache: Cache,
    pool: Pool,
    array_flights: Flights<Result<SharedArray>>,
    answer_flights: Flights<Result<Option<u64>>>,
}

impl Solver {
    /// A solver with an empty cache. Its threads start when there is work for them.
    pub fn new(options: SolverOptions) -> Self {
        Self(Arc::new(Parts {
            options,
            cache: Cache::new(options.cache_bytes),
            pool: Pool::new(options),
            array_flights: Flights::new(),
            answer_flights: Flights::new(),
        }))
    }

    /// The cache's counters.
    pub fn cache_stats(&self) -> CacheStats {
        self.0.cache.stats()
    }

    pub(crate) fn options(&self) -> &SolverOptions {
        &self.0.options
    }

    pub(crate) fn work_memory(&self) -> &Arc<MemoryPool> {
        self.0.pool.memory()
    }

    pub(crate) fn load(&self) -> Load {
        self.0.pool.load()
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
