//! The heading that `knight tour` prints above a tour, and `knight verify` reads.

use std::io::{self, Write};

use serde_json::Value;

use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::{Point, Sides, Style, TypedSquare},
    puzzle::Puzzle,
};

/// What a tour was asked for, which its checker needs too.
#[derive(Debug, Default)]
pub(crate) struct Heading {
    pub(super) board: Option<Sides>,
    pub(crate) piece: Option<String>,
    pub(crate) reachable_only: bool,
    pub(crate) zero_based: bool,
    /// Counting as the tour's numbers do.
    pub(super) blocked: Vec<Point>,
}

impl Heading {
    pub(crate) fn of(puzzle: &Puzzle, reachable_only: bool) -> Self {
        Self {
            board: Some(puzzle.sides.clone()),
            piece: Some(notation::piece_text(&puzzle.piece)),
            reachable_only,
            zero_based: puzzle.numbers == Style::Numbers { first: 0 },
            blocked: puzzle.blocked().map(|square| puzzle.numbers.shifted(&square)).collect(),
        }
    }

    pub(crate) fn print(&self, output: &mut impl Write, with_blocked: bool) -> io::Result<()> {
        let board = notation::board_text(self.board.as_deref().unwrap_or_default());
        write!(output, "# board={board} piece={}", self.piece.as_deref().unwrap_or_default())?;
        for (flag, is_set) in
            [("reachable-only", self.reachable_only), ("zero-based", self.zero_based)]
        {
            is_set.then(|| write!(output, " {flag}")).transpose()?;
        }
        for square in self.blocked.iter().filter(|_| with_blocked) {
            write!(output, " blocked={}", notation::joined(square, ","))?;
        }
        writeln!(output)
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        let mut heading = Self::default();
        for word in text.split_whitespace().skip(1) {
            match word.split_once('=').unwrap_or((word, "")) {
                ("board", board) => heading.board = Some(notation::board(board)?),
                ("piece", piece) => heading.piece = Some(piece.into()),
                ("blocked", square) => heading.blocked.push(TypedSquare::parse(square)?.numbers),
                ("reachable-only", _) => heading.reachable_only = true,
                ("zero-based", _) => heading.zero_based = true,
                _ => return Err(Failure::bad_input(format!("can't read {word:?} in the heading"))),
            }
        }
        Ok(heading)
    }

    pub(crate) fn add_to(self, json: &mut Value) {
        json["board"] = notation::board_text(&self.board.unwrap_or_default()).into();
        json["piece"] = self.piece.into();
        json["reachable_only"] = self.reachable_only.into();
        json["zero_based"] = self.zero_based.into();
        json["blocked"] = self.blocked.into();
    }
}
