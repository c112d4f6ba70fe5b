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

fn words_of(text: &str) -> Vec<String> {
    notation::rejoined(&terms::tokens(text).map(String::from).collect::<Vec<_>>())
}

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
    let own = without_number(text);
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
            read(&words_of(own)).ok_or_else(|| unreadable("a board and ", "8x8 "))?
        }
    };
    let mut ends = squares.into_iter().chain(given.target.clone());
    let ends = ends.next().zip(ends.next()).ok_or_else(|| unreadable("", ""))?;
    Ok(Query { setting: Setting::on(sides), ends: ends.into() })
}

/// A line without the `1.` or `1)` that numbers it.
fn without_number(text: &str) -> &str {
    let after_digits = text.trim_start().trim_start_matches(|letter: char| letter.is_ascii_digit());
    let rest = after_digits.strip_prefix(". ").or_else(|| after_digits.strip_prefix(") "));
    // NumPy writes each of its numbers as `1.`.
    rest.filter(|rest| !rest.contains('.')).unwrap_or(text)
}

/// The number of queries, as a contest's file starts with it.
pub(super) fn count(row: &Row) -> Option<i64> {
    notation::integer(row.text.trim_matches([',', ';', '\t', '"', ' ']))
}

/// Whether a row has a board and nothing else.
pub(super) fn is_board(row: &Row) -> bool {
    matches!(&words_of(&row.text)[..], [word] if notation::board(word).is_ok())
}

/// Words with no query among them, so that no answer goes missing if they are skipped.
pub(super) fn is_title(row: &Row, given: &Given) -> bool {
    let sides = given.board.as_deref().map_or(&[][..], Vec::as_slice);
    let terms =
        terms::terms(&row.text, if sides.is_empty() { terms::SHORT_FILES } else { sides[1] });
    let wanted = (2 - usize::from(given.target.is_some())) * sides.len().max(2);
    let weight: usize = terms.iter().map(Term::weight).sum();
    let is_missing =
        |word: &str| ["null", "none", "nan", "na", "#n/a"].contains(&word.to_lowercase().as_str());
    let is_names = weight == 0
        && terms.len() > 1
        && !row.text.contains(|letter: char| letter.is_ascii_digit() || letter == '#');
    (is_names || titles::is_words(&row.text, &terms))
        && (weight < wanted || titles::has_date(&row.text))
        && !terms.first().and_then(Term::word).is_some_and(is_missing)
}
