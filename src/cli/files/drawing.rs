//! Gives the cells of a map their meaning.

use super::{
    frame::{self, Inside, Strip},
    legend::{Legend, Role},
    marks::{Marks, unreadable},
    text::{
        cells::GridSplitter,
        row::{JOINT, Row},
    },
    titles::{self, Notes},
};
use crate::cli::failure::{Failure, Result};

#[derive(Default)]
pub(super) struct Drawing {
    pub(super) cols: usize,
    /// From the top line down.
    pub(super) blocked: Vec<bool>,
    /// The start and the target, as line and column from 0.
    pub(super) marks: [Option<[usize; 2]>; 2],
    pub(super) is_bottom_up: Option<bool>,
    pub(super) notes: Notes,
}

impl Drawing {
    pub(super) fn read(mut rows: Vec<Row>, legend: &Legend) -> Result<Self> {
        let marks = Marks::new(legend);
        if let Some(row) = rows.iter().find(|row| row.text == "[]") {
            return Err(row.fault("a row has no marks; write . or 0 for its free squares"));
        }
        let has_borders = rows.extract_if(.., |row| marks.is_border(&row.text)).count() > 0;
        let rows: Vec<_> = rows.into_iter().flat_map(|row| quoted_rows(row, &marks)).collect();
        let mut splitter = GridSplitter::new();
        let is_spelled_out = legend.names_a_separator();
        let split =
            |row: &Row| if is_spelled_out { row.text.clone() } else { splitter.split(&row.text) };
        let cells: Vec<_> = rows.iter().map(split).collect();
        let strips = rows.iter().zip(&cells).map(|(row, text)| Strip { row, text });
        let strips: Vec<_> = strips.filter(|strip| !strip.text.is_empty()).collect();

        let filled: Vec<_> = strips
            .iter()
            .filter(|strip| is_spelled_out || !strip.row.is_blank())
            .copied()
            .collect();
        let (candidates, _) = frame::between_titles(&filled, |row| marks.is_title(row, None));
        let width = candidates.get(candidates.len() / 2).map(|row| marks.width(row));
        let (body, titles) = frame::between_titles(&filled, |row| marks.is_title(row, width));
        let (Some(first), Some(last)) = (body.first(), body.last()) else {
            let unreadable = filled.iter().find_map(|row| marks.check(row).err());
            return Err(unreadable.unwrap_or_else(|| Failure::bad_input("the map has no squares")));
        };
        if let [row] = body
            && may_be_several(row, &marks)
        {
            return Err(row.row.fault(
                "this may be one row or several; write each on a line, with no gaps in it",
            ));
        }
        // An editor may have stripped a row of spaces.
        let gap = |pair: &[Strip<'_>]| pair[1].row.line - pair[0].row.line;
        let least_gap = body.windows(2).map(gap).min().unwrap_or(0).max(1);
        if is_spelled_out && let Some(pair) = body.windows(2).find(|pair| gap(pair) > least_gap) {
            return Err(pair[0]
                .row
                .fault("the next line is empty; fill it with its squares, or remove it"));
        }
        // Empty rows up to the titles may be squares.
        let place = |strip: &Strip<'_>| {
            strips.iter().position(|other| std::ptr::eq(other.row, strip.row)).unwrap_or(0)
        };
        let blanks = |rows: &mut dyn Iterator<Item = &Strip<'_>>| {
            rows.take_while(|strip| strip.row.is_blank()).count()
        };
        let [first, last] = [first, last].map(place);
        let start = first - blanks(&mut strips[..first].iter().rev());
        let end = last + 1 + blanks(&mut strips[last + 1..].iter());
        let has_empty_squares = legend.named("").is_some()
            || (!is_spelled_out
                && strips[start..end].iter().any(|row| row.cells().any(str::is_empty)));

        let mut failure = None;
        for inside in Inside::all(body, None) {
            let with_blanks = || put_back_blanks(&inside.rows, &strips[start..end]);
            let drawing = match has_empty_squares
                && (legend.named("").is_some() || !marks.has_free(&inside.rows))
            {
                true => draw_sheet(&marks, with_blanks(), &inside, &titles),
                false => draw_marked(&marks, inside.rows.clone(), is_spelled_out),
            };
            match drawing {
                // Among 0 and 1, a 2 may be a mark.
                Ok(_)
                    if inside.has_few_row_labels()
                        && inside.rows.iter().all(|row| row.text.contains(['0', '1'])) => {}
                Ok(mut drawing) if inside.suits(drawing.sides()) => {
                    drawing.notes.frame.extend(has_borders.then_some("skipped the borders"));
                    return drawing.framed(&marks, &inside, &titles);
                }
                Ok(_) => {}
                Err(_) if failure.is_some() && inside.size_line.is_some() => {}
                Err(cause) => failure = Some(cause),
            }
        }
        Err(failure.unwrap_or_else(|| Failure::bad_input("the map has no squares")))
    }

    fn sides(&self) -> [usize; 2] {
        [self.blocked.len() / self.cols, self.cols]
    }

    fn framed(
        mut self,
        marks: &Marks<'_>,
        inside: &Inside<'_>,
        titles: &[Strip<'_>],
    ) -> Result<Self> {
        let [rows, cols] = self.sides();
        for title @ Strip { row, .. } in titles {
            if titles::size(&row.text).is_some() && !frame::is_size(row, [rows, cols]) {
                return Err(
                    row.fault(format!("this is not the map's size, which is {rows} x {cols}"))
                );
            }
            frame::check_title(title, [rows, cols], "map", |cell| marks.count(cell))?;
            self.notes.skip(row);
        }
        inside.note(&mut self.notes);
        Ok(Self { is_bottom_up: inside.is_bottom_up(), ..self })
    }
}

/// Strings on one line, such as `["S..", "..T"]`, are a row each.
fn quoted_rows(row: Row, marks: &Marks<'_>) -> Vec<Row> {
    let strings = row.strings();
    let is_row = |string: &Row| marks.squares(&string.text).nth(1).is_some();
    if strings.len() > 1 && strings.iter().all(is_row) { strings } else { vec![row] }
}

/// As `S../..T`, `[0, 0], [0, 1]` and `0 0; 0 1` may.
fn may_be_several(row: &Strip<'_>, marks: &Marks<'_>) -> bool {
    let text = row.row.text.trim();
    let runs = row.cells().filter(|cell| marks.squares(cell).count() > 1);
    let groups = text.split([';', '/']).filter(|part| part.trim().contains([' ', ',']));
    runs.count() > 1 || text.matches('[').count() > 1 || groups.count() > 1
}

/// `rows` with the blank ones of `all` back in their places, except beyond labels or a size.
fn put_back_blanks<'a>(rows: &[Strip<'a>], all: &[Strip<'a>]) -> Vec<Strip<'a>> {
    let mut kept = rows.iter().peekable();
    let mut merged = Vec::new();
    for strip in all {
        match kept.next_if(|own| std::ptr::eq(own.row, strip.row)) {
            Some(own) => merged.push(*own),
            None if strip.row.is_blank() => merged.push(*strip),
            None if kept.len() == rows.len() => merged.clear(),
            None => break,
        }
    }
    merged
}

/// A map with a mark for its free squares.
fn draw_marked(
    marks: &Marks<'_>,
    mut rows: Vec<Strip<'_>>,
    is_spelled_out: bool,
) -> Result<Drawing> {
    let filled = frame::filled_columns(&mut rows);
    let has_gaps = |row: &&Strip<'_>| {
        let text = &row.row.text;
        text.contains("  ") || (text.contains(' ') && row.cells().any(|cell| cell.len() > 1))
    };
    if !is_spelled_out
        && !marks.has_free(&rows)
        && let Some(row) = rows.iter().find(has_gaps)
    {
        rows.iter().try_for_each(|row| marks.check(row))?;
        return Err(row.row.fault("are the spaces squares? If so, give --legend space=free"));
    }
    draw(marks, &rows, &filled, None)
}

/// A map whose empty cells are squares.
fn draw_sheet(
    marks: &Marks<'_>,
    mut rows: Vec<Strip<'_>>,
    inside: &Inside<'_>,
    titles: &[Strip<'_>],
) -> Result<Drawing> {
    let named = marks.legend.named("");
    let empty = Some(named.filter(|&role| role != Role::Margin).unwrap_or(Role::Free));
    let mut columns = vec![true; rows.iter().map(Strip::len).max().unwrap_or(0)];
    let whole = draw(marks, &rows, &columns, empty)?;
    let filled = frame::filled_columns(&mut rows);
    let margins = |filled: &[bool]| {
        let end = filled.iter().rposition(|&is_filled| is_filled).map_or(0, |last| last + 1);
        filled.iter().position(|&is_filled| is_filled).unwrap_or(0)..end
    };
    let kept_rows =
        margins(&rows.iter().map(|row| row.filled().next().is_some()).collect::<Vec<_>>());
    let kept_columns = margins(&filled);
    let mut sizes = titles.iter().map(|title| title.row).chain(inside.size_line);
    let is_settled = named.is_some_and(|role| role != Role::Margin)
        || inside.labelled_columns().is_some()
        || sizes.any(|row| frame::is_size(row, whole.sides()));
    if is_settled || (kept_rows.len(), kept_columns.len()) == (rows.len(), columns.len()) {
        return Ok(whole);
    }
    if named.is_none() {
        return Err(Failure::bad_input(
            "a row or column at the edge is empty; give --legend empty=free if it is squares, or empty=margin if it is no part of the map",
        ));
    }
    columns.iter_mut().zip(0..).for_each(|(is_kept, at)| *is_kept = kept_columns.contains(&at));
    draw(marks, &rows[kept_rows], &columns, empty)
}

/// The squares in the `kept` columns, where an empty cell means `empty`.
fn draw(
    marks: &Marks<'_>,
    rows: &[Strip<'_>],
    kept: &[bool],
    empty: Option<Role>,
) -> Result<Drawing> {
    let mut drawing = Drawing::default();
    let (mut has_digits, mut has_dots) = (false, false);
    for (line, strip) in rows.iter().enumerate() {
        let start = drawing.blocked.len();
        let mut add = |letter: char, role: Option<Role>| {
            has_digits |=
                matches!(letter, '0' | '1') && marks.legend.named_letter(letter).is_none();
            let is_free_letter = role == Some(Role::Free) && !matches!(letter, '0'..='9' | JOINT);
            has_dots |= is_free_letter || matches!(letter, '#' | '*');
            let role = role.ok_or_else(|| unreadable(strip, letter))?;
            if let Role::Start | Role::Target = role {
                let (end, name) = if role == Role::Start { (0, "start") } else { (1, "target") };
                if drawing.marks[end].replace([line, drawing.blocked.len() - start]).is_some() {
                    return Err(strip.row.fault(format!(
                        "the map marks a second {name}; --legend gives a letter another meaning"
                    )));
                }
            }
            drawing.blocked.push(role == Role::Blocked);
            Ok(())
        };
        for (cell, _) in strip.cells().zip(kept).filter(|&(_, &is_kept)| is_kept) {
            match cell {
                "" => add(JOINT, empty)?,
                _ => marks.squares(cell).try_for_each(|(letter, role)| add(letter, role))?,
            }
        }
        if has_digits && has_dots {
            return Err(strip
                .row
                .fault("the map mixes 0 and 1 with . and #; use one pair, or name the digits with --legend"));
        }
        let len = drawing.blocked.len() - start;
        drawing.cols = if line == 0 { len } else { drawing.cols };
        if len != drawing.cols {
            let first = drawing.cols;
            return Err(strip
                .row
                .fault(format!("this row has {len} squares, and the first has {first}")));
        }
    }
    if drawing.blocked.is_empty() {
        return Err(Failure::bad_input("the map has no squares"));
    }
    if kept.contains(&false) {
        drawing.notes.frame.push("skipped the empty columns");
    }
    Ok(drawing)
}
