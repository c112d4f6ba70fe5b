//! `knight tour`.

use std::io::Write;

use clap::{Args, ValueEnum};
use knight_solver::proto::{self, TourMethod, TourVerdict};
use serde_json::json;

use super::names::short_name;
use crate::cli::{
    client::Client,
    failure::{Exit, Failure, Result},
    files::tour::heading::Heading,
    output::Output,
    picture::{Frame, Picture, PictureArgs},
    position::PositionArgs,
    puzzle::Puzzle,
    puzzle_args::PuzzleArgs,
};

#[derive(Args, Debug)]
#[command(after_help = "\
Prints a numbered grid if it is small, and otherwise one square a line. `knight verify` reads both.

Examples:
  knight tour 8x8 --from e4 --closed
  knight tour 8x8 --from a1 --to h1 --seed 7
  knight tour 10x10 --piece camel --reachable-only --svg tour.svg
  knight tour 1e9x1e9 --offset 500000000000000000 --limit 5")]
pub(crate) struct TourArgs {
    /// The board, as in 8x8 or 4x4x4
    #[arg(value_name = "BOARD")]
    words: Vec<String>,
    /// The first square [default: any that works]
    #[arg(long, value_name = "SQUARE")]
    from: Option<String>,
    /// The last square of an open tour [default: any that works]
    #[arg(long, value_name = "SQUARE")]
    to: Option<String>,
    /// End a move away from the first square
    #[arg(long)]
    closed: bool,
    /// Tour only the squares that the piece can reach, such as the camel's one colour
    #[arg(long)]
    reachable_only: bool,
    /// How to find the tour [default: whichever suits the board]
    #[arg(long, ignore_case = true)]
    method: Option<Method>,
    /// The same seed gives the same tour, and others give other tours
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Skip this many squares
    #[arg(long, value_name = "N", conflicts_with = "grid")]
    offset: Option<u64>,
    /// Print at most this many squares
    #[arg(long, value_name = "N", conflicts_with = "grid")]
    limit: Option<u64>,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    position: PositionArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    Warnsdorff = TourMethod::Warnsdorff as isize,
    PlainWarnsdorff = TourMethod::PlainWarnsdorff as isize,
    SquaresAndDiamonds = TourMethod::SquaresAndDiamonds as isize,
    Vandermonde = TourMethod::Vandermonde as isize,
    DivideAndConquer = TourMethod::DivideAndConquer as isize,
    #[value(alias = "exact")]
    ExactSearch = TourMethod::ExactSearch as isize,
}

impl TourArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let puzzle = self.puzzle.read_tour(
            &self.words,
            [self.from.as_deref(), self.to.as_deref()],
            &self.position,
        )?;
        let mut output = Output::new();
        let json = self.puzzle.json;
        let offset = self.offset.unwrap_or(0);
        let request = proto::FindTourRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            start: puzzle.start(),
            end: puzzle.target(),
            closed: self.closed,
            reachable_only: self.reachable_only,
            method: self.method.map_or(0, |method| method as i32),
            offset,
            limit: self.limit,
            raw: true,
            seed: self.seed,
        };
        let mut parts = self.puzzle.ask(&puzzle, Client::find_tour, request).await?;
        let first = parts
            .message()
            .await?
            .ok_or_else(|| Failure::no_answer("the server sent no verdict"))?;
        let verdict = short_name(first.verdict().as_str_name());
        if first.verdict() != TourVerdict::Found {
            let (exit, words) = match first.verdict() {
                TourVerdict::Impossible => {
                    (Exit::NoTour, no_tour(&puzzle, self.closed, self.reachable_only))
                }
                _ => (Exit::NoAnswer, "undecided".into()),
            };
            let reason = puzzle.style.retell(&first.reason, first.sentence.as_ref());
            output.answer(if json {
                json!({ "verdict": verdict, "reason": reason }).to_string()
            } else {
                format!("{words}: {reason}")
            })?;
            return Ok(exit);
        }

        let is_whole = self.offset.is_none() && self.limit.is_none();
        let frame = Frame::whole(&puzzle);
        let wanted = self.picture.wanted(&frame, json || !is_whole)?;
        let heading = Heading::of(&puzzle, self.reachable_only);
        if json {
            let mut fields = json!({ "verdict": verdict, "method": short_name(first.method().as_str_name()), "length": first.length });
            heading.add_to(&mut fields);
            let fields = fields.to_string();
            write!(output, r#"{},"squares":["#, &fields[..fields.len() - 1])?;
        } else if is_whole {
            heading.print(&mut output, !wanted.grid)?;
        }
        output.expect(first.length.saturating_sub(offset).min(self.limit.unwrap_or(u64::MAX)));

        let mut kept = Vec::new();
        let mut separator = "";
        let mut next = Some(first);
        while let Some(part) = next {
            let packed = part.raw_squares.unwrap_or_default().numbers();
            let squares = packed.chunks_exact(puzzle.sides.len());
            output.advance(squares.len());
            kept.extend(packed.iter().filter(|_| wanted.any()));
            for square in squares.filter(|_| !wanted.grid) {
                match json {
                    true => write!(
                        output,
                        "{}[{}]",
                        std::mem::replace(&mut separator, ","),
                        puzzle.numbers.write(square)
                    )?,
                    false => writeln!(output, "{}", puzzle.style.write(square))?,
                }
            }
            if self.picture.is_unwanted(&output) {
                return Ok(Exit::Answered);
            }
            next = parts.message().await?;
        }
        if json {
            writeln!(output, "]}}")?;
        }
        let is_closed = self.closed && is_whole;
        let kept = kept.chunks_exact(puzzle.sides.len());
        let picture =
            |frame| Picture::of_route(&puzzle, frame, kept, offset.saturating_add(1), is_closed);
        let grid = self.picture.draw(frame, json || !is_whole, picture)?;
        grid.map_or(Ok(()), |grid| grid.print(&mut output))?;
        output.flush()?;
        Ok(Exit::Answered)
    }
}

/// What a proof rules out, since the board may have tours of another kind or with other ends.
fn no_tour(puzzle: &Puzzle, closed: bool, reachable_only: bool) -> String {
    let end = |word: &str, square: Option<&[i64]>| {
        square.map(|own| format!(" {word} {}", puzzle.style.mention(own))).unwrap_or_default()
    };
    let start = puzzle.start.as_deref();
    if closed {
        format!("no closed tour{}", end("through", start.filter(|_| reachable_only)))
    } else {
        format!("no tour{}{}", end("from", start), end("to", puzzle.target.as_deref()))
    }
}
