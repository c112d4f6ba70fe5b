//! How long a random walk takes to end.

use std::sync::Arc;

use crate::{
    distance::Heuristic,
    error::{Error, Result},
    model::{Extent, Graph, Square, TwoWayGraph},
    solver::{
        engine::{Outcome, Solver, check_answers, kind},
        store::key::Key,
    },
    walk::hitting::{self, Ending},
};

const PURPOSE: &str = "a hitting time";

/// What ends a random walk. Give either targets or `until_illegal`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HittingOptions {
    /// A walk ends at whichever of these it reaches first. It never reaches one that is blocked.
    pub targets: Vec<Square>,
    /// Each move is picked evenly from all the piece's moves, legal or not, and the walk ends with its first
    /// illegal one, which is counted.
    pub until_illegal: bool,
}

/// The mean length of a random walk from every square of a finite board, each within a relative error of 10^-9.
///
/// The solver's cache can't evict the times while this holds them.
#[derive(Clone, Debug)]
pub struct HittingTimes {
    extent: Extent,
    times: Arc<Outcome<Vec<f64>>>,
}

impl HittingTimes {
    /// Zero at a free target. Infinity where a walk never ends, and at a square that is blocked or off the board.
    pub fn mean_moves(&self, square: &Square) -> f64 {
        let is_on_board = square.len() == self.extent.dimensions() && self.extent.contains(square);
        if is_on_board { self.as_slice()[self.extent.index(square)] } else { f64::INFINITY }
    }

    /// The same for all squares, in row-major order.
    pub fn as_slice(&self) -> &[f64] {
        &self.times.value
    }
}

impl Solver {
    /// How long a random walk from `start` takes, on average, to reach `target`, within a relative
    /// error of 10^-9. Infinity where it can't. The times from all other starts stay in the cache.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let moves = Solver::default().hitting_time(&graph, "a1".parse()?, "h8".parse()?).await?;
    /// assert_eq!(moves.round(), 213.0);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For an infinite board, a piece that can't undo its moves, a square off the board, a blocked
    /// start, or a system too large to solve to that accuracy within the limits.
    pub async fn hitting_time(&self, graph: &Graph, start: Square, target: Square) -> Result<f64> {
        let graph = self.checked_walk(graph, &start, Some(&target)).await?;
        if start == target {
            return Ok(0.0);
        }
        self.time_between(&graph, start, target).await
    }

    /// For a free start and another square of the board.
    pub(super) async fn time_between(
        &self,
        graph: &TwoWayGraph,
        start: Square,
        target: Square,
    ) -> Result<f64> {
        if is_plainly_out_of_reach(graph, &start, &target) {
            return Ok(f64::INFINITY);
        }
        graph.extent().array_len(PURPOSE)?;
        let ending = Ending::Targets(vec![graph.extent().index(&target) as u32]);
        // A target out of reach needs no system solved.
        if self.parts.recall::<Vec<f64>>(&key(graph, &ending), 0).is_none()
            && self.min_moves(graph, start, target, None).await?.moves.is_none()
        {
            return Ok(f64::INFINITY);
        }
        Ok(self.times(graph, ending).await?.mean_moves(&start))
    }

    /// How long a random walk takes to end, on average, from every square.
    ///
    /// ```
    /// use knight_solver::{Graph, HittingOptions, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let mut options = HittingOptions::default();
    /// options.until_illegal = true;
    /// let times = Solver::default().hitting_time_field(&graph, options).await?;
    /// assert!((times.mean_moves(&"a1".parse()?) - 1.9525).abs() < 0.0001);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For both targets and `until_illegal`, or neither; and as for [`Self::hitting_time`].
    pub async fn hitting_time_field(
        &self,
        graph: &Graph,
        options: HittingOptions,
    ) -> Result<HittingTimes> {
        let targets = graph.board().pack("targets", &options.targets)?;
        self.packed_hitting_times(graph, &targets, options.until_illegal).await
    }

    pub(crate) async fn packed_hitting_times(
        &self,
        graph: &Graph,
        targets: &[i64],
        until_illegal: bool,
    ) -> Result<HittingTimes> {
        if targets.is_empty() != until_illegal {
            let message =
                "a field of hitting times needs either targets or until_illegal, and not both";
            return Err(Error::invalid("targets", message));
        }
        let graph = self.two_way(graph, "a random walk").await?;
        let (board, extent) = (graph.board(), graph.extent());
        check_answers(board.check_packed("targets", targets)?)?;
        extent.array_len(PURPOSE)?;
        let free = targets.chunks(extent.dimensions()).filter(|target| !board.is_blocked(target));
        let mut places: Vec<_> = free.map(|target| extent.index(target) as u32).collect();
        places.sort_unstable();
        places.dedup();
        self.times(
            &graph,
            if until_illegal { Ending::IllegalMove } else { Ending::Targets(places) },
        )
        .await
    }

    async fn times(&self, graph: &TwoWayGraph, ending: Ending) -> Result<HittingTimes> {
        let (key, kind, extent) =
            (key(graph, &ending), kind("hitting times", graph, 0), *graph.extent());
        let graph = graph.clone();
        let times =
            self.outcome(key, kind, move |budget| hitting::mean_moves(&graph, &ending, budget));
        Ok(HittingTimes { extent, times: times.await? })
    }
}

/// A graph's digest leaves out moves that fit nowhere on its board, but those end a walk too.
fn key(graph: &Graph, ending: &Ending) -> Key {
    Key::hashed("hitting times", (graph.digest(), graph.choices(), ending))
}

/// Whether that can be seen without a search.
pub(super) fn is_plainly_out_of_reach(graph: &Graph, start: &Square, target: &Square) -> bool {
    graph.board().is_blocked(target) || Heuristic::new(graph).bound(start, target).is_none()
}
