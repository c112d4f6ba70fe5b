//! How much a solver may use.

use std::{num::NonZero, thread, time::Duration};

use crate::{limits, resources::container_limit};

/// How much memory and time a [`Solver`](crate::Solver) may use.
///
/// The default sizes are 512 MiB of cache and 1 GiB for work, or as much of those as fits the memory
/// limit of the process's container.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SolverOptions {
    /// The most that the cache holds, keys included.
    pub cache_bytes: usize,
    /// The most that all work in flight holds.
    pub work_bytes: usize,
    /// The most processor time that one query takes. One that uses several cores has that on each.
    pub max_query_time: Duration,
    /// How many queries compute at once.
    pub threads: NonZero<usize>,
    /// How many more may wait for their turn, in each of the four lanes that sort them by length.
    pub queue_size: usize,
    /// The longest that a query waits for its turn, or for memory.
    pub queue_timeout: Duration,
    /// Called on a compute thread after each job, such as to make an allocator give back what the thread freed.
    pub after_job: fn(),
}

impl SolverOptions {
    /// The defaults, with either size given. The other then fits what is left of a container's limit.
    ///
    /// ```
    /// let options = knight_solver::SolverOptions::with_memory(Some(64 << 20), None);
    /// assert_eq!(options.cache_bytes, 64 << 20);
    /// ```
    pub fn with_memory(cache_bytes: Option<usize>, work_bytes: Option<usize>) -> Self {
        let limit = container_limit().unwrap_or(usize::MAX);
        // An eighth is for the kernel's socket buffers, which count against the limit too.
        let room = (limit - limit / 8).saturating_sub(limits::BEYOND_POOLS).max(limit / 4);
        let beside = |other: usize| room.saturating_sub(other).max(room / 8);
        let cache_bytes = cache_bytes
            .unwrap_or(work_bytes.map_or(room / 3, beside).min(limits::DEFAULT_CACHE_BYTES));
        Self {
            cache_bytes,
            work_bytes: work_bytes.unwrap_or(beside(cache_bytes).min(limits::DEFAULT_WORK_BYTES)),
            max_query_time: limits::DEFAULT_QUERY_TIME,
            threads: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            queue_size: limits::DEFAULT_QUEUE_SIZE,
            queue_timeout: limits::DEFAULT_QUEUE_TIMEOUT,
            after_job: || {},
        }
    }
}

impl Default for SolverOptions {
    fn default() -> Self {
        Self::with_memory(None, None)
    }
}
