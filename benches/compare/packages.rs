//! Each client package's batches, beside the Rust client's.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::Arc,
    time::Duration,
};

use tokio::runtime::Runtime;

use crate::{
    common::{
        boards::{Maze, seeded},
        process::Server,
    },
    python::{NOT_MEASURED, PYTHON},
    queries::{Load, Way, ask},
    report::{Aim, Report, rounds, timed},
    wire::from_starts,
};

const CACHED_PAIRS: usize = 1_000_000;
const NEW_PAIRS: usize = 2000;
/// So that a compiler which works at run time has done so.
const WARM_UP_ROUNDS: usize = 10;

/// A program that uses a package. `tests/interop/driver.py` describes its commands.
struct Driver(Child);

impl Driver {
    fn start(language: &str) -> Self {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/drive"));
        command.arg(language.to_lowercase()).stdin(Stdio::piped()).stdout(Stdio::piped());
        Self(command.spawn().expect("it starts"))
    }

    fn run(&mut self, command: &str, numbers: impl IntoIterator<Item = i64>) -> Vec<i64> {
        let mut line = command.to_owned();
        line.extend(numbers.into_iter().map(|number| format!(" {number}")));
        writeln!(self.0.stdin.as_mut().expect("a pipe"), "{line}").expect("it reads");
        line.clear();
        let mut output = BufReader::new(self.0.stdout.as_mut().expect("a pipe"));
        output.read_line(&mut line).expect("it answers");
        let numbers = line.strip_prefix("ok").unwrap_or_else(|| panic!("{command}: {line}"));
        numbers.split_whitespace().map(|word| word.parse().expect("a number")).collect()
    }

    fn set(&mut self, server: &Server, maze: &Maze<2>, load: &Load) {
        self.run(&format!("connect {}", server.address), []);
        let costs = maze.blocked.iter().map(|&is_blocked| i64::from(!is_blocked));
        self.run("map", maze.sides.map(i64::from).into_iter().chain(costs));
        for (end, command) in ["starts", "targets"].into_iter().enumerate() {
            self.run(command, load.pairs.iter().flat_map(|pair| pair[end]));
        }
    }

    /// The time of its batch, and then that of the Rust client's, which must agree.
    fn beside_rust(&mut self, rust: impl FnOnce() -> Vec<i64>) -> [Duration; 2] {
        let [nanoseconds, sum] = self.run("time", [])[..] else { panic!("two numbers") };
        let mut moves = Vec::new();
        let baseline = timed(|| moves = rust());
        assert_eq!(moves.iter().sum::<i64>(), sum, "the answers differ");
        [Duration::from_nanos(nanoseconds as u64), baseline]
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // This closes its input, at which it ends.
        _ = self.0.wait();
    }
}

pub(crate) fn run(report: &Report, runtime: &Runtime) {
    let from_rust = |server: &Server, load: &Arc<Load>| {
        let (client, load) = (runtime.block_on(server.client()), Arc::clone(load));
        move || {
            let answers = runtime.spawn(ask(Way::StreamedInBatches, client.clone(), load.clone()));
            runtime.block_on(answers).expect("no panic")
        }
    };
    let aims = [("Go", 0.5), ("Java", 0.5), ("TypeScript", 0.25), ("Python", 0.25)];
    for (language, aim) in aims {
        let work = format!("Packages: {language}");
        if !report.wants(&work) {
            continue;
        } else if std::env::var_os(PYTHON).is_none() {
            report.figure(&work, "", NOT_MEASURED);
            continue;
        }
        let mut driver = Driver::start(language);
        for (name, side, starts) in [("8²", 8, 64), ("1000² maze", 1000, 8)] {
            let (maze, server) = (|| Maze::random([side; 2], 20), Server::knight(&[]));
            let (load, _) = from_starts(maze(), starts, CACHED_PAIRS);
            driver.set(&server, &maze(), &load);
            let rust = from_rust(&server, &load);
            (0..WARM_UP_ROUNDS).for_each(|_| _ = driver.beside_rust(&rust));
            let times = rounds(|| driver.beside_rust(&rust));
            let rate = CACHED_PAIRS as f64 / times[0].median.as_secs_f64() / 1e6;
            let notes = format!("{rate:.1} million a second");
            report.speed_up(&format!("{work}, cached, {name}"), times, Aim::AtLeast(aim), notes);
        }

        let (maze, mut random) = (Maze::random([1000; 2], 20), seeded(1));
        let times = rounds(|| {
            let mut pair = || [(); 2].map(|()| maze.any_free_square(&mut random).0);
            let pairs = (0..NEW_PAIRS).map(|_| pair()).collect();
            let load = Arc::new(Load { board: maze.board(), pairs });
            let servers = [(); 2].map(|()| Server::knight(&[]));
            driver.set(&servers[0], &maze, &load);
            driver.beside_rust(from_rust(&servers[1], &load))
        });
        let rate = NEW_PAIRS as f64 / times[0].median.as_secs_f64() / 1e3;
        let notes = format!("{rate:.1} thousand a second");
        report.speed_up(&format!("{work}, new pairs, 1000² maze"), times, Aim::None, notes);
    }
}
