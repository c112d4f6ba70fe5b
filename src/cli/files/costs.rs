//! What each square costs, as a grid of numbers.

use std::path::{Path, PathBuf};

use super::{
    grid::{Cell, Expected, Grid},
    legend::Legend,
    text::{lines::Lines, row::Row, rows::Rows},
    titles::{self, Notes},
};
use crate::cli::{
    failure::{Failure, Result},
    notation::{LAYER, Sides, Style},
    terms,
};

pub(crate) struct Costs {
    path: PathBuf,
    grid: Grid,
}

impl Costs {
    /// Without `sides`, the grid gives them.
    pub(crate) fn read(path: &Path, sides: Option<&Sides>) -> Result<Self> {
        let grid = parse(Lines::open(path)?, sides).map_err(|failure| failure.in_file(path))?;
        Ok(Self { path: path.into(), grid })
    }

    pub(crate) fn sides(&self) -> &Sides {
        &self.grid.sides
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.grid.notes
    }

    /// Whether its labels put row 1 at the bottom, if it has any.
    pub(crate) fn is_bottom_up(&self) -> Option<bool> {
        self.grid.is_bottom_up
    }

    /// The costs in board order. Squares that it blocks are added to `mask`.
    pub(crate) fn laid_out(
        &self,
        bottom_up: bool,
        style: Style,
        mask: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let mut costs = vec![1; self.grid.cells.len()];
        for (place, &cell) in self.grid.cells.iter().enumerate() {
            let square = self.grid.square(place, bottom_up);
            let place = square.iter().zip(self.sides());
            let index = place.fold(0, |index, (at, side)| index * side + at - 1) as usize;
            let fault = |cause: &str| {
                let message = format!("{} {cause}", style.mention(&square));
                Failure::bad_input(message).in_file(&self.path)
            };
            match cell {
                Cell::Number(cost) => {
                    costs[index] = cost.try_into().map_err(|_| {
                        fault(&format!("costs {cost}; costs run from 0 to 255, and # is blocked"))
                    })?;
                }
                Cell::Blocked | Cell::MinusOne => {
                    mask.resize(costs.len().div_ceil(8), 0);
                    mask[index / 8] |= 1 << (index % 8);
                }
                Cell::Unvisited => {
                    return Err(fault("has no cost; write 0 to 255, or # if it is blocked"));
                }
            }
        }
        Ok(costs)
    }
}

fn parse(lines: Lines, sides: Option<&Sides>) -> Result<Grid> {
    if sides.is_some_and(Vec::is_empty) {
        return Err(Failure::bad_input("the infinite board can't have costs"));
    }
    let mut rows = Rows::new(lines, &["costs", "grid", "map", "board"]).all()?;
    let is_run = |row: &Row| {
        row.text.trim().bytes().all(|letter| letter.is_ascii_digit() || b"#*xX".contains(&letter))
    };
    let is_words = |row: &Row| titles::is_words(&row.text, &terms::terms(&row.text, 0));
    // Unspaced digits are a cost each, unless the board has a single column.
    if sides.is_none_or(|sides| sides[1] > 1)
        && rows.iter().all(|row| is_run(row) || row.text.starts_with(LAYER) || is_words(row))
    {
        for row in rows.iter_mut().filter(|row| is_run(row)) {
            row.text = row.text.chars().flat_map(|digit| [digit, ' ']).collect();
        }
    }
    let legend = &Legend::default();
    let expected = Expected { whole: "costs", number: "a cost from 0 to 255", sides, legend };
    let mut grids = Grid::readings(&rows, expected)?;
    // Costs that happen to count up are costs, but for the first row of a saved data frame.
    let is_full = |grid: &Grid| !grid.cells.contains(&Cell::Unvisited);
    let mut grid = grids.swap_remove(grids.iter().position(is_full).unwrap_or(0));
    let first_row = &grid.cells[..grid.sides[1] as usize];
    let counts = first_row.len() > 2
        && first_row.iter().zip(0..).all(|(&cell, at)| cell == Cell::Number(at));
    let is_framed = grids
        .iter()
        .any(|inner| inner.sides.iter().zip(&grid.sides).all(|(inner, whole)| inner < whole));
    if (counts || is_framed)
        && sides.is_none()
        && let Some(row) = rows.iter().find(|row| is_framed || row.text.contains([',', ';', '\t']))
    {
        return Err(row
            .fault("this may number the columns; remove it if so, or else give the board's size"));
    }
    grid.doubt.take().filter(|_| sides.is_none()).map_or(Ok(grid), Err)
}
