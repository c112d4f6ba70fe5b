//! Searches that go by a board's costs: Dijkstra's method on Dial's buckets, as A* for a single unit.
//!
//! A search starts on a hash table, which costs nothing to set up and suits any board. Once it has
//! spent what an array over the board would, it starts again on one.

mod buckets;
mod dense;
mod driver;
mod label;
mod reach;
mod sparse;
mod store;
mod to_targets;

pub(crate) use self::driver::{Dijkstra, LabelStorage};
pub use self::reach::Reach;
