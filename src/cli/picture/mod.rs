//! Pictures of paths, tours and distance fields.

mod svg;
mod text;

use std::path::PathBuf;

use clap::Args;

pub(super) use self::text::{AXIS, LAYER};
use super::{
    failure::{Failure, Result},
    notation::{self, Point, Style},
    output::Output,
    puzzle::Puzzle,
};

/// The most columns, and squares, of a grid that is printed unasked.
const SMALL: (i64, u64) = (32, 1024);
const MOST_SQUARES: u64 = 250_000;

#[derive(Args, Debug)]
pub(super) struct PictureArgs {
    /// Also draw the result in this SVG file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print a labelled grid even if it is large
    #[arg(long, conflicts_with_all = ["plain", "json"])]
    grid: bool,
    /// Print no labelled grid even if it is small
    #[arg(long)]
    plain: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) grid: bool,
    svg: bool,
}

impl Wanted {
    pub(super) fn any(self) -> bool {
        self.grid || self.svg
    }
}

impl PictureArgs {
    pub(super) fn wanted(&self, frame: &Frame, is_plain: bool) -> Result<Wanted> {
        let wanted = Wanted {
            grid: self.grid || (frame.is_small() && !self.plain && !is_plain),
            svg: self.svg.is_some(),
        };
        if wanted.any() && frame.squares() > MOST_SQUARES {
            let size = notation::joined(&frame.sides, " x ");
            return Err(Failure::no_answer(format!(
                "the picture would be {size} squares; the limit is 250,000"
            )));
        }
        Ok(wanted)
    }

    pub(super) fn save(&self, picture: &Picture) -> Result<()> {
        let Some(path) = &self.svg else { return Ok(()) };
        std::fs::write(path, svg::Svg(picture).to_string())
            .map_err(|error| Failure::bad_input(format!("can't write {}: {error}", path.display())))
    }

    pub(super) fn show(
        &self,
        picture: &Picture,
        wanted: Wanted,
        output: &mut Output,
    ) -> Result<()> {
        self.save(picture)?;
        Ok(if wanted.grid { picture.print(output) } else { Ok(()) }?)
    }
}

/// The part of a board that a picture shows.
pub(super) struct Frame {
    first: Point,
    sides: Vec<i64>,
}

impl Frame {
    pub(super) fn squares(&self) -> u64 {
        self.sides.iter().fold(1, |squares, &side| squares.saturating_mul(side as u64))
    }

    fn is_small(&self) -> bool {
        self.sides.get(1).is_some_and(|&cols| cols <= SMALL.0) && self.squares() <= SMALL.1
    }

    fn index(&self, square: &[i64]) -> Option<usize> {
        let mut offsets =
            square.iter().zip(&self.first).map(|(at, first)| at - first).zip(&self.sides);
        offsets.try_fold(0, |index, (offset, &side)| {
            (0..side).contains(&offset).then(|| index * side as usize + offset as usize)
        })
    }

    fn layers(&self) -> usize {
        self.sides[2..].iter().product::<i64>() as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Free,
    Blocked,
    Number(u64),
}

pub(super) struct Picture {
    frame: Frame,
    style: Style,
    cells: Vec<Cell>,
    /// The cells of a path or tour in order. A field has none, and is coloured by its numbers.
    route: Option<Vec<usize>>,
    /// The least number and the greatest.
    range: [u64; 2],
}

impl Picture {
    pub(super) fn frame(puzzle: &Puzzle) -> Frame {
        Frame { first: vec![1; puzzle.sides.len()], sides: puzzle.sides.clone() }
    }

    /// The whole board if it is of a size to look at, and otherwise the part around `squares`.
    pub(super) fn frame_around(puzzle: &Puzzle, squares: &[&Point]) -> Frame {
        let whole = Self::frame(puzzle);
        if !puzzle.sides.is_empty() && whole.squares() <= 10_000 {
            return whole;
        }
        let extent = |axis: usize| {
            let (low, high) = squares.iter().fold((i64::MAX, i64::MIN), |(low, high), square| {
                (low.min(square[axis]), high.max(square[axis]))
            });
            let margin = i64::from(axis < 2);
            let (low, high) =
                puzzle.sides.get(axis).map_or((low - margin, high + margin), |&side| {
                    ((low - margin).max(1), (high + margin).min(side))
                });
            (low, high - low + 1)
        };
        let (first, sides) =
            (0..squares.first().map_or(0, |square| square.len())).map(extent).unzip();
        Frame { first, sides }
    }

    fn blank(puzzle: &Puzzle, frame: Frame) -> Self {
        let mut cells = vec![Cell::Free; frame.squares() as usize];
        puzzle
            .blocked()
            .filter_map(|square| frame.index(&square))
            .for_each(|index| cells[index] = Cell::Blocked);
        // Chess notation has no names for what lies left of the first file, or below the first rank.
        let style = if puzzle.style == Style::Chess && frame.first.iter().any(|&first| first < 1) {
            puzzle.numbers
        } else {
            puzzle.style
        };
        Self { frame, style, cells, route: None, range: [0, 0] }
    }

    pub(super) fn of_route(
        puzzle: &Puzzle,
        frame: Frame,
        squares: &[Point],
        first_number: u64,
        closed: bool,
    ) -> Self {
        let mut picture = Self::blank(puzzle, frame);
        let mut route: Vec<_> =
            squares.iter().filter_map(|square| picture.frame.index(square)).collect();
        route
            .iter()
            .zip(0..)
            .for_each(|(&index, step)| picture.cells[index] = Cell::Number(first_number + step));
        picture.range = [first_number, first_number + route.len().saturating_sub(1) as u64];
        route.extend(route.first().copied().filter(|_| closed));
        Self { route: Some(route), ..picture }
    }

    pub(super) fn of_field(puzzle: &Puzzle, frame: Frame, moves: &[i32]) -> Self {
        let mut picture = Self::blank(puzzle, frame);
        for (cell, moves) in picture.cells.iter_mut().zip(moves) {
            if let Ok(moves) = u64::try_from(*moves) {
                (*cell, picture.range[1]) = (Cell::Number(moves), picture.range[1].max(moves));
            }
        }
        picture
    }

    /// Rows and columns.
    fn plane(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.frame.sides[axis] as usize)
    }

    /// Between a row and the line that it is drawn on, counting from the top: either way.
    fn flipped(&self, row: usize) -> usize {
        if self.style == Style::Chess { self.plane()[0] - 1 - row } else { row }
    }

    fn cell(&self, layer: usize, line: usize, col: usize) -> Cell {
        self.cells[(self.flipped(line) * self.plane()[1] + col) * self.frame.layers() + layer]
    }

    fn row_label(&self, line: usize) -> String {
        self.style.shifted(&[self.frame.first[0] + self.flipped(line) as i64])[0].to_string()
    }

    fn col_label(&self, col: usize) -> String {
        let col = self.frame.first[1] + col as i64;
        if self.style == Style::Chess {
            notation::file_letters(col)
        } else {
            self.style.write(&[col])
        }
    }

    /// `None` for a flat board.
    fn layer_label(&self, layer: usize) -> Option<String> {
        let within = notation::square_at(&self.frame.sides[2..], layer);
        let coordinates: Point =
            within.iter().zip(&self.frame.first[2..]).map(|(at, first)| at + first - 1).collect();
        (!coordinates.is_empty()).then(|| format!("{LAYER}{}", self.style.write(&coordinates)))
    }

    /// A number's colour, from pale yellow for the least to deep blue, and whether that is dark.
    fn shade(&self, number: u64) -> ([u8; 3], bool) {
        const RAMP: [[f64; 3]; 5] = [
            [255.0, 247.0, 188.0],
            [161.0, 218.0, 180.0],
            [65.0, 182.0, 196.0],
            [44.0, 112.0, 180.0],
            [30.0, 42.0, 120.0],
        ];
        let along =
            4.0 * (number - self.range[0]) as f64 / (self.range[1] - self.range[0]).max(1) as f64;
        let stop = (along as usize).min(3);
        let mixed = |channel: usize| {
            RAMP[stop][channel]
                + (RAMP[stop + 1][channel] - RAMP[stop][channel]) * (along - stop as f64)
        };
        ([0, 1, 2].map(|channel| mixed(channel) as u8), along > 2.5)
    }
}
