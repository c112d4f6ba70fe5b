//! Searches between two squares of one graph, by the first kernel that applies.
//!
//! 1. A formula or, where obstacles are few, a walk straight down the heuristic. Not with costs.
//! 2. Bidirectional search, for as long as a kernel for the whole board has yet to pay. Not with costs.
//!    A search by `levels` follows for near ends where much is in the way, and on a strip, which has no tiles.
//! 3. The [`CostSearcher`], for routes that go by costs or that tiles don't suit.
//! 4. Floods on the tiles.
//! 5. The searches `without_tiles`, where those don't apply or don't fit. On a vast board, `windows` help them.
//!
//! Each reads the way that `route::way_back` would from exact distances, so the choice changes no
//! result. The one exception is [`policy::longest_unordered_way`], where there is no choice.

use std::{iter, mem::replace, ops::RangeInclusive};

use super::{
    clipped::{ClippedBoard, no_path_in_range},
    cost_searcher::CostSearcher,
    handle::Parts,
    lease::Lease,
    policy::{self, NEAR, PER_PAIR},
    precheck::Precheck,
    reader::{Found, FromStart, Reader, Route},
    wanted::Wanted,
};
use crate::{
    distance::{
        Formula, Heuristic,
        dijkstra::LabelStorage,
        effort::{Attempt, Effort, Stop, if_it_fits, unless_given_up},
        paths, pocket,
        route::{Pays, Price},
        tiles::Layout,
    },
    error::{Result, fault},
    model::{End, Graph, Square, Squares},
    resources::{Budget, Held},
    solver::store::{
        cache::{Entry, Origin},
        key::{FieldKey, Key},
    },
};

pub(super) type Ends<'a> = [&'a Square; 2];

/// Keeps what it has set up, for the next pair.
pub(super) struct Searcher<'a> {
    pub(super) parts: &'a Parts,
    pub(super) reader: Reader<'a>,
    /// What the present search has spent, and may spend.
    pub(super) effort: Effort,
    /// What ran last, for the log.
    pub(super) kernel: &'static str,
    formula: Option<Formula>,
    heuristic: Heuristic,
    pub(super) sharpened: Option<Held<Heuristic>>,
    /// Set where tiles are to be made if they are not there.
    layout: Option<Layout>,
    lease: Option<Lease<'a>>,
    pub(super) costs: Option<Box<CostSearcher<'a>>>,
    /// For the moves alone, where routes go by costs.
    plain: Option<Box<Searcher<'a>>>,
}

impl<'a> Searcher<'a> {
    pub(super) fn new(parts: &'a Parts, reader: Reader<'a>) -> Self {
        let Reader { graph, wanted, is_in_place, .. } = reader;
        // A distance that has a formula gets here only if the caller asked for a search.
        let takes_formula = !wanted.is_distance() && !wanted.goes_by_costs(graph);
        Self {
            parts,
            reader,
            effort: Effort::up_to(if is_in_place { policy::IN_PLACE } else { u64::MAX }),
            kernel: "arithmetic",
            formula: Formula::exact(graph).filter(|_| takes_formula),
            heuristic: Heuristic::new(graph),
            sharpened: None,
            layout: if is_in_place || policy::is_a_strip(graph) {
                None
            } else {
                Layout::new(graph)
            },
            lease: None,
            costs: None,
            plain: None,
        }
    }

    /// Finds what the `precheck` left open, and keeps the distance.
    pub(super) fn answer(&mut self, ends: Ends, precheck: Precheck, origin: Origin) -> Found {
        let Reader { graph, wanted, is_in_place, .. } = self.reader;
        if let Some(moves) = precheck.settles(wanted) {
            return Ok(Route::bare(moves, graph));
        }
        let most = wanted.most_moves(graph);
        let moves = match precheck {
            Precheck::Known { moves: Some(moves @ 1..), .. } if wanted.goes_by_costs(graph) => {
                moves..=most
            }
            Precheck::Known { moves: Some(moves @ 1..), .. } => moves..=moves.min(most),
            Precheck::Known { .. } => return self.reader.trace(ends[1], 0, &|_| None),
            Precheck::AtLeast(moves) => moves..=most,
        };
        if is_in_place && self.formula.is_none() && !policy::tries_in_place(graph, *moves.start()) {
            return Err(Stop::GaveUp);
        }
        let found = self.one_to_one(ends, moves);
        if found.is_ok() || !is_in_place {
            self.record(&ends);
        }
        let found = found?;
        // A game's board changes with each tick, so its answers would only fill the cache.
        if !wanted.is_route() && self.formula.is_none() {
            let moves = found.as_ref().map(|route| route.moves);
            let key = Key::answer(graph, ends.map(|end| &end[..]));
            self.parts.cache.insert(key, Entry::Answer { moves, is_from_array: false }, origin);
        }
        found.map(|route| self.in_range(ends, route)).transpose()
    }

    /// Logs a search, and counts its effort towards the arrays that would have saved it: that from its
    /// start and, if `ends` has one, that back from its target.
    pub(super) fn record(&self, ends: &[&Square]) {
        let Reader { graph, wanted, .. } = self.reader;
        let effort = self.effort.spent();
        tracing::debug!(kernel = self.kernel, effort, "searched");
        if self.formula.is_none() && !wanted.goes_by_costs(graph) {
            for (end, square) in End::BOTH.into_iter().zip(ends) {
                let key = policy::array_key(graph, end, square);
                key.inspect(|key| self.parts.ledger.charge(key, PER_PAIR + effort));
            }
        }
    }

    /// The best way between two different squares. `moves` runs from a lower bound on the distance to the
    /// longest way of interest.
    pub(super) fn one_to_one(&mut self, ends: Ends, moves: RangeInclusive<u64>) -> Found {
        let Reader { graph, wanted, budget, is_in_place, .. } = self.reader;
        let ([start, target], most) = (ends, *moves.end());
        if !wanted.goes_by_costs(graph) {
            self.kernel = "arithmetic";
            if *moves.start() > NEAR && self.is_ruled_out(ends)? {
                return Ok(None);
            }
            match self.straight(ends)? {
                Some(moves) => {
                    return self.reader.trace(target, moves, &|at| self.heuristic.bound(start, at));
                }
                None if self.formula.is_some() => return Ok(None),
                None => {}
            }
            let allowed = policy::effort_before_whole_board(
                graph,
                ends,
                self.layout.is_some() || is_in_place,
            );
            let search = |own: &mut Self| match policy::effort_before_levels(graph, *moves.start())
            {
                Some(first) => own
                    .try_within(first, |own| own.without_tiles(ends, most))?
                    .map_or_else(|| own.by_levels(ends, most), Ok),
                None => own.without_tiles(ends, most),
            };
            if let Some(found) = self.before_whole_board(allowed, search)? {
                return Ok(found);
            }
            if policy::is_a_strip(graph)
                && let Some(found) = self.try_within(u64::MAX, |own| own.by_levels(ends, most))?
            {
                return Ok(found);
            }
        }
        if self.takes_costs() {
            return self.by_costs(ends, moves);
        }
        let found = self.on_tiles(|lease, reader, effort| {
            let read = |moves, levels: FromStart| reader.trace(target, moves, levels);
            lease.search(ends, (moves, wanted.steps()), read, effort, budget)
        });
        match found? {
            Some(found) => Ok(found),
            None if is_in_place
                && policy::rules_out_in_place(graph)
                && self.is_ruled_out(ends)? =>
            {
                Ok(None)
            }
            None if is_in_place => Err(Stop::GaveUp),
            None => self.without_tiles(ends, most),
        }
    }

    /// Whether the lattice or the cone of the moves shows that there is no way. Only a long search or a handover
    /// repays that.
    fn is_ruled_out(&self, ends: Ends) -> Result<bool> {
        let Reader { graph, budget, .. } = self.reader;
        Ok(matches!(self.heuristic, Heuristic::Directed(_))
            && self.heuristic.aimed(graph, ends, budget)?.is_none())
    }

    /// The distance, if the heuristic is exact on this pair and that is quick to show.
    pub(super) fn straight(&mut self, ends: Ends) -> Result<Option<u64>> {
        let Reader { graph, budget, is_in_place, .. } = self.reader;
        if let Some(formula) = self.formula {
            return Ok(formula.distance(ends[0], ends[1]));
        }
        let lookups = policy::straight_lookups(graph, ends, is_in_place, self.lease.is_some());
        paths::straight(graph, &self.heuristic, ends, lookups, &mut self.effort, budget)
    }

    /// Tries a `search` that needs nothing for the whole board, within the `allowed` effort and what a new
    /// board's tiles have yet to earn. `None` if it did not try, or gave up.
    pub(super) fn before_whole_board<T>(
        &mut self,
        allowed: u64,
        search: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Result<Option<T>> {
        let Parts { cache, ledger, .. } = self.parts;
        if (allowed == 0 && self.lease.is_some())
            || !self.has_whole_board_kernel()
            || self.reader.wanted.counts_paths()
        {
            return Ok(None);
        }
        let key = Key::prepared(self.reader.graph);
        let for_tiles = self.layout.as_ref().filter(|_| self.lease.is_none()).and_then(|layout| {
            policy::effort_before_tiles(layout, ledger.spent(&key))
                .filter(|_| cache.prepared(&key).is_none())
        });
        let before = self.effort.spent();
        let found = self.try_within(allowed + for_tiles.unwrap_or(0), search);
        for_tiles.inspect(|_| ledger.charge(&key, self.effort.spent() - before));
        found
    }

    /// `None` if `search` takes more than the `allowed` effort, or does not fit the memory.
    pub(super) fn try_within<T>(
        &mut self,
        allowed: u64,
        search: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Result<Option<T>> {
        if allowed == 0 {
            return Ok(None);
        }
        let bytes = self.reader.answers.bytes;
        let found = self.within(allowed, |searcher| if_it_fits(search(searcher)))?.flatten();
        if found.is_none() {
            self.reader.answers.bytes = bytes;
        }
        Ok(found)
    }

    /// `None` if `search` takes more than the `allowed` effort.
    pub(super) fn within<T>(
        &mut self,
        allowed: u64,
        search: impl FnOnce(&mut Self) -> Attempt<T>,
    ) -> Result<Option<T>> {
        let part = Effort::up_to(allowed.min(self.effort.left()));
        let whole = replace(&mut self.effort, part);
        let found = unless_given_up(search(self));
        let spent = replace(&mut self.effort, whole).spent();
        self.effort.add(spent);
        found
    }

    /// Runs `search`, unless tiles don't suit the board or turn out not to fit the memory.
    pub(super) fn on_tiles<T>(
        &mut self,
        search: impl FnOnce(&mut Lease<'a>, &mut Reader<'a>, &mut Effort) -> Attempt<T>,
    ) -> Attempt<Option<T>> {
        let Self { parts: Parts { cache, ledger, .. }, reader, effort, lease, .. } = self;
        let Reader { graph, wanted, budget, is_in_place, .. } = *reader;
        let records = wanted.steps() > 1;
        if let (None, Some(layout)) = (&lease, self.layout) {
            // Tiles that are not kept, or are evicted, must be earned again.
            ledger.settle(&Key::prepared(graph));
            *lease = if_it_fits(Lease::new(graph, layout, records, cache, budget))?;
        } else if lease.is_none() && is_in_place && !records {
            *lease = Lease::in_place(graph, cache);
        }
        self.kernel = "tiles";
        let bytes = reader.answers.bytes;
        let found =
            lease.as_mut().map_or(Ok(None), |lease| if_it_fits(search(lease, reader, effort)))?;
        if found.is_none() {
            (self.layout, self.lease, self.reader.answers.bytes) = (None, None, bytes);
        }
        Ok(found)
    }

    pub(super) fn awaits_tiles(&self) -> bool {
        self.layout.is_some() && self.lease.is_none()
    }

    pub(super) fn takes_costs(&self) -> bool {
        let Reader { graph, wanted, is_in_place, .. } = self.reader;
        let lacks_tiles = wanted.is_route() && !is_in_place && self.layout.is_none();
        let has_room = || matches!(self.parts.policy.label_storage(graph), LabelStorage::Array(_));
        wanted.goes_by_costs(graph) || (lacks_tiles && has_room())
    }

    /// Whether so many routes to one square are to share a search.
    pub(super) fn shares(&self, routes: usize) -> bool {
        self.reader.wanted.is_route()
            && self.formula.is_none()
            && routes >= policy::fewest_to_share(self.takes_costs())
            && self.has_whole_board_kernel()
    }

    /// Whether tiles, Dijkstra's method or, on a strip, levels may go over the whole board.
    fn has_whole_board_kernel(&self) -> bool {
        self.layout.is_some() || self.takes_costs() || policy::is_a_strip(self.reader.graph)
    }

    /// The prices to `starts` from a cached field, if there is one that goes as far as is wanted.
    pub(super) fn cost_field<S: Squares>(
        &mut self,
        starts: S,
    ) -> Option<impl Fn(&Square) -> Option<Price> + use<'a, S>> {
        let Reader { graph, wanted, .. } = self.reader;
        let extent = graph.board().extent().filter(|_| wanted.pays(graph) == Pays::Landing)?;
        let cached = |most| {
            self.parts.cache.cost_field(&FieldKey::new(graph, starts.clone(), false, most), 1)
        };
        let prices = cached(u64::MAX).or_else(|| {
            Some(wanted.most_cost()).filter(|&most| most < u64::MAX).and_then(cached)
        })?;
        self.kernel = "cost field";
        Some(move |at: &Square| prices.get(extent.index(at)))
    }

    /// A searcher for the moves alone, which is quicker to show that there is no route.
    pub(super) fn plain(&mut self) -> &mut Self {
        let Reader { graph, budget, .. } = self.reader;
        let reader = || Reader::new(graph.plain(), Wanted::Distance, budget, false);
        self.plain.get_or_insert_with(|| Box::new(Searcher::new(self.parts, reader())))
    }

    pub(super) fn costs(
        &mut self,
    ) -> Attempt<(&mut CostSearcher<'a>, &mut Reader<'a>, &mut Effort)> {
        let Reader { graph, wanted, budget, is_in_place: false, .. } = self.reader else {
            return Err(Stop::GaveUp);
        };
        let new = || Box::new(CostSearcher::new(self.parts, graph, wanted.pays(graph), budget));
        Ok((self.costs.get_or_insert_with(new), &mut self.reader, &mut self.effort))
    }

    /// Searches by costs outwards from `starts` until it knows the best way to each of `targets`, and has
    /// those `read`.
    pub(super) fn search_by_costs<T>(
        &mut self,
        starts: impl Squares,
        targets: impl Squares,
        read: impl FnOnce(&CostSearcher<'a>, &mut Reader<'a>) -> Attempt<T>,
    ) -> Attempt<T> {
        let (costs, reader, effort) = self.costs()?;
        let is_wanted = targets.clone().next().is_some();
        costs.search(
            starts.filter(move |_| is_wanted),
            targets,
            reader.wanted.most_cost(),
            effort,
        )?;
        let found = read(costs, reader);
        self.kernel = costs.kernel();
        found
    }

    fn by_costs(&mut self, ends @ [start, target]: Ends, moves: RangeInclusive<u64>) -> Found {
        if let Some(beyond) = self.cost_field(iter::once(*start)) {
            return self.reader.cheapest(target, beyond);
        }
        let checks_moves =
            self.reader.graph.has_costs() && self.costs()?.0.is_slow_to_fail(*moves.start());
        if pocket::is_walled_in(self.reader.graph.reversed(), target, 1, &|at| at == start)
            || (checks_moves && self.plain().one_to_one(ends, moves)?.is_none())
        {
            return Ok(None);
        }
        self.search_by_costs(iter::once(*start), iter::once(*target), |costs, reader| {
            reader.cheapest(target, |at| costs.beyond(at))
        })
    }

    /// Returns `route` if it is whole and within the largest coordinate, or else searches a clipped board.
    pub(super) fn in_range(&self, ends: Ends, mut route: Route) -> Attempt<Route> {
        let Reader { graph, wanted, budget, is_in_place, .. } = self.reader;
        let is_finite = graph.board().sides().is_some();
        if route.squares().len() as u64 == wanted.kept_steps().min(route.moves)
            && (is_finite || route.squares().all(|at| graph.board().admits(&at)))
        {
            return Ok(route);
        }
        if is_finite || is_in_place {
            return Err(if is_finite { fault().into() } else { Stop::GaveUp });
        }
        let uncounted = if wanted.counts_paths() { Wanted::Path { count: false } } else { wanted };
        let (clipped, inside) = clip(self.parts, graph, ends, route.moves, uncounted, budget)?;
        if inside.cost != route.cost {
            return Err(no_path_in_range().into());
        }
        route.packed.clear();
        inside.squares().for_each(|at| route.packed.extend_from_slice(&clipped.outward(&at)));
        Ok(route)
    }
}

/// A box that has every way of so many `moves` between two squares that stays in range, and one such way.
pub(super) fn clip(
    parts: &Parts,
    graph: &Graph,
    ends: Ends,
    moves: u64,
    wanted: Wanted,
    budget: &Budget,
) -> Result<(ClippedBoard, Route)> {
    let clipped = ClippedBoard::around(graph, ends, moves, budget)?;
    let [start, target] = ends.map(|end| clipped.inward(end));
    let found = Searcher::new(parts, Reader::new(&clipped.graph, wanted, budget, false))
        .one_to_one([&start, &target], moves..=moves)?;
    let route = found.filter(|route| route.moves == moves).ok_or_else(no_path_in_range)?;
    Ok((clipped, route))
}
