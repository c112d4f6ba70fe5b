//! Admissible heuristics: lower bounds on distances, which steer a search around obstacles.
//!
//! Those here know only the piece. The landmarks of ALT, which know the map, are in `tiles`.

mod cones;
mod costs;
mod directed;
mod lattice;
mod leaper;
mod planes;

use std::borrow::Cow;

use self::{cones::Cones, directed::DirectedHeuristic, leaper::LeaperHeuristic};
pub(super) use self::{costs::CostHeuristic, directed::MOST_MOVES};
use super::formula::Formula;
use crate::{
    error::Result,
    model::{Graph, Offset, Square},
    resources::{Budget, Held},
};

/// It is consistent, as A* needs: it falls by at most one with each move. It is zero only at the goal.
#[derive(Clone, Debug)]
pub(crate) enum Heuristic {
    /// The exact distance with the obstacles taken away, and perhaps the edges too.
    Formula(Formula),
    Leaper(LeaperHeuristic),
    Directed(Box<DirectedHeuristic>),
}

impl Heuristic {
    /// The best that takes no time to set up.
    pub(crate) fn new(graph: &Graph) -> Self {
        let board = graph.board();
        let Some(leaper) = graph.unblockable_leaper() else {
            return Self::Directed(Box::new(DirectedHeuristic::new(graph)));
        };
        Formula::ignoring_blocked(board, leaper)
            .or_else(|| Formula::ignoring_edges(board.dimensions(), leaper))
            .map_or_else(|| Self::Leaper(LeaperHeuristic::new(leaper)), Self::Formula)
    }

    /// One whose bounds take a few nanoseconds each.
    #[inline]
    pub(crate) fn quick(graph: &Graph) -> Self {
        match graph.unblockable_leaper() {
            Some(leaper) if !leaper.is_knight() => Self::Leaper(LeaperHeuristic::new(leaper)),
            _ => Self::new(graph),
        }
    }

    /// The best there is for any ends. A bound that is even one short over a wide area makes A* search
    /// all of it.
    pub(crate) fn sharpened(graph: &Graph, budget: &Budget) -> Result<Held<Self>> {
        let mut value = Self::new(graph);
        // Where an edge leaves a leaper only some of its moves, those say more than its leaps do.
        if let (Some(&[rows, cols]), Some(leaper)) =
            (graph.board().sides(), graph.unblockable_leaper())
            && rows.min(cols) <= graph.stride().longest_leg.into()
            && !leaper.is_knight()
        {
            value = Self::Directed(Box::new(DirectedHeuristic::new(graph)));
        }
        let mut memory = budget.reserve(0)?;
        let mut cones = |moves: Vec<Offset>, scale: i64| {
            let moves: Vec<_> =
                moves.iter().map(|step| [step[0] / scale, step[1] / scale]).collect();
            let cones = Cones::new(&moves, budget)?;
            budget.grow(&mut memory, cones.bytes()).map(|()| cones)
        };
        match (&mut value, graph.unblockable_leaper(), graph.board().dimensions()) {
            (Self::Leaper(own), Some(leaper), 2) => {
                own.cones = Some(cones(leaper.moves(2), own.scale as i64)?);
            }
            (Self::Directed(own), _, 2) => {
                own.cones = cones(graph.moves().iter().map(|step| step.offset).collect(), 1)?;
            }
            _ => {}
        }
        Ok(Held { value, memory })
    }

    /// This heuristic, made sharper for the way between two squares. `None` where arithmetic shows that
    /// there is none. On the infinite board, a leaper has one in every other case unless an end is
    /// walled in, so its searches always end.
    pub(crate) fn aimed(
        &self,
        graph: &Graph,
        [start, target]: [&Square; 2],
        budget: &Budget,
    ) -> Result<Option<Cow<'_, Self>>> {
        Ok(match (self, self.bound(start, target)) {
            (_, None) => None,
            (Self::Directed(own), _) => {
                let aimed = own.aimed(graph, &target.minus(start), budget)?;
                aimed.map(|own| Cow::Owned(Self::Directed(Box::new(own))))
            }
            _ => Some(Cow::Borrowed(self)),
        })
    }

    /// `None` only where no route exists even on the empty board.
    #[inline]
    pub(crate) fn bound(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        match self {
            Self::Formula(formula) => formula.distance(from, to),
            Self::Leaper(own) => own.bound(from, to),
            Self::Directed(own) => own.bound(from, to),
        }
    }

    /// What one bound costs, in units of about one hash table look-up.
    pub(crate) fn cost(&self) -> usize {
        match self {
            Self::Formula(formula) => formula.cost(),
            Self::Leaper(own) => 1 + own.cones.as_ref().map_or(0, Cones::len),
            Self::Directed(own) => own.len(),
        }
    }
}
