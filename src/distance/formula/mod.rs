//! Distances by arithmetic alone, where that is exact.

mod fill;
mod knight;
mod leaper;

pub(crate) use self::fill::Filler;
use self::{knight::KnightFormula, leaper::LeaperFormula};
use super::diameter::Diameter;
use crate::model::{Board, Extent, Graph, Leaper, Square};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Formula {
    Knight(KnightFormula),
    Leaper(LeaperFormula),
}

impl Formula {
    /// The formula that is exact on this graph, if there is one.
    #[inline]
    pub(crate) fn exact(graph: &Graph) -> Option<Self> {
        let leaper = graph.leaper().filter(|_| !graph.board().has_obstacles())?;
        Self::ignoring_blocked(graph.board(), leaper)
    }

    #[inline]
    pub(super) fn ignoring_blocked(board: &Board, leaper: &Leaper) -> Option<Self> {
        match board.sides() {
            _ if leaper.is_knight() => KnightFormula::new(board).map(Self::Knight),
            Some(_) => None,
            None => Self::ignoring_edges(board.dimensions(), leaper),
        }
    }

    pub(super) fn ignoring_edges(dimensions: usize, leaper: &Leaper) -> Option<Self> {
        match (leaper.leaps(), dimensions) {
            _ if leaper.is_knight() => Some(Self::Knight(KnightFormula::unbounded(dimensions))),
            (&[leap], 2) => Some(Self::Leaper(LeaperFormula::new(leap))),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn distance(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        match self {
            Self::Knight(formula) => formula.distance(from, to),
            Self::Leaper(formula) => formula.distance(from, to),
        }
    }

    /// Of the finite board that it is exact on, unless that is small.
    ///
    /// The knight's distance depends only on the offsets, and does not fall when one grows by 2. So it is
    /// greatest from one corner to within a square of the opposite one. The exceptions are at most 5 moves on
    /// a rectangle and 3 in a box, and on more than 100 squares that pair is no nearer.
    pub(crate) fn diameter(&self, extent: &Extent) -> Option<Diameter> {
        if extent.squares().is_some_and(|squares| squares <= 100) {
            return None;
        }
        let (start, sides) = (extent.first_square(), extent.sides());
        let mut diameter = Diameter { moves: 0, start, target: start, connected: true };
        for short in 0..1 << sides.len() {
            let target =
                Square::from_fn(sides.len(), |axis| (sides[axis] - (short >> axis & 1)).max(1));
            match self.distance(&start, &target) {
                Some(moves) if moves > diameter.moves => {
                    (diameter.moves, diameter.target) = (moves, target)
                }
                moves => diameter.connected &= moves.is_some(),
            }
        }
        Some(diameter)
    }

    /// What one use costs, in units of about one hash table look-up.
    pub(crate) fn cost(&self) -> usize {
        match self {
            Self::Knight(_) => 1,
            Self::Leaper(_) => 32,
        }
    }

    /// A way to fill a whole array that is faster than a search, if this formula has one.
    pub(crate) fn filler(self) -> Option<Filler> {
        match self {
            Self::Knight(formula) if formula.follows_bound() => Some(Filler(formula)),
            _ => None,
        }
    }
}
