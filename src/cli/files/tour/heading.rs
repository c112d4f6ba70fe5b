//! The heading that `knight tour` prints above a tour, and `knight verify` reads.

use std::io::{self, Write};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::cli::{
    failure::{Failure, Result},
    files::{
        notes::Notes,
        text::row::{Form, Row, quoted},
    },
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
    /// Whether it is as `knight tour` prints it, so that its numbers count as it says.
    pub(super) is_own: bool,
    /// Whether JSON has said all that bears on the verdict, so that no more can follow the squares.
    pub(super) is_whole: bool,
    /// Whether JSON has a start beside its list, which may then lack it.
    pub(super) names_a_start: bool,
    pub(super) notes: Notes,
}

/// The members beside a tour in JSON.
#[derive(Deserialize)]
struct Members {
    #[serde(alias = "size", alias = "n")]
    board: Option<Value>,
    rows: Option<i64>,
    #[serde(alias = "columns")]
    cols: Option<i64>,
    piece: Option<String>,
    reachable_only: Option<bool>,
    zero_based: Option<bool>,
    #[serde(
        alias = "obstacles",
        alias = "walls",
        alias = "holes",
        alias = "forbidden",
        alias = "blocked_squares"
    )]
    blocked: Option<Vec<Point>>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl Heading {
    pub(crate) fn of(puzzle: &Puzzle, reachable_only: bool) -> Self {
        Self {
            board: Some(puzzle.sides.clone()),
            piece: Some(notation::piece_text(&puzzle.piece)),
            reachable_only,
            zero_based: puzzle.numbers == Style::Numbers { first: 0 },
            blocked: puzzle.blocked().map(|square| puzzle.numbers.shifted(&square)).collect(),
            ..Default::default()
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

    /// Reads the rows that are a heading, and takes them out.
    pub(super) fn take_from(&mut self, rows: &mut Vec<Row>) -> Result<()> {
        let is_heading = |row: &mut Row| {
            matches!(row.form, Form::Members(_)) || row.text.trim_start().starts_with("# board=")
        };
        for row in rows.extract_if(.., is_heading) {
            let read = match &row.form {
                Form::Members(members) => self.add_members(members),
                _ => Self::parse(&row.text).map(|heading| *self = heading),
            };
            read.map_err(|failure| row.fault(failure))?;
        }
        Ok(())
    }

    fn add_members(&mut self, members: &Map<String, Value>) -> Result<()> {
        let Members { board, rows, cols, piece, reachable_only, zero_based, blocked, others } =
            Members::deserialize(members).map_err(|error| {
                Failure::bad_input(format!("can't read the JSON as a tour: {error}"))
            })?;
        let board =
            board.map(|board| match (board.as_str(), board.get("rows").zip(board.get("cols"))) {
                (Some(text), _) => notation::board(text),
                (_, Some((rows, cols))) => notation::board(&format!("{rows}x{cols}")),
                _ => notation::listed_board(&board.to_string()),
            });
        let side = |key| others.get(key).and_then(Value::as_i64);
        let sides = rows
            .zip(cols)
            .or(side("height").zip(side("width")))
            .map(|(rows, cols)| vec![rows, cols]);
        self.board = board.transpose()?.or(sides).or(self.board.take());
        self.is_own |= zero_based.is_some();
        self.is_whole = piece.is_some() && reachable_only.is_some() && blocked.is_some();
        self.piece = piece.or(self.piece.take());
        self.reachable_only |= reachable_only == Some(true);
        self.zero_based |= zero_based == Some(true);
        self.blocked.extend(blocked.unwrap_or_default());
        self.names_a_start |= others.contains_key("start") || others.contains_key("from");
        for key in others.keys().filter(|key| {
            !["verdict", "method", "length", "height", "width"].contains(&key.as_str())
        }) {
            self.notes.add(format!("ignored the key {}", quoted(key)));
        }
        Ok(())
    }

    fn parse(text: &str) -> Result<Self> {
        let mut heading = Self { is_own: true, ..Default::default() };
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
