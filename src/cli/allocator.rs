//! The binary's allocator.

/// It reuses freed arrays and asks for huge pages, which saves most of a search's page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives freed memory back after 10 ms. With mimalloc's own delay, the soak peaked 37 MiB higher,
/// and past the server's bound. Call it before any thread starts.
#[allow(unsafe_code, reason = "mimalloc has no safe way to set an option")]
pub(crate) fn configure() {
    // SAFETY: it takes two integers and no pointers, and no other thread reads the option yet.
    unsafe { libmimalloc_sys::mi_option_set(libmimalloc_sys::mi_option_purge_delay, 10) }
}
