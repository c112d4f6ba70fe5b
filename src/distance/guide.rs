//! Lower bounds on distances, which steer a search around obstacles.

use num_integer::Integer;

use super::formula::Formula;
use crate::model::Graph;

/// A lower bound that changes by at most one with each move, as A* needs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Guide {
    /// The exact distance with the obstacles taken away, and perhaps the edges too.
    Formula(Formula),
    /// How far the piece can go in one move.
    Reach {
        longest_leg: u64,
        longest_leap: u64,
        /// The legs' common factor, which every offset must have.
        scale: u64,
        keeps_colour: bool,
        alternates_colours: bool,
    },
}

impl Guide {
    pub(crate) fn new(graph: &Graph) -> Self {
        let board = graph.board();
        let piece = graph.piece();
        let formula = Formula::ignoring_blocked(board, piece);
        if let Some(formula) =
            formula.or_else(|| Formula::ignoring_edges(board.dimensions(), piece))
        {
            return Self::Formula(formula);
        }
        let scale = piece.leaps().iter().fold(0, |scale, (a, b)| scale.gcd(a).gcd(b));
        let leaps = || piece.leaps().iter().map(|(a, b)| u64::from((a + b) / scale));
        Self::Reach {
            longest_leg: (piece.longest_leg() / scale).into(),
            longest_leap: leaps().max().unwrap_or(1),
            scale: scale.into(),
            keeps_colour: leaps().all(|leap| leap % 2 == 0),
            alternates_colours: leaps().all(|leap| leap % 2 == 1),
        }
    }

    /// `None` where no route exists even on the empty board. On the infinite board that is the
    /// only case without one, so a search there always ends.
    #[inline]
    pub(crate) fn bound(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        match *self {
            Self::Formula(formula) => formula.distance(from, to),
            Self::Reach { longest_leg, longest_leap, scale, keeps_colour, alternates_colours } => {
                let mut max = 0;
                let mut sum = 0;
                for offset in from.iter().zip(to).map(|(from, to)| from.abs_diff(*to)) {
                    let (offset, 0) = offset.div_rem(&scale) else { return None };
                    max = offset.max(max);
                    sum += offset;
                }
                let moves = max.div_ceil(longest_leg).max(sum.div_ceil(longest_leap));
                let parity = if alternates_colours { (moves ^ sum) % 2 } else { 0 };
                (!keeps_colour || sum % 2 == 0).then_some(moves + parity)
            }
        }
    }

    /// The least difference between the lengths of two routes, or bounds, to one square.
    pub(crate) fn stride(&self) -> u64 {
        match self {
            Self::Reach { alternates_colours: false, .. } => 1,
            _ => 2,
        }
    }

    /// What one bound costs, in units of about one hash table look-up.
    pub(crate) fn cost(&self) -> usize {
        match self {
            Self::Formula(formula) => formula.cost(),
            Self::Reach { .. } => 1,
        }
    }
}
