//! Overloads real servers, and checks their answers, how many they give, and their memory:
//! `cargo bench --bench soak [WORD...]`. With words, only the parts whose names have them all run.

mod clients;
#[path = "../common/mod.rs"]
mod common;
mod frames;
mod game;
mod hoards;
mod mix;
mod scheduling;

use std::{collections::BTreeMap, fmt::Debug, process::ExitCode};

use tokio::runtime::Runtime;
use tonic::{Code, Status};

use crate::common::process::Server;

/// What a server may take beyond its cache and work memory.
const SLACK_MIB: u32 = 128;

/// A server, and what it has promised.
struct Trial {
    server: Server,
    bound_mib: u32,
}

impl Trial {
    fn new(threads: usize, [cache_mib, work_mib]: [u32; 2], flags: &[&str]) -> Self {
        let own = [
            format!("--threads={threads}"),
            format!("--cache-size={cache_mib}MiB"),
            format!("--work-memory={work_mib}MiB"),
        ];
        let flags: Vec<_> = own.iter().map(String::as_str).chain(flags.iter().copied()).collect();
        Self { server: Server::knight(&flags), bound_mib: cache_mib + work_mib + SLACK_MIB }
    }

    fn kept_its_bound(&self) -> bool {
        let peak = self.server.peak_mib();
        check(
            peak < self.bound_mib.into(),
            format!("peak memory {peak:.0} of {} MiB", self.bound_mib),
        )
    }
}

/// Prints a finding, marked if it falls short.
fn check(holds: bool, finding: String) -> bool {
    println!("  {finding}{}", if holds { "" } else { "  <- FAILS" });
    holds
}

/// Whether each kind of call in a `mix` had only outcomes that are in order, and was served at least
/// as often as its floor. An outcome says whether the answer was right.
fn judge<Kind: Copy + Debug + PartialEq>(
    mix: &[(Kind, u32, u32)],
    outcomes: &[(Kind, Result<bool, Status>)],
    is_in_order: fn(Kind, &Result<bool, Status>) -> bool,
) -> bool {
    let mut all_hold = true;
    for &(kind, _, floor) in mix {
        let mut tally = BTreeMap::<String, u32>::new();
        let mut wrong = 0;
        for (_, outcome) in outcomes.iter().filter(|(own, _)| *own == kind) {
            if !is_in_order(kind, outcome) {
                wrong += 1;
                eprintln!("{kind:?}: {outcome:?}");
            }
            let code = outcome.as_ref().map_or_else(Status::code, |_| Code::Ok);
            *tally.entry(format!("{code:?}")).or_default() += 1;
        }
        let served = tally.values().sum::<u32>() - tally.get("Unavailable").unwrap_or(&0);
        all_hold &=
            check(wrong == 0 && served >= floor, format!("{kind:?}: {tally:?}, {wrong} wrong"));
    }
    all_hold
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let runtime = Runtime::new().expect("a runtime");
    let mut all_hold = true;
    macro_rules! part {
        ($name:expr, $part:expr) => {
            let name = $name;
            if words.iter().all(|word| name.contains(word)) {
                println!("{name}");
                all_hold &= runtime.block_on($part);
            }
        };
    }
    part!("a file with slow rows", scheduling::slow_rows());
    part!("long batches through a killed replica", clients::long_batches());
    part!("the largest level", clients::largest_level());
    part!("a tour without a corner", hoards::large_tour(3001, &[[3001, 3001]]));
    // No cut can part these two, so the whole board is searched.
    part!(
        "a tour that one method has no room for",
        hoards::large_tour(3000, &[[1, 2], [1500, 1500]])
    );
    for threads in [2, 64] {
        let named = |name| format!("{name}, threads={threads}");
        part!(named("small queries beside long ones"), scheduling::small_beside_long(threads));
        part!(named("more than the capacity"), scheduling::beyond_capacity(threads));
        part!(named("sparse masks on open streams"), hoards::sparse_masks(threads));
        part!(named("idle streams after a large piece"), hoards::idle_streams(threads));
        part!(named("blocked streams, one query a frame"), frames::one_query_a_frame(threads));
        part!(named("blocked streams, one byte a frame"), frames::one_byte_a_frame(threads));
        part!(named("calls that are cancelled at once"), frames::cancelled_at_once(threads));
        part!(named("batches of distinct starts"), hoards::distinct_starts(threads));
        part!(named("tables"), hoards::tables(threads));
        part!(named("whole boards"), hoards::whole_boards(threads));
        part!(named("the largest mask"), hoards::largest_mask(threads));
        part!(named("games"), game::run(threads));
        part!(named("fire"), game::fire(threads));
        part!(named("the mix"), mix::run(threads));
    }
    if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
