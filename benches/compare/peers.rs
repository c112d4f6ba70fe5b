//! What a user might pick instead for a field, the floor under all of them, and Python as a client.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Duration,
};

use tokio::runtime::Runtime;

use crate::{
    common::{boards::Maze, process::Server, textbook},
    fields::without_cache,
    report::{Aim, Report, medians, timed},
};

/// Names a Python that has the client's stubs and SciPy. `benches/run` sets it.
const PYTHON: &str = "KNIGHT_BENCH_PYTHON";

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let maze = Maze::random([1000; 2], 20);
    let solver = without_cache();
    let graph = maze.graph();
    let mut ours =
        || timed(|| runtime.block_on(solver.distance_field(&graph, maze.start_square(), None)));
    let total = || textbook::field(&maze).iter().map(|&moves| i64::from(moves.max(0))).sum::<i64>();

    let work = "Peers: the pathfinding crate, 1000², 20% blocked";
    if report.wants(work) {
        let moves = maze.moves();
        let onward = |from: &[i32; 2]| {
            let landings = moves.iter().map({
                let from = *from;
                move |step| [from[0] + step[0], from[1] + step[1]]
            });
            landings
                .filter(|&to| maze.index(to).is_some_and(|index| !maze.blocked[index]))
                .map(|to| (to, 1_i64))
        };
        let theirs = || pathfinding::prelude::dijkstra_all(&maze.start, onward);
        assert_eq!(theirs().values().map(|(_, moves)| moves).sum::<i64>(), total());
        report.speed_up(
            work,
            medians([&mut ours, &mut || timed(theirs)]),
            Aim::None,
            "`dijkstra_all`",
        );
    }

    let work = "Peers: the floor, writing an array of that size";
    if report.wants(work) {
        report.speed_up(
            work,
            medians([&mut ours, &mut || timed(|| vec![7_u16; maze.blocked.len()])]),
            Aim::None,
            "",
        );
    }

    let python = |script: &str| {
        let mut command = Command::new(std::env::var_os(PYTHON)?);
        command
            .arg(format!("{}/benches/{script}", env!("CARGO_MANIFEST_DIR")))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        Some(command)
    };
    let not_measured = |work| report.figure(work, String::new(), "not measured; use `benches/run`");

    let work = "Peers: SciPy's csgraph, 1000², 20% blocked";
    match python("scipy_field.py") {
        _ if !report.wants(work) => {}
        None => not_measured(work),
        Some(mut command) => {
            let mut child = command.spawn().expect("Python starts");
            let mut input = child.stdin.take().expect("a pipe");
            let mut lines = BufReader::new(child.stdout.take().expect("a pipe")).lines();
            input.write_all(&maze.mask()).expect("it reads the board");
            let expected = total().to_string();
            let mut theirs = || {
                input.write_all(b"\n").expect("it reads");
                let line = lines.next().and_then(Result::ok).expect("it answers");
                let (seconds, sum) = line.split_once(' ').expect("two numbers");
                assert_eq!(sum, expected);
                Duration::from_secs_f64(seconds.parse().expect("a time"))
            };
            report.speed_up(
                work,
                medians([&mut ours, &mut theirs]),
                Aim::None,
                "`dijkstra`, with the graph already built",
            );
            drop(input);
            assert!(child.wait().expect("it ends").success());
        }
    }

    let work = "Python client";
    match python("python_rates.py") {
        _ if !report.wants(work) => {}
        None => not_measured(work),
        Some(mut command) => {
            let server = Server::knight(&[]);
            let output = command
                .arg(&server.address)
                .stderr(Stdio::inherit())
                .output()
                .expect("Python starts");
            assert!(output.status.success());
            for (way, rate) in String::from_utf8_lossy(&output.stdout)
                .lines()
                .filter_map(|line| line.split_once(' '))
            {
                report.figure(
                    &format!("{work}, {way}"),
                    format!("{rate} a second"),
                    "cached answers on 8²",
                );
            }
        }
    }
}
