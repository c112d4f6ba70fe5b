//! Gets arrays and single answers: from the cache, from a search under way, or from a new one.

use std::sync::Arc;

use super::{
    cache::{Cache, Entry, Key},
    flights::Flights,
    plan::ArraySource,
};
use crate::{
    distance::{self, DistanceArray, Mirror, both_ends},
    error::{Result, check_limit},
    limits::Limit,
    model::{Extent, Graph, Square},
    resources::{ComputePool, Reservation},
    text::grouped,
};

/// A fresh array, with the work memory that it was made in for as long as a waiter holds it.
#[derive(Clone)]
pub(super) struct SharedArray {
    pub(super) array: Arc<DistanceArray>,
    pub(super) memory: Option<Arc<Reservation>>,
}

/// Where the distances from one start are, or will be.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) key: Key,
    pub(super) mirror: Mirror,
}

impl Address {
    #[inline]
    pub(super) fn new(graph: &Graph, extent: &Extent, start: &[i64]) -> Self {
        let mirror = Mirror::new(extent, graph.board().has_obstacles(), start);
        Self { key: Key::array(graph, mirror.index(start)), mirror }
    }
}

pub(super) struct Searches {
    cache: Arc<Cache>,
    pool: Arc<ComputePool>,
    arrays: Flights<Result<SharedArray>>,
    answers: Flights<Result<Option<u64>>>,
}

impl Searches {
    pub(super) fn new(cache: Arc<Cache>, pool: Arc<ComputePool>) -> Self {
        Self { cache, pool, arrays: Flights::new(), answers: Flights::new() }
    }

    /// The distance, if the array from `from` is in the cache.
    #[inline]
    pub(super) fn cached_in_array(
        &self,
        graph: &Graph,
        extent: &Extent,
        from: &Square,
        to: &Square,
    ) -> Option<Option<u64>> {
        let Address { key, mirror } = Address::new(graph, extent, from);
        let index = mirror.index(to);
        self.cache.array(&key, 1, |array| array.get(index))
    }

    /// The distance, if it is in the cache as a single answer, and then counts `hits` hits.
    pub(super) fn cached_answer(
        &self,
        graph: &Graph,
        start: &Square,
        target: &Square,
        hits: u64,
    ) -> Option<Option<u64>> {
        self.cache.answer(&Key::answer(graph, start, target), hits)
    }

    /// Keeps a distance that was read from `array`, if the array itself is too large to keep.
    pub(super) fn keep_answer(
        &self,
        graph: &Graph,
        array: &DistanceArray,
        ends: [&[i64]; 2],
        moves: Option<u64>,
    ) {
        if array.bytes() > self.cache.largest_array() {
            let [start, target] = ends.map(Square::of);
            self.cache.insert(Key::answer(graph, &start, &target), Entry::Answer(moves));
        }
    }

    /// Waits for the array at `key`, on behalf of `misses` look-ups.
    pub(super) async fn array(
        &self,
        graph: &Graph,
        key: Key,
        source: ArraySource,
        misses: u64,
    ) -> Result<SharedArray> {
        self.cache.count(|stats| stats.misses += misses);
        let graph = graph.finite("a distance array")?;
        let cache = Arc::clone(&self.cache);
        let pool = Arc::clone(&self.pool);
        let search = async move {
            // An earlier flight may have landed between the miss and now.
            if let Some(array) = cache.array(&key, 0, Arc::clone) {
                return Ok(SharedArray { array, memory: None });
            }
            let work = move |budget: &_| {
                let start = graph.extent().square_at(key.start().unwrap_or_default());
                let made = match source {
                    ArraySource::Search => distance::search_array(&graph, &start, budget)?,
                    ArraySource::Formula(filler) => filler.fill(graph.extent(), &start, budget)?,
                };
                let array = Arc::new(made.value);
                cache.count(|stats| stats.searches += 1);
                cache.insert(key, Entry::Array(Arc::clone(&array)));
                Ok(SharedArray { array, memory: Some(Arc::new(made.memory)) })
            };
            pool.run(work).await
        };
        self.arrays.join(key, search).await
    }

    /// Waits for a search from both ends.
    pub(super) async fn answer(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
    ) -> Result<Option<u64>> {
        self.cache.count(|stats| stats.answer_misses += 1);
        let key = Key::answer(graph, &start, &target);
        let graph = graph.clone();
        let cache = Arc::clone(&self.cache);
        let pool = Arc::clone(&self.pool);
        let search = async move {
            // An earlier flight may have landed between the miss and now.
            if let Some(moves) = cache.answer(&key, 0) {
                return Ok(moves);
            }
            let work = move |budget: &_| both_ends::distance(&graph, &start, &target, budget);
            let moves = pool.run(work).await?;
            let need = |moves| format!("the distance is {} moves", grouped(moves));
            check_limit(Limit::Distance, moves.unwrap_or(0), need)?;
            cache.insert(key, Entry::Answer(moves));
            Ok(moves)
        };
        self.answers.join(key, search).await
    }
}
