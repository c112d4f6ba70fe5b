//! A tour that was found.

use std::{iter::FusedIterator, ops::Range, sync::Arc};

use super::{options::TourMethod, tiled::TiledTour};
use crate::{
    model::{Extent, Square},
    resources::Held,
};

/// The squares that an iterator reads ahead, so that it seldom has to find its place.
const STRETCH: u64 = 1024;

/// A route that visits every square once. Any stretch of it can be read without the rest.
#[derive(Clone, Debug)]
pub struct Tour {
    pub(super) extent: Extent,
    pub(super) method: TourMethod,
    pub(super) route: Route,
}

#[derive(Clone, Debug)]
pub(super) enum Route {
    /// Places in board order.
    Listed(Arc<Held<Vec<u32>>>),
    /// Of a rectangle that lies along these axes.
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
            Route::Tiled(tour, _) => tour.len(),
        }
    }

    /// The squares in order, in flat memory. [`nth`](Iterator::nth) and [`skip`](Iterator::skip)
    /// go straight to their square.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver, Square, TourOptions, TourVerdict};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("1e9x1e9".parse()?, Piece::knight());
    /// let verdict = Solver::default().find_tour(&graph, TourOptions::default()).await?;
    /// let TourVerdict::Found(tour) = verdict else { panic!("{verdict:?}") };
    /// assert_eq!(tour.iter().next(), Some(Square::from([1, 1])));
    /// for square in tour.iter().skip(4_000_000_000).take(3) {
    ///     println!("{square}");
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub fn iter(&self) -> TourSquares<'_> {
        TourSquares { tour: self, position: 0, stretch: 0..0, packed: Vec::new() }
    }

    /// The squares at these positions, counting from 0, packed: row, column and any further
    /// coordinates, then the next square's. The range is cut off at the end of the tour.
    ///
    /// # Panics
    ///
    /// If the stretch is too long for memory. [`Self::iter`] reads any tour in flat memory.
    pub fn squares(&self, range: Range<u64>) -> Vec<i64> {
        let end = range.end.min(self.length());
        let range = range.start.min(end)..end;
        let dimensions = self.extent.dimensions();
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
                    packed.extend_from_slice(&self.extent.square_at(index as usize));
                }
            }
        }
        packed
    }
}

impl<'a> IntoIterator for &'a Tour {
    type Item = Square;
    type IntoIter = TourSquares<'a>;

    fn into_iter(self) -> TourSquares<'a> {
        self.iter()
    }
}

/// The squares of a tour, in order. See [`Tour::iter`].
#[derive(Clone, Debug)]
pub struct TourSquares<'a> {
    tour: &'a Tour,
    /// Of the next square.
    position: u64,
    /// The positions whose squares are in `packed`.
    stretch: Range<u64>,
    packed: Vec<i64>,
}

impl Iterator for TourSquares<'_> {
    type Item = Square;

    fn next(&mut self) -> Option<Square> {
        if self.position >= self.tour.length() {
            return None;
        }
        if !self.stretch.contains(&self.position) {
            self.stretch = self.position..self.position + STRETCH;
            self.packed = self.tour.squares(self.stretch.clone());
        }
        let mut squares = self.packed.chunks_exact(self.tour.extent.dimensions());
        let square = squares.nth((self.position - self.stretch.start) as usize);
        self.position += 1;
        square.map(Square::of)
    }

    fn nth(&mut self, skipped: usize) -> Option<Square> {
        self.position = self.position.saturating_add(skipped as u64);
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        // A low estimate, since `collect` reserves that much at once.
        let left = self.tour.length().saturating_sub(self.position);
        (left.min(STRETCH) as usize, left.try_into().ok())
    }
}

impl FusedIterator for TourSquares<'_> {}
