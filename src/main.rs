//! The `knight` command.

mod cli;

/// It reuses freed arrays and asks for huge pages, which saves most of a search's page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
