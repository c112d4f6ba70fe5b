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
    /// Whether its squares have an x and a y, and nothing says which is the row.
    pub(crate) has_unnamed_axes: bool,
}

impl Setting {
    pub(super) fn on(sides: Arc<Sides>) -> Self {
        Self { sides, piece: String::new(), blocked: String::new(), has_unnamed_axes: false }
    }
}

/// What the command line says of every query.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub(crate) board: Option<Arc<Sides>>,
    pub(crate) target: Option<TypedSquare>,
    pub(crate) has_map: bool,
    pub(crate) has_piece: bool,
    pub(crate) zero_based: bool,
}
