//! What each square costs, as a grid of numbers.

use std::path::{Path, PathBuf};

use super::{
    grid::{self, Cell, Grid, Names},
    lines::{Line, Lines},
};
use crate::cli::{
    failure::{Failure, Result},
    notation::{LAYER, Sides, Style},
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

    /// Whether its columns have letters, so that its bottom line is row 1.
    pub(crate) fn is_chess(&self) -> bool {
        self.grid.is_chess
    }

    /// The costs in board order. Squares that it blocks are added to `mask`.
    pub(crate) fn laid_out(
        &self,
        bottom_up: bool,
        style: Style,
        mask: &mut Vec<u8>,
    ) -> Result<Vec<u8>> {
        let mut costs = vec![1; self.sides().iter().product::<i64>() as usize];
        for (cell, square) in self.grid.squares(bottom_up) {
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
                Cell::Blocked => {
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

fn parse(mut lines: Lines, sides: Option<&Sides>) -> Result<Grid> {
    if sides.is_some_and(Vec::is_empty) {
        return Err(Failure::bad_input("the infinite board can't have costs"));
    }
    let mut rows = Vec::new();
    while let Some(line) = lines.next()? {
        let is_title = line.is_title() || line.named_separator().is_some();
        if !(rows.is_empty() && is_title) {
            rows.push(line);
        }
    }
    let is_run = |line: &Line| {
        line.text.trim().bytes().all(|letter| letter.is_ascii_digit() || b"#*xX".contains(&letter))
    };
    let is_row = |line: &&mut Line| !line.text.starts_with(LAYER);
    // Unspaced digits are a cost each, unless the board has a single column.
    if sides.is_none_or(|sides| sides[1] > 1)
        && rows.iter_mut().filter(is_row).all(|line| is_run(line))
    {
        for line in rows.iter_mut().filter(is_row) {
            line.text = line.text.chars().flat_map(|digit| [digit, ' ']).collect();
        }
    }
    if let Some(first) = rows.first().filter(|first| sides.is_none() && counts_columns(first)) {
        return Err(first
            .fault("this may number the columns; remove it if so, or else give the board's size"));
    }
    Grid::parse(&rows, sides, Names { whole: "costs", number: "a cost from 0 to 255" })
}

/// As in the first row of a saved data frame.
fn counts_columns(line: &Line) -> bool {
    let counts = |cells: Vec<Cell>| {
        cells.len() > 2 && cells.into_iter().zip(0..).all(|(cell, at)| cell == Cell::Number(at))
    };
    line.text.contains([',', ';', '\t']) && grid::cells(&line.text).is_ok_and(counts)
}
