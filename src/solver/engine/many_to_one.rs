//! A search outwards from some starts, which gives each of many targets its way from the best of them.
//!
//! These are routes, so the engine's starts are mostly the caller's targets, and its targets the units.

use std::collections::BTreeSet;

use super::{
    policy,
    reader::{Found, Reader, Route},
    searcher::Searcher,
    sources::{Sources, Ways},
};
use crate::{
    distance::{
        Heuristic,
        effort::Attempt,
        pocket,
        route::{self, Price},
        tiles::nearest::levels,
    },
    error::fault,
    model::{End, Graph, Square, Squares},
    resources::Held,
    solver::store::prepared::Scratch,
};

/// The starts that are nearest to any target, and the targets that have some. A search between those gives the same
/// ways as one between all. `None` stands for all.
pub(super) struct Narrowed(Option<Held<BTreeSet<Square>>>);

impl Narrowed {
    pub(super) fn of(&self, ends: impl Squares) -> impl Squares {
        ends.filter(|end| self.0.as_ref().is_none_or(|kept| kept.value.contains(end)))
    }
}

impl Searcher<'_> {
    /// Adds the best route of each of `targets` to the reader's answers.
    pub(super) fn many_to_one(&mut self, sources: &Sources, targets: impl Squares) -> Attempt<()> {
        let graph = self.reader.graph;
        let others = targets.clone().filter(|target| sources.index_of(target).is_none());
        let mut found = self.search_for_all(sources, others)?.into_iter();
        let stays = |target| Route { target, ..Route::at(Price::of_moves(0), graph) };
        let route = |target| sources.index_of(&target).map(stays).or_else(|| found.next()?);
        self.reader.answers.routes.extend(targets.map(route));
        Ok(())
    }

    fn search_for_all(
        &mut self,
        sources: &Sources,
        targets: impl Squares,
    ) -> Attempt<Vec<Option<Route>>> {
        let Reader { graph, wanted, budget, .. } = self.reader;
        let is_open =
            |at: &Square| wanted.landing_end() != Some(End::Start) || !graph.board().is_blocked(at);
        let starts = sources.squares().filter(is_open);
        if let Some(beyond) = self.cost_field(starts.clone()) {
            return sources.read_all(&mut self.reader, targets, beyond);
        }
        let apart = |searcher: &mut Self| {
            targets.clone().map(|target| searcher.search_apart(sources, &starts, &target)).collect()
        };
        if !wanted.goes_by_costs(graph) {
            let span =
                |target| starts.clone().take(16).map(|start| policy::span([start, target])).min();
            let allowed = policy::effort_around_hub(graph, targets.clone().filter_map(span));
            let by_levels = |searcher: &mut Self, allowed| {
                searcher.try_within(allowed, |own| {
                    own.all_by_levels(sources, starts.clone(), targets.clone())
                })
            };
            if let Some(routes) = by_levels(self, allowed)? {
                return Ok(routes);
            }
            if let Some(allowed) =
                policy::effort_before_sharing(graph, targets.clone(), starts.clone())
                && let Some(routes) = self.before_whole_board(allowed, apart)?
            {
                return Ok(routes);
            }
            let found = self.on_tiles(|lease, reader, effort| {
                let Scratch { tiles, flood } = &mut lease.scratch;
                let (back, units, goals) = (graph.reversed(), targets.clone(), starts.clone());
                let levels = levels(back, tiles, units, goals, wanted.most_cost(), flood, budget)?;
                effort.add(flood.take_effort());
                let beyond = |at: &Square| levels.level_of(at).map(Price::of_moves);
                sources.read_all(reader, targets.clone(), beyond)
            });
            if let Some(routes) = found? {
                return Ok(routes);
            }
            if policy::has_arrays(graph)
                && let Some(routes) = by_levels(self, u64::MAX)?
            {
                return Ok(routes);
            }
        }
        if self.takes_costs() {
            let count = targets.clone().count();
            let _memory = budget.reserve(count * size_of::<Square>())?;
            let pocket = policy::pocket_of_a_unit(count, sources.len());
            let is_start = |at: &Square| sources.index_of(at).is_some() && is_open(at);
            let mut hopeful = Vec::with_capacity(count);
            for target in targets.clone() {
                budget.spend(pocket * graph.lookups())?;
                // A unit that has no route would keep the search going over the whole board, or for ever.
                if !pocket::is_walled_in(graph.reversed(), &target, pocket, &is_start)
                    && (policy::has_arrays(graph)
                        || self
                            .plain()
                            .nearest(&starts, &target, wanted.most_moves(graph))?
                            .is_some())
                {
                    hopeful.push(target);
                }
            }
            let nearest = |own: &mut Self, target| {
                let (costs, _, effort) = own.costs()?;
                costs.dijkstra()?.nearest(starts.clone(), target, wanted.most_cost(), effort)
            };
            let narrowed = match policy::narrows_by_costs(graph) {
                true => self.narrow(starts.clone(), hopeful.iter().copied(), nearest)?,
                false => Narrowed(None),
            };
            let (starts, hopeful) =
                (narrowed.of(starts.clone()), narrowed.of(hopeful.iter().copied()));
            let routes = self.search_by_costs(starts, hopeful, |costs, reader| {
                sources.read_all(reader, targets.clone(), |at| costs.beyond(at))
            })?;
            let in_range = |(route, target): (Option<Route>, Square)| {
                route
                    .map(|route| self.in_range([&sources.at(route.target), &target], route))
                    .transpose()
            };
            return routes.into_iter().zip(targets).map(in_range).collect();
        }
        apart(self)
    }

    /// Looks for the starts that are `nearest` to each of a few targets, for as long as that may pay.
    pub(super) fn narrow(
        &mut self,
        starts: impl Squares,
        targets: impl Squares,
        nearest: impl Fn(&mut Self, Square) -> Attempt<Vec<Square>>,
    ) -> Attempt<Narrowed> {
        let Reader { graph, budget, .. } = self.reader;
        let allowed = policy::effort_to_narrow(graph, starts.count(), targets.clone().count());
        let kept = self.try_within(allowed, |own| {
            let mut kept = Held { value: BTreeSet::new(), memory: budget.reserve(0)? };
            for target in targets {
                let found = nearest(own, target)?;
                // The nodes of a tree may be half full.
                let bytes = 3 * (kept.value.len() + found.len()) * size_of::<Square>();
                budget.track(&mut kept.memory, bytes)?;
                kept.value.extend(found.first().map(|_| target).into_iter().chain(found));
            }
            Ok(kept)
        })?;
        // A search that gave up may still hold memory that the next one needs.
        self.costs.take_if(|_| allowed > 0 && kept.is_none());
        Ok(Narrowed(kept))
    }

    /// For one target, by the kernels that need no memory for the whole board.
    fn search_apart(&mut self, sources: &Sources, starts: &impl Squares, target: &Square) -> Found {
        let (graph, most) = (self.reader.graph, self.reader.wanted.most_cost());
        let Some((start, moves)) = self.nearest(starts, target, most)? else { return Ok(None) };
        if sources.len() > 1 && policy::longest_unordered_way(graph) == 0 {
            // Only those that may be as near to the target can be as near to a square on its way.
            let is_within = may_be_within(graph, target);
            let rivals = starts.clone().filter(|start| is_within(start, moves));
            let _memory =
                self.reader.budget.reserve(2 * rivals.clone().count() * size_of::<Square>())?;
            let rivals: Vec<_> = rivals.collect();
            let leads_on = &mut |at: &Square, left| {
                Ok(self.nearest(&rivals.iter().copied(), at, left)?.is_some())
            };
            let way = route::gallop(graph.reversed(), *target, moves, moves, leads_on)?;
            let mut ways = Ways::new(sources, self.reader.budget)?;
            ways.add(&mut self.reader, target, Price::of_moves(moves), way)?;
            return Ok(ways.routes.pop().flatten());
        }
        let route = self.one_to_one([&start, target], moves..=moves)?.ok_or_else(fault)?;
        let route = self.in_range([&start, target], route)?;
        Ok(sources.index_of(&start).map(|target| Route { target, ..route }))
    }

    /// The nearest of `starts` within `most` moves of `target`, and how far it is.
    fn nearest(
        &mut self,
        starts: &impl Squares,
        target: &Square,
        most: u64,
    ) -> Attempt<Option<(Square, u64)>> {
        let is_within = may_be_within(self.reader.graph, target);
        let mut likeliest = None;
        for start in starts.clone() {
            self.reader.budget.spend(1)?;
            if is_within(&start, likeliest.map_or(most, |(_, bound)| bound)) {
                let own = self.bound([&start, target])?.map(|bound| (start, bound));
                likeliest = likeliest.into_iter().chain(own).min_by_key(|&(_, bound)| bound);
            }
        }
        let Some((first, least)) = likeliest else { return Ok(None) };
        // The likeliest goes first, so that its distance rules out most of the others.
        let mut best = None;
        for start in [first].into_iter().chain(starts.clone().filter(|start| *start != first)) {
            let most = best.map_or(most, |(_, moves)| moves - 1);
            if is_within(&start, most) {
                best = self.distance([&start, target], most)?.map(|moves| (start, moves)).or(best);
            }
            if least > most || best.is_some_and(|(_, moves)| moves == least) {
                break;
            }
        }
        Ok(best)
    }
}

/// Whether a start may be within so many moves of `target`. A rough bound rules out most for far less than a sharp one.
fn may_be_within(graph: &Graph, target: &Square) -> impl Fn(&Square, u64) -> bool {
    let rough = Heuristic::quick(graph);
    move |start, most| rough.bound(start, target).is_some_and(|own| own <= most)
}
