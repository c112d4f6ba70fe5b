//! Trims the frame off a grid or a map: titles, a size, labels and empty columns.

use super::{
    text::row::{Form, JOINT, Row},
    titles::{self, Notes},
};
use crate::cli::{failure::Result, notation, terms};

/// Some of a row's cells.
#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    pub(super) row: &'a Row,
    /// With [`JOINT`] between them.
    pub(super) text: &'a str,
}

impl<'a> Strip<'a> {
    pub(super) fn cells(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.text.split(JOINT)
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(super) fn len(&self) -> usize {
        1 + self.text.bytes().filter(|&byte| byte == JOINT as u8).count()
    }

    /// How many columns it labels, and whether with letters.
    pub(super) fn column_labels(&self) -> Option<(usize, bool)> {
        let mut cells = self.filled();
        let first = cells.next()?;
        let own = || match cells.clone().next() {
            // As in `abcd`.
            None if first.len() > 2 => counted(first.split_inclusive(|_| true)),
            _ => counted(self.filled()),
        };
        let after_corner = || {
            counted(cells.clone()).filter(|count| {
                count.len > 2
                    && label(first).is_none_or(|(_, is_letter)| is_letter && !count.has_letters)
            })
        };
        let count = own().or_else(after_corner).filter(|count| !count.is_falling)?;
        Some((count.len, count.has_letters))
    }

    fn first_label(self) -> Option<(&'a str, Self)> {
        let (label, text) = self.text.trim_start_matches(JOINT).split_once(JOINT)?;
        let rest = Self { text, ..self };
        if label.eq_ignore_ascii_case("row") {
            rest.text.split_once(JOINT).map(|(label, text)| (label, Self { text, ..self }))
        } else {
            Some((label, rest))
        }
    }

    fn last_label(self) -> Option<(&'a str, Self)> {
        let (text, label) = self.text.trim_end_matches(JOINT).rsplit_once(JOINT)?;
        Some((label, Self { text, ..self }))
    }
}

/// A label's number, and whether it is a letter.
fn label(text: &str) -> Option<(i64, bool)> {
    let number = notation::integer(text.trim_end_matches(')')).map(|number| (number, false));
    number.or_else(|| Some((notation::file_number(text).filter(|_| text.len() < 4)?, true)))
}

#[derive(Clone, Copy, PartialEq)]
struct Count {
    len: usize,
    has_letters: bool,
    is_falling: bool,
}

/// Labels that count from 0, 1 or `a`, or down to one of those.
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

/// Parts the rows between the titles from those above and below.
pub(super) fn between_titles<'a, 'b>(
    rows: &'b [Strip<'a>],
    is_title: impl Fn(&Strip<'a>) -> bool,
) -> (&'b [Strip<'a>], Vec<Strip<'a>>) {
    let start = rows.iter().take_while(|row| is_title(row)).count();
    let end = rows.len() - rows[start..].iter().rev().take_while(|row| is_title(row)).count();
    (&rows[start..end], [&rows[..start], &rows[end..]].concat())
}

/// Refuses to skip a line that says otherwise than the grid, or has one of its rows among its words.
/// `squares` tells how many squares a cell would be.
pub(super) fn check_title(
    title: &Strip<'_>,
    sides @ [rows, cols]: [usize; 2],
    whole: &str,
    squares: impl Fn(&str) -> Option<usize>,
) -> Result<()> {
    let Row { text, form, .. } = title.row;
    if let Form::Members(members) = form {
        let sizes = [("rows", rows), ("height", rows), ("cols", cols), ("width", cols)];
        let is_other = |&(key, side): &(&str, usize)| {
            members.get(key).and_then(|size| size.as_u64()).is_some_and(|size| size != side as u64)
        };
        if let Some((key, _)) = sizes.into_iter().find(is_other) {
            return Err(title.row.fault(format!("the {whole} is {rows} x {cols}, which {key:?} contradicts; write each row as a list")));
        }
        let key = members.keys().find(|key| titles::BLOCKED.contains(&key.to_lowercase().as_str()));
        return key.map_or(Ok(()), |key| {
            Err(title.row.fault(format!(
                "can't use {key:?}; mark those squares in the {whole}, or give --blocked"
            )))
        });
    }
    let is_pair = terms::tokens(text).nth(1).is_some();
    if let Some(size) =
        titles::size(text).filter(|_| is_pair).or_else(|| titles::size_among_words(text))
    {
        let cause = || format!("this is not the {whole}'s size, which is {rows} x {cols}");
        return are_sides(size, sides).then_some(()).ok_or_else(|| title.row.fault(cause()));
    }
    let cells: Vec<_> = title.filled().map(squares).collect();
    let mut runs = cells.split(Option::is_none).map(|run| run.iter().flatten().sum::<usize>());
    let ends_with_size = text
        .rsplit([':', '='])
        .next()
        .and_then(titles::size)
        .is_some_and(|size| are_sides(size, sides));
    if cols > 1 && !ends_with_size && !titles::has_date(text) && runs.any(|run| run == cols) {
        return Err(title.row.fault(format!(
            "{} may have a row of the {whole} in it; put that on a line of its own",
            title.row.quoted()
        )));
    }
    Ok(())
}

/// What is left of some rows if certain numbers or letters around them are a size and labels.
#[derive(Clone, Default)]
pub(super) struct Inside<'a> {
    pub(super) rows: Vec<Strip<'a>>,
    pub(super) size_line: Option<&'a Row>,
    /// How many columns have a label, and whether that is a letter.
    column_labels: Option<(usize, bool)>,
    row_labels: Option<Count>,
}

impl<'a> Inside<'a> {
    /// Each way to trim them, with the least trimmed first. A box has `layer` rows in each layer.
    pub(super) fn all(rows: &[Strip<'a>], layer: Option<usize>) -> Vec<Self> {
        let mut all = vec![Self { rows: rows.into(), ..Default::default() }];
        let mut widen = |trim: &dyn Fn(&Self) -> Option<Self>| {
            let more: Vec<_> = all.iter().filter_map(trim).collect();
            all.extend(more.into_iter().filter(|inside| !inside.rows.is_empty()));
        };
        widen(&Self::without_size);
        widen(&|inside| inside.without_column_labels(inside.rows.first()?));
        widen(&|inside| {
            inside.without_column_labels(
                inside.rows.last().filter(|_| inside.column_labels.is_none())?,
            )
        });
        widen(&|inside| inside.without_row_labels(Strip::first_label, layer));
        widen(&|inside| inside.without_row_labels(Strip::last_label, layer));
        all
    }

    fn without_size(&self) -> Option<Self> {
        let (first, rest) = self.rows.split_first()?;
        titles::size(&first.row.text)?;
        Some(Self { rows: rest.into(), size_line: Some(first.row), ..Default::default() })
    }

    /// They may stand again below the grid, and above each layer.
    fn without_column_labels(&self, labels: &Strip<'a>) -> Option<Self> {
        let column_labels = Some(labels.column_labels()?);
        let rows = self.rows.iter().filter(|row| !row.filled().eq(labels.filled()));
        Some(Self { rows: rows.copied().collect(), column_labels, ..*self })
    }

    fn without_row_labels(
        &self,
        split: fn(Strip<'a>) -> Option<(&'a str, Strip<'a>)>,
        layer: Option<usize>,
    ) -> Option<Self> {
        let first_layer = self.rows.iter().take(layer.unwrap_or(usize::MAX));
        let count = counted(first_layer.map(|&row| split(row).map_or("?", |(label, _)| label)))?;
        let is_telling = count.len > 1 || self.column_labels.is_some();
        let rows = self.rows.iter().map(|&row| Some(split(row)?.1)).collect::<Option<_>>()?;
        (is_telling && self.row_labels.is_none_or(|other| other == count)).then_some(Self {
            rows,
            row_labels: Some(count),
            ..*self
        })
    }

    /// Whether the size and labels are those of a grid of so many rows and columns.
    pub(super) fn suits(&self, sides: [usize; 2]) -> bool {
        // A corner may have a 0 in it.
        let corner = usize::from(self.row_labels.is_some());
        self.size_line.is_none_or(|row| is_size(row, sides))
            && self
                .column_labels
                .is_none_or(|(len, _)| (sides[1]..=sides[1] + corner).contains(&len))
    }

    /// Whether it has lost a column, on too little evidence to overrule a mark that can't be read.
    pub(super) fn has_few_row_labels(&self) -> bool {
        self.column_labels.is_none() && self.row_labels.is_some_and(|count| count.len < 4)
    }

    pub(super) fn labelled_columns(&self) -> Option<usize> {
        self.column_labels.map(|(len, _)| len)
    }

    /// Whether the labels put row 1 at the bottom, if they say.
    pub(super) fn is_bottom_up(&self) -> Option<bool> {
        self.row_labels.filter(|count| count.len > 1).map(|count| count.is_falling)
    }

    pub(super) fn has_file_letters(&self) -> bool {
        self.column_labels.is_some_and(|(_, has_letters)| has_letters)
    }

    pub(super) fn note(&self, notes: &mut Notes) {
        self.size_line.iter().for_each(|row| notes.skip(row));
        match (self.row_labels, self.column_labels) {
            (Some(_), Some(_)) => notes.frame.push("skipped the labels of the rows and columns"),
            (Some(_), None) => notes.frame.push("skipped the labels of the rows"),
            (None, Some(_)) => notes.frame.push("skipped the labels of the columns"),
            (None, None) => {}
        }
    }
}

/// Whether a line gives these sides, in either order.
pub(super) fn is_size(row: &Row, sides: [usize; 2]) -> bool {
    titles::size(&row.text).is_some_and(|size| are_sides(size, sides))
}

fn are_sides(size: [i64; 2], [rows, cols]: [usize; 2]) -> bool {
    [[rows, cols], [cols, rows]].map(|sides| sides.map(|side| side as i64)).contains(&size)
}

/// Which columns have something in them. Rows that differ in length have no columns to speak of, and
/// each loses its own empty ends.
pub(super) fn filled_columns(rows: &mut [Strip<'_>]) -> Vec<bool> {
    let is_even = |rows: &[Strip<'_>]| rows.iter().all(|row| row.len() == rows[0].len());
    if !is_even(rows) {
        rows.iter_mut().for_each(|row| row.text = row.text.trim_matches(JOINT));
    }
    let mut filled = vec![false; rows.iter().map(Strip::len).max().unwrap_or(0)];
    for row in rows {
        if filled.iter().all(|&is_filled| is_filled) {
            break;
        }
        filled
            .iter_mut()
            .zip(row.cells())
            .for_each(|(is_filled, cell)| *is_filled |= !cell.is_empty());
    }
    filled
}
