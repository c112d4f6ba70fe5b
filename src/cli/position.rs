//! A chess position as a board with obstacles.

use clap::Args;
use cozy_chess::{BitBoard, Color, Piece, Square};
use knight_solver::proto;

use super::{
    failure::{Failure, Result},
    notation::{self, Point},
    output,
    puzzle::Puzzle,
};

pub(crate) const SIDES: [i64; 2] = [8, 8];

#[derive(Args, Debug)]
#[command(next_help_heading = "Chess position")]
pub(crate) struct PositionArgs {
    /// A position in place of the board, in quotes. Occupied squares are blocked, except the start and the target
    #[arg(long, conflicts_with = "map")]
    fen: Option<String>,
    /// Also block the squares that the other side attacks
    #[arg(long, requires = "fen")]
    safe: bool,
}

impl PositionArgs {
    pub(crate) fn is_given(&self) -> bool {
        self.fen.is_some()
    }

    /// Adds the position's obstacles to a puzzle that has its ends.
    pub(crate) fn block(&self, puzzle: &mut Puzzle) -> Result<()> {
        let Some(fen) = &self.fen else { return Ok(()) };
        let mut position = Position::parse(fen)
            .map_err(|cause| Failure::bad_input(format!("can't read the FEN: {cause}")))?;
        let [start, target] = [&puzzle.start, &puzzle.target].map(|end| {
            let square = |end: &Point| Square::index((8 * (end[0] - 1) + end[1] - 1) as usize);
            end.iter().map(square).collect::<BitBoard>()
        });
        let mover = position.lift(start);
        let mut blocked = position.occupied() - target;
        if self.safe {
            if passes_over_squares(&puzzle.piece) {
                return Err(Failure::bad_input(
                    "--safe is for pieces that jump: an attacked square would stop this one from passing over it",
                ));
            }
            let mover = mover.or(position.side_to_move()).ok_or_else(|| {
                Failure::bad_input(
                    "--safe needs to know whose move it is; end the --fen with w or b",
                )
            })?;
            let attacked = position.attacked_by(!mover) - start;
            if !attacked.is_disjoint(target) {
                output::remark("the other side attacks the target, so --safe blocks it");
            }
            blocked |= attacked;
        }
        let message =
            |square| notation::square_message(&notation::square_at(&SIDES, square as usize));
        puzzle.board.blocked.extend(blocked.into_iter().map(|square: Square| message(square)));
        Ok(())
    }
}

fn passes_over_squares(piece: &proto::Piece) -> bool {
    piece.moves.iter().any(|one| !one.over.is_empty())
        || piece.name.split('+').any(|name| !["", "shogi-knight"].contains(&name))
}

/// Unlike a chess library's board, it need not be legal, nor have kings.
struct Position {
    pieces: Vec<(Square, Color, Piece)>,
    stated_side: Option<Color>,
}

impl Position {
    fn parse(fen: &str) -> Result<Self, String> {
        // An address has underscores for the spaces.
        let parts = |letter: char| letter.is_whitespace() || "_\"'“”‘’".contains(letter);
        let mut fields = fen.split(parts).filter(|field| !field.is_empty());
        let ranks: Vec<_> =
            fields.next().unwrap_or_default().trim_end_matches('/').split('/').collect();
        if ranks.len() != 8 {
            return Err(format!("it needs 8 ranks with / between them, and has {}", ranks.len()));
        }
        let mut pieces = Vec::new();
        for (rank, text) in ranks.into_iter().rev().enumerate() {
            let mut file = 0;
            for letter in text.chars() {
                if let Some(empty @ 1..=8) = letter.to_digit(10) {
                    file += empty as usize;
                    continue;
                }
                let piece = Piece::try_from(letter.to_ascii_lowercase()).map_err(|_| {
                    format!("{letter:?} on rank {} is none of KQRBNP, kqrbnp and 1 to 8", rank + 1)
                })?;
                let colour = if letter.is_uppercase() { Color::White } else { Color::Black };
                pieces.extend(Square::try_index(8 * rank + file).map(|at| (at, colour, piece)));
                file += 1;
            }
            if file != 8 {
                return Err(format!("rank {} has {file} squares, and needs 8", rank + 1));
            }
        }
        let side = |field: &str| {
            field
                .to_lowercase()
                .parse()
                .map_err(|_| format!("the side to move is w or b, not {field:?}"))
        };
        Ok(Self { pieces, stated_side: fields.next().map(side).transpose()? })
    }

    /// Takes the piece off `start`, and returns its colour.
    fn lift(&mut self, start: BitBoard) -> Option<Color> {
        let index = self.pieces.iter().position(|&(square, ..)| start.has(square))?;
        Some(self.pieces.swap_remove(index).1)
    }

    /// Where none is stated, white moves against a board of black pieces.
    fn side_to_move(&self) -> Option<Color> {
        let is_all_black = self.pieces.iter().all(|&(_, colour, _)| colour == Color::Black);
        self.stated_side.or(is_all_black.then_some(Color::White))
    }

    fn occupied(&self) -> BitBoard {
        self.pieces.iter().map(|&(square, ..)| square).collect()
    }

    fn attacked_by(&self, side: Color) -> BitBoard {
        let rook = |square| cozy_chess::get_rook_moves(square, self.occupied());
        let bishop = |square| cozy_chess::get_bishop_moves(square, self.occupied());
        let attacks = |&(square, _, piece): &(Square, Color, Piece)| match piece {
            Piece::Pawn => cozy_chess::get_pawn_attacks(square, side),
            Piece::Knight => cozy_chess::get_knight_moves(square),
            Piece::Bishop => bishop(square),
            Piece::Rook => rook(square),
            Piece::Queen => rook(square) | bishop(square),
            Piece::King => cozy_chess::get_king_moves(square),
        };
        self.pieces.iter().filter(|&&(_, colour, _)| colour == side).flat_map(attacks).collect()
    }
}
