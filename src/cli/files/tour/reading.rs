//! The tours that a file may mean.

use crate::cli::{
    failure::Failure,
    files::notes::Notes,
    notation::{Point, Style},
};

/// One way to read a file.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    /// Their coordinates, counting from 1, one square after another.
    pub(crate) squares: Vec<i64>,
    pub(crate) blocked: Vec<Point>,
    /// How the file writes squares.
    pub(crate) style: Style,
    /// A fault that the squares alone don't show: its position, and the reason.
    pub(crate) fault: Option<(u64, String)>,
    /// Set where this is a guess: what to ask if no other reading is a tour, and this one is.
    pub(crate) question: Option<Failure>,
    pub(crate) notes: Notes,
}

#[derive(Debug)]
pub(crate) struct Readings {
    /// At least one. If none is a tour, the fault of the first is told.
    pub(crate) all: Vec<Reading>,
    /// What to say in place of that, where the fault may lie in the reading.
    pub(crate) doubt: Option<Failure>,
}
