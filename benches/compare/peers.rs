//! One field beside all that a user might pick instead, and Python as a client.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    time::Duration,
};

use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::Maze,
        process::Server,
        textbook::{self, onward},
    },
    fields::without_cache,
    report::{Aim, Report, medians, timed},
};

/// Names a Python that has the package and SciPy. `benches/run` sets it.
const PYTHON: &str = "KNIGHT_BENCH_PYTHON";
pub(crate) const NOT_MEASURED: &str = "not measured; use `benches/run`";

pub(crate) fn python(script: &str) -> Option<Command> {
    let mut command = Command::new(std::env::var_os(PYTHON)?);
    command
        .arg(format!("{}/benches/{script}", env!("CARGO_MANIFEST_DIR")))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    Some(command)
}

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
    let mut scipy =
        python("scipy_field.py").map(|mut command| command.spawn().expect("Python starts"));
    let mut board = maze.mask();

    let [ours, textbook, by_crate, by_scipy] = medians([
        &mut || timed(ours),
        &mut || timed(|| textbook::field(&maze)),
        &mut || timed(by_crate),
        &mut || {
            scipy.as_mut().map_or(Duration::ZERO, |scipy| {
                ask_scipy(scipy, std::mem::take(&mut board), reached)
            })
        },
    ]);
    report.speed_up(work, [ours, textbook], Aim::AtLeast(15.0), "");
    report.also_against("`bfs_reach`", [ours, by_crate], Aim::None);
    let peer = "SciPy's `breadth_first_order`";
    match scipy {
        Some(mut scipy) => {
            report.also_against(peer, [ours, by_scipy], Aim::None);
            assert!(scipy.wait().expect("it ends").success());
        }
        None => report.figure(peer, "", NOT_MEASURED),
    }
}

/// Sends the board, if that is still to do, and asks for one search.
fn ask_scipy(scipy: &mut Child, mut input: Vec<u8>, reached: usize) -> Duration {
    input.push(b'\n');
    scipy.stdin.as_mut().expect("a pipe").write_all(&input).expect("it reads");
    let mut line = String::new();
    BufReader::new(scipy.stdout.as_mut().expect("a pipe"))
        .read_line(&mut line)
        .expect("it answers");
    let (seconds, count) = line.trim().split_once(' ').expect("two numbers");
    assert_eq!(count, reached.to_string());
    Duration::from_secs_f64(seconds.parse().expect("a time"))
}

pub(crate) fn python_client(report: &Report, _: &Runtime) {
    let work = "Python client";
    if !report.wants(work) {
        return;
    }
    let Some(mut command) = python("python_rates.py") else {
        return report.figure(work, "", NOT_MEASURED);
    };
    let server = Server::knight(&[]);
    let output =
        command.arg(&server.address).stderr(Stdio::inherit()).output().expect("Python starts");
    assert!(output.status.success());
    let lines = String::from_utf8_lossy(&output.stdout);
    for (way, rate) in lines.lines().filter_map(|line| line.split_once(' ')) {
        report.figure(
            &format!("{work}, {way}"),
            format!("{rate} a second"),
            "cached answers on 8²",
        );
    }
}
