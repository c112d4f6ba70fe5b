//! Finds the rows of a grid between its titles and borders, and how they are parted.

use std::marker::PhantomData;

use super::{
    grid::Cell,
    labels,
    legend::Legend,
    names::BLOCKED,
    syntax::Syntax,
    text::row::{EMPTY_ITEM, Form, Row},
    titles,
};
use crate::cli::{
    failure::Result,
    notation::{LAYER, Sides},
};

/// How many rows show a grid's separator.
const SAMPLE: usize = 9;

pub(super) struct Body<'a, T> {
    pub(super) rows: Vec<&'a Row>,
    pub(super) titles: Vec<&'a Row>,
    pub(super) has_borders: bool,
    pub(super) sides: Option<&'a Sides>,
    pub(super) legend: &'a Legend,
    /// The legend without `other`, by which every title would be marks.
    named: Legend,
    pub(super) syntax: Syntax<'a>,
    kind: PhantomData<T>,
    /// The squares of the middle row, with its labels, and whether those are letters that run together.
    width: usize,
    is_spelled: bool,
}

impl<'a, T: Cell> Body<'a, T> {
    pub(super) fn new(
        rows: &'a [Row],
        sides: Option<&'a Sides>,
        legend: &'a Legend,
    ) -> Result<Self> {
        rows.iter().try_for_each(check_json::<T>)?;
        let mut body = Self {
            rows: rows.iter().collect(),
            titles: Vec::new(),
            has_borders: false,
            sides,
            legend,
            named: legend.without_other(),
            syntax: Syntax::choose(&[], legend),
            kind: PhantomData,
            width: usize::MAX,
            is_spelled: false,
        };
        if body.layer().is_some() {
            body.rows.retain(|row| !row.is_blank() && !row.text.starts_with(LAYER));
        }
        body.choose_syntax();
        let mut rows = std::mem::take(&mut body.rows);
        rows.retain(|row| {
            // Between rows of separate cells, a rule can't be one of them.
            let is_border = body.syntax.has_separator() && body.is_rule(row);
            body.has_borders |= is_border;
            let is_empty = row.is_blank() && matches!(body.syntax.cells(&row.text)[..], [] | [""]);
            !is_border && !is_empty
        });
        body.skip_titles(rows);
        Ok(body)
    }

    /// The rows of one layer of a box.
    pub(super) fn layer(&self) -> Option<usize> {
        self.sides.filter(|sides| sides.len() > 2).map(|sides| sides[0] as usize)
    }

    /// Which lines are titles depends on the width, so this goes by the rows that are none at any width.
    fn choose_syntax(&mut self) {
        let is_filled = |row: &&Row| !row.text.trim().is_empty() && !self.is_rule(row);
        let rows: Vec<_> = self.rows.iter().copied().filter(is_filled).collect();
        let inside = &rows[titles::between(&rows, |row| self.is_title(row))];
        let inside = if inside.is_empty() { &rows } else { inside };
        let sample: Vec<_> =
            inside.iter().step_by(inside.len() / SAMPLE + 1).map(|row| &*row.text).collect();
        self.syntax = Syntax::choose(&sample, self.legend);
        let middle =
            sample.get(sample.len() / 2).map(|text| self.syntax.cells(text)).unwrap_or_default();
        self.width = self.squares(&middle);
        self.is_spelled = self.width > middle.len();
    }

    fn squares(&self, cells: &[&str]) -> usize {
        let is_one = |cell: &str| {
            self.syntax.has_separator() && (cell.is_empty() || T::read(cell, self.legend).is_ok())
        };
        cells
            .iter()
            .map(
                |cell| {
                    if !self.may_be_spelled() || is_one(cell) { 1 } else { cell.chars().count() }
                },
            )
            .sum()
    }

    pub(super) fn may_be_spelled(&self) -> bool {
        // A separator takes the spaces beside it.
        let loses_spaces = self.syntax.has_separator() && self.legend.names(' ');
        T::MAY_BE_SPELLED && self.sides.is_none_or(|sides| sides[1] > 1) && !loses_spaces
    }

    fn is_rule(&self, row: &Row) -> bool {
        titles::is_rule(&row.text)
            && !row.text.contains(|letter| letter != ' ' && self.legend.names(letter))
    }

    fn is_title(&self, row: &Row) -> bool {
        let is_cell = |text: &str| T::read(text, &self.named).is_ok();
        let is_mark = |letter: char| is_cell(letter.encode_utf8(&mut [0; 4]));
        let weight = |token: &str| {
            let len = token.chars().count();
            let signs =
                || token.matches(|letter: char| !letter.is_alphanumeric() && is_mark(letter));
            let is_run = || token.chars().all(is_mark) || signs().nth(1).is_some();
            let own = if self.is_spelled && len >= self.width { len } else { 1 };
            (is_cell(token) || T::MAY_BE_SPELLED && is_run()).then_some(own)
        };
        let cells = self.syntax.cells(&row.text);
        // Letters that fill a row may be marks that the legend lacks, or leaves to `other`.
        let is_letters = |cell: &&str| {
            if self.is_spelled {
                self.legend.names(' ') || !cell.contains(' ')
            } else {
                cell.chars().count() < 2
            }
        };
        let fills_a_row = !row.text.contains([':', '=', '('])
            && cells.iter().all(is_letters)
            && self.squares(&cells) == self.width;
        // The `#` that opens a comment is no wall, unless the line has a row's cells.
        let comment = row
            .text
            .trim_start_matches('#')
            .strip_prefix(' ')
            .filter(|_| cells.len() != self.width && !self.legend.names(' '));
        let text = comment.unwrap_or(&row.text);
        let is_words = || {
            labels::of_columns(&row.text).is_none()
                && (titles::is_title(text, self.width, weight)
                    || titles::size_among_words(text).is_some())
        };
        !row.is_text() || !fills_a_row && (self.is_rule(row) || is_words())
    }

    /// Empty rows and a size may stand among the titles.
    fn skip_titles(&mut self, mut rows: Vec<&'a Row>) {
        let is_outside = |row: &Row| row.is_blank() || self.is_title(row);
        let mut has_size = false;
        let is_above = |row: &&&Row| {
            is_outside(row)
                || titles::size(&row.text).is_some() && !std::mem::replace(&mut has_size, true)
        };
        let above = &rows[..rows.iter().take_while(is_above).count()];
        let start = above.iter().rposition(|row| self.is_title(row)).map_or(0, |last| last + 1);
        let below =
            rows.len() - rows[start..].iter().rev().take_while(|row| is_outside(row)).count();
        let end = rows[below..]
            .iter()
            .position(|row| self.is_title(row))
            .map_or(rows.len(), |at| below + at);
        // Where all are titles, the first cell that can't be read is the best thing to tell.
        self.rows = rows.drain(if start < end { start..end } else { 0..rows.len() }).collect();
        self.has_borders |= rows.iter().any(|row| self.is_rule(row));
        self.titles =
            rows.into_iter().filter(|row| !row.is_blank() && !self.is_rule(row)).collect();
    }
}

/// Refuses JSON that is no row, or that has obstacles beside its rows.
fn check_json<T: Cell>(row: &Row) -> Result<()> {
    let (whole, key) = (T::WHOLE, T::KEYS[0]);
    if row.record().is_some() || row.text == EMPTY_ITEM {
        return Err(row.fault(format!("this is no row of the {whole}; write each as a list of its squares, in JSON under {key:?}")));
    }
    let Form::Members(members) = &row.form else { return Ok(()) };
    let key = members.keys().find(|key| BLOCKED.contains(&&*key.to_lowercase()));
    key.map_or(Ok(()), |key| {
        Err(row.fault(format!(
            "can't use {key:?}; mark those squares in the {whole}, or give --blocked"
        )))
    })
}
