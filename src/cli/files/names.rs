//! The names of columns and keys that more than one kind of file has.

/// The names of a column or a key with obstacles.
pub(super) const BLOCKED: [&str; 8] = [
    "blocked",
    "obstacles",
    "obstacle",
    "walls",
    "holes",
    "forbidden",
    "blockedsquares",
    "blockedcells",
];

/// Whether a header's names have the column before the row.
pub(super) fn is_column_first(names: &[String]) -> bool {
    let place = |word: &str| {
        let mut names = names.iter().map(|name| name.to_lowercase());
        names.position(|name| name.contains(word) || name == word[..1])
    };
    matches!((place("col"), place("row")), (Some(col), Some(row)) if col < row)
}
