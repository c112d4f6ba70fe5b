//! Gets distance arrays: from the cache, from a search under way, or from a new one.

use std::sync::Arc;

use super::{DistanceMethod, Solver, moves::SMALL_BOARD};
use crate::{
    cache::{ENTRY_BYTES, Entry, Key},
    distance::{self, DistanceArray, Field, Formula, Mirror, cell_bytes},
    error::{Error, Result},
    graph::Graph,
    limits::{KIB, MAX_ARRAY_SQUARES},
    memory::Reservation,
    square::Square,
};

/// A fresh array, with the work memory that it was made in for as long as a waiter holds it.
#[derive(Clone)]
pub(super) struct SharedArray {
    pub(super) array: Arc<DistanceArray>,
    memory: Option<Arc<Reservation>>,
}

/// Where the distances from one start are, or will be.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) key: Key,
    pub(super) mirror: Mirror,
}

impl Address {
    #[inline]
    pub(super) fn new(graph: &Graph, start: &[i64]) -> Self {
        let mirror = Mirror::new(graph.board(), start);
        Self { key: Key::array(graph, mirror.index(start)), mirror }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Means {
    Search,
    /// A formula where there is one.
    Fastest,
}

impl Solver {
    /// The distance from `start` to every square of a finite board.
    ///
    /// `method` says how to make the array if it is not in the cache: by [`DistanceMethod::Bfs`],
    /// by [`DistanceMethod::Formula`], or if `None` by whichever is faster.
    ///
    /// # Errors
    ///
    /// For a start that is not free, another method, or a board of more than 10^8 squares.
    pub async fn distance_field(
        &self,
        graph: &Graph,
        start: Square,
        method: Option<DistanceMethod>,
    ) -> Result<Field> {
        let board = graph.board();
        board.check_start(&start)?;
        let squares = board.array_len("a distance field")?;
        let means = match method {
            None if squares as u64 > SMALL_BOARD => Means::Fastest,
            None | Some(DistanceMethod::Bfs) => Means::Search,
            Some(DistanceMethod::Formula) if Formula::exact(graph).is_some() => Means::Fastest,
            Some(_) => return Err(Error::invalid("method", "this method can't give this field")),
        };
        let Address { key, mirror } = Address::new(graph, &start);
        let SharedArray { array, memory } = match self.0.cache.array(&key, 1, Arc::clone) {
            Some(array) => SharedArray { array, memory: None },
            None => self.await_array(graph, key, means, 1).await?,
        };
        // The field may outlive the array's place in the cache. Small ones are not worth a wait.
        let memory = match memory {
            None if array.bytes() > 8 * KIB => {
                let patience = self.options().queue_timeout;
                Some(Arc::new(self.work_memory().borrow(array.bytes(), patience).await?))
            }
            memory => memory,
        };
        Ok(Field { board: board.clone(), mirror, array, _memory: memory })
    }

    /// Waits for the array at `key`, on behalf of `misses` look-ups.
    pub(super) async fn await_array(
        &self,
        graph: &Graph,
        key: Key,
        means: Means,
        misses: u64,
    ) -> Result<SharedArray> {
        self.0.cache.count(|stats| stats.misses += misses);
        let (solver, graph) = (self.clone(), graph.clone());
        let search = async move {
            // An earlier flight may have landed between the miss and now.
            if let Some(array) = solver.0.cache.array(&key, 0, Arc::clone) {
                return Ok(SharedArray { array, memory: None });
            }
            let keeper = solver.clone();
            let work = move |budget: &_| {
                let start = graph.board().square_at(key.start().unwrap_or_default());
                let made = match means {
                    Means::Search => distance::search_array(&graph, &start, budget)?,
                    Means::Fastest => distance::fastest_array(&graph, &start, budget)?,
                };
                let array = Arc::new(made.value);
                keeper.0.cache.count(|stats| stats.searches += 1);
                keeper.0.cache.insert(key, Entry::Array(Arc::clone(&array)));
                Ok(SharedArray { array, memory: Some(Arc::new(made.memory)) })
            };
            solver.0.pool.run(work).await
        };
        self.0.array_flights.join(key, search).await
    }

    /// The least memory that this graph's arrays take, if there is room to compute one.
    #[inline]
    pub(super) fn array_bytes(&self, graph: &Graph) -> Option<usize> {
        let squares =
            graph.board().squares().filter(|&squares| squares <= MAX_ARRAY_SQUARES)? as usize;
        // From any start, some edge is half the longest side away.
        let half_side = *graph.board().sides()?.iter().max()? as u32 / 2;
        let width = cell_bytes((half_side / graph.piece().longest_leg()).into());
        // Widening holds the array at two widths at once.
        (squares * (width + 3) <= self.options().work_bytes).then_some(squares * width)
    }

    #[inline]
    pub(super) fn array_fits_cache(&self, graph: &Graph) -> bool {
        self.array_bytes(graph).is_some_and(|bytes| self.can_cache(bytes))
    }

    pub(super) fn can_cache(&self, array_bytes: usize) -> bool {
        array_bytes + ENTRY_BYTES <= self.0.cache.capacity()
    }
}
