//! A value that follows the files that it is read from.

use std::path::PathBuf;

use parking_lot::{Mutex, RwLock};

/// Each file's path and contents.
pub(super) type Files = Vec<(PathBuf, Vec<u8>)>;

pub(super) struct Watched<T> {
    paths: Vec<PathBuf>,
    parse: fn(&Files) -> Result<T, String>,
    /// The last reading, good or bad, so that each change is logged once.
    last_seen: Mutex<Result<Files, String>>,
    current: RwLock<T>,
}

impl<T: Clone> Watched<T> {
    pub(super) fn load(
        paths: Vec<PathBuf>,
        parse: fn(&Files) -> Result<T, String>,
    ) -> Result<Self, String> {
        let files = read(&paths)?;
        Ok(Self {
            current: RwLock::new(parse(&files)?),
            last_seen: Mutex::new(Ok(files)),
            paths,
            parse,
        })
    }

    pub(super) fn current(&self) -> T {
        self.current.read().clone()
    }

    /// Reads the files again. A bad reading leaves the old value in use.
    pub(super) fn refresh(&self, what: &str) {
        let files = read(&self.paths);
        let mut last_seen = self.last_seen.lock();
        if files == *last_seen {
            return;
        }
        match files.as_ref().map_err(String::clone).and_then(self.parse) {
            Ok(fresh) => {
                *self.current.write() = fresh;
                tracing::info!("reloaded the {what}");
            }
            Err(error) => tracing::warn!(error, "kept the old {what}"),
        }
        *last_seen = files;
    }
}

fn read(paths: &[PathBuf]) -> Result<Files, String> {
    let read = |path: &PathBuf| match std::fs::read(path) {
        Ok(contents) => Ok((path.clone(), contents)),
        Err(error) => Err(format!("can't read {}: {error}", path.display())),
    };
    paths.iter().map(read).collect()
}
