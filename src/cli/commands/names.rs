//! Names from the contract, as the command line prints them.

/// A generated enum's name as JSON has it: `TOUR_METHOD_EXACT_SEARCH` is `exact-search`.
pub(super) fn short_name(name: &str) -> String {
    name.splitn(3, '_').last().unwrap_or(name).to_lowercase().replace('_', "-")
}
