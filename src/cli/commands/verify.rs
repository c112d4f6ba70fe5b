//! `knight verify`.

use std::path::PathBuf;

use clap::Args;
use futures_util::{StreamExt, stream};
use knight_solver::proto::{VerifyTourRequest, VerifyTourResponse};
use serde_json::json;
use tokio::sync::mpsc;

use crate::cli::{
    failure::{Exit, Failure, Result},
    files::{lines::Lines, tour::TourFile},
    notation,
    notation::{Style, TypedSquare},
    output::Output,
    puzzle::Puzzle,
    puzzle_args::PuzzleArgs,
};

/// Numbers in one message.
const CHUNK: usize = 1 << 14;

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  knight verify grid.txt
  knight verify squares.txt --board 8x8
  knight tour 100x100 | knight verify -")]
pub(crate) struct VerifyArgs {
    /// A numbered grid, a list of squares, or what `knight tour` prints; - for standard input
    file: PathBuf,
    /// The board that a list of squares is on
    #[arg(long, conflicts_with = "map")]
    board: Option<String>,
    /// The tour need visit only the squares that the piece can reach
    #[arg(long)]
    reachable_only: bool,
    #[command(flatten)]
    puzzle: PuzzleArgs,
}

impl VerifyArgs {
    pub(crate) async fn run(self) -> Result<Exit> {
        let output = Output::new();
        let map = self.puzzle.read_map()?;
        let given = self
            .board
            .as_deref()
            .map(notation::board)
            .transpose()?
            .or(map.as_ref().map(|map| map.sides.to_vec()));
        let mut file = TourFile::read(
            Lines::open_through(&self.file, |file, len| output.expect(len).wrap_read(file))?,
            given,
        )?;
        let mut puzzle =
            self.puzzle.on_board(file.sides.clone(), map.as_ref(), file.is_chess.as_slice())?;
        if file.heading.zero_based {
            puzzle.numbers = Style::Numbers { first: 0 };
            puzzle.style = if puzzle.style == Style::Chess { Style::Chess } else { puzzle.numbers };
        }
        if let Some(piece) = file.heading.piece.as_deref().filter(|_| !self.puzzle.names_a_piece())
        {
            puzzle.piece = notation::piece(piece)?;
        }
        file.lay_out(&mut puzzle)?;

        let check = match file.misnumbering(puzzle.style) {
            Some((position, reason)) => {
                VerifyTourResponse { reason, position, ..Default::default() }
            }
            None => self.ask(&puzzle, file).await?,
        };
        let reason = puzzle.style.retell(&check.reason, check.sentence.as_ref());
        output.answer(match (self.puzzle.json, check.valid) {
            (true, true) => json!({ "valid": true, "closed": check.closed }).to_string(),
            (true, false) => json!({ "valid": false, "reason": reason, "position": Some(check.position).filter(|&at| at > 0) }).to_string(),
            (false, true) => format!("valid {} tour", if check.closed { "closed" } else { "open" }),
            (false, false) => format!("invalid: {reason}"),
        })?;
        Ok(if check.valid { Exit::Answered } else { Exit::NoTour })
    }

    /// Streams the file's squares as they are read.
    async fn ask(&self, puzzle: &Puzzle, file: TourFile) -> Result<VerifyTourResponse> {
        let reachable_only = self.reachable_only || file.heading.reachable_only;
        let first = VerifyTourRequest {
            board: puzzle.board(),
            piece: puzzle.piece(),
            reachable_only,
            squares: Vec::new(),
        };
        let (sender, mut receiver) = mpsc::channel(2);
        let numbers = puzzle.numbers;
        let reading = tokio::task::spawn_blocking(move || {
            let mut chunk = Vec::new();
            let read = file.for_each_square(|square: TypedSquare| {
                chunk.extend(square.coordinates(numbers));
                // The server stops listening at the first fault.
                chunk.len() < CHUNK || sender.blocking_send(std::mem::take(&mut chunk)).is_ok()
            });
            _ = sender.blocking_send(chunk);
            read
        });
        let rest = stream::poll_fn(move |cx| receiver.poll_recv(cx))
            .map(|squares| VerifyTourRequest { squares, ..Default::default() });
        let check = self
            .puzzle
            .client
            .connect()
            .await?
            .verify_tour(stream::iter([first]).chain(rest))
            .await;
        let check = check.map_err(|status| puzzle.failure(status))?.into_inner();
        // A fault at a position stands, whatever comes after it in the file.
        if check.position == 0 {
            reading.await.map_err(|error| Failure::no_answer(error.to_string()))??;
        }
        Ok(check)
    }
}
