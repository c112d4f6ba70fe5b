//! Distances by arithmetic alone, where that is exact.

mod fill;
mod knight;
mod leaper;

use self::{knight::KnightFormula, leaper::LeaperFormula};
use super::DistanceArray;
use crate::{
    board::Board, budget::Budget, error::Result, graph::Graph, memory::Held, piece::Piece,
    square::Square,
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Formula {
    Knight(KnightFormula),
    Leaper(LeaperFormula),
}

impl Formula {
    /// The formula that is exact on this graph, if there is one.
    #[inline]
    pub(crate) fn exact(graph: &Graph) -> Option<Self> {
        graph.board().is_empty().then(|| Self::ignoring_blocked(graph.board(), graph.piece()))?
    }

    #[inline]
    pub(super) fn ignoring_blocked(board: &Board, piece: &Piece) -> Option<Self> {
        match board.sides() {
            _ if piece.is_knight() => KnightFormula::new(board).map(Self::Knight),
            Some(_) => None,
            None => Self::ignoring_edges(board.dimensions(), piece),
        }
    }

    pub(super) fn ignoring_edges(dimensions: usize, piece: &Piece) -> Option<Self> {
        match (piece.leaps(), dimensions) {
            _ if piece.is_knight() => Some(Self::Knight(KnightFormula::unbounded(dimensions))),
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

    /// What one use costs, in units of about one hash table look-up.
    pub(crate) fn cost(&self) -> usize {
        match self {
            Self::Knight(_) => 1,
            Self::Leaper(_) => 32,
        }
    }

    /// The whole array, where the formula can fill it faster than a search.
    pub(super) fn fill(
        self,
        board: &Board,
        start: &Square,
        budget: &Budget,
    ) -> Result<Option<Held<DistanceArray>>> {
        match self {
            Self::Knight(formula) if formula.follows_bound() => {
                fill::fill(formula, board, start, budget).map(Some)
            }
            _ => Ok(None),
        }
    }
}
