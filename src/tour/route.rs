//! A tour that was found.

use std::{ops::Range, sync::Arc};

use super::{TourMethod, tiled::TiledTour};
use crate::{board::Board, memory::Held};

/// A route that visits every square once. Any stretch of it can be read without the rest.
#[derive(Clone, Debug)]
pub struct Tour {
    pub(super) board: Board,
    pub(super) method: TourMethod,
    pub(super) route: Route,
}

#[derive(Clone, Debug)]
pub(super) enum Route {
    /// Places in board order.
    Listed(Arc<Held<Vec<u32>>>),
    /// Of the whole of a rectangle that lies along these axes.
    Tiled(TiledTour, [usize; 2]),
}

impl Tour {
    /// The method that found it.
    pub fn method(&self) -> TourMethod {
        self.method
    }

    /// How many squares it has. A closed tour does not repeat its first.
    pub fn length(&self) -> u64 {
        match &self.route {
            Route::Listed(indices) => indices.value.len() as u64,
            Route::Tiled(..) => self.board.squares().unwrap_or_default(),
        }
    }

    /// The squares at these positions, counting from 0, packed: row, column and any further
    /// coordinates, then the next square's. The range is cut off at the end of the tour.
    pub fn squares(&self, range: Range<u64>) -> Vec<i64> {
        let end = range.end.min(self.length());
        let (range, dimensions) = (range.start.min(end)..end, self.board.dimensions());
        let mut packed = Vec::new();
        match &self.route {
            Route::Tiled(tour, _) if dimensions == 2 => return tour.read(range).into_flattened(),
            Route::Tiled(tour, axes) => {
                for place in tour.read(range) {
                    let coordinate =
                        |axis| axes.iter().position(|&own| own == axis).map_or(1, |own| place[own]);
                    packed.extend((0..dimensions).map(coordinate));
                }
            }
            Route::Listed(indices) => {
                for &index in &indices.value[range.start as usize..range.end as usize] {
                    packed.extend_from_slice(&self.board.square_at(index as usize));
                }
            }
        }
        packed
    }
}
