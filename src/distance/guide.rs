//! Lower bounds on distances, which steer a search around obstacles.

use num_integer::Integer;

use super::{cones::Cones, formula::Formula};
use crate::{
    error::Result,
    model::{Graph, Piece},
    resources::{Budget, Held},
};

/// A lower bound that changes by at most one with each move, as A* needs.
#[derive(Clone, Debug)]
pub(crate) enum Guide {
    /// The exact distance with the obstacles taken away, and perhaps the edges too.
    Formula(Formula),
    Reach(Reach),
}

/// How far the piece can go in one move.
#[derive(Clone, Debug)]
pub(crate) struct Reach {
    longest_leg: u64,
    longest_leap: u64,
    /// The legs' common factor, which every offset must have.
    scale: u64,
    keeps_colour: bool,
    alternates_colours: bool,
    /// Empty unless the guide has been sharpened.
    cones: Cones,
}

impl Guide {
    /// The best that takes no time to set up.
    pub(crate) fn new(graph: &Graph) -> Self {
        let board = graph.board();
        let piece = graph.piece();
        Formula::ignoring_blocked(board, piece)
            .or_else(|| Formula::ignoring_edges(board.dimensions(), piece))
            .map_or_else(|| Self::Reach(Reach::new(piece)), Self::Formula)
    }

    /// One whose bounds take a few nanoseconds each.
    #[inline]
    pub(crate) fn quick(graph: &Graph) -> Self {
        let piece = graph.piece();
        if piece.is_knight() { Self::new(graph) } else { Self::Reach(Reach::new(piece)) }
    }

    /// The best there is. A bound that is even one short over a wide area makes A* search all of it.
    pub(crate) fn sharpened(graph: &Graph, budget: &Budget) -> Result<Held<Self>> {
        let mut value = Self::new(graph);
        let mut memory = budget.reserve(0)?;
        if let (Self::Reach(reach), 2) = (&mut value, graph.board().dimensions()) {
            let scale = reach.scale as i64;
            let moves = graph.piece().moves(2);
            let moves: Vec<_> =
                moves.iter().map(|step| [step[0] / scale, step[1] / scale]).collect();
            reach.cones = Cones::new(&moves, budget)?;
            budget.grow(&mut memory, reach.cones.bytes())?;
        }
        Ok(Held { value, memory })
    }

    /// `None` where no route exists even on the empty board. On the infinite board that is the
    /// only case without one, so a search there always ends.
    #[inline]
    pub(crate) fn bound(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        match self {
            Self::Formula(formula) => formula.distance(from, to),
            Self::Reach(reach) => reach.bound(from, to),
        }
    }

    /// The least difference between the lengths of two routes, or bounds, to one square.
    pub(crate) fn stride(&self) -> u64 {
        match self {
            Self::Reach(Reach { alternates_colours: false, .. }) => 1,
            _ => 2,
        }
    }

    /// What one bound costs, in units of about one hash table look-up.
    pub(crate) fn cost(&self) -> usize {
        match self {
            Self::Formula(formula) => formula.cost(),
            Self::Reach(reach) => 1 + reach.cones.len(),
        }
    }
}

impl Reach {
    fn new(piece: &Piece) -> Self {
        let scale = piece.leaps().iter().fold(0, |scale, (a, b)| scale.gcd(a).gcd(b));
        let leaps = || piece.leaps().iter().map(|(a, b)| u64::from((a + b) / scale));
        Self {
            longest_leg: (piece.longest_leg() / scale).into(),
            longest_leap: leaps().max().unwrap_or(1),
            scale: scale.into(),
            keeps_colour: leaps().all(|leap| leap % 2 == 0),
            alternates_colours: leaps().all(|leap| leap % 2 == 1),
            cones: Cones::default(),
        }
    }

    #[inline]
    fn bound(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        let mut max = 0;
        let mut sum = 0;
        for offset in from.iter().zip(to).map(|(from, to)| from.abs_diff(*to)) {
            let (offset, 0) = offset.div_rem(&self.scale) else { return None };
            max = offset.max(max);
            sum += offset;
        }
        let moves = max.div_ceil(self.longest_leg).max(sum.div_ceil(self.longest_leap));
        // There are cones only on the plane, where these are the two offsets.
        let moves = moves.max(self.cones.bound([max as i64, (sum - max) as i64]));
        let parity = if self.alternates_colours { (moves ^ sum) % 2 } else { 0 };
        (!self.keeps_colour || sum % 2 == 0).then_some(moves + parity)
    }
}
