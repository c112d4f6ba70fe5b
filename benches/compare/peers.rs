//! One field beside all that a user might pick instead.

use std::time::Duration;

use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::Maze,
        textbook::{self, onward},
    },
    fields::without_cache,
    python::{Jobs, NOT_MEASURED},
    report::{Aim, Report, medians, timed},
};

pub(crate) fn field(report: &Report, runtime: &Runtime) {
    let work = "Field, 1000², 20% blocked";
    if !report.wants(work) {
        return;
    }
    let maze = Maze::random([1000; 2], 20);
    let solver = without_cache();
    let graph = maze.graph();
    let ours = || {
        runtime.block_on(solver.distance_field(&graph, maze.start_square(), None)).expect("a field")
    };
    let expected = textbook::field(&maze);
    assert!(ours().moves_in(0..expected.len()) == expected, "{work}: the answers differ");
    let reached = expected.iter().filter(|&&moves| moves >= 0).count();
    let by_crate =
        || pathfinding::prelude::bfs_reach(maze.start, |&from| onward(&maze, from)).count();
    assert_eq!(by_crate(), reached);
    let mut scipy = Jobs::on(&maze);
    let mut by_scipy = || {
        let done = scipy.as_mut().map(|jobs| jobs.run("breadth_first_order", maze.start));
        assert!(done.as_ref().is_none_or(|done| done.sum == reached as u64));
        done.map_or(Duration::ZERO, |done| done.clock)
    };
    // That builds its graph.
    by_scipy();

    let [ours, textbook, by_crate, by_scipy] = medians([
        &mut || timed(ours),
        &mut || timed(|| textbook::field(&maze)),
        &mut || timed(by_crate),
        &mut by_scipy,
    ]);
    report.speed_up(work, [ours, textbook], Aim::AtLeast(15.0), "");
    report.also_against("`bfs_reach`", [ours, by_crate], Aim::None);
    let peer = "SciPy's `breadth_first_order`";
    match scipy {
        Some(_) => report.also_against(peer, [ours, by_scipy], Aim::None),
        None => report.figure(peer, "", NOT_MEASURED),
    }
}
