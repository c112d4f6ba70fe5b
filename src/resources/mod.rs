//! What a query may spend: memory, time and a thread.

mod accounts;
mod budget;
mod compute_pool;
#[cfg(feature = "server")]
mod quota;

#[cfg(feature = "server")]
pub(crate) use self::quota::{CallMemory, Quota};
pub(crate) use self::{
    accounts::{Held, MemoryPool, Reservation},
    budget::{Budget, out_of_time},
    compute_pool::{ComputeOptions, ComputePool, Load},
};
