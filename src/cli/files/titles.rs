//! The words, sizes and borders that stand around a file's records.

use std::ops::Range;

use super::syntax::BARS;
use crate::cli::{notation, terms, words};

/// The rows that are left when the titles at the start and the end are skipped.
pub(super) fn between<T>(rows: &[T], is_title: impl Fn(&T) -> bool) -> Range<usize> {
    let start = rows.iter().take_while(|row| is_title(row)).count();
    start..rows.len() - rows[start..].iter().rev().take_while(|row| is_title(row)).count()
}

/// Whether a line is words and holds no record, not even one with a slip in it. A record has `record`
/// values. `weight` says how many a token is, where that is not one for a number and none for a word.
pub(super) fn is_title(text: &str, record: usize, weight: impl Fn(&str) -> Option<usize>) -> bool {
    // A timing by itself.
    if text.trim().parse::<f64>().is_ok_and(|time| time.fract() > 0.0) {
        return record > 1 && weight(text.trim()).is_none();
    }
    let (mut words, mut values) = (Vec::new(), 0_usize);
    for piece in text.split(|letter: char| letter.is_whitespace() || ",;|".contains(letter)) {
        if is_date(piece) {
            words.push(piece);
            continue;
        }
        for token in terms::tokens(piece) {
            match weight(token).or(is_any_value(token).then_some(1)) {
                Some(own) => values = values.saturating_add(own),
                None => words.extend(token.contains(char::is_alphanumeric).then_some(token)),
            }
        }
        if values >= record || (words.is_empty() && values > 1) {
            return false;
        }
    }
    if text.contains([':', '=']) {
        return !words.is_empty() && values <= 2 * words.len();
    }
    let has_cells = values > 0 && !text.contains(' ') && text.contains([',', ';', '\t', '|']);
    let is_sentence = || {
        let distinct: foldhash::HashSet<_> = words.iter().collect();
        distinct.len() == words.len().max(3)
            && words.iter().any(|word| word.chars().count() > 2)
            && values <= 1
    };
    !words.is_empty()
        && values <= words.len()
        && !has_cells
        && (words.len() + values != record || is_sentence())
}

/// A number, or what programs write in place of one.
fn is_any_value(token: &str) -> bool {
    token.parse::<f64>().is_ok()
        || ["null", "none", "na", "n/a"].iter().any(|missing| token.eq_ignore_ascii_case(missing))
        || is_bad_cell(token)
}

/// As a spreadsheet writes `#N/A` and `#REF!`.
pub(super) fn is_bad_cell(token: &str) -> bool {
    token.starts_with('#') && token.contains(['/', '!', '?']) && !token.contains(char::is_lowercase)
}

/// A date, or a time on a clock.
fn is_date(word: &str) -> bool {
    let word = word.trim_matches(|letter: char| !letter.is_ascii_digit());
    let parts = || word.split(['-', '/', '.']);
    word.bytes().all(|letter| b"0123456789-/.:T+".contains(&letter))
        && (word.split(':').nth(1).is_some_and(|minutes| minutes.len() > 1)
            || parts().count() == 3 && parts().filter(|part| part.len() == 4).count() == 1)
}

/// A line that only draws a border. Dashes that all stand alone are cells.
pub(super) fn is_rule(text: &str) -> bool {
    let is_bar = |letter: char| BARS.contains(&letter) || letter == ':';
    let draws = |letter: char| "-=+_".contains(letter) || ('─'..='╿').contains(&letter);
    text.chars().all(|letter| draws(letter) || is_bar(letter) || letter.is_whitespace())
        && text.contains(|letter| draws(letter) && !is_bar(letter))
        && text.split_whitespace().any(|word| word.chars().count() > 1)
}

/// The size that a line gives, with nothing else: `8`, `8 10` or `8 x 10`.
pub(super) fn size(text: &str) -> Option<[i64; 2]> {
    let words = words::of_line(text.trim_start_matches('#'), 4);
    let size: [i64; 2] = notation::board(&words.join("x")).ok()?.try_into().ok()?;
    (size.iter().all(|&side| side > 0) && !words[0].starts_with('0')).then_some(size)
}

/// A size among words, as in `Board: 8 x 10`.
pub(super) fn size_among_words(text: &str) -> Option<[i64; 2]> {
    let words = words::of_line(text, 40);
    // Not as in `a 2x1 leaper`.
    let is_of_board = |next: &String| {
        let nouns = ["board", "chess", "grid", "map", "maze", "tour", "knight"];
        nouns.iter().any(|noun| next.to_lowercase().starts_with(noun))
    };
    let is_size = |&(at, word): &(usize, &String)| {
        word.contains(['x', 'X', '×', '*', 'y']) && words.get(at + 1).is_none_or(is_of_board)
    };
    let is_word = |word: &String| word.len() > 2 && word.starts_with(char::is_alphabetic);
    words.iter().any(|word| is_word(word) && !is_any_value(word)).then_some(())?;
    words.iter().enumerate().filter(is_size).find_map(|(_, word)| size(word.trim_end_matches('.')))
}

pub(super) fn stated_size(text: &str) -> Option<[i64; 2]> {
    size(text).or_else(|| size_among_words(text))
}
