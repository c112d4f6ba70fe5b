//! `knight diameter`.

use clap::Args;
use knight_solver::proto;
use serde_json::json;

use crate::cli::{
    client::Client,
    failure::{Exit, Result},
    notation,
    output::Output,
    position::PositionArgs,
    puzzle_args::{Extras, PuzzleArgs},
};

#[derive(Args, Debug)]
#[command(after_help = "\
Prints the number of moves, and then one such pair. Squares with no path between them don't count.

Examples:
  knight diameter 8x8
  knight diameter 1e18x1e18
  knight diameter --map city.map --piece zebra")]
pub(crate) struct DiameterArgs {
    /// The board, as in 8x8 or 4x4x4
    #[arg(value_name = "BOARD")]
    words: Vec<String>,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    position: PositionArgs,
}

impl DiameterArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let extras = Extras {
            is_start_optional: true,
            position: Some(&self.position),
            ..Default::default()
        };
        let puzzle = self.puzzle.read(&self.words, 0, extras)?;
        let output = Output::new();
        let request = proto::DiameterRequest { board: puzzle.board(), piece: puzzle.piece() };
        let proto::DiameterResponse { moves, start, target, connected } =
            self.puzzle.ask(&puzzle, Client::diameter, request).await?;
        let ends = [start, target].map(|end| notation::point(&end.unwrap_or_default()));
        output.answer(if self.puzzle.json {
            let [start, target] = ends.map(|end| puzzle.numbers.shifted(&end));
            json!({ "moves": moves, "start": start, "target": target, "connected": connected })
                .to_string()
        } else {
            let remark = if connected { "" } else { "\nsome squares can't reach each other" };
            format!("{moves}\n{}{remark}", puzzle.style.write_all(&ends).join(" "))
        })?;
        Ok(Exit::Answered)
    }
}
