//! Random walks, and counts of walks.

use std::sync::Arc;

use futures_util::{
    FutureExt,
    future::{join_all, try_join},
};
use num_bigint::BigUint;

use crate::{
    distance::{Field, Heuristic},
    error::{Error, Result, fault},
    limits::Limit,
    model::{Adjacency, Graph, Square, TwoWayGraph},
    resources::{Budget, Kind},
    solver::engine::{Solver, is_small, kind},
    text::{grouped, sentence},
    walk::{
        counting,
        counting::WalkCount,
        edges, hitting,
        return_time::ReturnTime,
        simulation::{Simulation, Walks},
    },
};

/// The contract's 10^-9, less room for rounding the result to a double.
const HITTING_TOLERANCE: f64 = 0.9e-9;
/// Enough to tell whether a simulation is past its limit.
const ESTIMATE_TOLERANCE: f64 = 0.01;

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

    /// How long a random walk from `start` takes, on average, to reach `target`, within a relative
    /// error of 10^-9. Infinity where it can't.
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
        let graph = &self.checked_walk(graph, &start, Some(&target)).await?;
        if start == target {
            return Ok(0.0);
        }
        const PURPOSE: &str = "a hitting time";
        // Only a target out of reach needs no system solved, and that needs no field either.
        if let Ok(squares) = graph.extent().array_len(PURPOSE)
            && let Err(refusal) = self.parts.pool.check_room(self.caller(), hitting::bytes(squares))
        {
            let moves = self.min_moves(graph, start, target, None).await?.moves;
            return moves.map_or(Ok(f64::INFINITY), |_| Err(refusal));
        }
        match self.field_reaching(graph, start, target, PURPOSE).await? {
            Some(field) => {
                self.solve_hitting(graph, field, [start, target], HITTING_TOLERANCE).await
            }
            None => Ok(f64::INFINITY),
        }
    }

    /// The distances from `start`, if it can reach `target`.
    async fn field_reaching(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        purpose: &str,
    ) -> Result<Option<Field>> {
        if graph.board().is_blocked(&target)
            || Heuristic::new(graph).bound(&start, &target).is_none()
        {
            return Ok(None);
        }
        let field = self.field(graph, &start, None, purpose).await?;
        Ok(field.moves_to(&target).map(|_| field))
    }

    async fn solve_hitting(
        &self,
        graph: &TwoWayGraph,
        field: Field,
        ends: [Square; 2],
        tolerance: f64,
    ) -> Result<f64> {
        let graph = graph.clone();
        let ends = ends.map(|end| graph.extent().index(&end));
        self.holding(field.memory.as_deref())
            .run(kind("hitting time", &graph, tolerance.recip() as u64), move |budget| {
                hitting::mean_moves(&graph, |index| field.reaches(index), ends, tolerance, budget)
            })
            .await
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
        if walks < 2 {
            return Err(Error::invalid("walks", "a standard error needs at least 2 walks"));
        }
        self.as_one_query(async |solver| {
            let target = target.unwrap_or(start);
            let prepared = solver.prepare_walks(graph, start, target, walks, seed).await?;
            solver.make_walks(Arc::new(prepared), kind("walks", graph, walks)).await
        })
        .await
    }

    async fn prepare_walks(
        &self,
        graph: &TwoWayGraph,
        start: Square,
        target: Square,
        walks: u64,
        seed: u64,
    ) -> Result<Walks> {
        let check_length = |mean_moves: f64| {
            let moves = mean_moves * walks as f64;
            let asked = u64::try_from(moves.ceil() as u128).ok();
            if asked.is_some_and(|asked| asked <= Limit::SimulatedMoves.most()) {
                return Ok(());
            }
            let need = format!("{} walks would take about {moves:.1e} moves", grouped(walks));
            Err(Error::past(Limit::SimulatedMoves, asked, need))
        };
        let round_trip = self.round_trip(graph, start).await?;
        if start == target {
            if round_trip.degree == 0 {
                return Err(Error::invalid(
                    "start",
                    sentence![format!("the {} has no move from ", graph.piece().noun()), start],
                ));
            }
            check_length(round_trip.mean_moves)?;
        }
        let unreachable =
            || Error::invalid("target", sentence!["no walk from ", start, " can reach ", target]);
        let field = self
            .field_reaching(graph, start, target, "a simulation")
            .await?
            .ok_or_else(unreachable)?;
        // Each move of a shortest path takes at most twice the edges, so few jobs need the system solved.
        let at_most = round_trip.mean_moves
            * f64::from(round_trip.degree)
            * field.moves_to(&target).unwrap_or(0) as f64;
        if check_length(at_most).is_err() {
            check_length(
                self.solve_hitting(graph, field.clone(), [start, target], ESTIMATE_TOLERANCE)
                    .await?,
            )?;
        }
        let solver = self.holding(field.memory.as_deref());
        let kind = kind("listed moves", graph, 0);
        let graph = graph.clone();
        let list_moves = move |budget: &Budget| {
            let adjacency =
                Adjacency::new(&graph, field.squares(), |index| field.reaches(index), budget)?;
            let vertex =
                |end: Square| adjacency.vertex(graph.extent().index(&end)).ok_or_else(fault);
            let ends = [vertex(start)?, vertex(target)?];
            Ok(Walks::new(adjacency, ends, walks, seed))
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

    async fn checked_walk(
        &self,
        graph: &Graph,
        start: &Square,
        target: Option<&Square>,
    ) -> Result<TwoWayGraph> {
        let graph = self.two_way(graph, "a random walk").await?;
        graph.board().check_start(start)?;
        target.map(|target| graph.board().check_square("target", target)).transpose()?;
        Ok(graph)
    }
}
