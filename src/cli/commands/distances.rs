//! `knight moves` and `knight field`.

use std::io::Write;

use clap::{Args, ValueEnum};
use knight_solver::proto::{self, DistanceMethod};
use serde_json::json;

use super::names::short_name;
use crate::cli::{
    client::Client,
    failure::{Exit, Result},
    output::Output,
    picture::{Frame, Picture, PictureArgs},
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

#[derive(Args, Debug)]
#[command(after_help = "\
Prints a labelled grid if it is small. Otherwise each line has the numbers along the last axis,
from row 1 on, with -1 for squares out of reach.

Examples:
  knight field 8x8 a1
  knight field 60x60 30,30 --piece zebra --svg heat.svg
  knight field 1000x1000 1,1 --summary")]
pub(crate) struct FieldArgs {
    /// The board (8x8, 8x8x8) and a square (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD START")]
    words: Vec<String>,
    /// Print only each distance and the number of squares at it
    #[arg(long, conflicts_with_all = ["svg", "grid"])]
    summary: bool,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    position: PositionArgs,
}

impl FieldArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let extras = Extras { position: Some(&self.position), ..Default::default() };
        let puzzle = self.puzzle.read(&self.words, 1, extras)?.with_start()?;
        let mut output = Output::new();
        let json = self.puzzle.json;
        let request = proto::DistanceFieldRequest {
            board: puzzle.board(),
            start: puzzle.start(),
            piece: puzzle.piece(),
            summary_only: self.summary,
        };
        let mut parts = self.puzzle.ask(&puzzle, Client::distance_field, request).await?;
        let frame = Frame::whole(&puzzle);
        let wanted = self.picture.wanted(&frame, json || self.summary)?;
        output.expect(frame.squares());

        let line_len = puzzle.sides.last().map_or(1, |&side| side as usize);
        let mut kept = Vec::new();
        let mut summary = Vec::new();
        let mut written = 0;
        if json {
            write!(output, r#"{{"sides":{},"moves":["#, json!(puzzle.sides))?;
        }
        while let Some(part) = parts.message().await? {
            summary.extend(part.squares_at_distance);
            kept.extend(part.moves.iter().filter(|_| wanted.any()));
            for moves in part.moves.iter().filter(|_| !wanted.grid) {
                written += 1;
                let (before, after) = match json {
                    true => (if written > 1 { "," } else { "" }, ""),
                    false => ("", if written % line_len == 0 { "\n" } else { " " }),
                };
                write!(output, "{before}{moves}{after}")?;
            }
            output.advance(part.moves.len());
            if self.picture.is_unwanted(&output) {
                return Ok(Exit::Answered);
            }
        }
        if json {
            writeln!(output, r#"],"squares_at_distance":{}}}"#, json!(summary))?;
        } else if self.summary {
            summary
                .iter()
                .enumerate()
                .try_for_each(|(distance, squares)| writeln!(output, "{distance} {squares}"))?;
        }
        let picture = |frame| Picture::of_field(&puzzle, frame, &kept);
        let grid = self.picture.draw(frame, json || self.summary, picture)?;
        grid.map_or(Ok(()), |grid| grid.print(&mut output))?;
        output.flush()?;
        Ok(Exit::Answered)
    }
}
