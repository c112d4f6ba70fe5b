//! A file with a tour in it: a grid of move numbers or a list of squares.

pub(crate) mod file;
pub(crate) mod heading;
mod list;
mod numbered;
pub(crate) mod reading;
mod steps;
