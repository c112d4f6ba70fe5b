//! The files that users bring: queries, tours, maps and costs.
//!
//! All are read in the same stages. [`text`] makes rows of cells, [`frame`] trims the titles, labels
//! and empty columns around them, and each kind of file gives what is left its meaning.

pub(crate) mod costs;
mod drawing;
mod frame;
mod grid;
pub(crate) mod legend;
pub(crate) mod map;
mod marks;
mod moving_ai;
pub(crate) mod queries;
pub(crate) mod text;
mod titles;
pub(crate) mod tour;
