//! Searches that go by costs, by the first kernel that applies.
//!
//! 1. Dijkstra's method on a small table, for as long as a new map's tiles have yet to pay.
//! 2. The tiles for costs, with landmarks once those have paid.
//! 3. Dijkstra's method, where tiles don't suit or don't fit, or a price outgrows their labels.
//!
//! A field on which all moves cost the same may go by levels instead.

use std::{iter, sync::Arc};

use fearless_simd::Level;

use super::{handle::Parts, policy};
use crate::{
    distance::{
        cost_field::Prices,
        cost_tiles::{Aim, CostBounds, CostLandmarks, CostTiles, Layout},
        dijkstra::{Dijkstra, LabelStorage},
        effort::{Attempt, Effort, if_it_fits, unless_given_up},
        levels::Scope,
        route::{Pays, Price},
    },
    error::{Result, fault},
    model::{Graph, Square, Squares},
    resources::{Budget, Held, Reservation},
    solver::store::{key::Key, prepared::PreparedMap},
};

/// Keeps what it has set up, for the next search. Its graph is the one that searches spread on.
pub(super) struct CostSearcher<'a> {
    parts: &'a Parts,
    graph: &'a Graph,
    /// Of the ways back to the sources.
    pays: Pays,
    budget: &'a Budget,
    /// Set where tiles are to be made if they are not there.
    layout: Option<Layout>,
    lease: Option<CostLease<'a>>,
    dijkstra: Option<Dijkstra<'a>>,
    /// Whether the last search's prices are on the tiles.
    is_on_tiles: bool,
}

/// A hold on a prepared map's tiles, with the board's edits made in them.
struct CostLease<'a> {
    graph: &'a Graph,
    key: Key,
    map: Arc<PreparedMap>,
    /// `None` only once it is given back.
    tiles: Option<CostTiles>,
    /// Whether the tiles are counted in the map's bytes, and so go back to it.
    is_kept: bool,
    /// Set once there are landmarks that are of use.
    bounds: Option<CostBounds>,
    memory: Reservation,
}

impl<'a> CostSearcher<'a> {
    pub(super) fn new(parts: &'a Parts, graph: &'a Graph, pays: Pays, budget: &'a Budget) -> Self {
        let layout = Layout::new(graph).filter(|_| pays == Pays::Landing);
        Self { parts, graph, pays, budget, layout, lease: None, dijkstra: None, is_on_tiles: false }
    }

    /// What ran last, for the log.
    pub(super) fn kernel(&self) -> &'static str {
        if self.is_on_tiles { "cost tiles" } else { "dijkstra" }
    }

    /// Whether it would take long to show that there is no route, for ends that are `moves` apart or more.
    pub(super) fn is_slow_to_fail(&self, moves: u64) -> bool {
        let is_long = match self.parts.policy.label_storage(self.graph) {
            LabelStorage::Array(_) => {
                policy::is_far(self.graph, moves)
                    || self.dijkstra.as_ref().is_some_and(Dijkstra::has_array)
            }
            _ => !policy::has_arrays(self.graph),
        };
        self.layout.is_none() && is_long
    }

    /// See [`Dijkstra::search`].
    pub(super) fn search(
        &mut self,
        sources: impl Squares,
        goals: impl Squares,
        most: u64,
        effort: &mut Effort,
    ) -> Result<()> {
        let Self { parts, graph, pays, budget, .. } = *self;
        self.is_on_tiles = false;
        if self.layout.is_some() && self.lease.is_none() {
            let key = Key::prepared_costs(graph);
            let squares = policy::squares_before_cost_tiles(graph, parts.ledger.spent(&key));
            self.dijkstra = None;
            if let Some(squares) = squares.filter(|_| parts.cache.prepared(&key).is_none()) {
                let mut trial = Dijkstra::new(graph, LabelStorage::Trial(squares), None, budget)?;
                let before = effort.spent();
                let done = unless_given_up(if_it_fits(trial.search(
                    sources.clone(),
                    goals.clone(),
                    (pays, most),
                    effort,
                )))?;
                parts.ledger.charge(&key, effort.spent() - before);
                if done.flatten().is_some() {
                    self.dijkstra = Some(trial);
                    return Ok(());
                }
            }
        }
        if self.on_tiles(sources.clone(), goals.clone(), Aim::Routes, most, effort)? {
            return Ok(());
        }
        Ok(self.dijkstra()?.search(sources, goals, (pays, most), effort)?)
    }

    /// The price of going on from a square to a source of the last search.
    #[inline]
    pub(super) fn beyond(&self, square: &Square) -> Option<Price> {
        match self.lease.as_ref().filter(|_| self.is_on_tiles) {
            Some(lease) => lease.tiles.as_ref()?.beyond(self.graph.board(), square),
            None => self.dijkstra.as_ref()?.beyond(square),
        }
    }

    /// The price of every square within `most`: to `sources`, or from them if the graph `is_forward`.
    pub(super) fn field(
        mut self,
        sources: impl Squares,
        is_forward: bool,
        most: u64,
    ) -> Result<Held<Prices>> {
        let Self { parts, graph, budget, .. } = self;
        let (extent, effort) =
            (graph.board().finite_extent("a cost field")?, &mut Effort::unlimited());
        if let Some(price) = policy::price_for_levels(graph) {
            let scope = Scope { graph, most: most.checked_div(price).unwrap_or(u64::MAX), budget };
            tracing::debug!(kernel = "queue", "searching the whole board by costs");
            return Ok(scope.prices(sources, price)?);
        }
        let by_dijkstra = |storage| -> Attempt<_> {
            let mut dijkstra = Dijkstra::new(graph, storage, None, budget)?;
            if is_forward {
                let reach = dijkstra.reach(iter::once(sources.clone()), most)?;
                let prices =
                    reach.iter().map(|(at, cost)| (extent.index(&at), Price { cost, moves: 0 }));
                return Ok(Prices::of(extent, prices, budget)?);
            }
            dijkstra.search(
                sources.clone(),
                iter::empty(),
                (Pays::Landing, most),
                &mut Effort::unlimited(),
            )?;
            let prices = dijkstra.prices(extent).filter(|(_, price)| price.cost <= most);
            Ok(Prices::of(extent, prices, budget)?)
        };
        if let Some(squares) = self.layout.as_ref().and(policy::squares_before_a_field(graph))
            && let Some(Some(prices)) =
                unless_given_up(if_it_fits(by_dijkstra(LabelStorage::Trial(squares))))?
        {
            return Ok(prices);
        }
        let [lightest, heaviest] = graph.weights();
        self.layout.take_if(|_| is_forward && lightest != heaviest);
        let aim = if is_forward { Aim::CostsFrom } else { Aim::Routes };
        let is_on_tiles = self.on_tiles(sources.clone(), iter::empty(), aim, most, effort)?;
        tracing::debug!(kernel = self.kernel(), "searching the whole board by costs");
        if let Some(CostLease { tiles: Some(tiles), memory, .. }) =
            self.lease.as_mut().filter(|_| is_on_tiles)
        {
            return tiles.take_prices(sources, most, memory, budget);
        }
        self.lease = None;
        Ok(by_dijkstra(parts.policy.label_storage(graph))?)
    }

    pub(super) fn dijkstra(&mut self) -> Result<&mut Dijkstra<'a>> {
        let storage = self.parts.policy.label_storage(self.graph);
        Ok(match &mut self.dijkstra {
            Some(dijkstra) => dijkstra,
            none => none.insert(Dijkstra::new(self.graph, storage, None, self.budget)?),
        })
    }

    /// Returns whether the tiles have the prices.
    fn on_tiles(
        &mut self,
        sources: impl Squares,
        goals: impl Squares,
        aim: Aim,
        most: u64,
        effort: &mut Effort,
    ) -> Result<bool> {
        let Self { parts, graph, budget, .. } = *self;
        if let (Some(layout), None) = (&self.layout, &self.lease) {
            self.lease = if_it_fits(CostLease::new(parts, graph, layout, budget))?;
            self.layout.take_if(|_| self.lease.is_none());
        }
        let Some(lease) = &mut self.lease else { return Ok(false) };
        let pair = sources.clone().only().zip(goals.clone().only());
        let CostLease { tiles: Some(tiles), bounds, map, .. } = lease else { return Err(fault()) };
        if let (Some(_), None, Some(landmarks)) = (pair, &bounds, map.cost_landmarks.get()) {
            *bounds = Some(CostBounds::new(Arc::clone(landmarks), graph));
        }
        let open = tiles.open_bound(graph);
        let is_cut_off = pair
            .zip(bounds.as_ref())
            .is_some_and(|((source, goal), bounds)| bounds.are_cut_off(graph, [&source, &goal]));
        let goal = goals.clone().only();
        let by_landmarks =
            goal.zip(bounds.as_ref()).and_then(|(goal, bounds)| bounds.from(goal, &open));
        let bound = |tile| match (&by_landmarks, &goal) {
            (Some(bound), _) => bound(tile),
            (None, goal) => goal.as_ref().map_or(0, |goal| open(goal, tile)),
        };
        let before = effort.spent();
        let ends = (sources.clone().filter(move |_| !is_cut_off), goals.clone());
        self.is_on_tiles =
            unless_given_up(tiles.search(graph, ends, (aim, most), &bound, effort, budget))?
                .is_some();
        let spent = effort.spent() - before;
        let is_long = by_landmarks.is_none() && spent >= tiles.layout().whole_effort() / 64;
        drop(by_landmarks);
        // A long search also shows that its source is in no small pocket of the map.
        if let Some((source, _)) = pair.filter(|_| is_long)
            && lease.earn_landmarks(parts, source, spent, budget)
        {
            return self.on_tiles(sources, goals, aim, most, effort);
        }
        Ok(self.is_on_tiles)
    }
}

impl<'a> CostLease<'a> {
    fn new(parts: &Parts, graph: &'a Graph, layout: &Layout, budget: &Budget) -> Result<Self> {
        let key = Key::prepared_costs(graph);
        // Tiles that are not kept, or are evicted, must be earned again.
        parts.ledger.settle(&key);
        let memory = budget.reserve(layout.bytes() + CostLandmarks::bytes(layout))?;
        let mut map = parts.cache.prepared(&key).unwrap_or_else(|| Arc::new(PreparedMap::new()));
        let spare = map.spare_cost_tiles.lock().pop();
        let (mut tiles, is_kept) = match spare {
            Some(spare) => (spare, true),
            None => {
                let tiles = CostTiles::new(Level::new(), graph, layout.clone(), budget)?;
                (tiles, parts.cache.grow_prepared(key, &mut map, layout.bytes()))
            }
        };
        tiles.edit(graph.board(), false);
        Ok(Self { graph, key, map, tiles: Some(tiles), is_kept, bounds: None, memory })
    }

    /// Counts the `effort` of a search without landmarks and, if they now pay, builds them for the part that
    /// has `seed`. Returns whether it tried, which overwrites the labels.
    fn earn_landmarks(
        &mut self,
        parts: &Parts,
        seed: Square,
        effort: u64,
        budget: &Budget,
    ) -> bool {
        let Self { graph, key, map, tiles: Some(tiles), .. } = self else { return false };
        let (effort_without, failures) = map.add_effort_without(effort);
        let mut has_tried = false;
        if policy::cost_landmarks_pay(tiles.layout(), effort_without, failures)
            && graph.plain().is_reversible()
            && graph.board().unedited().is_free(&seed)
        {
            let bytes = CostLandmarks::bytes(tiles.layout());
            map.build_cost_landmarks(bytes, parts.cache.largest_prepared(), || {
                has_tried = true;
                tiles.edit(graph.board(), true);
                let landmarks =
                    CostLandmarks::new(&graph.on(graph.board().unedited()), tiles, seed, budget);
                tiles.edit(graph.board(), false);
                landmarks.ok().map(Arc::new)
            });
            parts.cache.keep_prepared(*key, Arc::clone(map));
        }
        has_tried
    }
}

impl Drop for CostLease<'_> {
    fn drop(&mut self) {
        // After a panic, nobody knows which edits are in the tiles.
        if let Some(mut tiles) =
            self.tiles.take().filter(|_| self.is_kept && !std::thread::panicking())
        {
            tiles.edit(self.graph.board(), true);
            self.map.spare_cost_tiles.lock().push(tiles);
        }
    }
}
