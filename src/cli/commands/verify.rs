//! `knight verify`.

use std::path::PathBuf;

use clap::Args;
use futures_util::{StreamExt, stream};
use knight_solver::proto::{VerifyTourRequest, VerifyTourResponse};
use serde_json::json;
use tokio::sync::mpsc;

use crate::cli::{
    client::Client,
    failure::{Exit, Failure, Result},
    files::{
        reader::GridArgs,
        text::lines,
        tour::{
            file::{Rest, TourFile},
            reading::{Reading, Readings},
        },
    },
    notation,
    notation::Style,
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
            .or(map.as_ref().map(|map| map.sides().clone()));
        // Beside a map, these flags are the map's.
        let grids = if map.is_some() { &GridArgs::default() } else { &self.puzzle.grids };
        let input = lines::open(&self.file, |file, len| output.expect(len).wrap_read(file))?;
        let file = TourFile::read(input, given, grids)?;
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
        let reachable_only = self.reachable_only || file.heading.reachable_only;
        let (Readings { all, doubt }, mut rest) =
            file.readings(&mut puzzle, map.as_ref(), self.puzzle.blocks_by_numbers()?)?;

        let mut verdict = None;
        let mut question = None;
        for reading in all {
            let check = self.check(&puzzle, reachable_only, &reading, rest.take(), &output).await?;
            let is_valid = check.valid;
            match reading.question {
                Some(own) if is_valid => question = question.or(Some(own)),
                _ if is_valid || verdict.is_none() => {
                    verdict = Some((check, reading.style, reading.notes))
                }
                _ => {}
            }
            if verdict.as_ref().is_some_and(|(check, ..)| check.valid) {
                break;
            }
        }
        let (check, style, notes) = match (verdict, question.or(doubt)) {
            (Some(verdict), unsure) if verdict.0.valid || unsure.is_none() => verdict,
            (_, unsure) => {
                return Err(
                    unsure.unwrap_or_else(|| Failure::bad_input("the file has no tour in it"))
                );
            }
        };
        notes.iter().for_each(|note| output.remark(note));
        let reason = style.retell(&check.reason, check.sentence.as_ref());
        output.answer(match (self.puzzle.json, check.valid) {
            (true, true) => json!({ "valid": true, "closed": check.closed }).to_string(),
            (true, false) => json!({ "valid": false, "reason": reason, "position": Some(check.position).filter(|&at| at > 0) }).to_string(),
            (false, true) => format!("valid {} tour", if check.closed { "closed" } else { "open" }),
            (false, false) => format!("invalid: {reason}"),
        })?;
        Ok(if check.valid { Exit::Answered } else { Exit::NoTour })
    }

    /// Streams a reading's squares, and then the `rest` of the file's as they are read.
    async fn check(
        &self,
        puzzle: &Puzzle,
        reachable_only: bool,
        reading: &Reading,
        rest: Option<Rest>,
        output: &Output,
    ) -> Result<VerifyTourResponse> {
        if let Some((position, reason)) = reading.fault.clone() {
            return Ok(VerifyTourResponse { reason, position, ..Default::default() });
        }
        let mut board = puzzle.board.clone();
        board.blocked.extend(reading.blocked.iter().map(|square| notation::square_message(square)));
        let first = VerifyTourRequest {
            board: Some(board),
            piece: puzzle.piece(),
            reachable_only,
            squares: Vec::new(),
        };
        let (sender, mut receiver) = mpsc::channel(2);
        let (held, style, say) = (reading.squares.clone(), reading.style, output.remarks());
        let dimensions = puzzle.sides.len().max(2);
        let reading = tokio::task::spawn_blocking(move || {
            let mut chunk = Vec::new();
            let mut take = |squares: &[i64]| {
                chunk.extend(squares);
                // The server stops listening at the first fault.
                chunk.len() < CHUNK || sender.blocking_send(std::mem::take(&mut chunk)).is_ok()
            };
            let is_wanted = held.chunks(dimensions).all(&mut take);
            let read =
                rest.filter(|_| is_wanted).map_or(Ok(()), |rest| rest.read(style, take, say));
            _ = sender.blocking_send(chunk);
            read
        });
        let rest = stream::poll_fn(move |cx| receiver.poll_recv(cx))
            .map(|squares| VerifyTourRequest { squares, ..Default::default() });
        let check =
            self.puzzle.ask(puzzle, Client::verify_tour, stream::iter([first]).chain(rest)).await?;
        // A fault at a position stands, whatever comes after it in the file.
        if check.position == 0 {
            reading.await.map_err(|error| Failure::no_answer(error.to_string()))??;
        }
        Ok(check)
    }
}
