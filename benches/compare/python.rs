//! What a caller in Python gets, beside the libraries that they could use instead.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    time::Duration,
};

use rand::RngExt;
use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, seeded},
        maps::PairKind,
        process::Server,
    },
    game::levels,
    report::{Aim, Report, rounds},
};

/// Names a Python that has the package and its peers. `benches/run` sets it.
pub(crate) const PYTHON: &str = "KNIGHT_BENCH_PYTHON";
pub(crate) const NOT_MEASURED: &str = "not measured; use `benches/run`";

pub(crate) fn python(script: &str) -> Option<Command> {
    let mut command = Command::new(std::env::var_os(PYTHON)?);
    command
        .arg(format!("{}/benches/{script}", env!("CARGO_MANIFEST_DIR")))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    Some(command)
}

/// `python_jobs.py` with a map, and a server of its own.
pub(crate) struct Jobs {
    script: Child,
    server: Server,
}

pub(crate) struct Done {
    /// Of Python and the server together.
    processor: Duration,
    pub(crate) clock: Duration,
    pub(crate) sum: u64,
}

impl Jobs {
    /// The free squares get costs from 1 to 9.
    pub(crate) fn on(map: &Maze<2>) -> Option<Self> {
        let (mut command, server) = (python("python_jobs.py")?, Server::knight(&[]));
        command.arg(&server.address).args(map.sides.map(|side| side.to_string()));
        let mut script = command.spawn().expect("Python starts");
        let mut random = seeded(9);
        let cost = |&is_blocked| if is_blocked { 0 } else { random.random_range(1..=9) };
        let costs: Vec<u8> = map.blocked.iter().map(cost).collect();
        script.stdin.as_mut().expect("a pipe").write_all(&costs).expect("it reads");
        Some(Self { script, server })
    }

    pub(crate) fn run(&mut self, job: &str, [row, col]: [i32; 2]) -> Done {
        let before = self.server.cpu_time();
        let mut line = format!("{job} {row} {col}\n");
        self.script.stdin.as_mut().expect("a pipe").write_all(line.as_bytes()).expect("it reads");
        line.clear();
        let mut output = BufReader::new(self.script.stdout.as_mut().expect("a pipe"));
        output.read_line(&mut line).expect("it answers");
        let mut numbers = line.split_whitespace().map(|word| word.parse().expect("a number"));
        let [processor, clock, sum] = [(); 3].map(|()| numbers.next().expect("three numbers"));
        Done {
            processor: Duration::from_secs_f64(processor) + (self.server.cpu_time() - before),
            clock: Duration::from_secs_f64(clock),
            sum: sum as u64,
        }
    }

    /// The processor times of jobs that must agree.
    fn alike<const N: usize>(&mut self, jobs: [&str; N], start: [i32; 2]) -> [Duration; N] {
        let done = jobs.map(|job| self.run(job, start));
        assert!(done.iter().all(|own| own.sum == done[0].sum), "{jobs:?}: the answers differ");
        done.map(|own| own.processor)
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        _ = self.script.wait();
    }
}

pub(crate) fn run(report: &Report, _: &Runtime) {
    let row = |work: &str, map: &dyn Fn() -> Maze<2>, measure: &dyn Fn(&str, &Maze<2>, Jobs)| {
        let work = format!("Python: {work}");
        if let Some(map) = report.wants(&work).then(map) {
            match Jobs::on(&map) {
                Some(jobs) => measure(&work, &map, jobs),
                None => report.figure(&work, "", NOT_MEASURED),
            }
        }
    };
    for (name, map) in levels(report) {
        for (work, job, aim) in
            [("a new field", "field", 30.0), ("a new cost field", "costs", 25.0)]
        {
            row(&format!("{work}, {name}"), &map, &|work, map, mut jobs| {
                let (parts, mut random) = (map.parts(), seeded(1));
                let names = ["", "_tcod", "_mcp", "_scipy"].map(|peer| format!("{job}{peer}"));
                let mut round = || {
                    let [start, _] = PairKind::Connected.draw(map, &parts, &mut random);
                    jobs.alike(names.each_ref().map(String::as_str), start)
                };
                // That sends the map, and makes the peers' forms of it.
                round();
                let [ours, tcod, mcp, scipy] = rounds(round);
                report.speed_up(
                    work,
                    [ours, tcod],
                    Aim::AtLeast(aim),
                    "python-tcod's `dijkstra2d`",
                );
                report.also_against("scikit-image's `MCP`", [ours, mcp], Aim::AtLeast(2.0));
                report.also_against("SciPy's `dijkstra`", [ours, scipy], Aim::AtLeast(2.0));
            });
        }
    }

    let chess = &|| Maze::random([8; 2], 0);
    row("a tour of 1000²", chess, &|work, _, mut jobs| {
        let times = rounds(|| jobs.alike(["tour", "plain_tour"], [0; 2]));
        report.speed_up(work, times, Aim::AtLeast(5.0), "a generated client, without `raw`");
    });
    row("a cached answer on a stream", chess, &|work, _, mut jobs| {
        // Every answer is 6.
        let each = |done: Done| done.clock * 6 / done.sum as u32;
        let [unary, stream, batch] =
            rounds(|| ["unary", "stream", "batch"].map(|job| each(jobs.run(job, [0; 2]))));
        report.speed_up(work, [stream, unary], Aim::AtLeast(35.0), "single calls, by the clock");
        report.speed_up(
            "Python: a cached answer in a batch",
            [batch, unary],
            Aim::None,
            "the same",
        );
    });
}
