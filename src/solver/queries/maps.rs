//! Masks and costs that callers name by a hash, kept in the cache.

use crate::{
    model::Board,
    solver::{
        engine::Solver,
        store::{
            cache::{Entry, Origin},
            key::Key,
        },
    },
};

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
        self.parts.cache.map(&key(open, layer, hash))
    }

    /// Keeps a board that has only this mask or these costs under its hash, if there is room.
    pub(crate) fn keep_map(&self, map: &Board, layer: Layer, hash: &[u8; 32]) {
        let entry = Entry::Map(Box::new(map.clone()));
        self.parts.cache.insert(key(map, layer, hash), entry, Origin::Query);
    }
}

fn key(board: &Board, layer: Layer, hash: &[u8; 32]) -> Key {
    Key::hashed("map", (board.sides(), layer as u8, hash))
}
