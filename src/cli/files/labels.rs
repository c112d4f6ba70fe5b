//! The numbers and letters around a grid that may be its size and labels.

use clap::ValueEnum;

use super::{
    syntax::{self, Syntax},
    text::row::Row,
    titles,
};
use crate::cli::{failure::Failure, notation};

/// Which sides of a grid have labels.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Labels {
    None,
    Rows,
    Columns,
    Both,
}

/// Labels that count from 0, 1 or `a`, or down to one of those.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Count {
    pub(super) len: usize,
    pub(super) has_letters: bool,
    pub(super) is_falling: bool,
}

/// A label's number, and whether it is a letter.
fn label(text: &str) -> Option<(i64, bool)> {
    let letter = || notation::file_number(text).filter(|_| (1..4).contains(&text.len()));
    // As in `V1`, `V2` and `V3`.
    notation::integer(text.trim_start_matches(char::is_alphabetic))
        .map(|number| (number, false))
        .or_else(|| Some((letter()?, true)))
}

fn counted<'a>(mut labels: impl Iterator<Item = &'a str>) -> Option<Count> {
    let (first, has_letters) = label(labels.next()?)?;
    let mut count = Count { len: 1, has_letters, is_falling: false };
    let mut last = first;
    for text in labels {
        let (next, _) = label(text).filter(|&(_, is_letter)| is_letter == has_letters)?;
        count.is_falling |= count.len == 1 && next < last;
        (next.checked_sub(last)? == if count.is_falling { -1 } else { 1 }).then_some(())?;
        (last, count.len) = (next, count.len + 1);
    }
    (0..=1).contains(&first.min(last)).then_some(count)
}

/// The labels of the columns, if a line is those. Its first word may name the corner.
pub(super) fn of_columns(text: &str) -> Option<Count> {
    let mut words = syntax::words(text);
    let whole = counted(words.clone());
    let first = words.next()?;
    let count = match words.clone().next() {
        // As in `abcd`.
        None if first.len() > 2 => counted(first.split_inclusive(|_| true)),
        _ => whole.or_else(|| {
            let is_corner = |count: &Count| {
                label(first).is_none_or(|(_, is_letter)| is_letter && !count.has_letters)
            };
            counted(words).filter(|count| count.len > 2 && is_corner(count))
        }),
    };
    count.filter(|count| !count.is_falling)
}

/// A row's labels at the left and the right, where `beside` says that it has them, and its other cells.
pub(super) fn split<'c, 't>(
    mut cells: &'c [&'t str],
    beside: [bool; 2],
) -> Option<([&'t str; 2], &'c [&'t str])> {
    let mut labels = [""; 2];
    while beside[0] && (labels[0].is_empty() || labels[0].eq_ignore_ascii_case("row")) {
        labels[0] = cells.split_off_first()?;
    }
    while beside[1] && labels[1].is_empty() {
        labels[1] = cells.split_off_last()?;
    }
    Some((labels, cells))
}

/// One way to take some rows for a grid with a size and labels around it.
#[derive(Clone, Default)]
pub(super) struct Frame<'a> {
    pub(super) rows: Vec<&'a Row>,
    pub(super) size: Option<&'a Row>,
    pub(super) columns: Option<(&'a Row, Count)>,
    pub(super) row_labels: Option<Count>,
    /// Whether the rows have labels at the left, and at the right.
    pub(super) beside: [bool; 2],
}

impl<'a> Frame<'a> {
    /// Every way, with the plainest first. A box has `layer` rows in each layer.
    pub(super) fn all(rows: &[&'a Row], syntax: &Syntax<'_>, layer: Option<usize>) -> Vec<Self> {
        let mut all = vec![Self { rows: rows.into(), ..Self::default() }];
        all.extend(all[0].without_size());
        let labelled = all
            .iter()
            .flat_map(|frame| [false, true].map(|is_below| frame.without_columns(is_below, layer)));
        all.extend(labelled.flatten().collect::<Vec<_>>());
        let beside = [[true, true], [true, false], [false, true]];
        let labelled = all
            .iter()
            .flat_map(|frame| beside.map(|beside| frame.without_rows(beside, syntax, layer)));
        all.extend(labelled.flatten().collect::<Vec<_>>());
        all.retain(|frame| !frame.rows.is_empty());
        all
    }

    /// The rows between those of empty cells at the edges.
    fn filled(&self) -> &[&'a Row] {
        &self.rows[titles::between(&self.rows, |row| row.is_blank())]
    }

    fn without_size(&self) -> Option<Self> {
        let at = self.rows.iter().position(|row| !row.is_blank())?;
        titles::size(&self.rows[at].text)?;
        Some(Self {
            rows: self.rows[at + 1..].into(),
            size: Some(self.rows[at]),
            ..Self::default()
        })
    }

    /// The same labels may stand again below the grid, and above each layer.
    fn without_columns(&self, is_below: bool, layer: Option<usize>) -> Option<Self> {
        let filled = titles::between(&self.rows, |row| row.is_blank());
        let [first, last] = [self.filled().first()?, self.filled().last()?];
        let line = *if is_below { last } else { first };
        let columns = Some((line, of_columns(&line.text)?));
        let is_same = |row: &Row| syntax::words(&row.text).eq(syntax::words(&line.text));
        let start = if is_same(first) { filled.start + 1 } else { 0 };
        let end = if is_same(last) { filled.end - 1 } else { self.rows.len() };
        let rows = self.rows.get(start..end).filter(|_| !is_below || start == 0)?.iter().copied();
        let rows = rows.filter(|row| layer.is_none() || !is_same(row)).collect();
        Some(Self { rows, columns, ..*self })
    }

    /// A single label, or those at the right alone, count only together with the columns'.
    fn without_rows(
        &self,
        beside: [bool; 2],
        syntax: &Syntax<'_>,
        layer: Option<usize>,
    ) -> Option<Self> {
        let rows = self.filled();
        let count = |end: usize| {
            let label = |row: &&'a Row| {
                split(&syntax.cells(&row.text), beside).map_or("", |(labels, _)| labels[end])
            };
            counted(rows.iter().take(layer.unwrap_or(usize::MAX)).map(label))
        };
        let own = count(usize::from(!beside[0]))?;
        let is_enough = self.columns.is_some() || (own.len > 1 && beside[0]);
        (is_enough && (!beside[1] || count(1) == Some(own))).then(|| Self {
            rows: rows.into(),
            row_labels: Some(own),
            beside,
            ..*self
        })
    }

    pub(super) fn labels(&self) -> Labels {
        match (self.row_labels, self.columns) {
            (None, None) => Labels::None,
            (Some(_), None) => Labels::Rows,
            (None, Some(_)) => Labels::Columns,
            (Some(_), Some(_)) => Labels::Both,
        }
    }

    pub(super) fn counts(&self) -> Vec<Count> {
        self.row_labels.into_iter().chain(self.columns.map(|(_, count)| count)).collect()
    }

    /// What it labels, in words, and as `--labels` has it.
    pub(super) fn names(&self) -> Option<[&'static str; 2]> {
        let names = [["rows"; 2], ["columns"; 2], ["rows and columns", "both"]];
        names.get((self.labels() as usize).checked_sub(1)?).copied()
    }

    /// Which of a size and the labels of each side it has. One or two numbers count up too often by
    /// chance to be asked about.
    pub(super) fn evidence(&self) -> [bool; 3] {
        let is_long = |count: Option<Count>| count.is_some_and(|count| count.len > 2);
        [
            self.size.is_some() && self.rows.len() > 1,
            is_long(self.row_labels),
            is_long(self.columns.map(|(_, count)| count)),
        ]
    }

    /// For when what it leaves out may be squares.
    pub(super) fn question(&self) -> Failure {
        let line = self.columns.map(|(line, _)| line).or(self.size).unwrap_or(self.rows[0]);
        line.fault(match self.names() {
            Some([sides, flag]) => format!(
                "this may number the {sides}; give --labels {flag} if so, or else --labels none"
            ),
            None => "this may be the size; remove it if so, or else give --labels none".into(),
        })
    }
}
