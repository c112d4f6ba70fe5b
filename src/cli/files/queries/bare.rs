//! Queries with no header: a start and a target, after the board unless the command line gave that.

use std::sync::Arc;

use super::query::{Given, Query, Setting};
use crate::cli::{
    failure::{Failure, Result},
    files::{
        text::row::{Row, quoted},
        titles,
    },
    notation,
    notation::TypedSquare,
    terms::{self, Term},
    words,
};

pub(super) fn query(text: &str, given: &Given) -> Result<Query> {
    let wanted = 2 - usize::from(given.target.is_some());
    let unreadable = |what: &str, example: &str| {
        let (squares, example) = match wanted {
            1 => ("one square", format!("{example}e2, or its numbers")),
            _ => ("two squares", format!("{example}e2 e4, or their numbers")),
        };
        let quoted = quoted(text);
        Failure::bad_input(format!("can't read {quoted} as {what}{squares}; write {example}"))
    };
    let own = without_number(text, given.board.is_some());
    let (sides, squares) = match &given.board {
        Some(sides) => {
            let dimensions = match sides.len() {
                0 => (terms::tokens(own).count() / wanted).max(2),
                dimensions => dimensions,
            };
            let squares = TypedSquare::parse_run(own, sides, dimensions).ok();
            (
                Arc::clone(sides),
                squares.filter(|all| all.len() == wanted).ok_or_else(|| unreadable("", ""))?,
            )
        }
        None => {
            let read = |words: &[String]| {
                let (sides, rest) = words::board(words).ok()?;
                let squares = words::squares(rest, &sides, wanted, "").ok()?;
                (squares.len() == wanted).then(|| (Arc::new(sides), squares))
            };
            read(&words::of_line(own, usize::MAX))
                .ok_or_else(|| unreadable("a board and ", "8x8 "))?
        }
    };
    let mut ends = squares.into_iter().chain(given.target.clone());
    let ends = ends.next().zip(ends.next()).ok_or_else(|| unreadable("", ""))?;
    Ok(Query { setting: Setting::on(sides), ends: ends.into() })
}

/// A line without the `1.`, `1)` or `Case 1:` that numbers it.
fn without_number(text: &str, has_board: bool) -> &str {
    let after_word = text.trim_start().trim_start_matches(char::is_alphabetic).strip_prefix(' ');
    let number = after_word.unwrap_or(text).trim_start().trim_start_matches('#');
    let after_digits = number.trim_start_matches(|letter: char| letter.is_ascii_digit());
    // Without a board, `8:` may be that.
    let colon = (has_board || after_word.is_some()).then_some(": ");
    let rest =
        [". ", ") "].into_iter().chain(colon).find_map(|mark| after_digits.strip_prefix(mark));
    // NumPy writes each of its numbers as `1.`.
    rest.filter(|rest| after_digits.len() < number.len() && !rest.contains(['.', ':']))
        .unwrap_or(text)
}

/// Whether a title has a name for each cell of a query, whose order must then not be guessed.
pub(super) fn names_columns(title: &Row, query: &Row) -> bool {
    let counts = |row: &Row| {
        [row.text.split([',', ';', '\t', '|']).count(), row.text.split_whitespace().count()]
    };
    counts(title).into_iter().zip(counts(query)).any(|(names, cells)| names == cells && cells > 2)
}

/// The number of queries, as a contest's file starts with it.
pub(super) fn count(row: &Row) -> Option<i64> {
    notation::integer(row.text.trim_matches([',', ';', '\t', '"', ' ']))
}

/// Whether a row has a board and nothing else.
pub(super) fn is_board(row: &Row) -> bool {
    matches!(&words::of_line(&row.text, usize::MAX)[..], [word] if notation::board(word).is_ok())
}

/// A line with a chess square in it may be a query with a slip, whose answer would go missing.
pub(super) fn is_title(row: &Row, given: &Given) -> bool {
    let sides = given.board.as_deref().map_or(&[][..], Vec::as_slice);
    let record = (2 - usize::from(given.target.is_some())) * sides.len().max(2);
    let files = sides.get(1).copied().unwrap_or(26);
    let is_square = |term: &Term<'_>| matches!(term, Term::Square([_, file]) if *file <= files);
    let weight = |token: &str| match &terms::terms(token, files)[..] {
        terms if terms.iter().any(is_square) => Some(record),
        terms => terms.iter().all(|term| term.number().is_some()).then_some(terms.len()),
    };
    // Words alone are no query, however many they are.
    let has_digits = row.text.contains(|letter: char| letter.is_ascii_digit());
    row.is_text()
        && titles::is_title(&row.text, if has_digits { record } else { usize::MAX }, weight)
}
