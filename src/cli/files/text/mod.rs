//! Text into rows, and rows into cells.

pub(super) mod cells;
mod json;
mod limits;
pub(crate) mod lines;
mod nested;
pub(super) mod row;
pub(super) mod rows;
