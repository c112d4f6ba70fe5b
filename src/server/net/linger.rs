//! Reads on in a request that has been answered before its end.
//!
//! Otherwise its stream would be reset, or on HTTP/1 its connection closed, and the answer could be
//! lost: to a client that sends all before it reads, or in HAProxy before 3.0.

use std::{pin::pin, time::Duration};

use futures_util::{FutureExt, Stream, StreamExt};
use tokio::time::{sleep, timeout};

use crate::{
    limits::{MAX_MAP_BYTES, MAX_REQUEST_BYTES},
    server::shutdown::Shutdown,
};

const MOST_TIME: Duration = Duration::from_secs(5);
/// So that a request which is a little too large is told so.
const MOST_BYTES: usize = 2 * MAX_REQUEST_BYTES + MAX_MAP_BYTES;
/// A drain does not wait for a client that has sent nothing for this long.
const SILENCE: Duration = Duration::from_millis(200);

/// `rest` throws away each piece of the request, and gives its length.
pub(super) async fn linger(rest: impl Stream<Item = usize>, shutdown: &Shutdown) {
    let discard = async {
        let mut rest = pin!(rest);
        let mut discarded = 0;
        while discarded <= MOST_BYTES {
            tokio::select! {
                biased;
                piece = rest.next() => match piece {
                    Some(len) => discarded += len,
                    None => return,
                },
                () = shutdown.draining.cancelled().then(|()| sleep(SILENCE)) => return,
            }
        }
    };
    _ = timeout(MOST_TIME, discard).await;
}
