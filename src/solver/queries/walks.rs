//! Random walks, and counts of walks.

use std::sync::Arc;

use futures_util::{
    FutureExt,
    future::{join_all, try_join},
};
use num_bigint::BigUint;

use super::hitting::is_plainly_out_of_reach;
use crate::{
    error::{Error, Result, fault},
    model::{Adjacency, Graph, Square, TwoWayGraph},
    resources::{Budget, Kind},
    solver::engine::{Solver, is_small, kind},
    text::sentence,
    walk::{
        counting,
        counting::WalkCount,
        edges,
        return_time::ReturnTime,
        simulation::{Simulation, Walks, check_covers, check_length},
    },
};

/// Up to these, counting edges by arithmetic is quick enough for the caller's thread.
const SHORT_LEG: u32 = 8;
const FEW_MOVES: usize = 256;

impl Solver {
    /// How long a random walk takes, on average, to come back to `start`.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let time = Solver::default().return_time(&graph, "a1".parse()?).await?;
    /// assert_eq!(time.exact.as_deref(), Some("168"));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For an infinite board, a piece that can't undo its moves, a start that is not free, or a board
    /// that needs a distance array and has more than 10^8 squares.
    pub async fn return_time(&self, graph: &Graph, start: Square) -> Result<ReturnTime> {
        let graph = &self.checked_walk(graph, &start, None).await?;
        self.round_trip(graph, start).await
    }

    async fn round_trip(&self, graph: &TwoWayGraph, start: Square) -> Result<ReturnTime> {
        let degree = graph.neighbours(start).count() as u32;
        let edges = if degree == 0 { BigUint::ZERO } else { self.edges(graph, start).await? };
        Ok(ReturnTime::new(&edges, degree))
    }

    async fn edges(&self, graph: &TwoWayGraph, start: Square) -> Result<BigUint> {
        let has_few_moves = graph.lookups() <= FEW_MOVES;
        if !graph.board().has_obstacles() {
            let is_quick = has_few_moves && graph.stride().longest_leg <= SHORT_LEG;
            let kind = kind("edges", graph, graph.stride().longest_leg.into());
            let graph = graph.clone();
            let work = move |budget: &_| edges::by_arithmetic(&graph, &start, budget);
            if let Some(edges) = self.run_unless(is_quick, kind, work).await? {
                return Ok(edges);
            }
        }

        let field = self.field(graph, &start, None, "a return time that needs a search").await?;
        let graph = graph.clone();
        let is_quick = has_few_moves && is_small(graph.extent());
        let solver = self.holding(field.memory.as_deref());
        let kind = kind("counted edges", &graph, 0);
        let work = move |budget: &_| {
            // All of the field moves in, and so its memory too.
            let field = &field;
            edges::by_counting(&graph, &field.array, budget)
        };
        solver.run_unless(is_quick, kind, work).await
    }

    /// Makes `walks` random walks from `start` to `target` or, without one, back to `start`.
    /// The same seed gives the same result.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let run = Solver::default().simulate_walks(&graph, "a1".parse()?, None, 10_000, 7).await?;
    /// assert!((run.mean_moves - 168.0).abs() < 4.0 * run.standard_error);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For fewer than two walks, a target that no walk can reach, an infinite board, a piece that
    /// can't undo its moves, a square off the board, a blocked start, or more than 10^10 expected
    /// moves.
    pub async fn simulate_walks(
        &self,
        graph: &Graph,
        start: Square,
        target: Option<Square>,
        walks: u64,
        seed: u64,
    ) -> Result<Simulation> {
        let graph = &self.checked_walk(graph, &start, target.as_ref()).await?;
        self.simulate(graph, start, Some(target.unwrap_or(start)), walks, seed).await
    }

    /// The same for the cover time: each walk ends once it has been on every square that it can reach.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("3x3".parse()?, Piece::knight());
    /// let run = Solver::default().simulate_cover(&graph, "a1".parse()?, 10_000, 7).await?;
    /// assert!((run.mean_moves - 28.0).abs() < 4.0 * run.standard_error);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::simulate_walks`].
    pub async fn simulate_cover(
        &self,
        graph: &Graph,
        start: Square,
        walks: u64,
        seed: u64,
    ) -> Result<Simulation> {
        let graph = &self.checked_walk(graph, &start, None).await?;
        self.simulate(graph, start, None, walks, seed).await
    }

    /// Without a `target`, the walks cover.
    async fn simulate(
        &self,
        graph: &TwoWayGraph,
        start: Square,
        target: Option<Square>,
        walks: u64,
        seed: u64,
    ) -> Result<Simulation> {
        if walks < 2 {
            return Err(Error::invalid("walks", "a standard error needs at least 2 walks"));
        }
        let has_move = graph.neighbours(start).next().is_some();
        match target {
            None if !has_move => {
                return Ok(Simulation { mean_moves: 0.0, standard_error: 0.0, walks });
            }
            Some(target) if !has_move && target == start => {
                let words = format!("the {} has no move from ", graph.piece().noun());
                return Err(Error::invalid("start", sentence![words, start]));
            }
            _ => {}
        }
        self.as_one_query(async |solver| {
            let prepared = solver.prepare_walks(graph, start, target, walks, seed).await?;
            solver.make_walks(Arc::new(prepared), kind("walks", graph, walks)).await
        })
        .await
    }

    async fn prepare_walks(
        &self,
        graph: &TwoWayGraph,
        start: Square,
        target: Option<Square>,
        walks: u64,
        seed: u64,
    ) -> Result<Walks> {
        let ReturnTime { mean_moves, degree, .. } = self.round_trip(graph, start).await?;
        let twice_the_edges = mean_moves * f64::from(degree);
        let unreachable = |target: Square| {
            Error::invalid("target", sentence!["no walk from ", start, " can reach ", target])
        };
        match target {
            // Feige's bound for n squares, of which the edges need at least so many.
            None => {
                let squares = twice_the_edges / graph.moves().len() as f64;
                check_covers(walks, squares * squares.ln().max(0.0))?;
            }
            Some(target) if target == start => check_length(walks, mean_moves)?,
            Some(target) if is_plainly_out_of_reach(graph, &start, &target) => {
                return Err(unreachable(target));
            }
            Some(_) => {}
        }
        let field = self.field(graph, &start, None, "a simulation").await?;
        let solver = self.holding(field.memory.as_deref());
        if let Some(target) = target {
            let moves = field.moves_to(&target).ok_or_else(|| unreachable(target))?;
            // Each move of a shortest path takes at most twice the edges, so few jobs need the system solved.
            if check_length(walks, twice_the_edges * moves as f64).is_err() {
                check_length(walks, solver.time_between(graph, start, target).await?)?;
            }
        }
        let kind = kind(if target.is_some() { "listed moves" } else { "trial covers" }, graph, 0);
        let graph = graph.clone();
        let list_moves = move |budget: &Budget| {
            let adjacency =
                Adjacency::new(&graph, field.squares(), |index| field.reaches(index), budget)?;
            let vertex =
                |end: Square| adjacency.vertex(graph.extent().index(&end)).ok_or_else(fault);
            let ends = (vertex(start)?, target.map(vertex).transpose()?);
            Walks::new(adjacency, ends, walks, seed, budget)
        };
        solver.run(kind, list_moves).await
    }

    /// Idle threads lend a hand, and leave as soon as other work is waiting.
    async fn make_walks(&self, walks: Arc<Walks>, kind: Kind) -> Result<Simulation> {
        let load = self.load();
        let idle = self.options().threads.get().saturating_sub(load.running + load.queued + 1);
        let helpers = (0..idle.min(walks.blocks() as usize - 1)).map(|_| {
            let walks = Arc::clone(&walks);
            let parts = Arc::clone(&self.parts);
            self.run(kind, move |budget| walks.work(|| !parts.pool.is_full(), budget))
        });
        let lead = || {
            let walks = Arc::clone(&walks);
            self.run(kind, move |budget| walks.work(|| true, budget))
        };
        // A helper that fails leaves its block to the lead.
        try_join(lead(), join_all(helpers).map(Ok)).await?;
        if walks.summary().is_none() {
            lead().await?;
        }
        walks.summary().ok_or_else(fault)
    }

    /// Counts the walks of exactly `moves` moves. Without a `start` they begin on any free square,
    /// and without a `target` they end anywhere.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("inf".parse()?, Piece::knight());
    /// let origin = Some("0,0".parse()?);
    /// let count = Solver::default().count_walks(&graph, origin, origin, 2).await?;
    /// assert_eq!((count.walks.as_str(), count.probability), ("8", 0.125));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a square off the board, a blocked start, no start on the infinite board, or a count past
    /// the limits.
    pub async fn count_walks(
        &self,
        graph: &Graph,
        start: Option<Square>,
        target: Option<Square>,
        moves: u32,
    ) -> Result<WalkCount> {
        graph.check()?;
        match start {
            Some(start) => graph.board().check_start(&start)?,
            None if graph.board().sides().is_none() => {
                return Err(Error::invalid(
                    "start",
                    "counting walks on the infinite board needs a start",
                ));
            }
            None => {}
        }
        target.map(|target| graph.board().check_square("target", &target)).transpose()?;
        let name = if start.or(target).is_some() { "count" } else { "count from everywhere" };
        let kind = kind(name, graph, moves.into());
        let graph = graph.clone();
        self.run(kind, move |budget| counting::count(&graph, start, target, moves, budget)).await
    }
}
