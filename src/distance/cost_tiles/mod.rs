//! Least costs on a plane, by tiles of 16 x 16 labels that are relaxed a row at a time in vector registers.
//!
//! This is a label-correcting search. A tile is swept down and up until it settles, and then wakes its
//! neighbours. Tiles wait in order of a lower bound on any route through them, as squares do in A*.

mod grid;
mod landmarks;
mod search;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    grid::{LONGEST_LEG, Layout},
    landmarks::{CostBounds, CostLandmarks},
    search::{Aim, CostTiles},
};
