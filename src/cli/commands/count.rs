//! `knight count`.

use clap::Args;
use knight_solver::proto;
use serde_json::json;

use crate::cli::{
    client::Client,
    failure::{Exit, Failure, Result},
    output::Output,
    position::PositionArgs,
    puzzle_args::PuzzleArgs,
};

/// Places on the progress bar.
const BAR: u64 = 1000;

#[derive(Args, Debug)]
#[command(after_help = "\
An open tour and its reverse count as two. A closed tour counts once, whatever its direction and first
square.

Examples:
  knight count 6x6 --closed
  knight count 5x5 --from a1 --to c3
  knight count 8x8 --closed --max-query-time 5m")]
pub(crate) struct CountArgs {
    /// The board, as in 6x6 or 3x100
    #[arg(value_name = "BOARD")]
    words: Vec<String>,
    /// Count closed tours instead of open ones
    #[arg(long)]
    closed: bool,
    /// Count only tours that start here
    #[arg(long, value_name = "SQUARE")]
    from: Option<String>,
    /// Count only tours that end here
    #[arg(long, value_name = "SQUARE")]
    to: Option<String>,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    position: PositionArgs,
}

impl CountArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let puzzle = self.puzzle.read_tour(
            &self.words,
            [self.from.as_deref(), self.to.as_deref()],
            &self.position,
        )?;
        let output = Output::new();
        let request = proto::CountToursRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            closed: self.closed,
            start: puzzle.start(),
            end: puzzle.target(),
        };
        let mut replies = self.puzzle.ask(&puzzle, Client::count_tours, request).await?;
        while let Some(reply) = replies.message().await.map_err(|status| puzzle.failure(status))? {
            if !reply.tours.is_empty() {
                let tours = reply.tours;
                output.answer(if self.puzzle.json {
                    json!({ "tours": tours }).to_string()
                } else {
                    tours
                })?;
                return Ok(Exit::Answered);
            }
            output.expect(BAR).set_position((reply.progress * BAR as f64) as u64);
        }
        Err(Failure::no_answer("the server sent no count"))
    }
}
