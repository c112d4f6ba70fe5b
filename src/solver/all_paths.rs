//! Every shortest path, one at a time.

use std::{fmt, sync::Arc};

use tokio::task::coop::consume_budget;

use super::{
    frame::{Frame, no_path_in_range},
    handle::Solver,
    path::path_bytes,
    plan::{self, ArraySource, Plan},
};
use crate::{
    distance::{
        Field, Formula,
        listing::{self, Layers},
        paths,
    },
    error::Result,
    model::{Graph, Square},
    resources::{Budget, Held, Reservation},
};

/// A path that takes up to so many look-ups is worked out on the caller's thread.
const QUICK_LOOKUPS: usize = 1 << 14;

/// The shortest paths between two squares, in order of their second squares, then their third,
/// and so on. Its memory does not depend on how many there are.
pub struct Paths {
    solver: Solver,
    /// `None` once there are no more.
    listing: Option<Arc<Listing>>,
    /// At first, the start alone.
    last: Arc<Vec<Square>>,
}

struct Listing {
    graph: Graph,
    moves: usize,
    to_target: ToTarget,
    /// Set where `graph` is a box cut from the infinite board.
    frame: Option<Frame>,
    _memory: Option<Arc<Reservation>>,
}

enum ToTarget {
    Formula(Formula, Square),
    Array(Field),
    Layers(Held<Layers>),
}

impl Solver {
    /// Every shortest path from `start` to `target`.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let mut paths = Solver::default().list_paths(&graph, "a1".parse()?, "d4".parse()?).await?;
    /// let mut seconds = Vec::new();
    /// while let Some(path) = paths.next_path().await? {
    ///     seconds.push(path[1]);
    /// }
    /// assert_eq!(seconds, ["c2".parse()?, "b3".parse()?]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::shortest_path`].
    pub async fn list_paths(&self, graph: &Graph, start: Square, target: Square) -> Result<Paths> {
        let work = async |solver: Self| solver.listing(graph, [start, target]).await;
        let listing = self.as_one_query(work).await?;
        let frame = listing.as_ref().and_then(|listing| listing.frame.as_ref());
        let last = Arc::new(vec![frame.map_or(start, |frame| frame.inward(&start))]);
        Ok(Paths { solver: self.clone(), listing: listing.map(Arc::new), last })
    }

    async fn listing(&self, graph: &Graph, mut ends: [Square; 2]) -> Result<Option<Listing>> {
        let Some(moves) = self.min_moves(graph, ends[0], ends[1], None).await?.moves else {
            return Ok(None);
        };
        paths::check_path_length(moves)?;
        let needs_frame = Frame::may_be_needed(graph, &ends[0], moves);
        let frame = needs_frame.then(|| Frame::around(graph, &ends[0], moves)).transpose()?;
        let graph = frame.as_ref().map_or(graph, |frame| &frame.graph).clone();
        if let Some(frame) = &frame {
            ends = ends.map(|end| frame.inward(&end));
            if self.min_moves(&graph, ends[0], ends[1], None).await?.moves != Some(moves) {
                return Err(no_path_in_range());
            }
        }
        // The last path is kept beside the next one, and beside its reply.
        let _memory = self.borrow(path_bytes(moves).map(|bytes| 2 * bytes)).await?;
        let to_target = self.distances_to(&graph, ends, moves).await?;
        Ok(Some(Listing { graph, moves: moves as usize, to_target, frame, _memory }))
    }

    async fn distances_to(&self, graph: &Graph, ends: [Square; 2], moves: u64) -> Result<ToTarget> {
        let [start, target] = ends;
        match self.0.planner.for_all_paths(graph, moves) {
            Plan::Formula(formula) => return Ok(ToTarget::Formula(formula, target)),
            Plan::Array(extent) => {
                match self
                    .planned_field(graph.reversed(), extent, &target, ArraySource::Search)
                    .await
                {
                    Err(error) if error.is_past_work_memory() => {}
                    field => return field.map(ToTarget::Array),
                }
            }
            Plan::Between { .. } | Plan::Deepening => {}
        }
        let kind = plan::kind("layers", graph, moves);
        let graph = graph.clone();
        let work = move |budget: &Budget| Layers::new(&graph, [&start, &target], moves, budget);
        self.run(kind, work).await.map(ToTarget::Layers)
    }
}

impl Paths {
    /// The next path, from start to target, both included.
    ///
    /// # Errors
    ///
    /// If the solver is too busy to work out a long path. It can then be asked again.
    pub async fn next_path(&mut self) -> Result<Option<Vec<Square>>> {
        consume_budget().await;
        let Some(listing) = self.listing.clone() else { return Ok(None) };
        let next = {
            let Listing { graph, moves, to_target, .. } = &*listing;
            let is_quick = moves * graph.lookups() * to_target.cost() <= QUICK_LOOKUPS;
            let kind = plan::kind("next path", graph, *moves as u64);
            let (listing, last) = (Arc::clone(&listing), Arc::clone(&self.last));
            self.solver
                .run_unless(is_quick, kind, move |budget| listing.after(&last, budget))
                .await?
        };
        if next.is_none() || listing.moves == 0 {
            self.listing = None;
        }
        Ok(next.map(|path| {
            self.last = Arc::new(path);
            match &listing.frame {
                Some(frame) => self.last.iter().map(|square| frame.outward(square)).collect(),
                None => self.last.to_vec(),
            }
        }))
    }
}

impl fmt::Debug for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Paths").finish_non_exhaustive()
    }
}

impl Listing {
    fn after(&self, last: &[Square], budget: &Budget) -> Result<Option<Vec<Square>>> {
        let to_target = |square: &Square| match &self.to_target {
            ToTarget::Formula(formula, target) => formula.distance(square, target),
            ToTarget::Array(field) => field.moves_to(square),
            ToTarget::Layers(layers) => layers.value.moves_from(square),
        };
        listing::next_path(&self.graph, last, self.moves, to_target, budget)
    }
}

impl ToTarget {
    /// In look-ups.
    fn cost(&self) -> usize {
        if let Self::Formula(formula, _) = self { formula.cost() } else { 1 }
    }
}
