//! Saves a file whole or not at all.

use std::{
    fs::{self, OpenOptions},
    io::{self, ErrorKind, Write},
    path::Path,
};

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
