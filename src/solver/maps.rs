//! Masks and costs that callers name by a hash, kept in the cache.

use super::{
    cache::{Entry, Origin},
    handle::Solver,
    key::Key,
};
use crate::model::Board;

/// What a kept map has of a board.
#[derive(Clone, Copy)]
pub(crate) enum Layer {
    Mask,
    Costs,
}

impl Solver {
    /// The board with the sides of `open` whose `layer` has this hash. While a clone of it lives,
    /// it stays in the cache.
    pub(crate) fn kept_map(&self, open: &Board, layer: Layer, hash: &[u8; 32]) -> Option<Board> {
        self.0.records.cache.map(&Key::map(open, layer as u8, hash))
    }

    /// Keeps a board that has only that layer, if there is room.
    pub(crate) fn keep_map(&self, map: &Board, layer: Layer, hash: &[u8; 32]) {
        let entry = Entry::Map(Box::new(map.clone()));
        self.0.records.cache.insert(Key::map(map, layer as u8, hash), entry, Origin::Query);
    }
}
