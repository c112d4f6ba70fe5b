//! One module for each command, or family of them.

pub(super) mod batch;
pub(super) mod distances;
pub(super) mod serve;
pub(super) mod stats;
pub(super) mod tour;
pub(super) mod verify;
pub(super) mod walk;

/// A generated enum's name as JSON has it: `TOUR_METHOD_EXACT_SEARCH` is `exact-search`.
fn short_name(name: &str) -> String {
    name.splitn(3, '_').last().unwrap_or(name).to_lowercase().replace('_', "-")
}
