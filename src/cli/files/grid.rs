//! A grid of numbers: a tour's moves, or a board's costs.

use super::{
    frame::{self, Inside, Strip},
    legend::{Legend, Role},
    text::{
        cells::GridSplitter,
        row::{Form, Row},
    },
    titles::{self, Notes},
};
use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::{LAYER, Point, Sides},
    terms,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Number(i64),
    Blocked,
    Unvisited,
    /// People write it for either of those.
    MinusOne,
}

/// What is known of a grid before it is read.
#[derive(Clone, Copy)]
pub(super) struct Expected<'a> {
    /// What messages call the grid, and one of its numbers.
    pub(super) whole: &'static str,
    pub(super) number: &'static str,
    /// Needed only for a grid with layers.
    pub(super) sides: Option<&'a Sides>,
    pub(super) legend: &'a Legend,
}

#[derive(Debug)]
pub(super) struct Grid {
    pub(super) sides: Sides,
    /// Whether its labels put row 1 at the bottom, if it has any.
    pub(super) is_bottom_up: Option<bool>,
    pub(super) has_file_letters: bool,
    /// Layer by layer, each from its top line down.
    pub(super) cells: Vec<Cell>,
    pub(super) notes: Notes,
    /// The complaint about a skipped number, which may be what is left of a row.
    pub(super) doubt: Option<Failure>,
    /// Whether a column inside it has only empty cells.
    pub(super) has_gap: bool,
}

impl Expected<'_> {
    fn cell(&self, word: &str) -> Option<Cell> {
        match (self.legend.named(word), word) {
            (Some(Role::Blocked), _) | (None, "#" | "*" | "x" | "X") => Some(Cell::Blocked),
            (Some(_), _) | (None, "" | "." | "·" | "-" | "_" | "null" | "None") => {
                Some(Cell::Unvisited)
            }
            (None, _) => match notation::integer(word)? {
                -1 => Some(Cell::MinusOne),
                number => (number >= 0).then_some(Cell::Number(number)),
            },
        }
    }

    fn unreadable(&self, row: &Row, word: &str) -> Failure {
        let word: String = word.chars().take(40).collect();
        row.fault(format!("can't read {word:?} as {}", self.number))
    }

    /// Refuses to skip what may be a row, such as `13 nan nan nan` or `0.5 0.5 0.5`.
    fn check_title(&self, title: &Strip<'_>, sides: [usize; 2]) -> Result<()> {
        frame::check_title(title, sides, "grid", |word| self.cell(word).map(|_| 1))?;
        let mut others = title.filled().filter(|word| self.cell(word).is_none());
        let Some(word) = others.next() else { return Ok(()) };
        let is_row = title.len() == sides[1]
            && (title.len() > 2 || (title.len() == 2 && word.parse::<f64>().is_ok()))
            && !title.row.text.contains([':', '='])
            && title.filled().any(|word| word.contains(|letter: char| letter.is_ascii_digit()))
            && others
                .all(|other| other == word || other.len() == 1 || other.parse::<f64>().is_ok());
        if is_row { Err(self.unreadable(title.row, word)) } else { Ok(()) }
    }

    /// Words, as opposed to a row with a slip in it.
    fn is_words(&self, row: &Strip<'_>) -> bool {
        let readable = row.filled().filter(|word| self.cell(word).is_some()).count();
        let others = row.filled().count() - readable;
        let starts_well = row.filled().next().is_some_and(|word| self.cell(word).is_some());
        let is_row = readable > 2 * others || (starts_well && readable > others);
        let is_sized = || others > 0 && titles::size_among_words(&row.row.text).is_some();
        matches!(row.row.form, Form::Members(_))
            || (row.column_labels().is_none()
                && (!is_row || is_sized() || titles::has_date(&row.row.text)))
    }
}

impl Grid {
    /// Each way to read the rows as a grid, with the least trimmed first. There is at least one.
    pub(super) fn readings(rows: &[Row], expected: Expected<'_>) -> Result<Vec<Self>> {
        let (borders, mut rows): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| titles::is_rule(&row.text));
        rows.retain(|row| !row.is_blank() && !row.text.starts_with(LAYER));
        let mut splitter = GridSplitter::new();
        let cells: Vec<_> = rows.iter().map(|row| splitter.split(&row.text)).collect();
        let strips = rows.iter().zip(&cells).map(|(row, text)| Strip { row, text });
        let strips: Vec<_> = strips.filter(|strip| !strip.text.is_empty()).collect();

        let (body, _) = frame::between_titles(&strips, |row| expected.is_words(row));
        let width = body.iter().map(Strip::len).max().unwrap_or(0);
        // A size or a timing.
        let is_short = |row: &Strip<'_>| {
            let is_labels = row.column_labels().is_some_and(|(len, _)| len > 1 && len + 2 >= width);
            row.len() <= 2 && width > 2 && body.len() > 2 && !is_labels
        };
        let (body, titles) =
            frame::between_titles(&strips, |row| expected.is_words(row) || is_short(row));
        let Some(first) = body.first() else {
            let word =
                |row: &Strip<'_>| {
                    Some(expected.unreadable(
                        row.row,
                        row.filled().find(|word| expected.cell(word).is_none())?,
                    ))
                };
            let empty = || Failure::bad_input(format!("the file has no {} in it", expected.whole));
            return Err(strips.iter().find_map(word).unwrap_or_else(empty));
        };
        let has_inner_lists =
            |row: &&Strip<'_>| (2..row.len()).contains(&row.row.text.matches('[').count());
        if let Some(row) = body.iter().find(has_inner_lists) {
            return Err(row.row.fault(
                "this row has lists in it; write each row on a line, and layers one below another",
            ));
        }

        let layer = expected.sides.filter(|sides| sides.len() > 2).map(|sides| sides[0] as usize);
        let mut failure = first.row.fault("these numbers fit no grid");
        let mut grids = Vec::new();
        for (rank, inside) in Inside::all(body, layer).into_iter().enumerate() {
            match Self::parse(&inside, &titles, expected) {
                // So few cells have labels only by chance.
                Ok(Some(grid)) if !grids.is_empty() && grid.sides.contains(&1) => {}
                Ok(grid) => grids.extend(grid),
                // Letters are labels for certain, so what is wrong lies inside them.
                Err(cause) if rank == 0 || inside.has_file_letters() => failure = cause,
                Err(_) => {}
            }
        }
        for grid in grids.iter_mut().filter(|_| !borders.is_empty()) {
            grid.notes.frame.push("skipped the borders");
        }
        if grids.is_empty() { Err(failure) } else { Ok(grids) }
    }

    /// `None` if what was taken for labels does not suit it.
    fn parse(
        inside: &Inside<'_>,
        titles: &[Strip<'_>],
        expected: Expected<'_>,
    ) -> Result<Option<Self>> {
        let mut rows = inside.rows.clone();
        let filled = frame::filled_columns(&mut rows);
        let is_all_wanted =
            expected.sides.is_some_and(|sides| sides.get(1) == Some(&(filled.len() as i64)))
                || inside.labelled_columns() == Some(filled.len());
        let margin = |filled: &mut dyn Iterator<Item = &bool>| {
            filled.take_while(|&&is_filled| !is_filled && !is_all_wanted).count()
        };
        let left = margin(&mut filled.iter());
        let kept = &filled[left..filled.len() - margin(&mut filled[left..].iter().rev())];
        let mut cells = Vec::new();
        for row in &rows {
            for word in row.cells().skip(left).take(kept.len()) {
                cells.push(expected.cell(word).ok_or_else(|| expected.unreadable(row.row, word))?);
            }
            if row.len() != rows[0].len() {
                let (len, first) = (row.len(), rows[0].len());
                return Err(row
                    .row
                    .fault(format!("this row has {len} squares, and the first has {first}")));
            }
        }
        let plane = [rows.len(), kept.len()];
        if cells.is_empty() || !inside.suits(plane) {
            return Ok(None);
        }
        let mut notes = Notes::default();
        titles.iter().for_each(|title| notes.skip(title.row));
        inside.note(&mut notes);
        if kept.len() < filled.len() {
            notes.frame.push("skipped the empty columns");
        }
        let data = |title: &Strip<'_>| {
            terms::terms(title.text, 0).iter().filter(|term| term.word().is_none()).count()
        };
        if titles.iter().map(data).sum::<usize>() > cells.len().max(8) {
            return Err(titles[0].row.fault(format!(
                "can't read {} as a row of the {}",
                titles[0].row.quoted(),
                expected.whole
            )));
        }
        let sides = sides_of(plane, expected.sides)?;
        let shape = [sides[0], sides[1]].map(|side| side as usize);
        titles.iter().try_for_each(|title| expected.check_title(title, shape))?;
        let is_stray = |title: &&Strip<'_>| {
            title.filled().all(|word| expected.cell(word).is_some())
                && !titles::has_date(&title.row.text)
                && !frame::is_size(title.row, shape)
        };
        let stray = titles.iter().find(is_stray).map(|Strip { row, .. }| {
            row.fault(format!("this is neither a row of {} squares nor the size", shape[1]))
        });
        Ok(Some(Self {
            sides,
            is_bottom_up: inside.is_bottom_up(),
            has_file_letters: inside.has_file_letters(),
            cells,
            notes,
            doubt: stray,
            has_gap: !is_all_wanted && kept.contains(&false),
        }))
    }

    /// The square of the cell at `index`.
    pub(super) fn square(&self, index: usize, bottom_up: bool) -> Point {
        let (plane, layers) = self.sides.split_at(2);
        let plane_len = (plane[0] * plane[1]) as usize;
        let mut square = notation::square_at(plane, index % plane_len);
        square[0] = if bottom_up { plane[0] + 1 - square[0] } else { square[0] };
        square.extend(notation::square_at(layers, index / plane_len));
        square
    }
}

/// The board's sides, if the grid has them, or has all its cells in one run.
fn sides_of(plane: [usize; 2], board: Option<&Sides>) -> Result<Sides> {
    let [rows, cols] = plane.map(|side| side as i64);
    let Some(sides) = board else { return Ok(vec![rows, cols]) };
    let squares = sides
        .iter()
        .try_fold(1_i64, |squares, &side| squares.checked_mul(side).filter(|_| side > 0));
    let is_run = sides.len() == 2 && rows.min(cols) == 1;
    if squares != Some(rows * cols) || !(is_run || sides.get(1) == Some(&cols)) {
        let board = notation::board_text(sides);
        return Err(Failure::bad_input(format!(
            "the grid is {rows}x{cols}, and the board {board}"
        )));
    }
    Ok(sides.clone())
}
