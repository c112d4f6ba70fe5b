//! `knight field`.

use std::io::Write;

use clap::Args;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use knight_solver::proto;
use serde_json::json;
use tonic::Status;

use crate::cli::{
    client::Client,
    cost_args::CostArgs,
    failure::{Exit, Failure, Result},
    notation::{self, Point, TypedSquare},
    output::Output,
    picture::{Frame, Picture, PictureArgs},
    position::PositionArgs,
    puzzle::Puzzle,
    puzzle_args::PuzzleArgs,
};

#[derive(Args, Debug)]
#[command(after_help = "\
Prints a labelled grid if it is small. Otherwise each line has the numbers along the last axis,
from row 1 on, with -1 for squares out of reach. With costs or weights, the numbers are costs.

Examples:
  knight field 8x8 a1
  knight field 60x60 30,30 --piece zebra --svg heat.svg
  knight field 1000x1000 1,1 --summary
  knight field --map city.map 500,500 --png heat.png > moves.txt
  knight field --costs terrain.txt --to a1,h8 --next-moves")]
pub(crate) struct FieldArgs {
    /// The board (8x8, 8x8x8) and a square (a1, or row and column as in 1,1)
    #[arg(value_name = "BOARD START")]
    words: Vec<String>,
    /// Print only each distance and the number of squares at it
    #[arg(long, conflicts_with_all = ["svg", "png", "grid", "from", "to", "costs", "set_cost", "max_cost"])]
    summary: bool,
    /// In place of a start: give the cost to the nearest of these, as in "b3 c2"; may be repeated
    #[arg(long, value_name = "SQUARES", conflicts_with = "from")]
    to: Vec<String>,
    /// With --to, print a line for each square that has a move to make: the square, its cost, and where it lands
    #[arg(long, requires = "to", conflicts_with = "grid")]
    next_moves: bool,
    #[command(flatten)]
    costs: CostArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    position: PositionArgs,
}

/// One message of either kind of field.
#[derive(Default)]
struct Part {
    numbers: Vec<i64>,
    summary: Vec<u64>,
    next_moves: Vec<i64>,
    offsets: Vec<i32>,
}

impl FieldArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let to = TypedSquare::parse_lists(&self.to)?;
        if to.is_empty() && !self.to.is_empty() {
            return Err(Failure::bad_input("--to names no square"));
        }
        let flags = (&self.puzzle, Some(&self.position));
        let (puzzle, starts) =
            self.costs.read(flags, &self.words, usize::from(to.is_empty()), &to)?;
        let puzzle = if to.is_empty() { puzzle.with_start()? } else { puzzle };
        let targets = puzzle.place_all("target", to)?;
        let goes_by_costs = self.costs.is_given() || puzzle.has_costs() || !targets.is_empty();
        if goes_by_costs && self.summary {
            return Err(Failure::bad_input("--summary counts moves; leave out the weights"));
        }
        let mut output = Output::new();
        let mut parts = match goes_by_costs {
            true => self.ask_for_costs(&puzzle, &starts, &targets).await?,
            false => self.ask_for_moves(&puzzle).await?,
        };
        let json = self.puzzle.json;
        let (frame, is_plain) = (Frame::whole(&puzzle), json || self.summary || self.next_moves);
        let wanted = self.picture.wanted(&frame, is_plain)?;
        output.expect(frame.squares());

        let line_len = puzzle.sides.last().map_or(1, |&side| side as usize);
        let mut kept = Part::default();
        let mut written = 0;
        if json {
            let name = if goes_by_costs { "costs" } else { "moves" };
            write!(output, r#"{{"sides":{},"{name}":["#, json!(puzzle.sides))?;
        }
        while let Some(part) = parts.try_next().await.map_err(|status| puzzle.failure(status))? {
            kept.summary.extend(part.summary);
            kept.offsets.extend(part.offsets);
            kept.numbers.extend(part.numbers.iter().filter(|_| wanted.any()));
            kept.next_moves.extend(part.next_moves.iter().filter(|_| json));
            for (at, number) in part.numbers.iter().enumerate().filter(|_| !wanted.grid) {
                written += 1;
                if json {
                    write!(output, "{}{number}", if written > 1 { "," } else { "" })?;
                } else if !self.next_moves {
                    write!(output, "{number}{}", if written % line_len == 0 { "\n" } else { " " })?;
                } else if let Some(offset) =
                    kept.offset(part.next_moves.get(at), puzzle.sides.len())
                {
                    let square = notation::square_at(&puzzle.sides, written - 1);
                    let next: Point =
                        square.iter().zip(offset).map(|(at, &leg)| at + i64::from(leg)).collect();
                    writeln!(
                        output,
                        "{} {number} {}",
                        puzzle.style.write(&square),
                        puzzle.style.write(&next)
                    )?;
                }
            }
            output.advance(part.numbers.len());
            if self.picture.is_unwanted(&output) {
                return Ok(Exit::Answered);
            }
        }
        if !json {
            let mut summary = kept.summary.iter().enumerate().filter(|_| self.summary);
            summary.try_for_each(|(distance, squares)| writeln!(output, "{distance} {squares}"))?;
        } else if self.next_moves {
            let offsets: Vec<_> = kept.offsets.chunks(puzzle.sides.len()).collect();
            writeln!(
                output,
                r#"],"next_moves":{},"offsets":{}}}"#,
                json!(kept.next_moves),
                json!(offsets)
            )?;
        } else if goes_by_costs {
            writeln!(output, "]}}")?;
        } else {
            writeln!(output, r#"],"squares_at_distance":{}}}"#, json!(kept.summary))?;
        }
        let picture = |frame| Picture::of_field(&puzzle, frame, kept.numbers);
        let grid = self.picture.draw(frame, is_plain, picture)?;
        grid.map_or(Ok(()), |grid| grid.print(&mut output))?;
        output.flush()?;
        Ok(Exit::Answered)
    }

    async fn ask_for_moves(&self, puzzle: &Puzzle) -> Result<Parts> {
        let request = proto::DistanceFieldRequest {
            board: puzzle.board(),
            start: puzzle.start(),
            piece: puzzle.piece(),
            summary_only: self.summary,
            raw: true,
        };
        let replies = self.puzzle.ask(puzzle, Client::distance_field, request).await?;
        let part = |reply: proto::DistanceFieldResponse| Part {
            numbers: reply.raw_moves.unwrap_or_default().numbers(),
            summary: reply.squares_at_distance,
            ..Default::default()
        };
        Ok(replies.map_ok(part).boxed())
    }

    async fn ask_for_costs(
        &self,
        puzzle: &Puzzle,
        starts: &[Point],
        targets: &[Point],
    ) -> Result<Parts> {
        let request = proto::CostFieldRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            starts: starts.concat(),
            targets: targets.concat(),
            max_cost: self.costs.max_cost,
            next_moves: self.next_moves,
        };
        let replies = self.puzzle.ask(puzzle, Client::cost_field, request).await?;
        let part = |reply: proto::CostFieldResponse| Part {
            numbers: reply.costs.unwrap_or_default().numbers(),
            next_moves: reply.next_moves.unwrap_or_default().numbers(),
            offsets: reply.offsets,
            ..Default::default()
        };
        Ok(replies.map_ok(part).boxed())
    }
}

type Parts = BoxStream<'static, std::result::Result<Part, Status>>;

impl Part {
    fn offset(&self, next_move: Option<&i64>, dimensions: usize) -> Option<&[i32]> {
        self.offsets.chunks(dimensions).nth(usize::try_from(*next_move?).ok()?)
    }
}
