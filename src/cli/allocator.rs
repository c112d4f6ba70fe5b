//! The binary's allocator.

use mimalloc::{option_set, sys};

/// It reuses freed arrays and asks for huge pages, which saves most of a search's page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives freed memory back after 10 ms, and blocks over 12 MiB, such as the largest requests, at once.
pub(crate) fn configure() {
    option_set(sys::mi_option_purge_delay, 10);
    option_set(sys::mi_option_arena_purge_immediate_size, 12 << 10);
}
