//! The command line.

mod client;
mod failure;
mod notation;
mod puzzle;
mod serve;

use std::{
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

use clap::{Parser, Subcommand};
use knight_solver::proto;

use self::{
    client::ClientArgs,
    failure::{Exit, Failure, Result},
    puzzle::PuzzleArgs,
    serve::ServeArgs,
};

/// Exact answers about a knight, or any other leaper
#[derive(Parser)]
#[command(name = "knight", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the fewest moves between two squares, or -1
    Moves {
        #[arg(value_names = ["BOARD", "START", "TARGET"], num_args = 3, required = true)]
        words: Vec<String>,
        #[command(flatten)]
        puzzle: PuzzleArgs,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Run the gRPC server
    Serve(Box<ServeArgs>),
}

impl Command {
    async fn run(self) -> Result<Exit> {
        match self {
            Self::Moves { words, puzzle, client } => {
                let puzzle::Puzzle { board, piece, start, target, .. } = puzzle.read(&words)?;
                let request = proto::MinMovesRequest {
                    board: Some(board),
                    piece: Some(piece),
                    start,
                    target,
                    method: 0,
                };
                let answer = client.connect().await?.min_moves(request).await?.into_inner();
                writeln!(io::stdout(), "{}", answer.moves)?;
                Ok(Exit::Answered)
            }
            Self::Serve(args) => args.run().await,
        }
    }
}

pub(crate) fn main() -> ExitCode {
    let cli = Cli::parse_from(std::env::args_os().map(shield_negative_square));
    let exit = run(cli.command).unwrap_or_else(|failure| {
        if !failure.message.is_empty() {
            _ = writeln!(io::stderr(), "knight: {failure}");
        }
        failure.exit
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> Result<Exit> {
    let runtime = tokio::runtime::Runtime::new()
        .map_err(|error| Failure::no_answer(format!("can't start: {error}")))?;
    let exit = runtime.block_on(command.run());
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    exit
}

/// Puts a space before a square such as `-5,5`, which clap would take for a flag.
fn shield_negative_square(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(text) if matches!(text.as_bytes(), [b'-', b'0'..=b'9', ..]) => {
            format!(" {text}").into()
        }
        _ => argument,
    }
}
