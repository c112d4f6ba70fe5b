//! Interleaved timing, and the table that it is printed in.

use std::{
    fmt::Display,
    hint::black_box,
    time::{Duration, Instant},
};

use crate::common::time;

/// Rounds go on until both of these are reached.
const FEWEST_ROUNDS: usize = 7;
const LEAST_TIME: Duration = Duration::from_secs(2);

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
        aim: Aim,
        notes: impl Display,
    ) {
        self.row(
            work,
            [time(ours), time(baseline)],
            Some(baseline.div_duration_f64(ours)),
            aim,
            notes,
        );
    }

    /// A row whose ratio says how many times longer the first takes.
    pub(crate) fn slow_down(
        &self,
        work: &str,
        [ours, baseline]: [Duration; 2],
        aim: Aim,
        notes: impl Display,
    ) {
        self.row(
            work,
            [time(ours), time(baseline)],
            Some(ours.div_duration_f64(baseline)),
            aim,
            notes,
        );
    }

    pub(crate) fn figure(&self, work: &str, figure: String, notes: impl Display) {
        self.row(work, [figure, String::new()], None, Aim::None, notes);
    }

    fn row(
        &self,
        work: &str,
        [ours, baseline]: [String; 2],
        ratio: Option<f64>,
        aim: Aim,
        notes: impl Display,
    ) {
        let (aim, is_short) = match aim {
            Aim::AtLeast(aim) => (format!("≥ {aim}"), ratio < Some(aim)),
            Aim::AtMost(aim) => (format!("≤ {aim}"), ratio > Some(aim)),
            Aim::None => (String::new(), false),
        };
        let ratio = ratio
            .map(|ratio| format!("{ratio:.*}", if ratio < 10.0 { 2 } else { 1 }))
            .unwrap_or_default();
        println!(
            "| {work} | {ours} | {baseline} | {ratio}{} | {aim} | {notes} |",
            if is_short { " **short**" } else { "" }
        );
    }
}

pub(crate) enum Aim {
    AtLeast(f64),
    AtMost(f64),
    None,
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
    let started = Instant::now();
    let mut rounds = Vec::new();
    while rounds.len() < FEWEST_ROUNDS || started.elapsed() < LEAST_TIME {
        rounds.push(contenders.each_mut().map(|contender| contender()));
    }
    std::array::from_fn(|contender| {
        rounds.sort_by_key(|round| round[contender]);
        rounds[rounds.len() / 2][contender]
    })
}
