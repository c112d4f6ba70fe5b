//! The steps of a shutdown, which health, connections and calls watch for.

use tokio_util::sync::CancellationToken;
use tonic::Status;

#[derive(Default)]
pub(crate) struct Shutdown {
    /// Set when shutdown begins: health says so, and work is still taken.
    pub(crate) leaving: CancellationToken,
    /// Set once proxies have had time to notice: no new work is taken.
    pub(crate) draining: CancellationToken,
    /// Set when calls have had their time to finish.
    pub(crate) closing: CancellationToken,
}

pub(crate) fn shutting_down() -> Status {
    Status::unavailable("the server is shutting down; try again")
}
