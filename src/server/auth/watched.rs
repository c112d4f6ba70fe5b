//! A value that follows the files that it is read from.
//!
//! They are read on a thread of their own, which nothing waits for: a read from a hung mount never
//! returns.

use std::{path::PathBuf, thread, time::Duration};

use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

/// Polling also catches a swapped symbolic link, which is how Kubernetes updates a secret, and which
/// file events miss.
const POLL: Duration = Duration::from_secs(1);
/// A change is read again after this, in case the file was caught while it was being written.
const SETTLE: Duration = Duration::from_millis(100);
const START_UP_PATIENCE: Duration = Duration::from_secs(10);

/// Each file's path and contents.
pub(super) type Files = Vec<(PathBuf, Vec<u8>)>;

pub(super) struct Watched<T>(watch::Receiver<T>);

impl<T: Clone + Send + Sync + 'static> Watched<T> {
    /// `what` names the value in the log. After a bad change, `salvage` makes one of the files if they
    /// could be read, and else of no files. Without it, the old value stays.
    pub(super) async fn follow(
        what: &'static str,
        paths: Vec<PathBuf>,
        parse: fn(&Files) -> Result<T, String>,
        salvage: Option<fn(&Files) -> T>,
    ) -> Result<Self, String> {
        let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let unreadable = |cause: String| format!("can't read {}: {cause}", names.join(" or "));
        let source = Source { what, paths, parse, salvage };
        let (loaded, first) = oneshot::channel();
        let watch = move || {
            let files = read(&source.paths);
            match source.value_of(&files).map(watch::channel) {
                Ok((current, watched)) => {
                    _ = loaded.send(Ok(watched));
                    source.keep_fresh(&current, files);
                }
                Err(error) => _ = loaded.send(Err(error)),
            }
        };
        let thread = thread::Builder::new().name("knight-files".into()).spawn(watch);
        thread.map_err(|error| unreadable(error.to_string()))?;
        match timeout(START_UP_PATIENCE, first).await {
            Ok(Ok(value)) => value.map(Self),
            _ => Err(unreadable(format!("nothing came in {START_UP_PATIENCE:?}"))),
        }
    }

    pub(super) fn current(&self) -> T {
        self.0.borrow().clone()
    }

    /// Completes once the value is such that `holds`.
    pub(super) fn until<F: FnMut(&T) -> bool>(
        &self,
        holds: F,
    ) -> impl Future<Output = ()> + use<T, F> {
        let mut value = self.0.clone();
        async move { _ = value.wait_for(holds).await }
    }
}

struct Source<T> {
    what: &'static str,
    paths: Vec<PathBuf>,
    parse: fn(&Files) -> Result<T, String>,
    salvage: Option<fn(&Files) -> T>,
}

impl<T> Source<T> {
    fn value_of(&self, files: &Result<Files, String>) -> Result<T, String> {
        files.as_ref().map_err(String::clone).and_then(self.parse)
    }

    /// Until nobody watches `current`. Each change is logged once.
    fn keep_fresh(&self, current: &watch::Sender<T>, mut last_seen: Result<Files, String>) {
        while !current.is_closed() {
            thread::sleep(POLL);
            if read(&self.paths) == last_seen {
                continue;
            }
            thread::sleep(SETTLE);
            let files = read(&self.paths);
            match (self.value_of(&files), self.salvage) {
                (Ok(fresh), _) => {
                    current.send_replace(fresh);
                    tracing::info!("reloaded the {}", self.what);
                }
                (Err(error), Some(salvage)) => {
                    current.send_replace(salvage(files.as_ref().unwrap_or(&Files::new())));
                    tracing::warn!(error, "kept only the {} that can still be read", self.what);
                }
                (Err(error), None) => tracing::warn!(error, "kept the old {}", self.what),
            }
            last_seen = files;
        }
    }
}

fn read(paths: &[PathBuf]) -> Result<Files, String> {
    let read = |path: &PathBuf| match std::fs::read(path) {
        Ok(contents) => Ok((path.clone(), contents)),
        Err(error) => Err(format!("can't read {}: {error}", path.display())),
    };
    paths.iter().map(read).collect()
}
