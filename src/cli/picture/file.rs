//! Saves a picture whole or not at all, and over nothing but a picture.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

/// Enough for what editors put before an SVG's first element.
const PROLOGUE_BYTES: u64 = 4096;

/// Fails if `path` is a file with anything but an SVG picture in it, such as the map.
pub(super) fn for_svg(path: PathBuf) -> io::Result<PathBuf> {
    if !path.is_file() {
        return Ok(path);
    }
    let mut start = Vec::new();
    File::open(&path)?.take(PROLOGUE_BYTES).read_to_end(&mut start)?;
    let text = String::from_utf8_lossy(&start);
    let mut tags = text.trim_start_matches('\u{feff}').split('<');
    let is_svg = tags.next().is_some_and(|before| before.trim().is_empty())
        && tags.find(|tag| !tag.starts_with(['?', '!'])).is_some_and(|root| {
            root.split([' ', '\t', '\r', '\n', '/', '>']).next() == Some("svg")
        });
    if is_svg || start.is_empty() {
        return Ok(path);
    }
    Err(io::Error::other("that file is no SVG picture, and would be lost; name another"))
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
