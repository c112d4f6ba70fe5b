//! The two steps of a shutdown, which connections and calls watch for.

use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub(crate) struct Shutdown {
    /// Set when shutdown begins: no new work is taken.
    pub(crate) draining: CancellationToken,
    /// Set when calls have had their time to finish.
    pub(crate) closing: CancellationToken,
}
