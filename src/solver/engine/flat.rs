//! A board on which all moves cost the same, except those onto a few odd squares.
//!
//! Its shortest routes have quicker kernels than its cheapest, and formulas. One that keeps off the dear
//! squares is also the cheapest, if a lower bound shows that any route by an odd square costs more.

use super::{
    policy,
    reader::{Answers, Route},
    wanted::RouteOptions,
};
use crate::{
    distance::Heuristic,
    error::Result,
    model::{Graph, Square},
};

pub(super) struct Flat<'a> {
    graph: &'a Graph,
    /// What most squares cost, and what a move onto one does.
    usual: u8,
    price: u64,
    /// Without costs.
    pub(super) open: Graph,
    /// The same with the dear squares blocked, if there are any, and the least that landing on one adds.
    pub(super) detour: Option<(Graph, u64)>,
    /// Set instead for a piece such as the horse, which a blocked square would stop from passing. Its shortest routes
    /// are read whole, to see whether they keep off the dear squares.
    pub(super) reads_whole: bool,
    cheap: Vec<Square>,
    /// The most that the cheap squares save together.
    savings: u64,
    heuristic: Heuristic,
}

impl<'a> Flat<'a> {
    /// `None` unless `graph` is such a board, and that may pay for some `routes` with `targets` to choose from.
    /// The first one's `span` stands for all.
    pub(super) fn of(
        graph: &'a Graph,
        routes: usize,
        targets: usize,
        span: u64,
    ) -> Result<Option<Self>> {
        let ([weight, heaviest], board) = (graph.weighted().weights(), graph.board());
        let has_one_weight = weight == heaviest && graph.weighted().has_costs();
        let Some((usual @ 1.., odd)) = has_one_weight.then(|| board.odd_costs()).flatten() else {
            return Ok(None);
        };
        let (cheap, dear): (Vec<_>, Vec<_>) = odd.iter().partition(|at| board.cost_of(at) < usual);
        let bounds = routes * (1 + (1 + targets) * cheap.len());
        if !odd.is_empty() && !policy::tries_shortest_routes(graph, routes, span, bounds) {
            return Ok(None);
        }
        let difference = |at: &Square| weight * u64::from(board.cost_of(at).abs_diff(usual));
        let open = graph.on(board.clone().with_costs(Vec::new())?);
        let mut detour = match dear.iter().map(difference).min() {
            Some(extra) => Some((graph.on(open.board().edited(&dear, &[])?), extra)),
            None => None,
        };
        let reads_whole = detour.take_if(|(graph, _)| graph.is_blockable()).is_some();
        if reads_whole && !policy::may_read_whole(graph, routes) {
            return Ok(None);
        }
        Ok(Some(Self {
            graph,
            usual,
            price: weight * u64::from(usual),
            detour,
            reads_whole,
            savings: cheap.iter().map(difference).sum(),
            cheap,
            heuristic: Heuristic::quick(&open),
            open,
        }))
    }

    pub(super) fn has_odd_squares(&self) -> bool {
        self.detour.is_some() || self.reads_whole || !self.cheap.is_empty()
    }

    /// For the shortest routes, of which no longer ones could be within the cost.
    pub(super) fn options(&self, options: RouteOptions) -> RouteOptions {
        let most_moves = |most: u64| most.saturating_add(self.savings) / self.price;
        RouteOptions { max_cost: options.max_cost.map(most_moves), ..options }
    }

    /// For the routes round the dear squares. One over `extra` dearer than the `longest` direct one can't be shown best.
    pub(super) fn detour_options(
        &self,
        options: RouteOptions,
        longest: u64,
        extra: u64,
    ) -> RouteOptions {
        let most = longest + (extra - 1) / self.price;
        RouteOptions {
            max_cost: Some(self.options(options).max_cost.map_or(most, |own| own.min(most))),
            ..options
        }
    }

    /// Gives shortest routes the usual price for each move.
    pub(super) fn priced(&self, mut answers: Answers) -> Answers {
        answers
            .routes
            .iter_mut()
            .flatten()
            .for_each(|own| own.cost = own.moves.saturating_mul(self.price));
        answers
    }

    /// Whether what was `found` off the dear squares is the answer, given the `fewest` moves of any
    /// route. `most` is the greatest cost of interest.
    pub(super) fn settles(
        &self,
        [start, targets]: [&[i64]; 2],
        found: Option<&Route>,
        fewest: Option<u64>,
        most: u64,
    ) -> bool {
        let Some(fewest) = fewest else { return true };
        let to_beat = found.map_or(most, |route| most.min(route.cost));
        let loses = |moves: u64, extra: u64, savings: u64| {
            moves.saturating_mul(self.price).saturating_add(extra).saturating_sub(savings) > to_beat
        };
        let by = |at: &Square| {
            let onward =
                targets.chunks_exact(at.len()).filter_map(|to| self.heuristic.bound(at, to));
            Some(self.heuristic.bound(start, at)? + onward.min()?)
        };
        // A capture may end on a dear square, though that is blocked.
        let last = |route: &Route| &targets[route.target * start.len()..][..start.len()];
        let is_usual = |at: &[i64]| self.graph.board().cost_of(at) == self.usual;
        found.is_none_or(|route| is_usual(last(route)))
            && (!self.reads_whole
                || found.is_none_or(|route| route.squares().all(|at| is_usual(&at))))
            && self.detour.as_ref().is_none_or(|&(_, extra)| loses(fewest, extra, 0))
            && self
                .cheap
                .iter()
                .filter_map(by)
                .all(|moves| loses(moves.max(fewest), 0, self.savings))
    }
}
