//! Keeps what the allocator hoards inside a server's bound. With many threads, that could come to
//! several times what is in use.

use std::{
    io,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

use knight_solver::SolverOptions;
use mimalloc::{option_set, sys};

use super::allocator;

/// Whether freed memory goes back at once, and huge pages are off. Searches may then take
/// three times as long.
static IS_FRUGAL: AtomicBool = AtomicBool::new(false);

/// What a network thread and a compute thread were seen to keep in half-used pages.
const BYTES_PER_THREAD: usize = 4 << 20;
/// About the fastest that threads can make memory resident, in bytes a second.
const FASTEST_GROWTH: f64 = 20e9;
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
/// The least time for which it stays frugal, and the most between two looks.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// Starts a thread that makes the allocator frugal while the process is near its bound.
pub(super) fn start(options: &SolverOptions, threads: usize) -> io::Result<()> {
    let for_threads = BYTES_PER_THREAD * threads;
    let mark = options.cache_bytes.saturating_add(options.work_bytes).saturating_sub(for_threads);
    let room =
        move || mark.checked_sub(memory_stats::memory_stats().map_or(0, |now| now.physical_mem));
    let watch = move || {
        loop {
            match room() {
                Some(bytes) => {
                    let pause = Duration::from_secs_f64(bytes as f64 / FASTEST_GROWTH);
                    thread::sleep(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
                }
                None => be_frugal_until(|| room().is_some()),
            }
        }
    };
    thread::Builder::new().name("knight-memory".into()).spawn(watch).map(drop)
}

/// For a thread that has ended a job or is about to sleep, since only it can give back the pages that it keeps.
pub(super) fn tidy() {
    if IS_FRUGAL.load(Relaxed) {
        mimalloc::collect(true);
    }
}

fn be_frugal_until(has_room: impl Fn() -> bool) {
    #[cfg(target_os = "linux")]
    let had_none = rustix::thread::transparent_huge_pages_are_disabled().unwrap_or(false);
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    option_set(sys::mi_option_purge_delay, 0);
    IS_FRUGAL.store(true, Relaxed);
    tidy();
    thread::sleep(LONGEST_PAUSE);
    while !has_room() {
        thread::sleep(LONGEST_PAUSE);
    }
    IS_FRUGAL.store(false, Relaxed);
    allocator::configure();
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(had_none);
}
