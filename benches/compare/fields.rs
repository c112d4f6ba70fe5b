//! Whole distance fields.

use knight_solver::{DistanceMethod, Solver, SolverOptions};
use tokio::runtime::Runtime;

use crate::{
    common::{boards::Maze, textbook},
    report::{Aim, Report, medians, timed},
};

pub(crate) fn without_cache() -> Solver {
    let mut options = SolverOptions::default();
    options.cache_bytes = 0;
    Solver::new(options)
}

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let bench = Bench { report, runtime, solver: without_cache() };
    let search = Some(DistanceMethod::Bfs);
    bench.row("4000², 20% blocked", search, 22.0, || Maze::random([4000; 2], 20));
    for side in [1000, 4000] {
        bench.row(&format!("{side}², empty, by formula"), None, 30.0, || {
            Maze::random([side; 2], 0)
        });
    }
    bench.row("1000², empty, by search", search, 5.0, || Maze::random([1000; 2], 0));
    bench.row("100³, empty, by search", search, 5.0, || Maze::random([100; 3], 0));
    bench.row("100³, 1% blocked", search, 20.0, || Maze::random([100; 3], 1));
    bench.row("16 x 62,500, by search", search, 3.0, || Maze::random([16, 62_500], 0));
    bench.row("1000², 55% blocked", search, 3.0, || Maze::random([1000; 2], 55));
    bench.row("1000², zebra", search, 3.0, || Maze { leap: (2, 3), ..Maze::random([1000; 2], 0) });
    bench.row("8⁶, by search", search, 3.0, || Maze::random([8; 6], 0));
    bench.row("1000², winding corridor", search, 1.0, || Maze::corridor(1000));
}

struct Bench<'a> {
    report: &'a Report,
    runtime: &'a Runtime,
    /// Without a cache, so that every call computes.
    solver: Solver,
}

impl Bench<'_> {
    fn row<const D: usize>(
        &self,
        name: &str,
        method: Option<DistanceMethod>,
        aim: f64,
        maze: impl FnOnce() -> Maze<D>,
    ) {
        let work = format!("Field, {name}");
        if !self.report.wants(&work) {
            return;
        }
        let maze = maze();
        let graph = maze.graph();
        let start = maze.start_square();
        let ours = || {
            self.runtime
                .block_on(self.solver.distance_field(&graph, start, method))
                .expect("a field")
        };
        let field = ours();
        let expected = textbook::field(&maze);
        assert!(field.moves_in(0..field.squares()) == expected, "{work}: the answers differ");
        let reached = expected.iter().filter(|&&moves| moves >= 0).count() * 100 / expected.len();
        let notes = format!(
            "{:.2} B a square, {reached}% reached",
            field.bytes() as f64 / field.squares() as f64
        );
        drop((field, expected));
        let times = medians([&mut || timed(ours), &mut || timed(|| textbook::field(&maze))]);
        self.report.speed_up(&work, times, Aim::AtLeast(aim), notes);
    }
}
