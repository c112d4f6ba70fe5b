//! Overloads real servers, and checks their answers, how many they give, and their memory:
//! `cargo bench --bench soak [WORD...]`. With words, only the parts whose names have them all run.

#[path = "../common/mod.rs"]
mod common;
mod hoards;
mod mix;
mod scheduling;

use std::process::ExitCode;

use tokio::runtime::Runtime;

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

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let runtime = Runtime::new().expect("a runtime");
    let mut all_hold = true;
    for threads in [2, 64] {
        macro_rules! part {
            ($name:literal, $part:path) => {
                let name = format!("{}, threads={threads}", $name);
                if words.iter().all(|word| name.contains(word)) {
                    println!("{name}");
                    all_hold &= runtime.block_on($part(threads));
                }
            };
        }
        part!("small queries beside long ones", scheduling::small_beside_long);
        part!("more than the capacity", scheduling::beyond_capacity);
        part!("sparse masks on open streams", hoards::sparse_masks);
        part!("idle streams after a large piece", hoards::idle_streams);
        part!("batches of distinct starts", hoards::distinct_starts);
        part!("tables", hoards::tables);
        part!("the largest mask", hoards::largest_mask);
        part!("the mix", mix::run);
    }
    if all_hold { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
