//! A grid of numbers: a tour's moves, or a board's costs.

use super::lines::Line;
use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::{AXIS, LAYER, Sides},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Number(i64),
    Blocked,
    Unvisited,
}

/// What messages call a grid, and one of its numbers.
pub(super) struct Names {
    pub(super) whole: &'static str,
    pub(super) number: &'static str,
}

#[derive(Debug)]
pub(super) struct Grid {
    pub(super) sides: Sides,
    /// Its columns have letters, so its bottom line is row 1.
    pub(super) is_chess: bool,
    /// Layer by layer, each from its top line down.
    cells: Vec<Cell>,
}

/// A line's cells, or the word that is none.
pub(super) fn cells(text: &str) -> Result<Vec<Cell>, &str> {
    // Cells between visible separators may be empty, and are then told by their place.
    let separator = [';', '\t', ',']
        .into_iter()
        .find(|&separator| text.contains(separator) && !text.contains('['));
    let words: Vec<_> = match separator.filter(|_| !text.trim().contains(' ')) {
        Some(separator) => {
            text.split(separator).map(|word| word.trim().trim_matches('"')).collect()
        }
        None => text
            .split(|letter: char| letter.is_whitespace() || ",;:/|\"'[]{}│┃║".contains(letter))
            .filter(|word| !word.is_empty())
            .collect(),
    };
    let cell = |word| match word {
        "#" | "*" | "x" | "X" | "-1" => Ok(Cell::Blocked),
        "" | "." | "·" | "-" | "_" => Ok(Cell::Unvisited),
        _ => notation::integer(word).filter(|&number| number >= 0).map(Cell::Number).ok_or(word),
    };
    words.into_iter().map(cell).collect()
}

/// A line that only draws a border.
pub(super) fn is_rule(text: &str) -> bool {
    !text.contains(|letter: char| letter.is_alphanumeric() || "#*.·".contains(letter))
        && !text.contains("- -")
}

pub(super) fn is_file_letters(text: &str) -> bool {
    let files: Vec<_> = notation::tokens(text)
        .filter(|word| !word.contains(AXIS))
        .map(notation::file_number)
        .collect();
    !files.is_empty() && files.into_iter().zip(1..).all(|(file, expected)| file == Some(expected))
}

impl Grid {
    /// `sides` are needed only for a grid with layers.
    pub(super) fn parse(lines: &[Line], sides: Option<&Sides>, names: Names) -> Result<Self> {
        let letters = lines.iter().find(|line| is_file_letters(&line.text));
        let files = letters
            .map(|line| notation::tokens(&line.text).filter(|word| !word.contains(AXIS)).count());
        let mut rows = Vec::new();
        for line in lines.iter().filter(|line| {
            !is_rule(&line.text) && !is_file_letters(&line.text) && !line.text.starts_with(LAYER)
        }) {
            let text = match line.text.split_once(AXIS).filter(|(_, rest)| !rest.contains(AXIS)) {
                Some((label, _)) if label.trim().is_empty() => continue,
                Some((_, cells)) => cells,
                None => &line.text,
            };
            let mut row = cells(text)
                .map_err(|word| line.fault(format!("can't read {word:?} as {}", names.number)))?;
            if files.is_some_and(|files| row.len() == files + 1) {
                row.remove(0);
            }
            rows.push((line, row));
        }
        // A separator at the end of every line makes no column.
        while !rows.is_empty()
            && rows.iter().all(|(line, row)| {
                row.last() == Some(&Cell::Unvisited)
                    && line.text.trim_end_matches('"').ends_with([',', ';', '\t'])
            })
        {
            rows.iter_mut().for_each(|(_, row)| _ = row.pop());
        }
        let cols = rows
            .first()
            .ok_or_else(|| Failure::bad_input(format!("the file has no {} in it", names.whole)))?
            .1
            .len();
        if let Some((line, row)) = rows.iter().find(|(_, row)| row.len() != cols) {
            return Err(
                line.fault(format!("this row has {} squares, and the first has {cols}", row.len()))
            );
        }
        let plane = vec![rows.len() as i64, cols as i64];
        let cells = rows.into_iter().flat_map(|(_, row)| row).collect::<Vec<_>>();
        let sides = sides.cloned().unwrap_or_else(|| plane.clone());
        let squares = sides
            .iter()
            .try_fold(1_i64, |squares, &side| squares.checked_mul(side).filter(|_| side > 0));
        if sides.get(1) != Some(&plane[1]) || squares != Some(cells.len() as i64) {
            return Err(Failure::bad_input(format!(
                "the grid is {}, and the board {}",
                notation::board_text(&plane),
                notation::board_text(&sides)
            )));
        }
        Ok(Self { sides, is_chess: letters.is_some(), cells })
    }

    /// Each cell with its square.
    pub(super) fn squares(&self, bottom_up: bool) -> impl Iterator<Item = (Cell, Vec<i64>)> {
        let (plane, layers) = self.sides.split_at(2);
        let plane_len = (plane[0] * plane[1]) as usize;
        self.cells.iter().enumerate().map(move |(index, &cell)| {
            let mut square = notation::square_at(plane, index % plane_len);
            square[0] = if bottom_up { plane[0] + 1 - square[0] } else { square[0] };
            square.extend(notation::square_at(layers, index / plane_len));
            (cell, square)
        })
    }

    /// The numbered squares in order.
    pub(super) fn route(&self, bottom_up: bool) -> Vec<(i64, Vec<i64>)> {
        // Several zeros mark squares that were not visited.
        let least =
            i64::from(self.cells.iter().filter(|&&cell| cell == Cell::Number(0)).count() > 1);
        let numbered = |(cell, square)| {
            if let Cell::Number(number) = cell { Some((number, square)) } else { None }
        };
        let mut route: Vec<_> = self
            .squares(bottom_up)
            .filter_map(numbered)
            .filter(|(number, _)| *number >= least)
            .collect();
        route.sort();
        route
    }
}
