//! How a grid's rows are parted into cells, which is chosen once for all of them.

use std::cell::RefCell;

use super::{
    legend::{self, Legend},
    text::cells::{Splitter, unquoted},
};

pub(super) const BARS: [char; 4] = ['|', '│', '┃', '║'];
/// With white space and bars, these count as gaps where a grid has no one separator.
const PUNCTUATION: &str = ",;:\"'[]{}()";

enum Separator {
    /// A semicolon, a tab or a comma. As between bars, a cell may be empty.
    Mark(RefCell<Splitter>),
    Bars,
    Gaps,
    /// A row is one run of letters.
    Nothing,
}

pub(super) struct Syntax<'a> {
    separator: Separator,
    /// A mark that it names is a square, and never syntax.
    legend: &'a Legend,
    is_ascii_gap: [bool; 128],
}

impl<'a> Syntax<'a> {
    /// Takes the first separator that at least half of the rows have, with no gap left in any cell.
    pub(super) fn choose(rows: &[&str], legend: &'a Legend) -> Self {
        let is_ascii_gap = std::array::from_fn(|code| {
            let letter = char::from(code as u8);
            (letter.is_whitespace() || letter == '|' || PUNCTUATION.contains(letter))
                && !legend.names(letter)
        });
        let mut syntax = Self { separator: Separator::Nothing, legend, is_ascii_gap };
        // Commas come late, since they may be decimal.
        let marks = [';', '\t', ','].into_iter().filter(|&mark| !legend.names(mark));
        let marks = marks.map(|mark| Separator::Mark(Splitter::new(mark).into()));
        let gaps = (!legend.names(' ')).then_some(Separator::Gaps);
        for separator in marks.chain([Separator::Bars]).chain(gaps) {
            syntax.separator = separator;
            let is_whole = |cell: &&str| {
                !cell.contains(|letter| syntax.is_gap(letter)) || legend::number(cell).is_some()
            };
            let parted = rows.iter().map(|row| syntax.cells(row));
            let parted = parted.filter(|cells| cells.len() > 1 && cells.iter().all(is_whole));
            if 2 * parted.count() >= rows.len() {
                return syntax;
            }
        }
        Self { separator: Separator::Nothing, ..syntax }
    }

    pub(super) fn has_separator(&self) -> bool {
        !matches!(self.separator, Separator::Nothing)
    }

    fn is_gap(&self, letter: char) -> bool {
        self.is_ascii_gap.get(letter as usize).copied().unwrap_or_else(|| {
            (letter.is_whitespace() || BARS.contains(&letter)) && !self.legend.names(letter)
        })
    }

    pub(super) fn cells<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let is_gap = |letter| self.is_gap(letter);
        let is_bar = |letter| BARS.contains(&letter) && is_gap(letter);
        let text = self.unwrapped(text);
        match &self.separator {
            Separator::Mark(splitter) => splitter.borrow_mut().split(text),
            Separator::Bars => {
                let text = text.trim();
                let text = text.strip_prefix(is_bar).unwrap_or(text);
                text.strip_suffix(is_bar).unwrap_or(text).split(is_bar).map(unquoted).collect()
            }
            Separator::Gaps => text.split(is_gap).filter(|cell| !cell.is_empty()).collect(),
            Separator::Nothing => vec![text.trim_matches(is_gap)],
        }
    }

    /// Whether a line of so many cells has them in groups, as `[0, 0], [0, 1]` and `0 0; 0 1` do.
    pub(super) fn may_be_several(&self, text: &str, cells: usize) -> bool {
        let groups =
            || text.matches('[').count().max(text.trim_end().split_terminator(';').count());
        matches!(self.separator, Separator::Gaps) && (2..cells).contains(&groups())
    }

    /// A row without the one pair of brackets, quotes or bars around it.
    fn unwrapped<'t>(&self, text: &'t str) -> &'t str {
        let trimmed = text.trim();
        let mut letters = trimmed.strip_suffix([',', ';']).unwrap_or(trimmed).chars();
        let Some((open, close)) = letters.next().zip(letters.next_back()) else { return text };
        let is_pair = matches!((open, close), ('[', ']') | ('(', ')') | ('{', '}'))
            || open == close && (BARS.contains(&open) || "\"'".contains(open));
        let inside = letters.as_str();
        if is_pair && self.is_gap(open) && !inside.contains([open, close]) { inside } else { text }
    }
}

/// A line's words, whatever parts them. Labels and sizes are often parted otherwise than the rows.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_gap = |c: char| c.is_whitespace() || BARS.contains(&c) || PUNCTUATION.contains(c);
    text.split(is_gap).filter(|word| !word.is_empty())
}
