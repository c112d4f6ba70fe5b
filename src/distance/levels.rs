//! Breadth-first search a square at a time, which stops as soon as it can.
//!
//! It has little to set up, so it suits what is near, thin boards, and parts of a board that are cut off.

use std::iter::once;

use super::{
    cost_field::Prices,
    effort::{self, Attempt, Effort, LOOKUP, Stop},
    paged::Paged,
    pocket::PocketWatch,
    queue::Search,
};
use crate::{
    model::{End, Extent, Graph, Square, Squares},
    resources::{Budget, Held},
};

/// The fewest squares that are expanded between two looks at the goals.
const TURN: usize = 128;
/// A look at one goal takes as long as expanding so many.
const GOAL: usize = 16;

/// The distances from some starts, in whole levels, as far as a search has gone.
pub(crate) struct Levels {
    extent: Extent,
    /// Each square's distance plus one, or zero.
    cells: Held<Paged<u32>>,
}

/// What a search between two squares has found.
#[derive(Clone, Copy)]
pub(crate) enum Apart {
    Moves(u64),
    /// There is no way within the scope, as there was no more to search from this end.
    WalledIn(End),
}

/// Where to search, and how far.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) graph: &'a Graph,
    /// No search goes on past so many moves.
    pub(crate) most: u64,
    pub(crate) budget: &'a Budget,
}

/// A search that is under way.
struct Front<'a> {
    scope: Scope<'a>,
    search: Search<'a>,
    levels: Levels,
}

impl Levels {
    /// Of making the mask and clearing the table of pages.
    pub(crate) fn effort_to_begin(graph: &Graph) -> u64 {
        let board = graph.board();
        let listed =
            board.blocked().filter(|all| !all.are_dense()).map_or(0, |_| board.blocked_count());
        board.squares().unwrap_or(u64::MAX) / 256 + listed * LOOKUP
    }

    /// For a square on the board. `None` if the search has not reached it.
    #[inline]
    pub(crate) fn level_of(&self, square: &Square) -> Option<u64> {
        self.at(self.extent.index(square))
    }

    /// For a goal that is no start, on the `graph` that was searched.
    pub(crate) fn moves_to(&self, graph: &Graph, goal: Square) -> Option<u64> {
        graph.reversed().landings(goal).filter_map(|at| Some(self.level_of(&at)? + 1)).min()
    }

    #[inline]
    fn at(&self, index: usize) -> Option<u64> {
        self.cells.value.get(index).checked_sub(1).map(u64::from)
    }
}

/// Any of the starts and goals of these searches may be blocked.
impl<'a> Scope<'a> {
    /// From `starts`, until each of `goals` is a move away or proves out of reach.
    pub(crate) fn towards(
        self,
        starts: impl Squares,
        goals: impl Squares,
        effort: &mut Effort,
    ) -> Attempt<Levels> {
        let Self { graph, budget, .. } = self;
        let mut front = self.begin(starts, effort)?;
        let (began, mut pockets) = (effort.spent(), PocketWatch::new());
        for goal in goals {
            budget.spend(graph.lookups())?;
            loop {
                let reached = &|at: &Square| front.levels.level_of(at).is_some();
                if front.levels.moves_to(graph, goal).is_some()
                    || pockets.finds(effort.spent() - began, (graph.reversed(), || goal), reached)
                {
                    break;
                }
                if !front.advance(1, effort)? {
                    return Ok(front.levels);
                }
            }
        }
        Ok(front.levels)
    }

    /// The same for one goal, with a search back from there that takes turns with it until they meet. That
    /// gives the distance, so the first goes on only if the caller `needs_way`.
    pub(crate) fn between(
        self,
        [start, target]: [&Square; 2],
        needs_way: bool,
        effort: &mut Effort,
    ) -> Attempt<(Levels, Apart)> {
        let mut out = self.begin(once(*start), effort)?;
        let (mut back, mut met) = (None, None);
        let apart = loop {
            let has_more = out.advance(1, effort)?;
            match out.levels.moves_to(self.graph, *target) {
                Some(moves) => break Apart::Moves(moves),
                None if !has_more => break Apart::WalledIn(End::Start),
                None if met.is_some() => continue,
                None => {}
            }
            let back = match &mut back {
                Some(back) => back,
                none => none.insert(self.reversed().begin(once(*target), effort)?),
            };
            let has_more = back.advance(1, effort)?;
            // Every path crosses the frontier, since the target lies beyond it.
            let by = |index| Some(back.levels.at(index)? + out.levels.at(index)?);
            met = out.search.frontier().filter_map(by).min();
            match met {
                Some(moves) if !needs_way => break Apart::Moves(moves),
                None if !has_more => break Apart::WalledIn(End::Target),
                _ => {}
            }
        };
        Ok((out.levels, apart))
    }

    /// Those of `goals` that are the fewest moves from a `start` that is none of them.
    pub(crate) fn nearest(
        self,
        start: Square,
        goals: impl Squares,
        effort: &mut Effort,
    ) -> Attempt<Vec<Square>> {
        let (mut front, count) = (self.begin(once(start), effort)?, goals.clone().count());
        loop {
            let has_more = front.advance(count, effort)?;
            self.budget.spend(count * self.graph.lookups())?;
            let moves = |goal: &Square| front.levels.moves_to(self.graph, *goal);
            match goals.clone().filter_map(|goal| moves(&goal)).min() {
                None if has_more => {}
                None => return Ok(Vec::new()),
                fewest => return Ok(goals.filter(|goal| moves(goal) == fewest).collect()),
            }
        }
    }

    /// From `starts` to all squares, where each move has the same `price`.
    pub(crate) fn prices(self, starts: impl Squares, price: u64) -> Attempt<Held<Prices>> {
        let effort = &mut Effort::unlimited();
        let mut front = self.begin(starts, effort)?;
        while front.advance(1, effort)? {}
        Ok(front.levels.cells.map(|cells| Prices::Even { cells, price }))
    }

    pub(crate) fn reversed(self) -> Self {
        Self { graph: self.graph.reversed(), ..self }
    }

    fn begin(self, starts: impl Squares, effort: &mut Effort) -> Attempt<Front<'a>> {
        let Self { graph, budget, .. } = self;
        let to_begin = Levels::effort_to_begin(graph);
        if to_begin > effort.left() {
            return Err(Stop::GaveUp);
        }
        effort.add(to_begin);
        budget.spend(to_begin as usize)?;
        let extent = *graph.board().finite_extent("a search")?;
        let squares = extent.array_len("a search")?;
        let mut cells = Paged::new(squares, budget)?;
        starts.clone().try_for_each(|start| cells.set(extent.index(&start), 1, budget))?;
        let search = Search::new(&graph.finite("a search")?, starts, squares, budget)?;
        Ok(Front { scope: self, search, levels: Levels { extent, cells } })
    }
}

impl Front<'_> {
    /// For long enough to be worth a look at so many `goals`. Returns whether there is more to reach.
    fn advance(&mut self, goals: usize, effort: &mut Effort) -> Attempt<bool> {
        effort.check()?;
        let Self { scope, search, levels: Levels { cells, .. } } = self;
        let (before, most) = (search.expanded, scope.most.try_into().unwrap_or(u32::MAX));
        search.pause_at = before + TURN.max(GOAL * goals).max(4 * before.isqrt());
        let has_ended = search.fill(most, |index, cell| cells.set(index, cell, scope.budget))?;
        let spent = effort::of_plain_search(scope.graph, (search.expanded - before) as u64);
        effort.add(spent);
        scope.budget.spend(spent as usize)?;
        Ok(!has_ended && search.level <= most)
    }
}
