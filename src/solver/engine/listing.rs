//! The distances to a target along all its shortest paths, from which those are listed.

use std::sync::Arc;

use super::{
    clipped::ClippedBoard,
    handle::Solver,
    policy::{self, DistanceMethod, NEAR, Plan},
    searcher::clip,
    wanted::Wanted,
};
use crate::{
    distance::{
        Field, Formula,
        effort::{Effort, if_it_fits},
        listing::{self, Layers},
    },
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Held},
};

pub(crate) struct Listing {
    pub(crate) graph: Graph,
    pub(crate) moves: usize,
    /// Set where `graph` is a box cut from the infinite board. All squares are then the box's.
    pub(crate) clipped: Option<ClippedBoard>,
    to_target: ToTarget,
}

enum ToTarget {
    Formula(Formula, Square),
    Array(Field),
    /// A table of the squares that a heuristic allows, which suits short paths.
    Layers(Held<Layers>),
}

impl Solver {
    /// For two free squares that are `moves` apart.
    pub(crate) async fn listing(
        &self,
        graph: &Graph,
        mut ends: [Square; 2],
        moves: u64,
    ) -> Result<Listing> {
        let (mut graph, mut clipped) = (graph.clone(), None);
        if moves > 0 && ClippedBoard::may_be_needed(&graph, &ends[0], moves) {
            let (parts, kind) = (Arc::clone(&self.parts), policy::kind("clip", &graph, moves));
            let work = move |budget: &Budget| {
                clip(&parts, &graph, ends.each_ref(), moves, Wanted::Distance, budget)
            };
            let (board, _) = self.run(kind, work).await?;
            (graph, ends) = (board.graph.clone(), ends.map(|end| board.inward(&end)));
            clipped = Some(board);
        }
        let to_target = self.distances_to(&graph, ends, moves).await?;
        Ok(Listing { graph, moves: moves as usize, clipped, to_target })
    }

    async fn distances_to(
        &self,
        graph: &Graph,
        [start, target]: [Square; 2],
        moves: u64,
    ) -> Result<ToTarget> {
        let plan = self.parts.policy.plan(graph, Wanted::Path { count: false }, None)?;
        if let Plan::Formula(formula) = plan {
            return Ok(ToTarget::Formula(formula, target));
        }
        let wants_array = moves > NEAR || matches!(plan, Plan::Array { .. });
        if wants_array && self.parts.policy.break_even(graph, plan).is_some() {
            let field =
                self.field(graph.reversed(), &target, Some(DistanceMethod::Bfs), "all paths");
            if let Some(field) = if_it_fits(field.await)? {
                return Ok(ToTarget::Array(field));
            }
        }
        let kind = policy::kind("layers", graph, moves);
        let graph = graph.clone();
        let work = move |budget: &Budget| {
            Ok(Layers::new(&graph, [&start, &target], moves, &mut Effort::unlimited(), budget)?)
        };
        self.run(kind, work).await.map(ToTarget::Layers)
    }
}

impl Listing {
    /// See [`listing::next_path`].
    pub(crate) fn after(&self, last: &[Square], budget: &Budget) -> Result<Option<Vec<Square>>> {
        let to_target = |square: &Square| match &self.to_target {
            ToTarget::Formula(formula, target) => formula.distance(square, target),
            ToTarget::Array(field) => field.moves_to(square),
            ToTarget::Layers(layers) => layers.value.moves_from(square),
        };
        listing::next_path(&self.graph, last, self.moves, to_target, budget)
    }

    /// About how many look-ups one path takes.
    pub(crate) fn lookups(&self) -> usize {
        let each =
            if let ToTarget::Formula(formula, _) = &self.to_target { formula.cost() } else { 1 };
        self.moves * self.graph.lookups() * each
    }
}
