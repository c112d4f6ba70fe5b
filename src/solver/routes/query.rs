//! What routes are asked for.

use crate::{
    error::Result,
    model::{Graph, Square},
    solver::batch::{check_answers, count_paired},
};

/// How routes are chosen, and how much of each is returned.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RouteOptions {
    /// Take each start to whichever target has the best route, instead of pairing them.
    pub nearest: bool,
    /// A route may end on a blocked target, though it lands on no other blocked square.
    pub capture: bool,
    /// A dearer route counts as none, and is not searched for.
    pub max_cost: Option<u64>,
    /// Return only this many squares of each route: 1 for the next move.
    pub steps: Option<u32>,
}

/// Its squares are all on the board.
pub(super) struct Query {
    pub(super) graph: Graph,
    starts: Vec<i64>,
    targets: Vec<i64>,
    pub(super) options: RouteOptions,
    /// How many routes there are to be.
    pub(super) len: usize,
}

impl Query {
    pub(super) fn new(
        graph: Graph,
        starts: Vec<i64>,
        targets: Vec<i64>,
        options: RouteOptions,
    ) -> Result<Self> {
        graph.check()?;
        let start_count = graph.board().check_packed("starts", &starts)?;
        let target_count = graph.board().check_packed("targets", &targets)?;
        let len = match options.nearest {
            true => start_count,
            false => count_paired(start_count, target_count, "nearest")?,
        };
        check_answers(len)?;
        Ok(Self { graph, starts, targets, options, len })
    }

    pub(super) fn start(&self, route: usize) -> Square {
        Square::of(self.paired(&self.starts, route))
    }

    /// Unless the nearest is wanted.
    pub(super) fn target(&self, route: usize) -> Square {
        Square::of(self.target_coordinates(route))
    }

    pub(super) fn target_coordinates(&self, route: usize) -> &[i64] {
        self.paired(&self.targets, route)
    }

    pub(super) fn targets(&self) -> impl ExactSizeIterator<Item = Square> + Clone {
        Square::unpack(&self.targets, self.graph.board().dimensions())
    }

    /// Whether a route of one move or more may end there.
    pub(super) fn may_end_on(&self, target: &Square) -> bool {
        self.options.capture || !self.graph.board().is_blocked(target)
    }

    pub(super) fn most_cost(&self) -> u64 {
        self.options.max_cost.unwrap_or(u64::MAX)
    }

    pub(super) fn steps(&self) -> usize {
        self.options.steps.map_or(usize::MAX, |steps| steps as usize)
    }

    /// What its time mostly depends on, on one graph: the routes, and how far each has to go.
    pub(super) fn size(&self) -> u64 {
        let span = |route| {
            let offset = self.target(route).minus(&self.start(route));
            offset.iter().map(|leg| leg.unsigned_abs()).fold(1, u64::max)
        };
        // A few pairs stand for all.
        let samples = if self.options.nearest { 0 } else { self.len.min(16) };
        let mean = (0..samples).map(|route| span(route) / samples as u64).sum::<u64>();
        mean.max(1).saturating_mul(self.len as u64)
    }

    fn paired<'a>(&self, packed: &'a [i64], route: usize) -> &'a [i64] {
        let dimensions = self.graph.board().dimensions();
        let first = if packed.len() == dimensions { 0 } else { route * dimensions };
        &packed[first..][..dimensions]
    }
}
