//! Breadth-first search on tiles of 16 x 16 squares, one bit a square.
//!
//! One kernel, [`Flood`], serves whole arrays, landmarks, and searches between two squares.

mod board;
mod flood;
mod landmarks;
mod layout;
pub(crate) mod nearest;
mod packed;
mod pair;
mod pull;
mod recorder;
mod shifts;
#[cfg(test)]
mod tests;
mod tile;
pub(crate) mod whole;

pub(crate) use self::{
    board::TiledBoard, flood::Flood, landmarks::Landmarks, layout::Layout, packed::PackedArray,
    pair::Pair, recorder::Recorder,
};
