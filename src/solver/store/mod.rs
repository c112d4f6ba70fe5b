//! What searches leave behind, and share while they run.

pub(super) mod cache;
pub(super) mod key;
pub(super) mod ledger;
pub(super) mod prepared;
pub(super) mod progress;
pub(super) mod single_flight;
