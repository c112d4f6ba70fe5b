//! Searches from one square to all others: arrays, and the fields that are read from them.

use std::sync::Arc;

use tokio::task::yield_now;

use super::{
    handle::{Parts, Solver},
    plan::{self, DistanceMethod, Plan},
    policy,
    wanted::Wanted,
};
use crate::{
    distance::{self, DistanceArray, Field, Filler},
    error::Result,
    model::{End, Graph, Square},
    resources::{Budget, Reservation},
    solver::store::{
        cache::{Entry, Origin},
        key::Address,
    },
};

/// An array, with the work memory that it was made in if the cache had no room for it.
#[derive(Clone)]
pub(super) struct SharedArray {
    pub(super) array: Arc<DistanceArray>,
    pub(super) memory: Option<Arc<Reservation>>,
}

impl Parts {
    /// What searches from a start, or to a target, have cost since it last had an array.
    pub(super) fn spent(&self, graph: &Graph, end: End, square: &[i64]) -> u64 {
        policy::array_key(graph, end, square).map_or(0, |key| self.ledger.spent(&key))
    }

    /// Which end of a single pair has earned an array. `None` also if that would wait for memory.
    pub(super) fn earned_array(
        &self,
        graph: &Graph,
        wanted: Wanted,
        plan: Plan,
        ends: [&[i64]; 2],
    ) -> Option<End> {
        if let Plan::Array { .. } = plan {
            let is_sought = wanted.is_distance()
                && !graph.board().is_blocked(ends[End::Target])
                && self.spent(graph, End::Target, ends[End::Target]) >= policy::SOUGHT;
            return Some(if is_sought { End::Target } else { End::Start });
        }
        let rule = self.policy.break_even(graph, plan)?;
        let mut hubs = End::BOTH.into_iter().take(if wanted.is_distance() { 2 } else { 1 });
        let end = hubs.find(|&end| rule.pays_alone(self.spent(graph, end, ends[end])))?;
        let memory = self.pool.memory();
        (memory.waiting() == 0 && memory.used() + rule.cost.work_bytes <= memory.capacity())
            .then_some(end)
    }
}

impl Solver {
    /// The array from a free `start`, on behalf of so many `lookups`: from the cache, from a search under
    /// way, or from a new one.
    pub(super) async fn array(
        &self,
        graph: &Graph,
        start: &[i64],
        filler: Option<Filler>,
        lookups: u64,
        origin: Origin,
    ) -> Result<SharedArray> {
        let graph = graph.finite("a distance array")?;
        let Address { key, origin: image, .. } = Address::new(&graph, graph.extent(), start);
        let cached = move |parts: &Parts, hits| {
            parts
                .cache
                .array(&key, hits, |array| SharedArray { array: Arc::clone(array), memory: None })
        };
        if let Some(array) = cached(&self.parts, lookups) {
            return Ok(array);
        }
        self.parts.cache.count(|stats| stats.misses += lookups);
        let start = graph.extent().square_at(image);
        let parts = Arc::clone(&self.parts);
        let kind = policy::kind(if filler.is_some() { "filled array" } else { "array" }, &graph, 0);
        let is_quick = self.parts.policy.is_quick_array(&graph);
        let work = move |budget: &Budget| {
            // An earlier flight may have landed since the miss.
            if let Some(array) = cached(&parts, 0) {
                return Ok(array);
            }
            let made = match filler {
                Some(filler) => filler.fill(graph.extent(), &start, budget),
                None => distance::search_array(&graph, &start, budget),
            };
            // Also after a failure, so that the next queries search instead of failing alike.
            parts.ledger.settle(&key);
            let made = made?;
            let array = Arc::new(made.value);
            parts.cache.count(|stats| stats.searches += 1);
            let is_kept = parts.cache.insert(key, Entry::Array(Arc::clone(&array)), origin);
            Ok(SharedArray { array, memory: (!is_kept).then(|| Arc::new(made.memory)) })
        };
        if is_quick {
            // A batch may need thousands of these.
            yield_now().await;
            return work(&self.parts.pool.budget_in_place());
        }
        self.share(key, kind, work).await.map(Arc::unwrap_or_clone)
    }

    /// The distances from a free `start`. `purpose` says what needs them, as in "a simulation".
    pub(crate) async fn field(
        &self,
        graph: &Graph,
        start: &Square,
        method: Option<DistanceMethod>,
        purpose: &str,
    ) -> Result<Field> {
        let filler = plan::filler(graph, method, purpose)?;
        let SharedArray { array, memory } =
            self.array(graph, start, filler, 1, Origin::Query).await?;
        let extent = *graph.board().finite_extent(purpose)?;
        Ok(Field { mirror: Address::new(graph, &extent, start).mirror, extent, array, memory })
    }
}
