//! Searches between two squares that need no memory for the whole board, and how their ways are read.

use super::{
    policy,
    reader::{Found, Reader},
    searcher::{Ends, Searcher},
};
use crate::{
    distance::{
        Heuristic, bidirectional,
        effort::{Attempt, LOOKUP},
        listing::{DepthFirst, Layers, Listed, Order},
        route::{self, Price},
    },
    error::{Result, fault},
    model::Square,
    resources::Held,
};

impl Searcher<'_> {
    pub(super) fn without_tiles(&mut self, ends @ [start, target]: Ends, most: u64) -> Found {
        let Reader { graph, wanted, budget, .. } = self.reader;
        let longest = if wanted.steps() > 0 { policy::longest_unordered_way(graph) } else { 0 };
        let Some((moves, path)) = self.in_windows(ends, most, longest)? else { return Ok(None) };
        self.reader.check_steps(moves)?;
        let (price, steps) = (Price::of_moves(moves), wanted.steps().min(moves));
        let _path = budget.reserve(size_of_val(&path[..]))?;
        if steps > 0 && longest == 0 {
            let allowed = policy::effort_before_galloping(self.effort.spent());
            if let Some(found) = self.try_within(allowed, |own| own.read_again(ends, moves))? {
                return Ok(found);
            }
        }
        let found = if path.is_empty() {
            let leads_on = &mut |at: &Square, left| Ok(self.distance([start, at], left)?.is_some());
            let mut way = route::gallop(graph.reversed(), *target, moves, steps, leads_on)?;
            self.reader.keep(target, price, &mut way)?
        } else {
            self.reader.keep(target, price, &mut path.into_iter().rev().skip(1))?
        };
        if let Some(heuristic) = self.sharpened.as_ref().filter(|_| wanted.counts_paths()) {
            let aimed = heuristic.value.aimed(graph, ends, budget)?.ok_or_else(fault)?;
            self.reader.count(target, moves, &|at| aimed.bound(start, at))?;
        }
        Ok(found)
    }

    /// The way between two squares that are `moves` apart. A depth-first search is quickest where the
    /// heuristic is nearly exact, and a table of all the shortest paths after a detour.
    fn read_again(&mut self, [start, target]: Ends, moves: u64) -> Found {
        let Reader { graph, wanted, budget, .. } = self.reader;
        let heuristic = sharpened(&mut self.sharpened, &self.reader)?;
        let bound = heuristic.bound(start, target).ok_or_else(fault)?;
        if wanted.counts_paths() || !policy::suits_depth_first(bound, moves) {
            let layers =
                Layers::new(graph.reversed(), [target, start], moves, &mut self.effort, budget)?;
            return self.reader.trace(target, moves, &|at| layers.value.moves_from(at));
        }
        let _path = budget.reserve((moves as usize + 1) * size_of::<Square>())?;
        let is_open = |at: &Square| at == start || !graph.board().is_blocked(at);
        let search = DepthFirst {
            graph: graph.reversed(),
            moves: moves as usize,
            order: Order::LastMoveFirst,
            to_target: &|at| is_open(at).then(|| heuristic.bound(start, at))?,
            each: heuristic.cost() as u64 * LOOKUP,
        };
        let way =
            search.after(&Listed::start(*target), &mut self.effort, budget)?.ok_or_else(fault)?;
        self.reader.keep(target, Price::of_moves(moves), &mut way.squares.into_iter().skip(1))
    }

    /// The distance if it is at most `most`, by the kernels that need no memory for the whole board.
    pub(super) fn distance(&mut self, ends: Ends, most: u64) -> Attempt<Option<u64>> {
        self.effort.check()?;
        if self.bound(ends)?.is_none_or(|moves| moves > most) {
            return Ok(None);
        }
        match self.straight(ends)? {
            None => Ok(self.in_windows(ends, most, 0)?.map(|(moves, _)| moves)),
            moves => Ok(moves),
        }
    }

    /// The best lower bound that needs no search.
    pub(super) fn bound(&mut self, [start, target]: Ends) -> Result<Option<u64>> {
        let heuristic = sharpened(&mut self.sharpened, &self.reader)?;
        self.reader.budget.spend(heuristic.cost())?;
        self.effort.add(heuristic.cost() as u64 * LOOKUP);
        Ok(heuristic.bound(start, target))
    }

    /// See [`bidirectional::Search`].
    pub(super) fn bidirectional(
        &mut self,
        ends: Ends,
        most: u64,
        longest_path: u64,
    ) -> Attempt<Option<(u64, Vec<Square>)>> {
        let Reader { graph, budget, .. } = self.reader;
        self.kernel = "bidirectional";
        let heuristic = sharpened(&mut self.sharpened, &self.reader)?;
        let search = bidirectional::Search { graph, heuristic, ends, most, longest_path };
        search.run(&mut self.effort, budget)
    }
}

fn sharpened<'a>(slot: &'a mut Option<Held<Heuristic>>, reader: &Reader) -> Result<&'a Heuristic> {
    Ok(match slot {
        Some(heuristic) => &heuristic.value,
        none => &none.insert(Heuristic::sharpened(reader.graph, reader.budget)?).value,
    })
}
