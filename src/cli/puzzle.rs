//! What a command asks about, and the notation to answer it in.

use knight_solver::proto;
use prost::Message;
use tonic::Status;

use super::{
    failure::{Failure, Result},
    notation,
    notation::{Point, Sides, Style, TypedSquare},
};

/// A board and piece, with squares counting from 1.
#[derive(Clone, Debug)]
pub(crate) struct Puzzle {
    pub(crate) sides: Sides,
    pub(crate) board: proto::Board,
    pub(crate) piece: proto::Piece,
    pub(crate) start: Option<Point>,
    pub(crate) target: Option<Point>,
    /// How the user writes squares, and how they count when written as numbers.
    pub(crate) style: Style,
    pub(crate) numbers: Style,
}

impl Puzzle {
    pub(crate) fn place(&self, role: &str, square: TypedSquare) -> Result<Point> {
        square.on_board(role, &self.sides, self.numbers)
    }

    pub(crate) fn place_all(&self, role: &str, squares: Vec<TypedSquare>) -> Result<Vec<Point>> {
        squares.into_iter().map(|square| self.place(role, square)).collect()
    }

    pub(crate) fn block(&mut self, squares: impl IntoIterator<Item = TypedSquare>) -> Result<()> {
        for square in squares {
            let square = self.place("blocked square", square)?;
            self.board.blocked.push(notation::square_message(&square));
        }
        Ok(())
    }

    pub(crate) fn blocked(&self) -> impl Iterator<Item = Point> {
        let mask = &self.board.blocked_mask;
        let masked = (0..8 * mask.len()).filter(|index| mask[index / 8] >> (index % 8) & 1 == 1);
        let masked = masked.map(|index| notation::square_at(&self.sides, index));
        self.board.blocked.iter().map(notation::point).chain(masked)
    }

    /// Whether any move may cost something else than 1.
    pub(crate) fn has_costs(&self) -> bool {
        let proto::Board { costs, changed_costs, .. } = &self.board;
        !costs.is_empty()
            || !changed_costs.is_empty()
            || notation::piece_text(&self.piece).contains('*')
    }

    pub(crate) fn board(&self) -> Option<proto::Board> {
        Some(self.board.clone())
    }

    pub(crate) fn piece(&self) -> Option<proto::Piece> {
        Some(self.piece.clone())
    }

    pub(crate) fn start(&self) -> Option<proto::Square> {
        self.start.as_deref().map(notation::square_message)
    }

    pub(crate) fn target(&self) -> Option<proto::Square> {
        self.target.as_deref().map(notation::square_message)
    }

    pub(crate) fn with_start(self) -> Result<Self> {
        if self.start.is_none() {
            Err(Failure::bad_input("give a start square, such as a1 or 1,1"))
        } else {
            Ok(self)
        }
    }

    pub(crate) fn with_both_ends(self) -> Result<Self> {
        let puzzle = self.with_start()?;
        if puzzle.target.is_none() {
            Err(Failure::bad_input("give a target square after the start"))
        } else {
            Ok(puzzle)
        }
    }

    /// The server's complaint, with its squares written the user's way.
    pub(crate) fn failure(&self, status: Status) -> Failure {
        let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
        let detail = details.iter().find(|detail| detail.type_url.ends_with("/knight.v1.Sentence"));
        let sentence = detail.and_then(|detail| proto::Sentence::decode(&detail.value[..]).ok());
        let failure = Failure::from(status);
        Failure { message: self.style.retell(&failure.message, sentence.as_ref()), ..failure }
    }

    /// The same for one query of a stream.
    pub(crate) fn query_failure(&self, error: &proto::QueryError) -> Failure {
        let message = self.style.retell(&error.message, error.sentence.as_deref());
        Status::new(error.code.into(), message).into()
    }
}
