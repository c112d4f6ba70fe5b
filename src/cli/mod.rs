//! The command line.

mod allocator;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod any_input;
mod client;
mod commands;
mod cost_args;
mod failure;
mod files;
mod memory_watch;
mod notation;
mod output;
mod picture;
mod position;
mod puzzle;
mod puzzle_args;
mod quantities;
mod span_export;
mod telemetry;
mod terms;
#[cfg(test)]
mod tests;
mod words;

use std::{ffi::OsString, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use self::{
    commands::{
        batch, count, diameter, field, moves, path, routes, serve, stats, tour, verify, walk,
    },
    failure::{Exit, Failure, Result},
    output::Output,
};

const NOTATION: &str = "\
Examples:
  knight moves 6x6 1,1 4,5
  knight path 8x8 a1 h8 --blocked b3
  knight tour 10x10 --piece zebra --closed
  knight serve

Boards are written 8, 8x10 (rows first), 8x8x8 or inf. Squares are written e4, or as row and
column from 1: 4,5.

Exit status: 0 for an answer (-1 is one), 1 for no tour or an invalid one, 2 for bad input, and 3
for undecided, a limit or a failure of the server.";

/// Exact answers about a knight, or any piece with fixed moves
#[derive(Parser)]
#[command(name = "knight", version, after_help = NOTATION, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the fewest moves between two squares, or -1
    Moves(moves::MovesArgs),
    /// Show a shortest path, or all of them
    Path(path::PathArgs),
    /// Find the cheapest route for each of some units
    Route(routes::RouteArgs),
    /// List the squares within a cost of some starts
    Reach(routes::ReachArgs),
    /// Show the distance from one square to every square
    Field(field::FieldArgs),
    /// Find the two squares that are the most moves apart
    Diameter(diameter::DiameterArgs),
    /// Answer a file of queries, one answer a line
    Batch(batch::BatchArgs),
    /// Find a route that visits every square once
    Tour(tour::TourArgs),
    /// Check a tour
    Verify(verify::VerifyArgs),
    /// Count the tours
    Count(count::CountArgs),
    /// Ask about random walks
    #[command(subcommand)]
    Walk(walk::WalkCommand),
    /// Show a server's cache counters
    Stats(stats::StatsArgs),
    /// Run the server
    Serve(Box<serve::ServeArgs>),
    /// Print a shell's completion script
    #[command(after_help = "Examples:\n  source <(knight completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Command {
    async fn run(self) -> Result<Exit> {
        match self {
            Self::Moves(args) => args.run().await,
            Self::Path(args) => args.run().await,
            Self::Route(args) => args.run().await,
            Self::Reach(args) => args.run().await,
            Self::Field(args) => args.run().await,
            Self::Diameter(args) => args.run().await,
            Self::Batch(args) => args.run().await,
            Self::Tour(args) => args.run().await,
            Self::Verify(args) => args.run().await,
            Self::Count(args) => args.run().await,
            Self::Walk(command) => command.run().await,
            Self::Stats(args) => args.run().await,
            Self::Serve(args) => args.run().await,
            Self::Completions { shell } => {
                // Through a buffer, since the generator panics if it can't write.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "knight", &mut script);
                Output::new().answer(String::from_utf8_lossy(&script).trim_end())?;
                Ok(Exit::Answered)
            }
        }
    }
}

pub(crate) fn main() -> ExitCode {
    allocator::configure();
    let arguments: Vec<_> = std::env::args_os().map(shield_negative_square).collect();
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => run(cli.command),
        // A server's log is read a line at a time.
        Err(error)
            if error.use_stderr() && arguments.get(1).is_some_and(|command| command == "serve") =>
        {
            Err(Failure::bad_input(first_paragraph(&error.to_string())))
        }
        Err(error) => error.exit(),
    };
    let exit = outcome.unwrap_or_else(|failure| {
        output::remark(&failure);
        failure.exit
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit> {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    if let Command::Serve(args) = &command {
        runtime.worker_threads(args.network_threads()).on_thread_park(memory_watch::tidy);
    }
    // Large messages are unpacked on these, and should not crowd out everything else.
    let runtime = runtime.max_blocking_threads(4).enable_all().build();
    let runtime = runtime.map_err(|error| Failure::no_answer(format!("can't start: {error}")))?;
    let exit = runtime.block_on(command.run());
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    exit
}

fn first_paragraph(error: &str) -> String {
    let lines = error.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

/// Puts a space before a square such as `-5,5`, which clap would take for a flag.
fn shield_negative_square(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if matches!(text.as_bytes(), [b'-', digit, ..] if digit.is_ascii_digit()) => {
            format!(" {text}").into()
        }
        _ => argument,
    }
}
