//! Searches on a board that is too large for tiles, in windows that are not.
//!
//! A window has every path of up to some number of moves between two squares. So a way that is found in it
//! within that number is the best on the whole board. If there is none, the next window is larger.

use super::{
    clipped::ClippedBoard,
    policy::{self, NEAR},
    reader::Reader,
    searcher::Searcher,
    wanted::Wanted,
};
use crate::{
    distance::{effort::Attempt, tiles::Layout},
    model::Square,
};

impl Searcher<'_> {
    /// As [`Self::bidirectional`], which takes turns with the windows. It is quicker in the open, and only it
    /// can show that an end is walled in. The turns depend on neither `most` nor the memory, so nor does the path.
    pub(super) fn in_windows(
        &mut self,
        ends: [&Square; 2],
        most: u64,
        longest_path: u64,
    ) -> Attempt<Option<(u64, Vec<Square>)>> {
        let Reader { graph, budget, .. } = self.reader;
        let search = |searcher: &mut Self| searcher.bidirectional(ends, most, longest_path);
        if !policy::is_vast(graph) {
            return search(self);
        }
        let Some(least) = self.bound(ends)? else { return Ok(None) };
        let mut bound = least.saturating_add(least / 4 + NEAR);
        while let squares @ ..=Layout::MOST_SQUARES = ClippedBoard::squares(graph, ends, bound)
            && !ClippedBoard::may_be_needed(graph, ends[0], bound)
        {
            if let Some(found) =
                self.within(policy::effort_before_window(graph, squares), search)?
            {
                return Ok(found);
            }
            self.effort.check()?;
            let window = ClippedBoard::around(graph, ends, bound, budget)?;
            if Layout::new(&window.graph).is_none() {
                break;
            }
            let wanted = if bound <= longest_path {
                Wanted::Path { count: false }
            } else {
                Wanted::Distance
            };
            let mut inside =
                Searcher::new(self.parts, Reader::new(&window.graph, wanted, budget, false));
            let [start, target] = ends.map(|end| window.inward(end));
            let found = inside.one_to_one([&start, &target], least..=bound.min(most))?;
            self.effort.add(inside.effort.spent());
            if let Some(route) = found.filter(|route| route.moves <= bound.min(most)) {
                let back =
                    [target].into_iter().filter(|_| bound <= longest_path).chain(route.squares());
                let mut path: Vec<_> = back.map(|square| window.outward(&square)).collect();
                path.reverse();
                return Ok(Some((route.moves, path)));
            }
            if bound >= most {
                return Ok(None);
            }
            bound += bound / 2;
        }
        search(self)
    }
}
