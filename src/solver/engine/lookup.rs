//! Distances that need no wait: by a formula, from the cache, or by a very short search.

use std::sync::Arc;

use super::{
    handle::Solver,
    pairs::Pairs,
    plan::{DistanceMethod, Plan},
    policy,
    precheck::{Precheck, Prechecker},
    reader::Reader,
    searcher::Searcher,
    strategy::Query,
    wanted::Wanted,
};
use crate::{
    distance::{DistanceArray, deepening, effort::unless_given_up, pocket},
    error::Result,
    model::{End, Graph, Square},
    solver::store::{cache::Origin, key::Address},
};

/// The fewest moves between two squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moves {
    /// `None` where the target can't be reached.
    pub moves: Option<u64>,
    /// The method that answered.
    pub method: DistanceMethod,
    /// The answer was already in the cache.
    pub cached: bool,
}

/// How far a query got without waiting.
pub(crate) enum Lookup {
    Known(Moves),
    /// To be read, and that is quicker for many at once.
    Unread(Unread),
    /// To be passed to [`Solver::search_moves`].
    Needs(Plan),
}

/// A square of a packed array. Reading it may wait for memory twice, which is too long to hold the
/// cache's lock.
pub(crate) struct Unread {
    array: Arc<DistanceArray>,
    index: usize,
}

impl Unread {
    pub(crate) fn read(&self) -> Moves {
        from_array(self.array.get(self.index))
    }
}

impl Solver {
    /// For a free start, and a target on the board.
    #[inline]
    pub(crate) fn look_up(
        &self,
        graph: &Graph,
        ends: [&Square; 2],
        method: Option<DistanceMethod>,
    ) -> Result<Lookup> {
        let plan = self.parts.policy.plan(graph, Wanted::Distance, method)?;
        if let Plan::Formula(formula) = plan {
            return Ok(known(formula.distance(ends[0], ends[1]), plan, false));
        }
        let in_array = |end: End| {
            let Address { key, mirror, .. } =
                Address::new(graph.leaving(end), plan.arrays(graph)?, ends[end]);
            let index = mirror.index(ends[end.other()]);
            self.parts.cache.array(&key, 1, |array| match &**array {
                DistanceArray::Packed(_) => {
                    Lookup::Unread(Unread { array: Arc::clone(array), index })
                }
                plain => Lookup::Known(from_array(plain.get(index))),
            })
        };
        match in_array(End::Start).or_else(|| in_array(End::Target)) {
            Some(found) => Ok(found),
            None => self.look_past_arrays(graph, ends, plan),
        }
    }

    #[inline(never)]
    fn look_past_arrays(&self, graph: &Graph, ends: [&Square; 2], plan: Plan) -> Result<Lookup> {
        let (parts, wanted, packed) = (&*self.parts, Wanted::Distance, ends.map(|end| &end[..]));
        if let Plan::Deepening = plan {
            return Ok(Lookup::Needs(plan));
        }
        let precheck = Prechecker::new(parts, graph, wanted, plan).check(packed, 1);
        if let Precheck::Known { moves, is_cached } = precheck {
            return Ok(known(moves, plan, is_cached));
        }
        if parts.earned_array(graph, wanted, plan, packed).is_some() {
            return Ok(Lookup::Needs(plan));
        }
        let budget = parts.pool.budget_in_place();
        let mut searcher = Searcher::new(parts, Reader::new(graph, wanted, &budget, true));
        let found = searcher.answer(ends, precheck, Origin::Query);
        let is_walled_in = |end: End| {
            let is_other_end = &|at: &Square| at == ends[end.other()];
            policy::pocket_in_place(graph).is_some_and(|most| {
                pocket::is_walled_in(graph.leaving(end), ends[end], most, is_other_end)
            })
        };
        let found = match unless_given_up(found)? {
            Some(found) => found,
            None if End::BOTH.into_iter().any(is_walled_in) => None,
            None => return Ok(Lookup::Needs(plan)),
        };
        parts.cache.count(|stats| stats.answer_misses += 1);
        Ok(known(found.map(|route| route.moves), plan, false))
    }

    /// Computes what [`Self::look_up`] could not find.
    pub(crate) async fn search_moves(
        &self,
        graph: &Graph,
        ends: [Square; 2],
        plan: Plan,
    ) -> Result<Moves> {
        if let Plan::Deepening = plan {
            // As a cross-check, it shares nothing with other searches.
            let kind = policy::kind("deepening", graph, policy::span(ends));
            let graph = graph.clone();
            let work = move |budget: &_| deepening::distance(&graph, &ends[0], &ends[1], budget);
            return Ok(Moves {
                moves: self.run(kind, work).await?,
                method: plan.method(),
                cached: false,
            });
        }
        let pairs = Pairs::one(ends.each_ref());
        let query = Query { solver: self, graph, wanted: Wanted::Distance, plan, pairs };
        let mut moves = None;
        let (_, method) =
            query.solve_one(|_, found| moves = found.map(|route| route.moves)).await?;
        if let (Plan::Array { .. }, Some(key)) =
            (plan, policy::array_key(graph, End::Target, &ends[1]))
        {
            self.parts.ledger.charge(&key, policy::HANDOVER);
        }
        Ok(Moves { moves, method, cached: false })
    }
}

#[inline]
fn known(moves: Option<u64>, plan: Plan, cached: bool) -> Lookup {
    Lookup::Known(Moves { moves, method: plan.method(), cached })
}

#[inline]
fn from_array(moves: Option<u64>) -> Moves {
    Moves { moves, method: DistanceMethod::Bfs, cached: true }
}

/// Empties `unread`, and fills `read` with its answers in order, each with its tag.
#[cfg(feature = "server")]
pub(crate) fn read_all(
    unread: &mut Vec<(u64, Unread)>,
    read: &mut std::collections::VecDeque<(u64, Moves)>,
) {
    read.clear();
    read.extend(unread.iter().map(|(tag, _)| (*tag, from_array(None))));
    let wanted = unread.iter().enumerate().map(|(at, (_, cell))| (at, &*cell.array, cell.index));
    crate::distance::read_scattered(wanted, |at, moves| read[at].1.moves = moves.try_into().ok());
    unread.clear();
}
