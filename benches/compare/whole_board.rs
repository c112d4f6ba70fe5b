//! Diameters, and fields of hitting times.

use std::time::Duration;

use knight_solver::{Graph, HittingOptions, Square};
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, from_one, seeded},
        maps::PairKind,
    },
    fields::without_cache,
    game::levels,
    python::{Jobs, NOT_MEASURED},
    report::{Aim, Report, medians, timed},
};

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let solver = without_cache();
    let times = |graph: &Graph, target: Square| {
        let mut options = HittingOptions::default();
        options.targets = vec![target];
        runtime.block_on(solver.hitting_time_field(graph, options)).expect("times")
    };
    let against_pyamg = |work: &str, map: &Maze<2>, target: [i32; 2]| {
        let Some(mut jobs) = Jobs::on(map) else { return report.figure(work, "", NOT_MEASURED) };
        let graph = map.graph();
        let ours = || times(&graph, from_one(target).into());
        let longest =
            ours().as_slice().iter().copied().filter(|time| time.is_finite()).fold(0.0, f64::max);
        // That also builds its matrix.
        assert!(
            jobs.run("times_pyamg", target).sum.abs_diff(longest as u64) <= 1,
            "{work}: the answers differ"
        );
        let took = medians([&mut || timed(ours), &mut || jobs.run("times_pyamg", target).clock]);
        report.speed_up(work, took, Aim::AtLeast(3.0), "PyAMG, with its set-up");
    };

    for (name, map) in levels(report) {
        let [diameter, hitting] =
            ["Diameter", "Hitting times"].map(|work| format!("{work}, {name}"));
        if !report.wants(&diameter) && !report.wants(&hitting) {
            continue;
        }
        let map = map();
        let (graph, [start, _]) =
            (map.graph(), PairKind::Connected.draw(&map, &map.parts(), &mut seeded(1)));
        if report.wants(&diameter) {
            let ours = || runtime.block_on(solver.diameter(&graph)).expect("a diameter");
            let field = || {
                runtime
                    .block_on(solver.distance_field(&graph, from_one(start).into(), None))
                    .expect("a field")
            };
            let took = medians([&mut || timed(ours), &mut || timed(field)]);
            report.slow_down(
                &diameter,
                took,
                Aim::AtMost(150.0),
                format!("{} moves; against one field", ours().moves),
            );
        }
        if report.wants(&hitting) {
            against_pyamg(&hitting, &map, start);
        }
    }

    let work = "Hitting times, 1000², empty";
    if report.wants(work) {
        against_pyamg(work, &Maze::random([1000; 2], 0), [999; 2]);
    }
    for (name, percent, sides) in [("empty", 0, [3000, 1000]), ("20% blocked", 20, [1500, 500])] {
        let work = format!("Hitting times, {}², {name}", sides[0]);
        if report.wants(&work) {
            let [large, small] = sides
                .map(|side| Maze::random([side; 2], percent))
                .map(|maze| (maze.graph(), maze.start_square()));
            let time =
                |(graph, target): &(Graph, Square)| -> Duration { timed(|| times(graph, *target)) };
            let took = medians([&mut || time(&large), &mut || time(&small)]);
            report.slow_down(&work, took, Aim::AtMost(12.0), format!("against {}²", sides[1]));
        }
    }
}
