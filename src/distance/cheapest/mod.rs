//! Searches that go by a board's costs: Dijkstra's, on a bucket queue, with a guide where it helps.
//!
//! A search starts on a hash table, which costs nothing to set up and suits any board. Once it has
//! spent what an array over the board would, it starts again on one.

mod buckets;
mod dense;
mod estimate;
mod label;
mod reach;
mod sparse;
mod spread;
mod store;
mod to_targets;

pub use self::reach::Reach;
pub(crate) use self::spread::{Room, Spread};
