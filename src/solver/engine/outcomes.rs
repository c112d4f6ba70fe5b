//! Answers about a whole board, which are worked out once and then kept as they are.

use std::sync::Arc;

use super::{
    handle::{Parts, Solver},
    policy,
};
use crate::{
    distance::{Diameter, Formula, diameter},
    error::Result,
    model::TwoWayGraph,
    resources::{Budget, Held, Kind, Reservation},
    solver::store::{
        cache::{Entry, Origin},
        key::Key,
    },
};

/// With the work memory that it was made in, if the cache had no room for it.
#[derive(Debug)]
pub(crate) struct Outcome<T> {
    pub(crate) value: Arc<T>,
    _memory: Option<Reservation>,
}

impl Parts {
    /// Counts so many `hits` if it is in the cache.
    pub(crate) fn recall<T: Send + Sync + 'static>(
        &self,
        key: &Key,
        hits: u64,
    ) -> Option<Outcome<T>> {
        let value = self.cache.outcome(key, hits)?.downcast().ok()?;
        Some(Outcome { value, _memory: None })
    }
}

impl Solver {
    /// From the cache, from work under way, or from `work`, whose result is as large as its reservation.
    pub(crate) async fn outcome<T: Send + Sync + 'static>(
        &self,
        key: Key,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<Held<T>> + Send + Sync + 'static,
    ) -> Result<Arc<Outcome<T>>> {
        if let Some(outcome) = self.parts.recall(&key, 1) {
            return Ok(Arc::new(outcome));
        }
        let parts = Arc::clone(&self.parts);
        let work = move |budget: &Budget| {
            // An earlier flight may have landed since the miss.
            if let Some(outcome) = parts.recall(&key, 0) {
                return Ok(outcome);
            }
            let Held { value, memory } = work(budget)?.map(Arc::new);
            let entry = Entry::Outcome(Arc::clone(&value) as _, memory.bytes());
            let is_kept = parts.cache.insert(key, entry, Origin::Query);
            Ok(Outcome { value, _memory: (!is_kept).then_some(memory) })
        };
        let outcome = self.share(key, kind, work).await?;
        self.parts.cache.count(|stats| stats.answer_misses += 1);
        Ok(outcome)
    }

    /// For a board with a free square.
    pub(crate) async fn farthest_pair(&self, graph: TwoWayGraph) -> Result<Diameter> {
        if let Some(known) = Formula::exact(&graph).and_then(|own| own.diameter(graph.extent())) {
            return Ok(known);
        }
        let squares = graph.extent().array_len("a diameter that needs a search")?;
        let (key, kind) =
            (Key::hashed("diameter", graph.digest()), policy::kind("diameter", &graph, 0));
        let work = move |budget: &Budget| {
            let value = diameter::search(&graph, squares, budget)?;
            Ok(Held { value, memory: budget.reserve(size_of::<Diameter>())? })
        };
        Ok(*self.outcome(key, kind, work).await?.value)
    }
}
