//! What the cells of a map's row mean, and whether it is a row at all.

use super::{
    frame::Strip,
    legend::{Legend, Role},
    text::row::{Form, JOINT},
    titles,
};
use crate::cli::{
    failure::{Failure, Result},
    terms,
};

pub(super) struct Marks<'a> {
    pub(super) legend: &'a Legend,
    ascii: [Option<Role>; 128],
}

impl<'a> Marks<'a> {
    pub(super) fn new(legend: &'a Legend) -> Self {
        Self { legend, ascii: std::array::from_fn(|code| legend.role(code as u8 as char)) }
    }

    fn role(&self, letter: char) -> Option<Role> {
        self.ascii.get(letter as usize).copied().unwrap_or_else(|| self.legend.role(letter))
    }

    /// The squares of a cell, which has one for each letter unless it is a named word or a number.
    pub(super) fn squares(&self, cell: &str) -> impl Iterator<Item = (char, Option<Role>)> {
        let is_word = cell.len() > 1;
        let word = is_word.then(|| self.legend.named(cell)).flatten();
        // As a spreadsheet or NumPy writes a 0 or a 1.
        let number =
            (is_word && cell.len() < 32 && cell.contains(['.', '+'])).then(|| cell.parse::<f64>());
        let letters = match number {
            _ if word.is_some() => "",
            Some(Ok(0.0)) => "0",
            Some(Ok(1.0)) => "1",
            _ => cell,
        };
        let word = word.map(|role| (' ', Some(role)));
        word.into_iter().chain(letters.chars().map(|letter| (letter, self.role(letter))))
    }

    fn all(&self, row: &Strip<'_>) -> impl Iterator<Item = (char, Option<Role>)> {
        row.cells().flat_map(|cell| self.squares(cell))
    }

    /// Without its empty cells, and with them.
    pub(super) fn width(&self, row: &Strip<'_>) -> [usize; 2] {
        let marks = self.all(row).count();
        [marks, marks + row.cells().filter(|cell| cell.is_empty()).count()]
    }

    /// How many squares a cell is, if it is nothing else. `Test` is more likely a word.
    pub(super) fn count(&self, cell: &str) -> Option<usize> {
        let is_word = titles::is_word(cell) && cell.chars().all(char::is_alphabetic);
        (!is_word && self.squares(cell).all(|(_, role)| role.is_some()))
            .then(|| self.squares(cell).count())
    }

    pub(super) fn has_free(&self, rows: &[Strip<'_>]) -> bool {
        rows.iter().any(|row| self.all(row).any(|(_, role)| role == Some(Role::Free)))
    }

    pub(super) fn check(&self, row: &Strip<'_>) -> Result<()> {
        self.all(row)
            .try_for_each(|(letter, role)| role.map(drop).ok_or_else(|| unreadable(row, letter)))
    }

    fn has_named(&self, text: &str) -> bool {
        text.chars().any(|letter| self.legend.named_letter(letter).is_some())
    }

    /// A table's rule, which unlike `---` or `+++` can't be a wall of the map itself.
    pub(super) fn is_border(&self, text: &str) -> bool {
        let is_plain =
            text.trim().bytes().all(|letter| text.trim().starts_with(char::from(letter)));
        titles::is_rule(text) && !is_plain && !self.has_named(text)
    }

    /// Words or a size, as opposed to a row with a slip or unknown marks in it.
    pub(super) fn is_title(&self, row: &Strip<'_>, width: Option<[usize; 2]>) -> bool {
        let text = &row.row.text;
        if matches!(row.row.form, Form::Members(_)) {
            return true;
        }
        let is_odd = || {
            width.is_some_and(|width| {
                width.iter().zip(self.width(row)).all(|(usual, own)| *usual != own)
            })
        };
        if titles::is_rule(text) {
            return !self.has_named(text) && (width.is_none() || is_odd());
        }
        if row
            .column_labels()
            .is_some_and(|(len, _)| len > 2 || row.text.starts_with(['a', 'A', JOINT]))
        {
            return false;
        }
        if titles::size(text).is_some() && is_odd() {
            // A run of digits is more likely a row of the wrong length.
            return row.filled().count() > 1
                || self.check(row).is_err()
                || width.is_some_and(|[width, _]| *row.text == width.to_string());
        }
        let readable =
            row.filled().filter(|cell| self.squares(cell).all(|(_, role)| role.is_some())).count();
        let is_row = match text.contains(' ') {
            true => 2 * readable > row.filled().count() && !text.contains([':', '=']),
            false => readable > 0 && text.contains([',', ';', '\t']),
        };
        let is_unknown =
            |&(letter, role): &(char, Option<Role>)| role.is_none() && letter.is_alphabetic();
        let mut unknown: Vec<_> =
            self.all(row).filter(is_unknown).map(|(letter, _)| letter).collect();
        unknown.sort_unstable();
        unknown.dedup();
        let letters = text.chars().filter(|letter| letter.is_alphabetic()).count();
        let is_prose = terms::tokens(text).any(titles::is_word)
            || text.contains([':', '='])
            || titles::is_words(text, &terms::terms(text, 0));
        // As wide as the map, `Maze` is a title and `oWoo` is not.
        let is_one_case =
            |word: &str| !word.contains(char::is_uppercase) || !word.contains(char::is_lowercase);
        let is_name = text.trim().ends_with(':')
            || (text
                .trim()
                .strip_prefix(char::is_uppercase)
                .is_some_and(|rest| !rest.contains(char::is_uppercase)))
            || (unknown.len() > 2
                && is_one_case(text)
                && text.to_lowercase().contains(['a', 'e', 'i', 'o', 'u']));
        let is_plainly_words = unknown.len() > 1
            && (is_name || row.filled().count() > 1)
            && !self.has_named(&text.replace(char::is_lowercase, ""));
        !unknown.is_empty()
            && (!is_row || titles::size_among_words(text).is_some())
            && is_prose
            && letters > text.matches(['.', '#', '*']).count()
            && (is_odd() || is_plainly_words || (width.is_none() && unknown.len() > 1))
    }
}

pub(super) fn unreadable(row: &Strip<'_>, letter: char) -> Failure {
    row.row.fault(match letter {
        JOINT => "a cell is empty, though others are marked as free; fill it, or give --legend empty=free".into(),
        _ => format!(
            "can't read {letter:?} in a map; use . or 0 for free, # * or 1 for blocked, S for the start and T for the target, or name it with --legend"
        ),
    })
}
