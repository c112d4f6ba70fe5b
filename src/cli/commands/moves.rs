//! `knight moves`.

use clap::{Args, ValueEnum};
use knight_solver::proto::{self, DistanceMethod};
use serde_json::json;

use super::names::short_name;
use crate::cli::{
    client::Client,
    failure::{Exit, Result},
    output::Output,
    position::PositionArgs,
    puzzle_args::{EndArgs, Extras, PuzzleArgs},
};

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  knight moves 6x6 1,1 4,5
  knight moves 8 a1 h8 --piece camel
  knight moves 10x9 1,2 3,3 --piece xiangqi-horse --blocked 2,2
  knight moves 4 1,1 4,4 --move 1,2 --move 2,1
  knight moves inf 0,0 -500,2000
  knight moves --map maze.txt --to 9,9
  knight moves h1 a8 --fen '8/8/8/3q4/8/8/8/7N w' --safe")]
pub(crate) struct MovesArgs {
    /// The board (8x8, 8x8x8, inf) and two squares (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD START TARGET")]
    words: Vec<String>,
    #[command(flatten)]
    ends: EndArgs,
    /// How to find the answer [default: the fastest way]
    #[arg(long, ignore_case = true)]
    method: Option<Method>,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    position: PositionArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    Bfs = DistanceMethod::Bfs as isize,
    Bidirectional = DistanceMethod::Bidirectional as isize,
    Formula = DistanceMethod::Formula as isize,
    IterativeDeepening = DistanceMethod::IterativeDeepening as isize,
}

impl MovesArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let extras =
            Extras { ends: self.ends.get(), position: Some(&self.position), ..Default::default() };
        let puzzle = self.puzzle.read(&self.words, 2, extras)?.with_both_ends()?;
        let output = Output::new();
        let request = proto::MinMovesRequest {
            board: puzzle.board(),
            start: puzzle.start(),
            target: puzzle.target(),
            piece: puzzle.piece(),
            method: self.method.map_or(0, |method| method as i32),
        };
        let answer = self.puzzle.ask(&puzzle, Client::min_moves, request).await?;
        let method = short_name(answer.method().as_str_name());
        output.answer(match self.puzzle.json {
            true => json!({ "moves": answer.moves, "method": method, "cached": answer.cached }),
            false => answer.moves.into(),
        })?;
        Ok(Exit::Answered)
    }
}
