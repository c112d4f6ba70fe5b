//! How much a solver may use.

use std::{num::NonZero, thread, time::Duration};

use crate::limits;

/// How much memory and time a [`Solver`](crate::Solver) may use.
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
    /// How many more may wait for their turn, in each of the four lanes that sort them by length.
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
