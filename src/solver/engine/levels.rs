//! Searches a square at a time, which stop early and have little to set up.

use super::{
    policy,
    reader::{Found, Reader, Route},
    searcher::{Ends, Searcher},
    sources::Sources,
};
use crate::{
    distance::{
        effort::Attempt,
        levels::{Apart, Scope},
        route::Price,
    },
    model::Squares,
};

impl<'a> Searcher<'a> {
    pub(super) fn by_levels(&mut self, ends @ [_, target]: Ends, most: u64) -> Found {
        let Reader { graph, wanted, .. } = self.reader;
        let (levels, apart) =
            self.scope(most).between(ends, !wanted.is_distance(), &mut self.effort)?;
        match apart {
            Apart::Moves(moves) if moves <= most => {
                return self.reader.trace(target, moves, &|at| levels.level_of(at));
            }
            Apart::WalledIn(end) if most == u64::MAX => {
                let (key, effort) = (
                    policy::array_key(graph, end, ends[end]),
                    policy::effort_of_a_part(graph, self.effort.spent()),
                );
                key.zip(effort).inspect(|(key, effort)| self.parts.ledger.charge(key, *effort));
            }
            _ => {}
        }
        Ok(None)
    }

    /// The way of each of `targets` from the nearest of `starts`, which are among the `sources`.
    pub(super) fn all_by_levels(
        &mut self,
        sources: &Sources,
        starts: impl Squares,
        targets: impl Squares,
    ) -> Attempt<Vec<Option<Route>>> {
        let scope = self.scope(self.reader.wanted.most_cost());
        let nearest = |own: &mut Self, target| {
            scope.reversed().nearest(target, starts.clone(), &mut own.effort)
        };
        let kept = self.narrow(starts.clone(), targets.clone(), nearest)?;
        let levels = scope.towards(kept.of(starts), kept.of(targets.clone()), &mut self.effort)?;
        sources.read_all(&mut self.reader, targets, |at| levels.level_of(at).map(Price::of_moves))
    }

    /// For a search of up to `most` moves.
    pub(super) fn scope(&mut self, most: u64) -> Scope<'a> {
        self.kernel = "queue";
        Scope { graph: self.reader.graph, most, budget: self.reader.budget }
    }
}
