//! The binary's allocator.

use libmimalloc_sys::{mi_option_arena_purge_immediate_size, mi_option_purge_delay, mi_option_set};

/// It reuses freed arrays and asks for huge pages, which saves most of a search's page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives freed memory back after 10 ms, and blocks over 12 MiB, such as the largest requests, at once.
/// Each lowers the soak's peak by about 40 MiB, and without either the server can pass its bound.
/// Call it before any thread starts.
#[allow(unsafe_code, reason = "mimalloc has no safe way to set an option")]
pub(crate) fn configure() {
    let options = [(mi_option_purge_delay, 10), (mi_option_arena_purge_immediate_size, 12 << 10)];
    for (option, value) in options {
        // SAFETY: it takes two integers and no pointers, and no other thread reads the option yet.
        unsafe { mi_option_set(option, value) }
    }
}
