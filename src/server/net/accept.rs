//! Takes connections up to a cap, and ends them all at shutdown.

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::task::TaskTracker;

use super::{connection, listener::Listener, port::Port};

const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);
/// How long the last replies get to leave, once the calls still open have been ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// The open connections of one port.
pub(crate) struct Connections {
    pub(crate) port: Arc<Port>,
    tasks: TaskTracker,
}

impl Connections {
    pub(crate) fn new(port: Port) -> Self {
        Self { port: Arc::new(port), tasks: TaskTracker::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.tasks.len()
    }

    /// Accepts until `work` is done. That closes the port, and leaves the connections open.
    pub(crate) async fn accept_during(
        &self,
        listener: Option<Listener>,
        work: impl Future<Output = ()>,
    ) {
        let Some(listener) = listener else { return work.await };
        tokio::select! {
            () = self.accept_all(listener) => {}
            () = work => {}
        }
    }

    async fn accept_all(&self, listener: Listener) {
        let most = self.port.limits.max_connections.min(Semaphore::MAX_PERMITS);
        let places = Arc::new(Semaphore::new(most));
        let mut backoff = FIRST_BACKOFF;
        while let Ok(place) = Arc::clone(&places).acquire_owned().await {
            let (socket, peer) = match listener.accept().await {
                Ok(accepted) => accepted,
                Err(error) => {
                    // Usually out of file descriptors, which only time will mend.
                    tracing::warn!(%error, ?backoff, "can't accept a connection");
                    sleep(backoff).await;
                    backoff = LONGEST_BACKOFF.min(backoff * 2);
                    continue;
                }
            };
            backoff = FIRST_BACKOFF;
            let port = Arc::clone(&self.port);
            self.tasks.spawn(async move {
                let cut_off = port.shutdown().closing.cancelled().then(|()| sleep(LAST_WORDS));
                tokio::select! {
                    ended = connection::serve(&port, socket, peer) => {
                        if let Err(error) = ended {
                            let peer = peer.map(tracing::field::display);
                            tracing::debug!(peer, %error, "connection failed");
                        }
                    }
                    () = cut_off => {}
                }
                drop(place);
            });
        }
    }

    /// Gives the calls in flight `patience` to finish, and then ends them.
    pub(crate) async fn drain(&self, patience: Duration) {
        self.port.shutdown().draining.cancel();
        self.tasks.close();
        _ = timeout(patience, self.tasks.wait()).await;
        self.port.shutdown().closing.cancel();
        self.tasks.wait().await;
    }
}
