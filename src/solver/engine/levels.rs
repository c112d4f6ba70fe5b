//! Searches a square at a time, which stop early and have little to set up.

use super::{
    reader::{Found, Reader},
    searcher::{Ends, Searcher},
};
use crate::{
    distance::{effort::Attempt, levels::Levels},
    error::Result,
    model::{Graph, Squares},
};

impl<'a> Searcher<'a> {
    pub(super) fn by_levels(&mut self, ends @ [_, target]: Ends, most: u64) -> Found {
        let Reader { graph, budget, .. } = self.reader;
        self.kernel = "queue";
        let [out, back] = [graph.finite("a search")?, graph.reversed().finite("a search")?];
        let levels = Levels::between([&out, &back], ends, &mut self.effort, budget)?;
        let Some(moves) = levels.moves_to(*target).filter(|&moves| moves <= most) else {
            return Ok(None);
        };
        self.reader.trace(target, moves, &|at| levels.level_of(at))
    }

    /// Searches a square at a time outwards from `starts` until it has come to each of `targets`, and has the
    /// levels `read`. `None` if that takes more than the `allowed` effort.
    pub(super) fn search_by_levels<T>(
        &mut self,
        (graph, allowed): (&Graph, u64),
        (starts, targets): (impl Squares, impl Squares),
        read: impl FnOnce(&Levels, &mut Reader<'a>) -> Attempt<T>,
    ) -> Result<Option<T>> {
        self.try_within(allowed, |own| {
            own.kernel = "queue";
            let graph = graph.finite("a search")?;
            let levels =
                Levels::towards(&graph, starts, targets, &mut own.effort, own.reader.budget)?;
            read(&levels, &mut own.reader)
        })
    }
}
