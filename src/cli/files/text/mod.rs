//! Bytes into lines, lines into rows, and a table's rows into cells.

mod brackets;
pub(super) mod cells;
pub(super) mod limits;
pub(crate) mod lines;
pub(super) mod row;
pub(super) mod rows;
