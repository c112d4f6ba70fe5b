//! Single flight: concurrent callers share one computation, for as long as any of them waits.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use foldhash::HashMap;
use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared, WeakShared},
};
use parking_lot::Mutex;

use super::key::Key;
use crate::error::{ErrorKind, Result};

type InFlight<T> = Arc<Mutex<HashMap<Key, (u64, WeakShared<BoxFuture<'static, T>>)>>>;

pub(crate) struct SingleFlight<T> {
    /// Weak, so that the last waiter to leave drops the computation, which cancels it.
    in_flight: InFlight<T>,
    next_id: AtomicU64,
}

impl<T: Clone + Send + Sync + 'static> SingleFlight<T> {
    pub(crate) fn new() -> Self {
        Self { in_flight: Arc::default(), next_id: AtomicU64::new(0) }
    }

    /// The computation under way for `key`, or else `work`; and whether it is `work`.
    fn join(
        &self,
        key: Key,
        work: impl Future<Output = T> + Send + 'static,
    ) -> (Shared<BoxFuture<'static, T>>, bool) {
        let mut in_flight = self.in_flight.lock();
        if let Some(flight) = in_flight.get(&key).and_then(|(_, flight)| flight.upgrade()) {
            return (flight, false);
        }
        let id = self.next_id.fetch_add(1, Relaxed);
        let listing = Listing { in_flight: Arc::clone(&self.in_flight), key, id };
        let flight = async move {
            let _listing = listing;
            work.await
        };
        let flight = flight.boxed().shared();
        in_flight.extend(flight.downgrade().map(|weak| (key, (id, weak))));
        (flight, true)
    }
}

impl<T: Clone + Send + Sync + 'static> SingleFlight<Result<T>> {
    /// Waits for the computation of `key`. One that another caller began may be refused for that
    /// caller's deadline or memory, so for as long as `patience` this then tries again.
    pub(crate) async fn share<F: Future<Output = Result<T>> + Send + 'static>(
        &self,
        key: Key,
        patience: Duration,
        work: impl Fn() -> F,
    ) -> Result<T> {
        let began = Instant::now();
        loop {
            let (flight, is_own) = self.join(key, work());
            let outcome = flight.await;
            let is_refused = outcome
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Busy || error.is_past_work_memory());
            if is_own || !is_refused || began.elapsed() >= patience {
                return outcome;
            }
        }
    }
}

/// Takes a flight off the list when it ends or is dropped, unless a newer one has its place.
struct Listing<T> {
    in_flight: InFlight<T>,
    key: Key,
    id: u64,
}

impl<T> Drop for Listing<T> {
    fn drop(&mut self) {
        let mut in_flight = self.in_flight.lock();
        if in_flight.get(&self.key).is_some_and(|(id, _)| *id == self.id) {
            in_flight.remove(&self.key);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::poll;
    use tokio::sync::oneshot;

    use super::*;
    use crate::model::{Board, Graph, Piece};

    fn key() -> Key {
        Key::array(&Graph::new(Board::new(&[8, 8]).unwrap(), Piece::knight()), 0)
    }

    #[tokio::test]
    async fn a_flight_outlives_the_caller_that_began_it() {
        let flights = SingleFlight::new();
        let (finish, finished) = oneshot::channel();
        let (mut first, _) = flights.join(key(), async { finished.await.unwrap() });
        assert!(poll!(&mut first).is_pending());
        let (second, _) = flights.join(key(), async { "a second search" });
        drop(first);
        finish.send("the first search").unwrap();
        assert_eq!(second.await, "the first search");
        assert!(flights.in_flight.lock().is_empty());
    }

    #[tokio::test]
    async fn a_caller_is_not_refused_for_the_one_that_it_joined() {
        let flights = SingleFlight::new();
        let refusal = crate::Error::busy("too late for the first", Duration::ZERO);
        let refused = Err(refusal.clone());
        let (first, _) = flights.join(key(), async { refused });
        let second = flights.share(key(), Duration::MAX, || async { Ok(7) });
        assert_eq!(tokio::join!(biased; second, first), (Ok(7), Err(refusal)));
    }

    #[tokio::test]
    async fn a_flight_ends_with_its_last_waiter() {
        let flights = SingleFlight::new();
        let (finish, finished) = oneshot::channel::<()>();
        drop(flights.join(key(), async { finished.await.unwrap() }));
        assert!(finish.is_closed() && flights.in_flight.lock().is_empty());
    }
}
