//! The files that users bring: queries, tours, maps and costs.
//!
//! [`text`] makes rows of a file, and [`titles`] says which of those at its ends hold no record. In a
//! [`grid`], [`syntax`] then parts the rows into cells, [`labels`] finds those that only number the
//! others, and the [`legend`] helps each kind of file to give the rest their meaning.

mod body;
pub(crate) mod costs;
mod decode;
mod grid;
mod labels;
mod legend;
pub(crate) mod map;
mod margins;
mod moving_ai;
mod names;
pub(crate) mod notes;
pub(crate) mod queries;
mod raster;
pub(crate) mod reader;
mod syntax;
pub(crate) mod text;
mod titles;
pub(crate) mod tour;
