//! The `knight` command.

mod allocator;
mod cli;

fn main() -> std::process::ExitCode {
    allocator::configure();
    cli::main()
}
