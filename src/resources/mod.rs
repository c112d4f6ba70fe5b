//! What a query may spend: memory, time and a thread.

mod accounts;
mod budget;
mod caller;
mod clock;
mod compute_pool;
mod container;
mod forecasts;
mod lanes;
mod quota;
mod scheduler;
#[cfg(test)]
mod tests;

#[cfg(feature = "server")]
pub(crate) use self::quota::{CallMemory, Quota};
pub(crate) use self::{
    accounts::{Held, MemoryPool, Reservation},
    budget::Budget,
    caller::Caller,
    compute_pool::{ComputeOptions, ComputePool},
    container::container_limit,
    forecasts::Kind,
    quota::{Term, UNCHARGED},
    scheduler::Load,
};
