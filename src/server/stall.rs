//! Drops an HTTP/1 connection whose client has stopped reading.
//!
//! hyper does not poll a reply that it can't send, so the reply itself can't keep the time. The
//! connection's task does.

use std::{cell::Cell, time::Duration};

use tokio::time::{Instant, sleep};

tokio::task_local! {
    /// When hyper took the part of a reply that it is still trying to send.
    static SENDING_SINCE: Cell<Option<Instant>>;
}

pub(super) fn note_sending(is_sending: bool) {
    _ = SENDING_SINCE.try_with(|since| since.set(is_sending.then(Instant::now)));
}

/// Runs `task`, unless one part of its reply takes longer than `patience` to send.
pub(super) async fn watched<T>(task: impl Future<Output = T>, patience: Duration) -> Option<T> {
    let stalled = async {
        loop {
            let waited =
                SENDING_SINCE.with(Cell::get).map_or(Duration::ZERO, |since| since.elapsed());
            match patience.checked_sub(waited) {
                Some(left) => sleep(left).await,
                None => return,
            }
        }
    };
    let race = async {
        tokio::select! {
            biased;
            output = task => Some(output),
            () = stalled => None,
        }
    };
    SENDING_SINCE.scope(Cell::new(None), race).await
}
