//! Lower bounds on distances, which steer a search around obstacles.

use std::borrow::Cow;

use num_integer::Integer;

use super::{cones::Cones, formula::Formula, heading::Heading};
use crate::{
    error::Result,
    model::{Graph, Leaper, Offset, Square},
    resources::{Budget, Held},
};

/// A lower bound that falls by at most one with each move, as A* needs, and is zero only at the goal.
#[derive(Clone, Debug)]
pub(crate) enum Guide {
    /// The exact distance with the obstacles taken away, and perhaps the edges too.
    Formula(Formula),
    Reach(Reach),
    Heading(Box<Heading>),
}

/// How far a leaper can go in one move.
#[derive(Clone, Debug)]
pub(crate) struct Reach {
    longest_leg: u64,
    longest_leap: u64,
    /// The legs' common factor, which every offset must have.
    scale: u64,
    keeps_colour: bool,
    alternates_colours: bool,
    /// Set once the guide has been sharpened.
    cones: Option<Cones>,
}

impl Guide {
    /// The best that takes no time to set up.
    pub(crate) fn new(graph: &Graph) -> Self {
        let board = graph.board();
        let Some(leaper) = graph.unblockable_leaper() else {
            return Self::Heading(Box::new(Heading::new(graph)));
        };
        Formula::ignoring_blocked(board, leaper)
            .or_else(|| Formula::ignoring_edges(board.dimensions(), leaper))
            .map_or_else(|| Self::Reach(Reach::new(leaper)), Self::Formula)
    }

    /// One whose bounds take a few nanoseconds each.
    #[inline]
    pub(crate) fn quick(graph: &Graph) -> Self {
        match graph.unblockable_leaper() {
            Some(leaper) if !leaper.is_knight() => Self::Reach(Reach::new(leaper)),
            _ => Self::new(graph),
        }
    }

    /// The best there is for any ends. A bound that is even one short over a wide area makes A* search
    /// all of it.
    pub(crate) fn sharpened(graph: &Graph, budget: &Budget) -> Result<Held<Self>> {
        let mut value = Self::new(graph);
        let mut memory = budget.reserve(0)?;
        let mut cones = |moves: Vec<Offset>, scale: i64| {
            let moves: Vec<_> =
                moves.iter().map(|step| [step[0] / scale, step[1] / scale]).collect();
            let cones = Cones::new(&moves, budget)?;
            budget.grow(&mut memory, cones.bytes()).map(|()| cones)
        };
        match (&mut value, graph.unblockable_leaper(), graph.board().dimensions()) {
            (Self::Reach(reach), Some(leaper), 2) => {
                reach.cones = Some(cones(leaper.moves(2), reach.scale as i64)?);
            }
            (Self::Heading(heading), _, 2) => {
                heading.cones = cones(graph.moves().iter().map(|step| step.offset).collect(), 1)?;
            }
            _ => {}
        }
        Ok(Held { value, memory })
    }

    /// This guide, made sharper for the way between two squares. `None` where arithmetic shows that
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
            (Self::Heading(heading), _) => {
                let aimed = heading.aimed(graph, &target.minus(start), budget)?;
                aimed.map(|heading| Cow::Owned(Self::Heading(Box::new(heading))))
            }
            _ => Some(Cow::Borrowed(self)),
        })
    }

    /// `None` only where no route exists even on the empty board.
    #[inline]
    pub(crate) fn bound(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        match self {
            Self::Formula(formula) => formula.distance(from, to),
            Self::Reach(reach) => reach.bound(from, to),
            Self::Heading(heading) => heading.bound(from, to),
        }
    }

    /// What one bound costs, in units of about one hash table look-up.
    pub(crate) fn cost(&self) -> usize {
        match self {
            Self::Formula(formula) => formula.cost(),
            Self::Reach(reach) => 1 + reach.cones.as_ref().map_or(0, Cones::len),
            Self::Heading(heading) => heading.len(),
        }
    }
}

impl Reach {
    fn new(leaper: &Leaper) -> Self {
        let scale = leaper.leaps().iter().fold(0, |scale, (a, b)| scale.gcd(a).gcd(b));
        let leaps = || leaper.leaps().iter().map(|(a, b)| u64::from((a + b) / scale));
        let legs = leaper.leaps().iter().map(|(_, long)| u64::from(long / scale));
        Self {
            longest_leg: legs.max().unwrap_or(1),
            longest_leap: leaps().max().unwrap_or(1),
            scale: scale.into(),
            keeps_colour: leaps().all(|leap| leap % 2 == 0),
            alternates_colours: leaps().all(|leap| leap % 2 == 1),
            cones: None,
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
        let by_cones = |cones: &Cones| cones.bound([max as i64, (sum - max) as i64]);
        let moves = moves.max(self.cones.as_ref().and_then(by_cones).unwrap_or(0) as u64);
        let parity = if self.alternates_colours { (moves ^ sum) % 2 } else { 0 };
        (!self.keeps_colour || sum % 2 == 0).then_some(moves + parity)
    }
}
