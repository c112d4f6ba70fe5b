//! Interleaved timing, and the table that it is printed in.

use std::{
    fmt::{self, Display},
    hint::black_box,
    path::PathBuf,
    time::{Duration, Instant},
};

use crate::common::time;

/// Rounds go on until both of these are reached.
const FEWEST_ROUNDS: usize = 7;
const LEAST_TIME: Duration = Duration::from_secs(2);

pub(crate) struct Report {
    words: Vec<String>,
    /// The user's own, in MovingAI's format.
    pub(crate) maps: Vec<PathBuf>,
}

impl Report {
    pub(crate) fn from_args() -> Self {
        println!("| Work | Ours | Baseline | Ratio | Aim | Notes |\n|---|--:|--:|--:|--:|---|");
        let (maps, words): (Vec<_>, Vec<_>) = std::env::args()
            .skip(1)
            .filter(|word| !word.starts_with('-'))
            .partition(|word| word.ends_with(".map") || word.ends_with(".map.gz"));
        Self { words, maps: maps.into_iter().map(PathBuf::from).collect() }
    }

    pub(crate) fn wants_all(&self) -> bool {
        self.words.is_empty()
    }

    pub(crate) fn wants(&self, work: &str) -> bool {
        self.wants_all()
            || self.words.iter().any(|word| work.to_lowercase().contains(&word.to_lowercase()))
    }

    /// A row whose ratio says how many times faster ours is.
    pub(crate) fn speed_up(
        &self,
        work: &str,
        [ours, baseline]: [Timing; 2],
        aim: Aim,
        notes: impl Display,
    ) {
        self.row(work, [&ours, &baseline], Some(baseline.over(ours)), aim, notes);
    }

    /// The same for a further baseline of the row above, whose own time it does not repeat.
    pub(crate) fn also_against(&self, peer: &str, [ours, theirs]: [Timing; 2], aim: Aim) {
        self.row(&format!("… against {peer}"), [&"", &theirs], Some(theirs.over(ours)), aim, "");
    }

    /// A row whose ratio says how many times longer the first takes.
    pub(crate) fn slow_down(
        &self,
        work: &str,
        [ours, baseline]: [Timing; 2],
        aim: Aim,
        notes: impl Display,
    ) {
        self.row(work, [&ours, &baseline], Some(ours.over(baseline)), aim, notes);
    }

    pub(crate) fn figure(&self, work: &str, figure: impl Display, notes: impl Display) {
        self.row(work, [&figure, &""], None, Aim::None, notes);
    }

    fn row(
        &self,
        work: &str,
        [ours, baseline]: [&dyn Display; 2],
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
            .map(|ratio| {
                format!("{ratio:.*}", [10.0, 100.0].iter().filter(|&&step| ratio < step).count())
            })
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

/// Of several rounds.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub(crate) median: Duration,
    /// Half the distance between the quartiles.
    spread: Duration,
}

impl Timing {
    fn over(self, other: Self) -> f64 {
        self.median.div_duration_f64(other.median)
    }
}

impl Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} ±{:.0}%",
            time(self.median),
            100.0 * self.spread.div_duration_f64(self.median)
        )
    }
}

/// Runs the contenders in turn, round after round.
pub(crate) fn medians<const N: usize>(
    mut contenders: [&mut dyn FnMut() -> Duration; N],
) -> [Timing; N] {
    rounds(|| contenders.each_mut().map(|contender| contender()))
}

/// The same, where `round` times all the contenders.
pub(crate) fn rounds<const N: usize>(mut round: impl FnMut() -> [Duration; N]) -> [Timing; N] {
    let started = Instant::now();
    let mut rounds = Vec::new();
    while rounds.len() < FEWEST_ROUNDS || started.elapsed() < LEAST_TIME {
        rounds.push(round());
    }
    std::array::from_fn(|contender| {
        rounds.sort_by_key(|round| round[contender]);
        let [low, median, high] =
            [1, 2, 3].map(|quarter| rounds[rounds.len() * quarter / 4][contender]);
        Timing { median, spread: (high - low) / 2 }
    })
}
