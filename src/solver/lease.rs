//! One job's hold on a map's tiles, with its board's edits made in them.

use std::{ops::RangeInclusive, sync::Arc};

use super::{
    cache::Cache,
    kept_board::{Bench, KeptBoard},
    key::Key,
    plan,
};
use crate::{
    distance::{
        effort::{Effort, Outcome},
        tiles::{Landmarks, Layout, PackedArray, Pair, Recorder},
    },
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Held, Reservation},
};

pub(super) struct Lease<'a> {
    graph: &'a Graph,
    cache: &'a Cache,
    board: Arc<KeptBoard>,
    pub(super) bench: Bench,
    /// Kept from one route to the next.
    recorder: Option<Recorder>,
    /// Whether the bench is counted in the board's bytes, and so goes back to it.
    is_bench_kept: bool,
    /// How many of the board's sets of landmarks are charged for, and so may be read.
    parts: usize,
    /// The cache may drop the board while this still holds it. `None` on the caller's thread,
    /// which holds it for microseconds.
    memory: Option<Vec<Reservation>>,
}

impl<'a> Lease<'a> {
    /// If the board is in the cache, with a bench to spare.
    pub(super) fn in_place(graph: &'a Graph, cache: &'a Cache) -> Option<Self> {
        let board = cache.board(&Key::board(graph))?;
        let bench = board.borrow_bench(graph)?;
        let parts = board.landmarks().count();
        Some(Self {
            graph,
            cache,
            board,
            bench,
            recorder: None,
            is_bench_kept: true,
            parts,
            memory: None,
        })
    }

    pub(super) fn new(
        graph: &'a Graph,
        layout: Layout,
        cache: &'a Cache,
        budget: &Budget,
    ) -> Result<Self> {
        let memory = Some(vec![budget.reserve(KeptBoard::least_bytes(graph, &layout))?]);
        let key = Key::board(graph);
        let mut board = cache.board(&key).unwrap_or_else(|| Arc::new(KeptBoard::new()));
        let mut is_bench_kept = true;
        let bench = match board.borrow_bench(graph) {
            Some(spare) => spare,
            None => {
                let bench = Bench::new(graph, layout, budget)?;
                let bytes = Bench::bytes(graph, &layout);
                if bytes < cache.largest_board() {
                    // Another thread may have put one there meanwhile.
                    board = cache.keep_board(key, board);
                }
                is_bench_kept = board.try_grow(bytes, cache.largest_board());
                if is_bench_kept {
                    cache.keep_board(key, Arc::clone(&board));
                }
                bench
            }
        };
        Ok(Self { graph, cache, board, bench, recorder: None, is_bench_kept, parts: 0, memory })
    }

    /// Between two different free squares.
    pub(super) fn distance(
        &mut self,
        ends: [&Square; 2],
        at_least: u64,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Result<Outcome> {
        self.take_up_landmarks(budget);
        let is_guided = self.suits_landmarks(ends);
        let Bench { tiles, flood } = &mut self.bench;
        let landmarks = self.board.landmarks().take(if is_guided { self.parts } else { 0 });
        let mut pair = Pair::new(tiles, landmarks, ends);
        let before = effort.spent();
        let outcome = pair.distance(at_least..=u64::MAX, flood, effort, budget)?;
        if outcome != Outcome::GaveUp && is_guided && !pair.has_landmarks() {
            self.consider_landmarks(ends[0], effort.spent() - before, budget);
        }
        Ok(outcome)
    }

    /// See [`Pair::distances_on_the_way`].
    pub(super) fn distances_on_the_way(
        &mut self,
        ends: [&Square; 2],
        moves: u64,
        budget: &Budget,
    ) -> Result<Held<PackedArray>> {
        let parts = if self.suits_landmarks(ends) { self.parts } else { 0 };
        let Bench { tiles, flood } = &mut self.bench;
        let pair = Pair::new(tiles, self.board.landmarks().take(parts), ends);
        pair.distances_on_the_way(moves, flood, budget)
    }

    /// If the distance between two different squares, which may be blocked, is among `moves`, lets
    /// `read` have it and the first `steps` squares of the way. The floods begin at the target, so the
    /// route is one of the reversed graph.
    pub(super) fn route<T>(
        &mut self,
        [start, target]: [&Square; 2],
        moves: RangeInclusive<u64>,
        steps: usize,
        read: impl FnOnce(u64, &mut dyn Iterator<Item = Square>) -> Result<T>,
        budget: &Budget,
    ) -> Result<Option<T>> {
        self.take_up_landmarks(budget);
        let board = self.graph.board();
        let ends = [target, start];
        let is_guided = self.suits_landmarks(ends);
        let blocked_ends = ends.map(|end| board.is_blocked(end).then_some(end));
        let Bench { tiles, flood } = &mut self.bench;
        blocked_ends.iter().flatten().for_each(|end| tiles.flip_landing(end));
        let landmarks = self.board.landmarks().take(if is_guided { self.parts } else { 0 });
        let mut pair = Pair::new(tiles, landmarks, ends);
        let wants_landmarks = is_guided && !pair.has_landmarks();
        let mut effort = Effort::unlimited();
        let found = pair.distance(moves, flood, &mut effort, budget).and_then(|outcome| {
            let Outcome::Moves(Some(moves)) = outcome else { return Ok(None) };
            let scratch = (&mut *flood, &mut self.recorder);
            pair.way_back(self.graph, moves, steps, scratch, |way| read(moves, way), budget)
                .map(Some)
        });
        blocked_ends.iter().flatten().for_each(|end| tiles.flip_landing(end));
        if found.is_ok() && wants_landmarks {
            self.consider_landmarks(target, effort.spent(), budget);
        }
        found
    }

    /// The map's landmarks hold however much more is blocked, but not where anything is freed.
    fn suits_landmarks(&self, ends: [&Square; 2]) -> bool {
        let board = self.graph.board();
        let on_map = |end: &Square| board.blocked().is_some_and(|all| all.unedited().contains(end));
        board.edits().is_none_or(|edits| edits.freed == 0) && !ends.into_iter().any(on_map)
    }

    fn take_up_landmarks(&mut self, budget: &Budget) {
        while let Some(memory) = &mut self.memory
            && self.board.landmarks().nth(self.parts).is_some()
            && let Some(more) = budget.try_reserve(Landmarks::bytes(&self.bench.tiles))
        {
            memory.push(more);
            self.parts += 1;
        }
    }

    fn consider_landmarks(&mut self, seed: &Square, effort: u64, budget: &Budget) {
        let layout = self.bench.tiles.layout();
        if self.memory.is_none() || !plan::is_long_search(self.graph, layout, effort) {
            return;
        }
        let (unguided, failures) = self.board.add_unguided(effort);
        if let Some(allowed) =
            plan::landmarks_pay(self.graph, &self.bench.tiles, unguided, failures)
            && let Some(_memory) = budget.try_reserve(Landmarks::bytes(&self.bench.tiles))
        {
            let edits = self.graph.board().flipped();
            self.bench.tiles.flip(edits);
            self.board.survey(seed, self.cache.largest_board(), allowed, &mut self.bench, budget);
            self.bench.tiles.flip(edits);
            self.cache.keep_board(Key::board(self.graph), Arc::clone(&self.board));
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // After a panic, nobody knows which edits are in the tiles.
        if self.is_bench_kept && !std::thread::panicking() {
            self.board.keep_bench(self.graph, self.bench.take());
        }
    }
}
