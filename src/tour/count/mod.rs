//! Counts of tours: by a sweep where the board is narrow, and by backtracking where tours are few.

mod backtrack;
mod join;
mod layer;
mod merger;
mod pairing;
mod race;
mod schedule;
mod sweep;
#[cfg(test)]
mod tests;

pub use self::race::CountOptions;
pub(crate) use self::race::count;
