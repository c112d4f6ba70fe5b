//! Tells each caller who waits for some shared work how far it has got.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::key::Key;

type Listener = dyn Fn(f64) + Send + Sync;

#[derive(Default)]
pub(crate) struct Progress(Mutex<Vec<(Key, Weak<Listener>)>>);

impl Progress {
    /// `listener` hears of the work with this `key` until the result is dropped.
    pub(crate) fn listen(
        &self,
        key: Key,
        listener: impl Fn(f64) + Send + Sync + 'static,
    ) -> Arc<Listener> {
        let listener: Arc<Listener> = Arc::new(listener);
        let mut all = self.0.lock();
        all.retain(|(_, other)| other.strong_count() > 0);
        all.push((key, Arc::downgrade(&listener)));
        listener
    }

    pub(crate) fn report(&self, key: &Key, done: f64) {
        // Listeners are the callers' own code, so they run without the lock.
        let own =
            |(own, listener): &(Key, Weak<Listener>)| (own == key).then(|| listener.upgrade())?;
        let listeners: Vec<_> = self.0.lock().iter().filter_map(own).collect();
        listeners.iter().for_each(|listener| listener(done));
    }
}
