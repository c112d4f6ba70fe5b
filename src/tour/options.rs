//! What tour is wanted, and by which method.

use crate::model::Square;

/// A way to find a tour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TourMethod {
    /// Always move to the square with the fewest onward moves, and repair dead ends.
    Warnsdorff,
    /// Walk the squares and diamonds of 8 x 8, a quarter at a time.
    SquaresAndDiamonds,
    /// Cover the board with small circuits and join them into one.
    Vandermonde,
    /// Tile a board that is empty, or has few holes, with the knight's tours of small blocks.
    DivideAndConquer,
    /// Exhaustive search with edge forcing, which can also prove that there is no tour.
    ExactSearch,
    /// Warnsdorff's rule as he stated it, tried once: the seed breaks the ties, and nothing is repaired. It
    /// finds only open tours, and takes no end.
    PlainWarnsdorff,
}

impl TourMethod {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Warnsdorff => "Warnsdorff's rule",
            Self::SquaresAndDiamonds => "squares and diamonds",
            Self::Vandermonde => "Vandermonde's method",
            Self::DivideAndConquer => "divide and conquer",
            Self::ExactSearch => "exact search",
            Self::PlainWarnsdorff => "Warnsdorff's plain rule",
        }
    }
}

/// What tour is wanted. The default is any tour of all free squares.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct TourOptions {
    /// Where it starts. `None` for any square from which a tour starts.
    pub start: Option<Square>,
    /// Where an open tour ends. `None` for any square.
    pub end: Option<Square>,
    /// The last square must be a move away from the first.
    pub closed: bool,
    /// Tour only what the piece can reach from the start. Without one, that is from the end, or else
    /// from the first free square.
    pub reachable_only: bool,
    /// `None` lets the solver choose, and try others where one gives up.
    pub method: Option<TourMethod>,
    /// The same seed gives the same tour. Where a board has many, other seeds give other tours.
    pub seed: u64,
}

impl TourOptions {
    pub(super) fn ends(&self) -> [Option<Square>; 2] {
        [self.start, self.end]
    }
}
