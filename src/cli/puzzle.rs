//! The board, piece and squares of a command, from its arguments.

use clap::Args;
use knight_solver::proto;

use super::{
    failure::{Failure, Result},
    notation::{self, Sides, Style, TypedSquare},
};

#[derive(Args, Debug)]
#[command(next_help_heading = "Board and piece")]
pub(super) struct PuzzleArgs {
    /// A name (knight, camel, giraffe, zebra, king, ...), a leap (2,3), or several (knight+camel)
    #[arg(long, default_value = "knight", value_name = "PIECE")]
    piece: String,
    /// A square that the piece may not land on; may be repeated
    #[arg(long, value_name = "SQUARE")]
    blocked: Vec<String>,
    /// Count rows and columns from 0
    #[arg(long)]
    zero_based: bool,
}

pub(super) struct Puzzle {
    pub(super) sides: Sides,
    pub(super) board: proto::Board,
    pub(super) piece: proto::Piece,
    pub(super) start: Option<proto::Square>,
    pub(super) target: Option<proto::Square>,
}

impl PuzzleArgs {
    /// `words` are the board, then the start and the target if any.
    pub(super) fn read(&self, words: &[String]) -> Result<Puzzle> {
        let (board, squares) =
            words.split_first().ok_or_else(|| Failure::bad_input("give a board, such as 8x8"))?;
        let sides = notation::board(board)?;
        let square = |role: &str, text: &String| -> Result<proto::Square> {
            let square = TypedSquare::parse(text)?.on_board(
                role,
                &sides,
                Style::numbers(&sides, self.zero_based),
            )?;
            Ok(notation::square_message(&square))
        };
        let blocked = self
            .blocked
            .iter()
            .map(|text| square("blocked square", text))
            .collect::<Result<_>>()?;
        Ok(Puzzle {
            board: proto::Board { blocked, ..notation::board_message(&sides) },
            piece: notation::piece(&self.piece)?,
            start: squares.first().map(|text| square("start", text)).transpose()?,
            target: squares.get(1).map(|text| square("target", text)).transpose()?,
            sides,
        })
    }
}
