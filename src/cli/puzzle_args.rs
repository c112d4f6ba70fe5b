//! The board, piece and squares of a command, from its arguments.

use std::path::PathBuf;

use clap::Args;

use super::{
    client::ClientArgs,
    failure::{Failure, Result},
    files::map::Map,
    notation,
    notation::{Sides, Style, TypedSquare},
    puzzle::Puzzle,
};

/// The flags that every question about a board takes.
#[derive(Args, Debug)]
pub(crate) struct PuzzleArgs {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// A name (camel, giraffe, zebra, king, ...), a leap (2,3), or several (knight+camel) [default: knight]
    #[arg(long, value_name = "PIECE", help_heading = HEADING)]
    pub(crate) piece: Option<String>,
    /// Squares that the piece may not land on, as in "b3 c2" or "2,3 3,2"; may be repeated
    #[arg(long, value_name = "SQUARES", help_heading = HEADING)]
    blocked: Vec<String>,
    /// A map in place of the board: . or 0 is free, # * or 1 is blocked, S is the start and T the target; or a MovingAI map
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub(crate) map: Option<PathBuf>,
    /// Count rows and columns from 0
    #[arg(long, help_heading = HEADING)]
    pub(crate) zero_based: bool,
    #[command(flatten)]
    pub(crate) client: ClientArgs,
}

const HEADING: &str = "Board and piece";

impl PuzzleArgs {
    pub(crate) fn read_map(&self) -> Result<Option<Map>> {
        self.map.as_deref().map(Map::read).transpose()
    }

    /// `words` are the board, unless there is a map, and then up to `most_squares` squares.
    /// `last` is a square that was given by a flag, and takes the last of those places.
    pub(crate) fn read(
        &self,
        words: &[String],
        most_squares: usize,
        last: Option<&str>,
    ) -> Result<Puzzle> {
        let mut words = notation::rejoined(words).into_iter();
        let map = self.read_map()?;
        let sides = match &map {
            Some(map) => map.sides.to_vec(),
            None => notation::board(
                &words
                    .next()
                    .ok_or_else(|| Failure::bad_input("give a board, such as 8x8, or --map"))?,
            )?,
        };
        let mut ends = [None, None];
        for (end, word) in
            ends.iter_mut().zip(words.by_ref().take(most_squares - usize::from(last.is_some())))
        {
            *end = Some(TypedSquare::parse(&word)?);
        }
        if let Some(extra) = words.next() {
            let hint = if map.is_some() { "; a map takes the place of the board" } else { "" };
            return Err(Failure::bad_input(format!(
                "{:?} is one argument too many{hint}",
                extra.trim()
            )));
        }
        if let Some(last) = last {
            ends[most_squares - 1] = Some(TypedSquare::parse(last)?);
        }

        let is_chess: Vec<_> = ends.iter().flatten().map(|end| end.is_chess).collect();
        let mut puzzle = self.on_board(sides, map.as_ref(), &is_chess)?;
        let [start, target] = ends;
        puzzle.start =
            start.map(|start| puzzle.place("start", start)).transpose()?.or(puzzle.start);
        puzzle.target =
            target.map(|target| puzzle.place("target", target)).transpose()?.or(puzzle.target);
        Ok(puzzle)
    }

    /// The puzzle with the flags' piece and obstacles. `is_chess` says how its squares were written.
    pub(crate) fn on_board(
        &self,
        sides: Sides,
        map: Option<&Map>,
        is_chess: &[bool],
    ) -> Result<Puzzle> {
        let blocked: Vec<_> =
            self.blocked.iter().map(|list| TypedSquare::parse_list(list)).collect::<Result<_>>()?;
        let is_chess: Vec<_> = is_chess
            .iter()
            .copied()
            .chain(blocked.iter().flatten().map(|square| square.is_chess))
            .collect();
        if map.is_some() && is_chess.contains(&true) && is_chess.contains(&false) {
            return Err(Failure::bad_input(
                "on a map, write all squares one way: numbers count rows from the top, and chess squares from the bottom",
            ));
        }
        let numbers = Style::numbers(&sides, self.zero_based);
        let mut puzzle = Puzzle {
            board: notation::board_message(&sides),
            piece: notation::piece(self.piece.as_deref().unwrap_or("knight"))?,
            start: None,
            target: None,
            style: if is_chess.first() == Some(&true) { Style::Chess } else { numbers },
            numbers,
            sides,
        };
        if let Some(map) = map {
            (puzzle.board.blocked_mask, [puzzle.start, puzzle.target]) =
                map.laid_out(puzzle.style == Style::Chess);
        }
        puzzle.block(blocked.into_iter().flatten())?;
        Ok(puzzle)
    }
}
