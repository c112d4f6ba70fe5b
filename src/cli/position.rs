//! A position of chess, or of a game like it, as a board with obstacles.

use clap::Args;
use cozy_chess::{BitBoard, Color, Piece, Square};
use knight_solver::proto;

use super::{
    failure::{Failure, Result},
    notation::{self, Point},
    output,
    puzzle::Puzzle,
};

const CHESS_SIDES: [i64; 2] = [8, 8];
const SHOGI_KNIGHT: &str = "shogi-knight";

#[derive(Args, Debug)]
#[command(next_help_heading = "Chess position")]
pub(crate) struct PositionArgs {
    /// A position on any rectangle in place of the board, in quotes. Occupied squares are blocked, except the start and the target
    #[arg(long, conflicts_with = "map")]
    fen: Option<String>,
    /// Also block the squares that the other side attacks, in chess
    #[arg(long, requires = "fen")]
    safe: bool,
}

impl PositionArgs {
    pub(crate) fn read(&self) -> Result<Option<Position>> {
        let position = self.fen.as_deref().map(|fen| Position::parse(fen, self.safe)).transpose();
        position.map_err(|cause| Failure::bad_input(format!("can't read the FEN: {cause}")))
    }
}

/// Unlike a chess library's board, it need not be legal, nor have kings.
pub(crate) struct Position {
    pub(crate) sides: [i64; 2],
    /// The first player's have capital letters.
    pieces: Vec<(Point, char)>,
    stated_side: Option<Color>,
    is_safe: bool,
}

fn colour(letter: char) -> Color {
    if letter.is_lowercase() { Color::Black } else { Color::White }
}

/// A rank's width, and its letters with their files. A count of empty squares has up to `digits` digits.
fn read_rank(text: &str, digits: usize) -> Option<(i64, Vec<(i64, char)>)> {
    let (mut width, mut letters, mut rest) = (0_i64, Vec::new(), text);
    while let Some(letter) = rest.chars().next() {
        let count = &rest[..rest.bytes().take(digits).take_while(u8::is_ascii_digit).count()];
        match letter {
            '1'..='9' => width = width.checked_add(count.parse().ok()?)?,
            // These mark a promoted piece.
            '+' | '~' => {}
            // A star is a wall.
            _ if letter.is_alphabetic() || letter == '*' => {
                width = width.checked_add(1)?;
                letters.push((width, letter));
            }
            _ => return None,
        }
        rest = &rest[count.len().max(letter.len_utf8())..];
    }
    Some((width, letters))
}

impl Position {
    pub(super) fn parse(fen: &str, is_safe: bool) -> Result<Self, String> {
        // An address has underscores for the spaces.
        let parts = |letter: char| letter.is_whitespace() || "_\"'“”‘’".contains(letter);
        let mut fields = fen
            .split(parts)
            .filter(|field| !field.is_empty())
            .skip_while(|field| !field.contains('/'));
        // Pieces in hand may follow in brackets.
        let board = fields
            .next()
            .and_then(|field| field.split('[').next())
            .ok_or("it needs / between its ranks")?;
        let ranks = board.trim_end_matches('/').rsplit('/');
        // Some programs write a 1 for each empty square, but on a large board `11` is eleven.
        let mut widths = ranks.clone().map(|rank| read_rank(rank, 1).map(|(width, _)| width));
        let width =
            widths.next().flatten().filter(|&first| widths.all(|width| width == Some(first)));
        let has_only_ones =
            board.contains("111") && !board.contains(|letter| ('2'..='9').contains(&letter));
        let digits =
            if width.is_some_and(|width| width == 8 || has_only_ones) { 1 } else { usize::MAX };
        let mut sides = [0, 0];
        let mut pieces = Vec::new();
        for (text, rank) in ranks.zip(1..) {
            let (width, letters) = read_rank(text, digits)
                .filter(|&(width, _)| width > 0)
                .ok_or_else(|| format!("rank {rank} is {text:?}; write letters for pieces and numbers for empty squares"))?;
            if rank > 1 && width != sides[1] {
                return Err(format!(
                    "rank {} has {} squares, and rank {rank} has {width}",
                    rank - 1,
                    sides[1]
                ));
            }
            sides = [rank, width];
            pieces.extend(letters.into_iter().map(|(file, letter)| (vec![rank, file], letter)));
        }
        if sides[1] == 8 && sides[0] != 8 {
            output::remark(format_args!("the FEN has {} ranks, and a chessboard 8", sides[0]));
        }
        let side = |field: &str| match &*field.to_lowercase() {
            // Red moves first in xiangqi.
            "w" | "r" => Ok(Color::White),
            "b" => Ok(Color::Black),
            _ => Err(format!("the side to move is w or b, not {field:?}")),
        };
        Ok(Self { sides, pieces, stated_side: fields.next().map(side).transpose()?, is_safe })
    }

    /// Adds the position's obstacles to a puzzle that has its ends.
    pub(crate) fn block(mut self, puzzle: &mut Puzzle) -> Result<()> {
        let on_start =
            self.pieces.extract_if(.., |(square, _)| Some(&*square) == puzzle.start.as_ref());
        let mover = on_start.last().map(|(_, letter)| colour(letter));
        self.turn(&mut puzzle.piece, mover)?;
        let mut blocked: Vec<_> = self.pieces.iter().map(|(square, _)| square.clone()).collect();
        blocked.retain(|square| Some(square) != puzzle.target.as_ref());
        if self.is_safe {
            if passes_over_squares(&puzzle.piece) {
                return Err(Failure::bad_input(
                    "--safe is for pieces that jump: an attacked square would stop this one from passing over it",
                ));
            }
            let mut attacked = self.attacked(mover)?;
            attacked.retain(|square| Some(square) != puzzle.start.as_ref());
            if puzzle.target.as_ref().is_some_and(|target| attacked.contains(target)) {
                output::remark("the other side attacks the target, so --safe blocks it");
            }
            blocked.extend(attacked);
        }
        blocked.sort_unstable();
        blocked.dedup();
        puzzle.board.blocked.extend(blocked.iter().map(|square| notation::square_message(square)));
        Ok(())
    }

    /// Turns a piece that only goes forward round, if it is the second player's.
    fn turn(&self, piece: &mut proto::Piece, mover: Option<Color>) -> Result<()> {
        let (name, weight) = piece.name.split_once('*').unwrap_or((&piece.name, "1"));
        let weight = weight.parse::<u32>();
        let is_forward = piece.leaps.is_empty()
            && weight.is_ok()
            && ["", SHOGI_KNIGHT].contains(&name)
            && piece.moves.iter().all(|one| one.offset[0] > 0);
        if is_forward && mover.is_none() && self.stated_side.is_some() && self.sides != CHESS_SIDES
        {
            return Err(Failure::bad_input(
                "the piece goes forward only, and b is the first player in shogi and the second elsewhere; put the piece on the start",
            ));
        }
        if is_forward && mover.or(self.stated_side) == Some(Color::Black) {
            if !std::mem::take(&mut piece.name).is_empty() {
                piece.moves.extend([-1, 1].map(|files| proto::Move {
                    offset: vec![2, files],
                    over: Vec::new(),
                    weight: weight.clone().unwrap_or(1),
                }));
            }
            let legs =
                piece.moves.iter_mut().flat_map(|one| one.offset.iter_mut().chain(&mut one.over));
            legs.for_each(|leg| *leg = leg.saturating_neg());
            output::remark("the piece is the second player's, so it goes down the board");
        }
        Ok(())
    }

    /// By the side that the `mover` is not on.
    fn attacked(&self, mover: Option<Color>) -> Result<Vec<Point>> {
        let only_chess =
            |cause| Failure::bad_input(format!("--safe knows only chess, and {cause}"));
        if self.sides != CHESS_SIDES {
            return Err(only_chess(format!("this board is {}", notation::board_text(&self.sides))));
        }
        // Where no side is stated, white moves against a board of black pieces.
        let is_all_black = self.pieces.iter().all(|&(_, letter)| colour(letter) == Color::Black);
        let mover = mover
            .or(self.stated_side)
            .or(is_all_black.then_some(Color::White))
            .ok_or_else(|| {
                Failure::bad_input(
                    "--safe needs to know whose move it is; end the --fen with w or b",
                )
            })?;
        let square = |point: &Point| Square::index((8 * (point[0] - 1) + point[1] - 1) as usize);
        let occupied = self.pieces.iter().map(|(point, _)| square(point)).collect();
        let mut attacked = BitBoard::EMPTY;
        for (point, letter) in
            self.pieces.iter().filter(|&&(_, letter)| letter != '*' && colour(letter) != mover)
        {
            let piece = Piece::try_from(letter.to_ascii_lowercase()).map_err(|_| {
                only_chess(format!("{letter:?} on rank {} is none of its pieces", point[0]))
            })?;
            let square = square(point);
            let rook = cozy_chess::get_rook_moves(square, occupied);
            let bishop = cozy_chess::get_bishop_moves(square, occupied);
            attacked |= match piece {
                Piece::Pawn => cozy_chess::get_pawn_attacks(square, !mover),
                Piece::Knight => cozy_chess::get_knight_moves(square),
                Piece::Bishop => bishop,
                Piece::Rook => rook,
                Piece::Queen => rook | bishop,
                Piece::King => cozy_chess::get_king_moves(square),
            };
        }
        Ok(attacked
            .into_iter()
            .map(|square| notation::square_at(&CHESS_SIDES, square as usize))
            .collect())
    }
}

fn passes_over_squares(piece: &proto::Piece) -> bool {
    piece.moves.iter().any(|one| !one.over.is_empty())
        || piece
            .name
            .split('+')
            .any(|name| !name.starts_with(SHOGI_KNIGHT) && !notation::names_only_leaps(name))
}
