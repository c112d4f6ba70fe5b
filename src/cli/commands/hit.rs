//! `knight walk hit`.

use std::io::Write;

use clap::Args;
use knight_solver::proto;
use serde_json::{Value, json};

use crate::cli::{
    client::Client,
    failure::{Exit, Failure, Result},
    notation::{self, TypedSquare, rounded},
    output::Output,
    picture::{Frame, Picture, PictureArgs},
    puzzle::Puzzle,
    puzzle_args::{Extras, PuzzleArgs},
};

/// All that the proved error leaves sure, and one more.
const DIGITS: usize = 10;

#[derive(Args, Debug)]
#[command(after_help = "\
Without a start, it prints the time from every square: as a labelled grid if that is small, and otherwise
a line for each run of squares along the last axis, with inf where a walk never ends. A map's S is a start,
unless --legend S=free says otherwise.

Examples:
  knight walk hit 8x8 a1 h8
  knight walk hit 8x8 --to a1,h8
  knight walk hit 8x8 a1 --until-illegal
  knight walk hit 500x500 --to 250,250 --png times.png > times.txt")]
pub(crate) struct HitArgs {
    /// The board (8x8, 8x8x8) and its squares (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD [START] [TARGET]")]
    words: Vec<String>,
    /// In place of a target: end at the first of these, as in "b3 c2"; may be repeated
    #[arg(long, value_name = "SQUARES")]
    to: Vec<String>,
    /// In place of a target: pick from all the piece's moves, and end with the first illegal one
    #[arg(long, conflicts_with = "to")]
    until_illegal: bool,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    puzzle: PuzzleArgs,
}

impl HitArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let to = TypedSquare::parse_lists(&self.to)?;
        let has_own_ending = !self.to.is_empty() || self.until_illegal;
        // `8 1 1 --to 8,8` is no box, as the target shows.
        let is_start_optional = self.until_illegal || (has_own_ending && self.words.len() != 3);
        let extras = Extras { squares: &[&to], is_start_optional, ..Default::default() };
        let puzzle = self.puzzle.read(&self.words, if has_own_ending { 1 } else { 2 }, extras)?;
        let mut targets = puzzle.place_all("target", to)?;
        targets.extend(puzzle.target.clone().filter(|_| !has_own_ending));
        if targets.is_empty() && !self.until_illegal {
            return Err(Failure::bad_input(
                "give a target square after the start, or --to, or --until-illegal",
            ));
        }
        let mut output = Output::new();
        let (board, piece) = (puzzle.board(), puzzle.piece());
        let mean_moves = match (puzzle.start(), &targets[..]) {
            (start @ Some(_), [target]) if !self.picture.is_asked_for() => {
                let target = Some(notation::square_message(target));
                let request = proto::HittingTimeRequest { board, piece, start, target };
                self.puzzle
                    .ask(&without_start(&puzzle), Client::hitting_time, request)
                    .await?
                    .mean_moves
            }
            _ => {
                let (targets, until_illegal) = (targets.concat(), self.until_illegal);
                let request =
                    proto::HittingTimeFieldRequest { board, piece, targets, until_illegal };
                return self.show_field(&puzzle, request, output).await;
            }
        };
        self.answer(mean_moves, &mut output)
    }

    fn answer(&self, mean_moves: f64, output: &mut Output) -> Result<Exit> {
        match self.puzzle.json {
            true => writeln!(output, "{}", json!({ "mean_moves": mean_moves }))?,
            false => writeln!(output, "{}", rounded(mean_moves, DIGITS))?,
        }
        output.flush()?;
        Ok(Exit::Answered)
    }

    /// With a start, it prints only that square's time, and the grid if that is asked for.
    async fn show_field(
        &self,
        puzzle: &Puzzle,
        request: proto::HittingTimeFieldRequest,
        mut output: Output,
    ) -> Result<Exit> {
        if let Some(start) =
            puzzle.start.as_ref().filter(|start| puzzle.blocked().any(|own| own == **start))
        {
            return Err(Failure::bad_input(format!(
                "start {} is blocked",
                puzzle.style.mention(start)
            )));
        }
        let (json, frame) = (self.puzzle.json, Frame::whole(puzzle));
        let is_plain = json || puzzle.start.is_some();
        self.picture.wanted(&frame, is_plain)?;
        let mut replies =
            self.puzzle.ask(&without_start(puzzle), Client::hitting_time_field, request).await?;
        let mut times = Vec::new();
        while let Some(reply) = replies.message().await? {
            times.extend(reply.mean_moves);
        }
        let own = puzzle.start.as_ref().and_then(|start| times.get(frame.index(start)?).copied());
        let grid =
            self.picture.draw(frame, is_plain, |frame| Picture::of_times(puzzle, frame, &times))?;
        match (own, grid) {
            (Some(own), grid) => {
                self.answer(own, &mut output)?;
                grid.map_or(Ok(()), |grid| grid.append(&mut output))?;
            }
            (None, Some(grid)) => grid.print(&mut output)?,
            (None, None) if json => {
                write!(output, r#"{{"sides":{},"mean_moves":"#, Value::from(&puzzle.sides[..]))?;
                serde_json::to_writer(&mut output, &times).map_err(std::io::Error::from)?;
                writeln!(output, "}}")?;
            }
            (None, None) => {
                for line in times.chunks(puzzle.sides.last().map_or(1, |&side| side as usize)) {
                    let line: Vec<_> = line.iter().map(|&time| rounded(time, DIGITS)).collect();
                    writeln!(output, "{}", line.join(" "))?;
                }
            }
        }
        output.flush()?;
        Ok(Exit::Answered)
    }
}

/// One solution answers every start, so a proxy should not route by the start.
fn without_start(puzzle: &Puzzle) -> Puzzle {
    Puzzle { start: None, ..puzzle.clone() }
}
