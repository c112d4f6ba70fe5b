//! How much of a file is kept in memory, so that an endless one is refused.

use crate::cli::failure::Failure;

const MIB: usize = 1 << 20;

/// Bytes in a line, or in one row of a nested list.
pub(super) const LINE: usize = 64 * MIB;
/// Bytes in one query or square of JSON. Parsed, it takes up to sixteen times as much.
pub(super) const JSON_VALUE: usize = 16 * MIB;
/// Bytes and rows in a file that is read whole.
pub(crate) const HELD: usize = 256 * MIB;
pub(super) const HELD_ROWS: usize = 4_000_000;

pub(crate) fn too_long(what: impl std::fmt::Display, bytes: usize) -> Failure {
    Failure::no_answer(format!("{what} is too long; the limit is {} MiB", bytes / MIB))
}
