//! Saves a picture whole or not at all, and over nothing but a picture.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

/// Enough for what editors put before an SVG's first element, and for a PNG's heading.
const PROLOGUE_BYTES: u64 = 4096;

/// Fails if `path` is a file whose start is not that of a picture, such as the map. `kind` names those.
pub(super) fn replaceable(
    path: PathBuf,
    is_picture: fn(&[u8]) -> bool,
    kind: &str,
) -> io::Result<PathBuf> {
    if !path.is_file() {
        return Ok(path);
    }
    let mut start = Vec::new();
    File::open(&path)?.take(PROLOGUE_BYTES).read_to_end(&mut start)?;
    if start.is_empty() || is_picture(&start) {
        return Ok(path);
    }
    Err(io::Error::other(format!("that file is no {kind}, and would be lost; name another")))
}

/// Writes beside `path` and then renames, so that a failure leaves what was there.
pub(super) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let is_new = !path.try_exists()?;
    // This checks the right to write, and gives a new file the usual permissions.
    let mut file = OpenOptions::new().append(true).create(true).open(path)?;
    let about = file.metadata()?;
    if !about.is_file() {
        return file.write_all(contents);
    }
    drop(file);
    // A link keeps pointing at it.
    let path = path.canonicalize()?;
    if is_new {
        fs::remove_file(&path)?;
    }
    let mut draft = match tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path)) {
        // The file may be written, though its folder may not.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            return fs::write(path, contents);
        }
        draft => draft?,
    };
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().set_permissions(about.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
