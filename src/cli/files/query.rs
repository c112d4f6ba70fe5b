//! One query of a file, as it was written.

use std::sync::Arc;

use crate::cli::notation::{Sides, TypedSquare};

#[derive(Debug)]
pub(crate) struct Query {
    pub(crate) setting: Setting,
    pub(crate) ends: [TypedSquare; 2],
}

/// A row's board, and its own piece and obstacles as it wrote them, if it has any.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Setting {
    pub(crate) sides: Arc<Sides>,
    pub(crate) piece: String,
    pub(crate) blocked: String,
}
