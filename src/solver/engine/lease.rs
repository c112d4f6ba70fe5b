//! One job's hold on a prepared map, with its board's edits made in the tiles.

use std::{ops::RangeInclusive, sync::Arc};

use super::{policy, reader::FromStart};
use crate::{
    distance::{
        effort::{Attempt, Effort},
        tiles::{Landmarks, Layout, Pair, Recorder},
    },
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Reservation},
    solver::store::{
        cache::Cache,
        key::Key,
        prepared::{PreparedMap, Scratch},
    },
};

/// With more, allowing for them would cost a flood more than the landmarks save it.
const MOST_FREED: usize = 32;

pub(super) struct Lease<'a> {
    graph: &'a Graph,
    cache: &'a Cache,
    map: Arc<PreparedMap>,
    pub(super) scratch: Scratch,
    /// See [`freed`].
    freed: Option<Vec<Square>>,
    /// Kept from one way to the next.
    recorder: Option<Recorder>,
    /// Whether the scratch space is counted in the map's bytes, and so goes back to it.
    is_kept: bool,
    /// How many of the map's sets of landmarks are charged for, and so may be read.
    parts: usize,
    /// The cache may drop the map while this still holds it. `None` on the caller's thread,
    /// which holds it for microseconds.
    memory: Option<Vec<Reservation>>,
}

impl<'a> Lease<'a> {
    /// If the map is in the cache, with a scratch space to spare.
    pub(super) fn in_place(graph: &'a Graph, cache: &'a Cache) -> Option<Self> {
        let map = cache.prepared(&Key::prepared(graph))?;
        let scratch = map.borrow_scratch(graph)?;
        let parts = map.landmarks().count();
        Some(Self {
            graph,
            cache,
            map,
            scratch,
            freed: freed(graph),
            recorder: None,
            is_kept: true,
            parts,
            memory: None,
        })
    }

    /// Borrows or builds the map's tiles. With `record`, a flood's recorded levels must fit too.
    pub(super) fn new(
        graph: &'a Graph,
        layout: Layout,
        record: bool,
        cache: &'a Cache,
        budget: &Budget,
    ) -> Result<Self> {
        let bytes = PreparedMap::least_bytes(graph, &layout);
        if record {
            budget.check_room(bytes + Recorder::bytes(&layout))?;
            budget.expect(bytes + Recorder::bytes(&layout))?;
        }
        let memory = Some(vec![budget.reserve(bytes)?]);
        let key = Key::prepared(graph);
        let mut map = cache.prepared(&key).unwrap_or_else(|| Arc::new(PreparedMap::new()));
        let mut is_kept = true;
        let scratch = match map.borrow_scratch(graph) {
            Some(spare) => spare,
            None => {
                let scratch = Scratch::new(graph, layout, budget)?;
                is_kept = cache.grow_prepared(key, &mut map, Scratch::bytes(graph, &layout));
                scratch
            }
        };
        Ok(Self {
            graph,
            cache,
            map,
            scratch,
            freed: freed(graph),
            recorder: None,
            is_kept,
            parts: 0,
            memory,
        })
    }

    /// Floods between two different squares, which may be blocked. If the distance is in the range
    /// `moves`, calls `read` with it, and with the levels that it takes to trace `steps` squares.
    pub(super) fn search<T>(
        &mut self,
        ends: [&Square; 2],
        (moves, steps): (RangeInclusive<u64>, u64),
        read: impl FnOnce(u64, FromStart<'_>) -> Attempt<Option<T>>,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Attempt<Option<T>> {
        self.take_up_landmarks(budget);
        let suits_landmarks = self.suits_landmarks(ends);
        let blocked_ends = ends.map(|end| self.graph.board().is_blocked(end).then_some(end));
        let Scratch { tiles, flood } = &mut self.scratch;
        blocked_ends.iter().flatten().for_each(|end| tiles.flip_landing(end));
        let landmarks = self.map.landmarks().take(if suits_landmarks { self.parts } else { 0 });
        let mut pair = Pair::new(tiles, landmarks, self.freed.as_deref().unwrap_or(&[]), ends);
        let wants_landmarks = suits_landmarks && !pair.has_landmarks();
        let before = effort.spent();
        let found = pair.distance((moves, steps), flood, effort, budget);
        let spent = effort.spent() - before;
        let found = found.and_then(|moves| {
            let Some(moves) = moves else { return Ok(None) };
            // The second flood, which records, is about as much again.
            effort.add(if steps > 1 { spent } else { 0 });
            pair.levels(
                moves,
                steps,
                (flood, &mut self.recorder),
                |levels| read(moves, levels),
                budget,
            )
        });
        blocked_ends.iter().flatten().for_each(|end| tiles.flip_landing(end));
        if found.is_ok() && wants_landmarks {
            self.consider_landmarks(ends[0], spent, budget);
        }
        found
    }

    fn suits_landmarks(&self, ends: [&Square; 2]) -> bool {
        let blocked = self.graph.board().blocked();
        let on_map = |end: &Square| blocked.is_some_and(|all| all.unedited().contains(end));
        self.freed.is_some() && !ends.into_iter().any(on_map)
    }

    fn take_up_landmarks(&mut self, budget: &Budget) {
        while let Some(memory) = &mut self.memory
            && self.map.landmarks().nth(self.parts).is_some()
            && let Some(more) = budget.try_reserve(Landmarks::bytes(&self.scratch.tiles))
        {
            memory.push(more);
            self.parts += 1;
        }
    }

    fn consider_landmarks(&mut self, seed: &Square, effort: u64, budget: &Budget) {
        let Self { graph, cache, map, scratch, .. } = self;
        if self.memory.is_none() || !policy::is_long_search(graph, scratch.tiles.layout(), effort) {
            return;
        }
        let (effort_without, failures) = map.add_effort_without(effort);
        if let Some(allowed) =
            policy::landmarks_pay(graph, &scratch.tiles, effort_without, failures)
            && let Some(_memory) = budget.try_reserve(Landmarks::bytes(&scratch.tiles))
        {
            scratch.tiles.flip(graph.board().flipped());
            map.build_landmarks(seed, cache.largest_prepared(), allowed, scratch, budget);
            scratch.tiles.flip(graph.board().flipped());
            cache.keep_prepared(Key::prepared(graph), Arc::clone(map));
        }
    }
}

/// The squares that the board has freed, unless the map's landmarks can't allow for them. They hold however
/// much more is blocked.
fn freed(graph: &Graph) -> Option<Vec<Square>> {
    let most = if graph.is_reversible() && !graph.is_blockable() { MOST_FREED } else { 0 };
    let edits = graph.board().edits();
    edits.is_none_or(|edits| edits.freed <= most).then(|| graph.board().freed().collect())
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // After a panic, nobody knows which edits are in the tiles.
        if self.is_kept && !std::thread::panicking() {
            self.map.keep_scratch(self.graph, self.scratch.take());
        }
    }
}
