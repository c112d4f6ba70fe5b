//! Breadth-first search a square at a time, which stops as soon as it can.
//!
//! It has little to set up, so it suits what is near, and parts of a board that are cut off.

use std::iter::once;

use super::{
    effort::{self, Attempt, Effort},
    queue::Search,
};
use crate::{
    model::{FiniteGraph, Graph, Square, Squares},
    resources::{Budget, Reservation},
};

/// Squares that are expanded between two looks at the goals.
const TURN: usize = 256;

/// The distances from some starts, in whole levels, as far as the search has gone.
pub(crate) struct Levels<'a> {
    graph: &'a FiniteGraph,
    search: Search<'a>,
    /// Each square's distance plus one, or zero.
    cells: Vec<u32>,
    _memory: Reservation,
}

impl<'a> Levels<'a> {
    /// Of copying the mask and clearing the cells.
    pub(crate) fn effort_to_begin(graph: &Graph) -> u64 {
        graph.board().squares().unwrap_or(u64::MAX) / 16
    }

    /// From `starts`, until each of `goals` is a move away or proves out of reach. Any may be blocked.
    pub(crate) fn towards(
        graph: &'a FiniteGraph,
        starts: impl Squares,
        goals: impl Squares,
        effort: &mut Effort,
        budget: &'a Budget,
    ) -> Attempt<Self> {
        let mut levels = Self::new(graph, starts, effort, budget)?;
        for goal in goals {
            budget.spend(graph.lookups())?;
            while levels.moves_to(goal).is_none() {
                if !levels.advance(effort)? {
                    return Ok(levels);
                }
            }
        }
        Ok(levels)
    }

    /// The same for one goal, which a search on the `reversed` graph may be quicker to show out of reach.
    pub(crate) fn between(
        [graph, reversed]: [&'a FiniteGraph; 2],
        [start, target]: [&Square; 2],
        effort: &mut Effort,
        budget: &'a Budget,
    ) -> Attempt<Self> {
        let mut out = Self::new(graph, once(*start), effort, budget)?;
        let mut back = Self::new(reversed, once(*target), effort, budget)?;
        while out.advance(effort)?
            && out.moves_to(*target).is_none()
            && (back.advance(effort)? || back.moves_to(*start).is_some())
        {}
        Ok(out)
    }

    /// For a square on the board. `None` if the search has not reached it.
    #[inline]
    pub(crate) fn level_of(&self, square: &Square) -> Option<u64> {
        self.cells[self.graph.extent().index(square)].checked_sub(1).map(u64::from)
    }

    /// For a goal that is no start.
    pub(crate) fn moves_to(&self, goal: Square) -> Option<u64> {
        self.graph.reversed().landings(goal).filter_map(|at| Some(self.level_of(&at)? + 1)).min()
    }

    fn new(
        graph: &'a FiniteGraph,
        starts: impl Squares,
        effort: &mut Effort,
        budget: &'a Budget,
    ) -> Attempt<Self> {
        effort.add(Self::effort_to_begin(graph));
        effort.check()?;
        let squares = graph.extent().array_len("a search")?;
        let _memory = budget.reserve(squares * size_of::<u32>() + squares / 8)?;
        let search = Search::new(graph, starts, squares, budget)?;
        Ok(Self { graph, search, cells: vec![0; squares], _memory })
    }

    /// Returns whether there is more to reach.
    fn advance(&mut self, effort: &mut Effort) -> Attempt<bool> {
        effort.check()?;
        let before = self.search.expanded;
        self.search.pause_at = before + TURN;
        let has_ended = self.search.fill(&mut self.cells)?;
        effort.add(effort::of_plain_search(self.graph, (self.search.expanded - before) as u64));
        Ok(!has_ended)
    }
}
