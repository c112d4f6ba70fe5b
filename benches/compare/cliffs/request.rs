//! One request, and what it costs a new solver.

use std::{
    num::NonZero,
    time::{Duration, Instant},
};

use knight_solver::{
    Batch, CostFieldOptions, Error, Graph, Piece, RouteOptions, Solver, SolverOptions, Square,
    TourOptions, TourVerdict, Via,
};
use tokio::runtime::Runtime;

use super::world::{Point, World};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Call {
    /// One call for each pair, as on a stream.
    Distances,
    Batch,
    Table,
    Path,
    /// The first ten.
    ListedPaths,
    Routes,
    NextMoves,
    Nearest,
    /// Within so much.
    Reach(Option<u64>),
    Field,
    CostField,
    /// From the first start through the others.
    Waypoints,
    ClosedTour,
}

#[derive(Clone)]
pub(super) struct Request {
    pub(super) world: World,
    pub(super) call: Call,
    /// Paired as in a batch.
    pub(super) starts: Vec<Point>,
    pub(super) targets: Vec<Point>,
}

impl Request {
    pub(super) fn pairs(&self) -> Vec<[Point; 2]> {
        let Self { starts, targets, .. } = self;
        if self.call == Call::Table || starts.len() == 1 || targets.len() == 1 {
            starts.iter().flat_map(|&start| targets.iter().map(move |&to| [start, to])).collect()
        } else {
            starts.iter().zip(targets).map(|(&start, &target)| [start, target]).collect()
        }
    }

    /// On a new solver with one thread, whose cache is empty.
    pub(super) fn timed(&self, runtime: &Runtime) -> (Duration, Result<Vec<i64>, Error>) {
        let mut options = SolverOptions::default();
        (options.threads, options.max_query_time) = (NonZero::<usize>::MIN, Duration::from_secs(5));
        let (solver, graph) = (Solver::new(options), self.world.graph());
        // A tour is always a job, and so starts the thread.
        let small = Graph::new("6x6".parse().expect("a board"), Piece::knight());
        runtime.block_on(solver.find_tour(&small, TourOptions::default())).expect("a tour");
        let began = Instant::now();
        let answers = runtime.block_on(self.ask(&solver, &graph));
        (began.elapsed(), answers)
    }

    /// Each pair's or start's price, or -1. A reach has its [`summary`], and a field its [`checksum`].
    async fn ask(&self, solver: &Solver, graph: &Graph) -> Result<Vec<i64>, Error> {
        let [starts, targets] = [&self.starts, &self.targets].map(|ends| self.world.all(ends));
        let packed = |squares: &[Square]| squares.iter().flat_map(|at| at.to_vec()).collect();
        let signed = |price: Option<u64>| price.map_or(-1, |price| price as i64);
        let mut answers = Vec::new();
        match self.call {
            Call::Distances => {
                for ends in self.pairs() {
                    let [start, target] = ends.map(|end| self.world.square(end));
                    answers.push(signed(solver.min_moves(graph, start, target, None).await?.moves));
                }
            }
            Call::Batch | Call::Table => {
                let [from, to]: [Vec<i64>; 2] = [packed(&starts), packed(&targets)];
                let batch = if self.call == Call::Table { Batch::all_pairs } else { Batch::paired };
                answers = solver.batch_min_moves(graph, batch(&from, &to)).await?;
            }
            Call::Path | Call::Waypoints => {
                let via = Via::InOrder(&starts[1..]);
                let path = solver.shortest_path_via(graph, starts[0], via, targets[0], false);
                answers.push(path.await?.squares.len() as i64 - 1);
            }
            Call::ListedPaths => {
                let mut paths = solver.list_paths(graph, starts[0], targets[0]).await?;
                answers.push(-1);
                for _ in 0..10 {
                    let Some(path) = paths.next_path().await? else { break };
                    answers[0] = path.len() as i64 - 1;
                }
            }
            Call::Routes | Call::NextMoves | Call::Nearest => {
                let mut options = RouteOptions::default();
                options.nearest = self.call == Call::Nearest;
                options.steps = (self.call != Call::Routes).then_some(1);
                let routes = solver.find_routes(graph, &starts, &targets, options).await?;
                answers.extend(routes.into_iter().map(|route| signed(route.map(|own| own.cost))));
            }
            Call::Reach(most) => {
                let reach = solver.reach(graph, &starts, most).await?;
                answers = summary(reach.iter().map(|(_, cost)| cost as i64));
            }
            Call::Field => {
                let field = solver.distance_field(graph, starts[0], None).await?;
                answers = checksum(field.moves_in(0..usize::MAX).into_iter().map(i64::from));
            }
            Call::CostField => {
                let mut options = CostFieldOptions::default();
                options.targets = targets;
                answers =
                    checksum(solver.cost_field(graph, options).await?.costs_in(0..usize::MAX));
            }
            Call::ClosedTour => {
                let mut options = TourOptions::default();
                options.closed = true;
                if let TourVerdict::Found(tour) = solver.find_tour(graph, options).await? {
                    answers.push(tour.length() as i64);
                }
            }
        }
        Ok(answers)
    }
}

/// How many prices there are, and their sum.
pub(super) fn summary(prices: impl Iterator<Item = i64>) -> Vec<i64> {
    prices.fold([0, 0], |[count, sum], price| [count + 1, sum + price]).into()
}

/// Fletcher's, which depends on the order.
pub(super) fn checksum(prices: impl IntoIterator<Item = i64>) -> Vec<i64> {
    let add = |[sum, sums]: [i64; 2], price| [sum + price, sums.wrapping_add(sum)];
    prices.into_iter().fold([0, 0], add).into()
}
