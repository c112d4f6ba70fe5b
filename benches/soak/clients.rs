//! The longest batches and the largest level, from Python and from the command line.

use std::{
    fmt::Write,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use pathfinding::prelude::dijkstra;
use tempfile::NamedTempFile;
use tokio::time::sleep;

use crate::{
    Trial, check,
    common::{
        boards::{Maze, seeded},
        process::{KNIGHT, Server, peak_mib},
        textbook::{self, onward},
        time,
    },
    scheduling::{check_small, small_misses},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn python() -> Command {
    let built = Command::new(format!("{ROOT}/examples/clients/python/build")).status();
    assert!(built.expect("it runs").success(), "the Python package did not install");
    let mut command = Command::new(format!("{ROOT}/examples/clients/python/.venv/bin/python"));
    command.arg(format!("{ROOT}/benches/soak_client.py"));
    command
}

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().expect("a file");
    std::fs::write(&file, content).expect("room for it");
    file
}

/// With a letter for each square, by its place in board order.
fn grid_file(maze: &Maze<2>, letter: impl Fn(usize) -> u8) -> NamedTempFile {
    let [rows, cols] = maze.sides.map(|side| side as usize);
    let line = |row| (row * cols..(row + 1) * cols).map(&letter).chain([b'\n']);
    file((0..rows).flat_map(line).collect::<Vec<_>>())
}

fn map_file(maze: &Maze<2>) -> NamedTempFile {
    grid_file(maze, |at| if maze.blocked[at] { b'#' } else { b'.' })
}

/// What it printed, how long it took, and its peak memory in MiB.
async fn run(command: &mut Command) -> (String, Duration, f64) {
    let (output, began, mut peak) = (file([]), Instant::now(), 0.0);
    let stdout = Stdio::from(output.reopen().expect("it opens"));
    let mut child = command.stdout(stdout).spawn().expect("it starts");
    while child.try_wait().expect("a status").is_none() {
        peak = peak_mib(&child).unwrap_or(peak);
        sleep(Duration::from_millis(10)).await;
    }
    (std::fs::read_to_string(output).expect("text"), began.elapsed(), peak)
}

/// Two batches share a server, each for over ten times its time limit, and it is killed midway.
pub(crate) async fn long_batches() -> bool {
    const PAIRS: usize = 400_000;
    const CHECKED: usize = 60;
    const LIMIT: Duration = Duration::from_secs(1);
    let (maze, mut random) = (Maze::random([1000; 2], 20), seeded(32));
    let pairs = [(); 2].map(|()| {
        let pair = |_| [(); 2].map(|()| maze.any_free_square(&mut random));
        (0..PAIRS).map(pair).collect::<Vec<_>>()
    });
    let files = pairs.each_ref().map(|pairs| {
        file(pairs.iter().fold(String::new(), |mut text, [([a, b], _), ([c, d], _)]| {
            _ = writeln!(text, "{a},{b} {c},{d}");
            text
        }))
    });
    let (map, flag) = (map_file(&maze), format!("--max-query-time={}s", LIMIT.as_secs()));
    let mut trial = Trial::new(2, [64, 256], &[&flag]);
    let address = trial.server.address.clone();
    let (mut python, mut knight) = (python(), Command::new(KNIGHT));
    python.args(["batch", &address]).args([map.path(), files[0].path()]);
    knight.args(["batch", "--server", &address]).arg(files[1].path()).arg("--map").arg(map.path());

    let disturb = async {
        let p99 = small_misses(trial.server.client().await, 5 * LIMIT).await;
        let holds = check_small(p99, 2) & trial.kept_its_bound();
        trial.server.restart();
        holds
    };
    let (by_python, by_knight, mut holds) =
        tokio::join!(run(&mut python), run(&mut knight), disturb);
    let times = [by_python.1, by_knight.1];
    for ((name, (output, took, _)), pairs) in
        [("Python", by_python), ("knight batch", by_knight)].into_iter().zip(pairs)
    {
        let answers: Vec<i32> = output.lines().filter_map(|line| line.parse().ok()).collect();
        let is_right = |(&moves, [(_, start), (_, target)]): (&i32, [(_, usize); 2])| {
            textbook::field_from(&maze, &[maze.square_at(start as i32)])[target] == moves
        };
        let mut sample = answers.iter().zip(pairs).step_by(PAIRS / CHECKED);
        holds &= check(
            answers.len() == PAIRS && sample.all(is_right) && took >= 10 * LIMIT,
            format!("{name}: {} answers in {}", answers.len(), time(took)),
        );
    }
    let ratio = times[0].max(times[1]).div_duration_f64(times[0].min(times[1]));
    holds
        & check(ratio < 1.5, format!("the slower took {ratio:.2} times as long"))
        & trial.kept_its_bound()
}

/// With the default sizes of memory.
pub(crate) async fn largest_level() -> bool {
    let maze = Maze::random([10_000; 2], 20);
    let cost = |at: usize| 1 + (at.wrapping_mul(2_654_435_761) >> 16) % 9;
    let (map, costs) = (map_file(&maze), grid_file(&maze, |at| b'0' + cost(at) as u8));
    let free = |square: &[i32; 2]| maze.index(*square).filter(|&at| !maze.blocked[at]);
    let start =
        (200..).map(|col| [300, col]).find(|square| free(square).is_some()).expect("a square");
    let landings = |&from: &_| onward(&maze, from).filter_map(|to| Some((to, cost(free(&to)?))));
    let (_, expected) = dijkstra(&start, landings, |&at| at == maze.start).expect("a route");
    let [row, col] = start.map(|at| (at + 1).to_string());

    let trial = Trial::new(2, [512, 1024], &[]);
    let Server { address, .. } = &trial.server;
    let mut python = python();
    python.args(["level", address]).args([map.path(), costs.path()]).args([&row, &col]);
    let (output, took, peak) = run(&mut python).await;
    let finding = format!("Python: {output:?} in {}, with a peak of {peak:.0} MiB", time(took));
    // The level, its upload and the field take about 1,200 MiB.
    let mut holds = check(output == format!("{expected}\n").repeat(2) && peak < 1500.0, finding);
    for flags in [&["--server", address][..], &[]] {
        let mut knight = Command::new(KNIGHT);
        knight.args(["route", &format!("{row},{col}"), "3,3", "--plain"]).args(flags);
        knight.arg("--map").arg(map.path()).arg("--costs").arg(costs.path());
        let (output, took, peak) = run(&mut knight).await;
        holds &= check(
            output.contains(&format!("costs {expected} ")) && peak < trial.bound_mib.into(),
            format!("knight route {flags:?}: {}, with a peak of {peak:.0} MiB", time(took)),
        );
    }
    holds & trial.kept_its_bound()
}
