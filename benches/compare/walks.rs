//! Random walks.

use std::num::NonZero;

use knight_solver::{Board, Graph, Piece, Solver, SolverOptions};
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, seeded},
        textbook,
    },
    report::{Aim, Report, medians, timed},
};

const WALKS: u64 = 50_000;

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let mut options = SolverOptions::default();
    options.threads = NonZero::<usize>::MIN;
    let solver = Solver::new(options);

    let work = "Simulated walks, 8², one thread";
    if report.wants(work) {
        let graph = Maze::random([8; 2], 0).graph();
        let ours = || {
            runtime
                .block_on(solver.simulate_walks(&graph, [1, 1].into(), None, WALKS, 1))
                .expect("walks")
        };
        let baseline = || textbook::round_trips(8, WALKS, &mut seeded(1)) as f64 / WALKS as f64;
        let walked = ours();
        let baseline_mean = baseline();
        assert!(
            [walked.mean_moves, baseline_mean]
                .iter()
                .all(|mean| (mean - 168.0).abs() < 4.0 * walked.standard_error)
        );
        // Scaled to the same number of moves.
        let times = medians([&mut || timed(ours), &mut || {
            timed(baseline).mul_f64(walked.mean_moves / baseline_mean)
        }]);
        let rate = walked.mean_moves * WALKS as f64 / times[0].median.as_secs_f64() / 1e6;
        report.speed_up(
            work,
            times,
            Aim::AtLeast(5.0),
            format!("{rate:.0} million moves a second"),
        );
    }

    let work = "Count of 5,000-move walks on the phone keypad";
    if report.wants(work) {
        let keypad = Board::new(&[4, 3])
            .and_then(|board| board.with_blocked(&[[4, 1].into(), [4, 3].into()]));
        let graph = Graph::new(keypad.expect("a board"), Piece::knight());
        let count =
            || runtime.block_on(solver.count_walks(&graph, None, None, 5000)).expect("a count");
        report.figure(
            work,
            medians([&mut || timed(count)])[0],
            format!("{} digits", count().walks.len()),
        );
    }
}
