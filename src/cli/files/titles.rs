//! The words, sizes and borders that stand around what a file is about.

use super::text::row::Row;
use crate::cli::{
    notation,
    terms::{self, Term},
};

/// What was left out in reading a file, for standard error.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes(Vec<String>);

impl Notes {
    pub(crate) fn add(&mut self, note: impl Into<String>) {
        const MOST: usize = 20;
        match self.0.len() {
            ..MOST => self.0.push(note.into()),
            MOST => self.0.push("skipped more lines".into()),
            _ => {}
        }
    }

    pub(super) fn skip(&mut self, row: &Row) {
        self.add(skipped(row));
    }

    /// Drops those about labels and the like.
    pub(super) fn keep_only_lines(&mut self) {
        self.0.retain(|note| !note.starts_with("skipped the"));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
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

pub(super) fn has_date(text: &str) -> bool {
    text.contains(['-', '/', '.']) && text.split_whitespace().any(is_date)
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
        && (text.contains("|-") || !tokens.all(is_spaced))
}

/// The size that a line gives, with nothing else: `8`, `8 10` or `8 x 10`.
pub(super) fn size(text: &str) -> Option<[i64; 2]> {
    let words: Vec<_> = terms::tokens(text).take(4).map(String::from).collect();
    let words = notation::rejoined(&words);
    notation::board(&words.join("x")).ok()?.try_into().ok()
}

/// The same, or one among words, as in `Board: 8 x 10`.
pub(super) fn size_among_words(text: &str) -> Option<[i64; 2]> {
    let words: Vec<_> = terms::tokens(text).take(40).map(String::from).collect();
    let words = notation::rejoined(&words);
    let mut sizes = words.iter().filter(|word| notation::integer(word).is_none());
    size(text).or_else(|| sizes.find_map(|word| size(word.trim_end_matches('.'))))
}
