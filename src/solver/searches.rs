//! Gets arrays and single answers: from the cache, from a search under way, or from a new one.

use std::sync::Arc;

use super::{
    between::Between,
    cache::{Answer, Entry, Origin},
    flights::Flights,
    key::{Address, Key},
    plan::{self, ArraySource, Offer, Planner},
    records::Records,
};
use crate::{
    distance::{
        self, DistanceArray,
        effort::{Effort, Outcome},
    },
    error::Result,
    model::{Extent, Graph, Square},
    resources::{Budget, Caller, ComputePool, Kind, Reservation},
};

/// An array, with the work memory that it was made in if the cache had no room for it.
#[derive(Clone)]
pub(super) struct SharedArray {
    pub(super) array: Arc<DistanceArray>,
    pub(super) memory: Option<Arc<Reservation>>,
}

/// A packed array may keep a reader waiting for memory twice, so it is not read under the cache's lock.
pub(super) enum InArray {
    Read(Option<u64>),
    Unread(Unread),
}

/// A square of a cached array.
pub(crate) struct Unread {
    pub(super) array: Arc<DistanceArray>,
    pub(super) index: usize,
}

pub(super) struct Searches {
    planner: Planner,
    records: Arc<Records>,
    pool: Arc<ComputePool>,
    arrays: Flights<Result<SharedArray>>,
    answers: Flights<Result<Outcome>>,
}

impl Searches {
    pub(super) fn new(planner: Planner, records: Arc<Records>, pool: Arc<ComputePool>) -> Self {
        Self { planner, records, pool, arrays: Flights::new(), answers: Flights::new() }
    }

    /// Where the distance is, if the array from `from` is in the cache.
    #[inline]
    pub(super) fn cached_in_array(
        &self,
        graph: &Graph,
        extent: &Extent,
        from: &Square,
        to: &Square,
    ) -> Option<InArray> {
        let Address { key, mirror, .. } = Address::new(graph, extent, from);
        let index = mirror.index(to);
        self.records.cache.array(&key, 1, |array| match &**array {
            DistanceArray::Packed(_) => InArray::Unread(Unread { array: Arc::clone(array), index }),
            plain => InArray::Read(plain.get(index)),
        })
    }

    /// Keeps a distance that was read from `array`, if the cache had no room for the array itself.
    pub(super) fn keep_answer(
        &self,
        graph: &Graph,
        array: &SharedArray,
        ends: [&[i64]; 2],
        moves: Option<u64>,
        origin: Origin,
    ) {
        if array.memory.is_some() {
            let answer = Answer { moves, is_from_array: true };
            self.records.cache.insert(Key::answer(graph, ends), Entry::Answer(answer), origin);
        }
    }

    /// Whether the memory to make the array is free now. If not, a search need not wait for it.
    fn has_room_for(&self, offer: &Offer) -> bool {
        let memory = self.pool.memory();
        memory.waiting() == 0 && memory.used() + offer.work_bytes() <= memory.capacity()
    }

    /// Whether a single query should make the array from `square`.
    pub(super) fn has_earned_array(&self, graph: &Graph, offer: &Offer, square: &[i64]) -> bool {
        offer.pays_alone(self.records.spent(graph, &offer.extent, square))
            && self.has_room_for(offer)
    }

    /// Waits for the array at `address`, on behalf of `misses` look-ups.
    pub(super) async fn array(
        &self,
        caller: &Caller,
        graph: &Graph,
        address: &Address,
        source: ArraySource,
        misses: u64,
        origin: Origin,
    ) -> Result<SharedArray> {
        self.records.cache.count(|stats| stats.misses += misses);
        let key = address.key;
        let graph = graph.finite("a distance array")?;
        let start = graph.extent().square_at(address.origin);
        let records = Arc::clone(&self.records);
        let name = if matches!(source, ArraySource::Search) { "array" } else { "filled array" };
        let kind = plan::kind(name, &graph, 0);
        let work = move |budget: &Budget| {
            let made = match source {
                ArraySource::Search => distance::search_array(&graph, &start, budget),
                ArraySource::Formula(filler) => filler.fill(graph.extent(), &start, budget),
            };
            // Also after a failure, so that the next queries search instead of failing alike.
            records.ledger.settle(&key);
            let made = made?;
            let array = Arc::new(made.value);
            records.cache.count(|stats| stats.searches += 1);
            let is_kept = records.cache.insert(key, Entry::Array(Arc::clone(&array)), origin);
            Ok(SharedArray { array, memory: (!is_kept).then(|| Arc::new(made.memory)) })
        };
        let cached = |records: &Records, key: &Key| {
            records
                .cache
                .array(key, 0, |array| SharedArray { array: Arc::clone(array), memory: None })
        };
        self.share(&self.arrays, key, cached, caller, kind, work).await
    }

    /// Searches between near squares on this thread, if all that it needs is at hand.
    pub(super) fn answer_in_place(
        &self,
        graph: &Graph,
        ends: [&Square; 2],
        at_least: u64,
    ) -> Result<Outcome> {
        if !plan::tries_in_place(graph, at_least) {
            return Ok(Outcome::GaveUp);
        }
        let budget = self.pool.budget_in_place();
        let mut effort = Effort::up_to(plan::IN_PLACE);
        let mut between = Between::in_place(graph, &self.records, &budget);
        let outcome = between.distance(ends, at_least, &mut effort)?;
        if let Outcome::Moves(moves) = outcome {
            self.records.searched(graph, [ends[0], ends[1]], moves, effort.spent(), Origin::Query);
            self.count_answer_misses(1);
        }
        Ok(outcome)
    }

    /// Waits for a search between two squares. One that is under way may have less `patience`.
    pub(super) async fn answer(
        &self,
        caller: &Caller,
        graph: &Graph,
        [start, target]: [Square; 2],
        at_least: u64,
        patience: u64,
    ) -> Result<Outcome> {
        let key = Key::answer(graph, [&start, &target]);
        let layout = self.planner.layout(graph);
        let graph = graph.clone();
        let records = Arc::clone(&self.records);
        let kind = plan::kind("pair", &graph, at_least);
        let work = move |budget: &Budget| {
            let mut effort = Effort::up_to(patience);
            let mut between = Between::new(&graph, layout, &records, budget);
            let outcome = between.distance([&start, &target], at_least, &mut effort)?;
            let effort = plan::HANDOVER + effort.spent();
            match outcome {
                Outcome::Moves(moves) => {
                    records.searched(&graph, [&start, &target], moves, effort, Origin::Query);
                }
                Outcome::GaveUp => records.charge(&graph, [&start, &target], effort),
            }
            Ok(outcome)
        };
        let cached =
            |records: &Records, key: &Key| records.cache.answer(key, 0).map(Outcome::Moves);
        let outcome = self.share(&self.answers, key, cached, caller, kind, work).await;
        self.count_answer_misses(usize::from(outcome != Ok(Outcome::GaveUp)));
        outcome
    }

    /// Joins the search for `key`, or runs `work` for all who will.
    async fn share<T: Clone + Send + Sync + 'static>(
        &self,
        flights: &Flights<Result<T>>,
        key: Key,
        cached: fn(&Records, &Key) -> Option<T>,
        caller: &Caller,
        kind: Kind,
        work: impl Fn(&Budget) -> Result<T> + Clone + Send + Sync + 'static,
    ) -> Result<T> {
        // Joining is a wait too.
        caller.memory.make_way()?;
        let (caller, _sharing) = caller.sharing(key.summary());
        let search = || {
            let records = Arc::clone(&self.records);
            let pool = Arc::clone(&self.pool);
            let caller = caller.clone();
            let work = work.clone();
            async move {
                // An earlier flight may have landed between the miss and now.
                match cached(&records, &key) {
                    Some(found) => Ok(found),
                    None => pool.run(&caller, kind, work).await,
                }
            }
        };
        flights.share(key, self.pool.queue_timeout(), search).await
    }

    pub(super) fn count_answer_misses(&self, misses: usize) {
        self.records.cache.count(|stats| stats.answer_misses += misses as u64);
    }
}
