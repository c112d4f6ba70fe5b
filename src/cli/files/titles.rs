//! The words, sizes and borders that stand around what a file is about.

use super::text::row::Row;
use crate::cli::{
    notation,
    terms::{self, Term},
    words,
};

/// What was left out in reading a file, for standard error.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    lines: Vec<String>,
    /// About labels and borders, which `knight tour` prints too.
    pub(super) frame: Vec<&'static str>,
}

impl Notes {
    pub(crate) fn add(&mut self, note: impl Into<String>) {
        const MOST: usize = 20;
        match self.lines.len() {
            ..MOST => self.lines.push(note.into()),
            MOST => self.lines.push("skipped more lines".into()),
            _ => {}
        }
    }

    pub(super) fn skip(&mut self, row: &Row) {
        self.add(skipped(row));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(String::as_str).chain(self.frame.iter().copied())
    }
}

pub(super) fn skipped(row: &Row) -> String {
    format!("skipped line {}: {}", row.line, row.quoted())
}

/// Plainly a word, and no square or number with a slip in it.
pub(super) fn is_word(token: &str) -> bool {
    token.chars().take_while(|letter| letter.is_alphabetic()).count() >= 3
}

/// Whether a line is words, as opposed to squares with a note or a slip.
pub(super) fn is_words(text: &str, terms: &[Term<'_>]) -> bool {
    let words = terms.iter().filter_map(Term::word);
    let count = words.clone().count();
    let data = terms.len() - count;
    match terms {
        _ if has_date(text) => true,
        [Term::Square(_), ..] | [Term::Number(_), Term::Number(_) | Term::Square(_), ..] => false,
        // As in "12 ms" and "Round 1".
        [Term::Number(_), Term::Word(word)] | [Term::Word(word), Term::Number(_)] => {
            is_word(word) || ["ms", "s", "µs", "us", "ns"].contains(word) || text.contains('=')
        }
        _ => words.into_iter().any(is_word) && count > data,
    }
}

/// A date, or a time on a clock.
pub(super) fn has_date(text: &str) -> bool {
    text.contains(['-', '/', '.', ':'])
        && text.split_whitespace().any(|word| is_date(word) || is_time(word))
}

fn is_time(word: &str) -> bool {
    let mut parts = word.split(':');
    parts.clone().count() == 3
        && word.contains(":00")
        && parts.all(|part| part.parse::<f64>().is_ok())
}

fn is_date(word: &str) -> bool {
    let word = word.trim_matches(|letter: char| !letter.is_ascii_digit());
    let parts: Vec<_> =
        word.split('T').take(1).flat_map(|day| day.split(['-', '/', '.'])).take(4).collect();
    parts.len() == 3
        && parts.iter().all(|part| part.parse::<u16>().is_ok())
        && parts.iter().filter(|part| part.len() == 4).count() == 1
}

/// A line that only draws a border.
pub(super) fn is_rule(text: &str) -> bool {
    let draws = |letter: char| "-=+_".contains(letter) || ('─'..='╿').contains(&letter);
    let is_spaced = |token: &str| token == "-" || token == "_";
    let mut tokens = terms::tokens(text).peekable();
    tokens.peek().is_some()
        && tokens.clone().all(|token| token.chars().all(draws))
        && (text.contains('|') || !tokens.all(is_spaced))
}

/// The size that a line gives, with nothing else: `8`, `8 10` or `8 x 10`.
pub(super) fn size(text: &str) -> Option<[i64; 2]> {
    let words = words::of_line(text.trim_start_matches('#'), 4);
    notation::board(&words.join("x")).ok()?.try_into().ok()
}

/// A size among words, as in `Board: 8 x 10`.
pub(super) fn size_among_words(text: &str) -> Option<[i64; 2]> {
    let words = words::of_line(text, 40);
    // Not as in `a 2x1 leaper`.
    let is_of_board = |next: &String| {
        ["board", "chess", "grid", "map", "maze", "tour", "knight"]
            .iter()
            .any(|noun| next.to_lowercase().starts_with(noun))
    };
    let is_size = |&(at, word): &(usize, &String)| {
        word.contains(['x', 'X', '×', '*', 'y']) && words.get(at + 1).is_none_or(is_of_board)
    };
    words.iter().enumerate().filter(is_size).find_map(|(_, word)| size(word.trim_end_matches('.')))
}

/// The names of a column or a key with obstacles.
pub(super) const BLOCKED: [&str; 8] = [
    "blocked",
    "obstacles",
    "obstacle",
    "walls",
    "holes",
    "forbidden",
    "blockedsquares",
    "blockedcells",
];

/// Whether these names, in lower case, have the column before the row.
pub(super) fn is_column_first(names: &[String]) -> bool {
    let place = |word: &str, letter: &str| {
        names.iter().position(|name| name.contains(word) || name == letter)
    };
    matches!((place("col", "c"), place("row", "r")), (Some(col), Some(row)) if col < row)
}

/// The same for the end of a move before its start.
pub(super) fn is_target_first(names: &[String]) -> bool {
    let place = |words: &[&str]| {
        names.iter().position(|name| words.iter().any(|word| name.starts_with(word)))
    };
    matches!((place(&["to", "end", "target", "dest"]), place(&["from", "start", "source"])), (Some(end), Some(start)) if end < start)
}
