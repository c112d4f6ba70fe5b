//! Interleaved timing, and the table that it is printed in.

use std::{
    fmt::Display,
    hint::black_box,
    time::{Duration, Instant},
};

/// Rounds go on until both of these are reached.
const FEWEST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(1);

pub(crate) struct Report {
    words: Vec<String>,
}

impl Report {
    pub(crate) fn from_args() -> Self {
        println!("| Work | Ours | Baseline | Ratio | Aim | Notes |\n|---|--:|--:|--:|--:|---|");
        Self { words: std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect() }
    }

    pub(crate) fn wants(&self, work: &str) -> bool {
        self.words.is_empty()
            || self.words.iter().any(|word| work.to_lowercase().contains(&word.to_lowercase()))
    }

    /// A row whose ratio says how many times faster ours is.
    pub(crate) fn speed_up(
        &self,
        work: &str,
        [ours, baseline]: [Duration; 2],
        aim: f64,
        notes: impl Display,
    ) {
        let ratio = baseline.div_duration_f64(ours);
        let verdict = if ratio < aim { " **short**" } else { "" };
        println!(
            "| {work} | {} | {} | {ratio:.2}{verdict} | ≥ {aim} | {notes} |",
            time(ours),
            time(baseline)
        );
    }
}

pub(crate) fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 1e-3.. => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{:.1} µs", seconds * 1e6),
    }
}

/// How long `work` takes, freeing its result included.
pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let started = Instant::now();
    drop(black_box(work()));
    started.elapsed()
}

/// Runs the contenders in turn, round after round, and returns the median of each.
pub(crate) fn medians<const N: usize>(
    mut contenders: [&mut dyn FnMut() -> Duration; N],
) -> [Duration; N] {
    let (started, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < FEWEST_ROUNDS || started.elapsed() < LEAST_TIME {
        rounds.push(contenders.each_mut().map(|contender| contender()));
    }
    std::array::from_fn(|contender| {
        rounds.sort_by_key(|round| round[contender]);
        rounds[rounds.len() / 2][contender]
    })
}
