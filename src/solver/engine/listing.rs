//! The distances to a target along all its shortest paths, from which those are listed.
//!
//! In the open, a listing sets out with a heuristic, which needs no search of the board. It changes to a table of
//! the true distances once a path runs into too many dead ends.

use std::{iter::once, sync::Arc};

use super::{
    clipped::ClippedBoard,
    handle::Solver,
    plan::{DistanceMethod, Plan},
    policy::{self, HANDOVER},
    reader::Reader,
    searcher::{Searcher, clip},
    wanted::Wanted,
};
use crate::{
    distance::{
        Field, Heuristic,
        effort::{Attempt, Effort, LOOKUP, if_it_fits, unless_given_up},
        levels::{Levels, Scope},
        listing::{DepthFirst, Layers, Listed, Order},
        tiles::{Recorder, nearest::levels},
    },
    error::{Result, fault},
    limits::MAX_ARRAY_SQUARES,
    model::{Graph, Square},
    resources::{Budget, Held, Reservation},
    solver::store::prepared::Scratch,
};

/// A path may take so many look-ups on the caller's thread.
const QUICK_LOOKUPS: u64 = 1 << 14;

/// How far a listing has got.
pub(crate) struct Cursor {
    listing: Arc<Listing>,
    last: Arc<Listed>,
}

struct Listing {
    graph: Graph,
    ends: [Square; 2],
    moves: u64,
    /// Set where `to_target` is of a box cut from the board.
    clipped: Option<ClippedBoard>,
    to_target: ToTarget,
}

enum ToTarget {
    Bound {
        heuristic: Heuristic,
        _memory: Option<Reservation>,
    },
    Array(Field),
    /// A table of the squares that a heuristic allows, which suits short paths.
    Layers(Held<Layers>),
    /// A flood that was cut to the shortest paths, which suits long ones.
    Flooded(Box<Recorder>),
    /// A search a square at a time, which suits a strip.
    Levels(Levels),
}

impl Solver {
    /// For two free squares that are `moves` apart.
    pub(crate) async fn listing(
        &self,
        graph: &Graph,
        ends: [Square; 2],
        moves: u64,
    ) -> Result<Cursor> {
        let to_target = match self.parts.policy.plan(graph, Wanted::Path { count: false }, None)? {
            _ if moves > 0 && ClippedBoard::may_be_needed(graph, &ends[0], moves) => None,
            Plan::Array { .. } => None,
            Plan::Formula(formula) => {
                Some(ToTarget::Bound { heuristic: Heuristic::Formula(formula), _memory: None })
            }
            _ if !policy::lists_by_heuristic(graph, moves) => None,
            _ => {
                let (kind, graph) = (policy::kind("heuristic", graph, 0), graph.clone());
                let work = move |budget: &Budget| {
                    let Held { value, memory } = Heuristic::sharpened(&graph, budget)?;
                    let aimed = value.aimed(&graph, ends.each_ref(), budget)?.ok_or_else(fault)?;
                    Ok(ToTarget::Bound { heuristic: aimed.into_owned(), _memory: Some(memory) })
                };
                Some(self.run(kind, work).await?)
            }
        };
        let listing = match to_target {
            Some(to_target) => {
                Listing { graph: graph.clone(), ends, moves, clipped: None, to_target }
            }
            None => self.with_table(graph, ends, moves).await?,
        };
        Ok(Cursor { listing: Arc::new(listing), last: Arc::new(Listed::start(ends[0])) })
    }

    /// After an error, the cursor is where it was.
    pub(crate) async fn next_listed(&self, cursor: &mut Cursor) -> Result<Option<Vec<Square>>> {
        let Cursor { listing, last } = cursor;
        let Some(next) = self.path_after(listing, last).await? else { return Ok(None) };
        *last = Arc::new(next);
        Ok(Some(last.squares.clone()))
    }

    /// See [`DepthFirst::after`].
    async fn path_after(
        &self,
        listing: &mut Arc<Listing>,
        last: &Arc<Listed>,
    ) -> Result<Option<Listed>> {
        loop {
            let Listing { ref graph, ends, moves, .. } = **listing;
            if moves * graph.lookups() as u64 <= QUICK_LOOKUPS {
                let budget = self.parts.pool.budget_in_place();
                if let Some(next) =
                    unless_given_up(listing.after(last, QUICK_LOOKUPS * LOOKUP, &budget))?
                {
                    return Ok(next);
                }
            }
            // With true distances, a path takes each square's moves at most twice.
            let allowed =
                8 * HANDOVER + 3 * moves * graph.lookups() as u64 * listing.lookup_effort();
            let (own, last) = (Arc::clone(listing), Arc::clone(last));
            let work = move |budget: &Budget| unless_given_up(own.after(&last, allowed, budget));
            if let Some(next) = self.run(policy::kind("next path", graph, moves), work).await? {
                return Ok(next);
            }
            *listing = Arc::new(self.with_table(graph, ends, moves).await?);
        }
    }

    async fn with_table(&self, graph: &Graph, ends: [Square; 2], moves: u64) -> Result<Listing> {
        let is_at_the_edge = ClippedBoard::may_be_needed(graph, &ends[0], moves);
        let (parts, own) = (Arc::clone(&self.parts), graph.clone());
        let work = move |budget: &Budget| match is_at_the_edge {
            true => {
                Ok(Some(clip(&parts, &own, ends.each_ref(), moves, Wanted::Distance, budget)?.0))
            }
            false => Ok(if_it_fits(ClippedBoard::around(&own, ends.each_ref(), moves, budget))?),
        };
        // A window may have an array where the board can't.
        let has_window = policy::is_vast(graph)
            && ClippedBoard::squares(graph, ends.each_ref(), moves) <= MAX_ARRAY_SQUARES;
        let clipped = match is_at_the_edge || has_window {
            true => self.run(policy::kind("clip", graph, moves), work).await?,
            false => None,
        };
        let to_target = match &clipped {
            Some(board) => {
                let inside = ends.map(|end| board.inward(&end));
                self.holding(Some(&board.memory)).table(&board.graph, inside, moves).await?
            }
            None => self.table(graph, ends, moves).await?,
        };
        Ok(Listing { graph: graph.clone(), ends, moves, clipped, to_target })
    }

    /// Layers, for as long as they cost much less than a flood or the target's array would.
    async fn table(&self, graph: &Graph, ends: [Square; 2], moves: u64) -> Result<ToTarget> {
        let layers = async |allowed: u64| {
            let (kind, graph) = (policy::kind("layers", graph, moves), graph.clone());
            let work = move |budget: &Budget| {
                let effort = &mut Effort::up_to(allowed);
                unless_given_up(Layers::new(&graph, ends.each_ref(), moves, effort, budget))
            };
            self.run(kind, work).await.map(|layers| layers.map(ToTarget::Layers))
        };
        if policy::is_a_strip(graph) {
            let (own, [start, target]) = (graph.clone(), ends.map(once));
            let work = move |budget: &Budget| {
                let back = Scope { graph: own.reversed(), most: moves, budget };
                Ok(back.towards(target.clone(), start.clone(), &mut Effort::unlimited())?)
            };
            if let Some(levels) =
                if_it_fits(self.run(policy::kind("levels", graph, moves), work).await)?
            {
                return Ok(ToTarget::Levels(levels));
            }
        }
        let rule = self.parts.policy.break_even(graph, Plan::SearchOrArray);
        if let Some(rule) = rule.filter(|_| policy::has_arrays(graph)) {
            let allowed = policy::effort_of_layers(graph, rule.cost.effort);
            if allowed > HANDOVER
                && let Some(Some(layers)) = if_it_fits(layers(allowed).await)?
            {
                return Ok(layers);
            }
            if let Some(levels) = self.flood(graph, ends, moves).await? {
                return Ok(ToTarget::Flooded(Box::new(levels)));
            }
            let method = Some(DistanceMethod::Bfs);
            let field = self.field(graph.reversed(), &ends[1], method, "all paths");
            if let Some(field) = if_it_fits(field.await)? {
                return Ok(ToTarget::Array(field));
            }
        }
        layers(u64::MAX).await?.ok_or_else(fault)
    }

    /// `None` where tiles don't suit or don't fit, and where an array is as quick.
    async fn flood(
        &self,
        graph: &Graph,
        ends: [Square; 2],
        moves: u64,
    ) -> Result<Option<Recorder>> {
        if graph.board().extent().is_some_and(policy::is_small) || policy::is_a_strip(graph) {
            return Ok(None);
        }
        let (parts, own, [start, target]) =
            (Arc::clone(&self.parts), graph.clone(), ends.map(once));
        let work = move |budget: &Budget| {
            let reader = Reader::new(own.reversed(), Wanted::Path { count: false }, budget, false);
            Ok(Searcher::new(&parts, reader).on_tiles(|lease, _, _| {
                let Scratch { tiles, flood } = &mut lease.scratch;
                Ok(levels(&own, tiles, start.clone(), target.clone(), moves, flood, budget)?)
            })?)
        };
        self.run(policy::kind("flood", graph, moves), work).await
    }
}

impl Listing {
    fn after(&self, last: &Listed, allowed: u64, budget: &Budget) -> Attempt<Option<Listed>> {
        let to_target = |square: &Square| {
            let square = &match &self.clipped {
                Some(board) => {
                    Some(board.inward(square)).filter(|at| board.graph.board().contains(at))?
                }
                None => *square,
            };
            match &self.to_target {
                ToTarget::Bound { .. } if self.graph.board().is_blocked(square) => None,
                ToTarget::Bound { heuristic, .. } => heuristic.bound(square, &self.ends[1]),
                ToTarget::Array(field) => field.moves_to(square),
                ToTarget::Layers(layers) => layers.value.moves_from(square),
                ToTarget::Flooded(levels) => levels.level_of(square),
                ToTarget::Levels(levels) => levels.level_of(square),
            }
        };
        let (graph, moves, each) = (&self.graph, self.moves as usize, self.lookup_effort());
        let search = DepthFirst { graph, moves, order: Order::Board, to_target: &to_target, each };
        search.after(last, &mut Effort::up_to(allowed), budget)
    }

    fn lookup_effort(&self) -> u64 {
        let cost = if let ToTarget::Bound { heuristic, .. } = &self.to_target {
            heuristic.cost()
        } else {
            1
        };
        cost as u64 * LOOKUP
    }
}
