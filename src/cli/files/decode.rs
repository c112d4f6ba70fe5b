//! Reads the cells inside each frame that a grid may have, and checks them against the stated sizes.

use super::{
    body::Body,
    grid::{Cell, Grid, Memo, sides_of},
    labels::{self, Frame, Labels},
    legend::Role,
    margins::{self, Area},
    notes::Notes,
    text::row::{Form, Row},
    titles,
};
use crate::cli::{
    failure::{Failure, Result},
    notation::Sides,
};

impl<'a, T: Cell> Body<'a, T> {
    /// Each grid that the rows can be, with the plainest first. There is at least one.
    pub(super) fn grids(&self, labels: Option<Labels>) -> Result<Vec<(Frame<'a>, Grid<T>)>> {
        let mut frames = Frame::all(&self.rows, &self.syntax, self.layer());
        let mut failure = Failure::bad_input(match frames.is_empty() {
            true => format!("the file has no {} in it", T::WHOLE),
            false => "found no such --labels; they count from 0, 1 or a".into(),
        });
        frames.retain(|frame| labels.is_none_or(|labels| labels == frame.labels()));
        let (mut grids, mut likeliest) = (Vec::new(), None);
        for frame in frames {
            let evidence = Some(frame.evidence().iter().filter(|&&is_there| is_there).count());
            match self.grid(&frame) {
                // A grid with a fault may have a cell or two inside what only looks like a frame.
                Ok(grid) if grid.cells.len() < 3 && likeliest.is_some() && self.sides.is_none() => {
                }
                Ok(grid) => grids.push((frame, grid)),
                Err(cause) if grids.is_empty() && cause.message == margins::QUESTION => {
                    return Err(cause);
                }
                // The fault most likely lies inside what looks like labels.
                Err(cause) if evidence > likeliest => (failure, likeliest) = (cause, evidence),
                Err(_) => {}
            }
        }
        if grids.is_empty() { Err(failure) } else { Ok(grids) }
    }

    fn grid(&self, frame: &Frame<'a>) -> Result<Grid<T>> {
        let (mut cells, ends) = self.decode(frame)?;
        let named = self.legend.named("");
        let blank = if named.is_some() { None } else { T::blank(&cells) };
        // Whether empty cells are squares.
        let has_blanks = named.is_some() || blank.is_some() || self.legend.names(' ');
        let areas = margins::areas(&cells, &ends, has_blanks)
            .map_err(|(at, cause)| frame.rows[at].fault(cause))?;
        // With the empty edges in doubt, a size must be taken as it is written.
        let may_swap = areas.len() == 1 || !has_blanks;
        let fits = |area: &'_ Area| Ok((area.clone(), self.sides(frame, area.plane(), may_swap)?));
        let mut fitting: Vec<Result<_>> = areas.iter().map(fits).collect();
        if fitting.iter().any(Result::is_ok) {
            fitting.retain(Result::is_ok);
        }
        let (area, sides) = match (&fitting[..], named) {
            ([], _) => return Err(Failure::bad_input(format!("the {} has no squares", T::WHOLE))),
            ([Ok(_), _, ..], None) if has_blanks => {
                return Err(Failure::bad_input(margins::QUESTION));
            }
            ([Ok(_), .., whole], Some(role)) if role != Role::Margin => whole.clone()?,
            ([tight, ..], _) => tight.clone()?,
        };
        let mut notes = Notes::default();
        self.titles.iter().chain(&frame.size).for_each(|row| notes.skip(row));
        let margin = area.crop(&mut cells, &ends).then(|| "empty cells at the edges".into());
        let labels = frame.names().map(|[sides, _]| format!("labels of the {sides}"));
        let skipped = [labels, margin, self.has_borders.then(|| "borders".into())];
        notes.frame.extend(skipped.into_iter().flatten().map(|what| format!("skipped the {what}")));

        let fault = |index: usize, cause| {
            frame.rows[area.rows.start + index / area.cols.len()].fault(cause)
        };
        if has_empty(&cells) {
            let mark = if named.is_none() && self.legend.names(' ') { " " } else { "" };
            let first = cells.iter().position(|&cell| cell == T::default()).unwrap_or(0);
            let read = T::read(mark, self.legend)
                .or_else(|cause| blank.ok_or_else(|| fault(first, cause)))?;
            cells.iter_mut().filter(|cell| **cell == T::default()).for_each(|cell| *cell = read);
        }
        T::clash(&cells).map_or(Ok(()), |(index, cause)| Err(fault(index, cause)))?;
        Ok(Grid {
            sides,
            cells,
            is_bottom_up: frame
                .row_labels
                .filter(|count| count.len > 1)
                .map(|count| count.is_falling),
            has_file_letters: frame.columns.is_some_and(|(_, count)| count.has_letters),
            notes,
        })
    }

    /// The cells of all rows, and where each row ends among them.
    fn decode(&self, frame: &Frame<'a>) -> Result<(Vec<T>, Vec<usize>)> {
        let split = |row: &'a Row| {
            let all = self.syntax.cells(&row.text);
            match frame.row_labels {
                None => all,
                Some(_) => labels::split(&all, frame.beside)
                    .map(|(_, cells)| cells.to_vec())
                    .unwrap_or_default(),
            }
        };
        let last = frame.rows.len() - 1;
        let is_spelled = self.may_be_spelled()
            && [0, last / 2, last].iter().all(|&at| split(frame.rows[at]).len() == 1);
        let (mut cells, mut ends) = (Vec::new(), Vec::new());
        // The cell that each byte has been read as, and otherwise the default.
        let mut letters = [T::default(); 256];
        let mut memo = Memo::new();
        for &row in &frame.rows {
            let (start, mut own) = (cells.len(), split(row));
            if let (&[run], true) = (&own[..], is_spelled) {
                cells.extend(run.bytes().map(|byte| letters[usize::from(byte)]));
                own.clear();
                if has_empty(&cells[start..]) {
                    cells.truncate(start);
                    own.extend(run.split_inclusive(|_| true));
                }
            } else if self.sides.is_none() && self.syntax.may_be_several(&row.text, own.len()) {
                return Err(row.fault("this may be one row or several; write each on a line"));
            }
            for text in own {
                let read = || T::read(text, self.legend).map_err(|cause| row.fault(cause));
                let cell = match text.len() {
                    0 => T::default(),
                    // No byte of a text is 0, so each short one has a key of its own.
                    1..=8 => memo
                        .get(text.bytes().fold(0, |key, byte| key << 8 | u64::from(byte)), read)?,
                    _ => read()?,
                };
                if is_spelled && let &[byte] = text.as_bytes() {
                    letters[usize::from(byte)] = cell;
                }
                cells.push(cell);
            }
            ends.push(cells.len());
        }
        Ok((cells, ends))
    }

    /// The lines around the grid, each with the rows and columns that it states.
    fn sizes(&self, frame: &Frame<'a>) -> impl Iterator<Item = (&'a Row, [Option<i64>; 2])> {
        let size = |row: &Row| match &row.form {
            Form::Members(members) => [["rows", "height"], ["cols", "width"]]
                .map(|keys| keys.iter().find_map(|&key| members.get(key)?.as_i64())),
            _ => titles::stated_size(&row.text).map_or([None; 2], |size| size.map(Some)),
        };
        self.titles.iter().copied().chain(frame.size).map(move |row| (row, size(row)))
    }

    pub(super) fn has_size(&self, frame: &Frame<'a>) -> bool {
        self.sides.is_some() || self.sizes(frame).any(|(_, size)| !size.contains(&None))
    }

    /// The board's sides, unless something that the file or the user states contradicts the `plane`.
    /// A size in the text may have its columns first if `may_swap`.
    fn sides(&self, frame: &Frame<'a>, plane: [usize; 2], may_swap: bool) -> Result<Sides> {
        let (whole, sides) = (T::WHOLE, sides_of(plane, self.sides)?);
        let [rows, cols] = [sides[0], sides[1]];
        for (row, size) in self.sizes(frame) {
            let is = |sides: [i64; 2]| {
                size.iter().zip(sides).all(|(own, side)| own.is_none_or(|own| own == side))
            };
            if !(is([rows, cols]) || may_swap && row.is_text() && is([cols, rows])) {
                return Err(row.fault(format!(
                    "this is not the grid's size, which is {rows} x {cols}, nor one of its rows"
                )));
            }
        }
        // The corner may have a 0 in it.
        let labelled = plane[1]..=plane[1] + usize::from(frame.beside[0] && may_swap);
        if let Some((line, count)) =
            frame.columns.filter(|(_, count)| !labelled.contains(&count.len))
        {
            return Err(line.fault(format!(
                "this labels {} columns, and the {whole} has {}",
                count.len, plane[1]
            )));
        }
        Ok(sides)
    }
}

/// Looks at every cell, so that the loop is vectorised.
fn has_empty<T: Cell>(cells: &[T]) -> bool {
    cells.iter().fold(false, |found, &cell| found | (cell == T::default()))
}
