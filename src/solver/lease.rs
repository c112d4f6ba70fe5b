//! One search's hold on a board's tiles, and on scratch space for it.

use std::sync::Arc;

use super::{cache::Cache, kept_board::KeptBoard, key::Key, plan};
use crate::{
    distance::{
        effort::{Effort, Outcome},
        tiles::{Flood, Landmarks, Layout, PackedArray, Pair},
    },
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Held, Reservation},
};

pub(super) struct Lease<'a> {
    graph: &'a Graph,
    cache: &'a Cache,
    board: Arc<KeptBoard>,
    flood: Flood,
    /// Whether the flood is counted in the board's bytes, and so goes back to it.
    is_flood_kept: bool,
    /// How many of the board's sets of landmarks are charged for, and so may be read.
    parts: usize,
    /// The cache may drop the board while this still holds it. `None` on the caller's thread,
    /// which holds it for microseconds.
    memory: Option<Vec<Reservation>>,
}

impl<'a> Lease<'a> {
    /// If the board is in the cache, with scratch space to spare.
    pub(super) fn in_place(graph: &'a Graph, cache: &'a Cache) -> Option<Self> {
        let board = cache.board(&Key::board(graph))?;
        let flood = board.borrow_flood()?;
        let parts = board.landmarks().count();
        Some(Self { graph, cache, board, flood, is_flood_kept: true, parts, memory: None })
    }

    pub(super) fn new(
        graph: &'a Graph,
        layout: Layout,
        cache: &'a Cache,
        budget: &Budget,
    ) -> Result<Self> {
        let memory = Some(vec![budget.reserve(KeptBoard::least_bytes(graph, &layout))?]);
        let key = Key::board(graph);
        let board = match cache.board(&key) {
            Some(board) => board,
            None => cache.keep_board(key, Arc::new(KeptBoard::new(graph, layout, budget)?)),
        };
        let spare = board.borrow_flood();
        let has_grown =
            spare.is_none() && board.try_grow(Flood::bytes(&layout), cache.largest_board());
        if has_grown {
            cache.keep_board(key, Arc::clone(&board));
        }
        let is_flood_kept = spare.is_some() || has_grown;
        let flood = spare.unwrap_or_else(|| Flood::new(&layout));
        Ok(Self { graph, cache, board, flood, is_flood_kept, parts: 0, memory })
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
        let pair = Pair::new(&self.board.tiles, self.board.landmarks().take(self.parts), ends);
        let before = effort.spent();
        let outcome = pair.distance(at_least, &mut self.flood, effort, budget)?;
        if outcome != Outcome::GaveUp && !pair.has_landmarks() && self.memory.is_some() {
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
        let pair = Pair::new(&self.board.tiles, self.board.landmarks().take(self.parts), ends);
        pair.distances_on_the_way(moves, &mut self.flood, budget)
    }

    fn take_up_landmarks(&mut self, budget: &Budget) {
        while let Some(memory) = &mut self.memory
            && self.board.landmarks().nth(self.parts).is_some()
            && let Some(more) = budget.try_reserve(Landmarks::bytes(self.board.tiles.layout()))
        {
            memory.push(more);
            self.parts += 1;
        }
    }

    fn consider_landmarks(&mut self, seed: &Square, effort: u64, budget: &Budget) {
        let layout = self.board.tiles.layout();
        if !plan::is_long_search(self.graph, layout, effort) {
            return;
        }
        let (unguided, failures) = self.board.add_unguided(effort);
        if let Some(allowed) = plan::landmarks_pay(self.graph, layout, unguided, failures)
            && let Some(_memory) = budget.try_reserve(Landmarks::bytes(layout))
        {
            let most_bytes = self.cache.largest_board();
            self.board.survey(seed, most_bytes, allowed, &mut self.flood, budget);
            self.cache.keep_board(Key::board(self.graph), Arc::clone(&self.board));
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if self.is_flood_kept {
            // The next search may be on a caller's thread, which has no time for this.
            self.flood.clear();
            self.board.keep_flood(std::mem::take(&mut self.flood));
        }
    }
}
