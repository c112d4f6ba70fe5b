//! What a picture shows in each cell, however it is then written.

use super::frame::Frame;
use crate::cli::{
    notation,
    notation::{LAYER, Point, Style},
    puzzle::Puzzle,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Free,
    Blocked,
    Number(u64),
}

pub(crate) struct Picture {
    pub(super) frame: Frame,
    style: Style,
    pub(super) cells: Vec<Cell>,
    /// The cells of each path or tour in order. A field has none, and is coloured by its numbers.
    pub(super) routes: Option<Vec<Vec<usize>>>,
    /// What a field's numbers count, as in "moves".
    pub(super) unit: &'static str,
    /// How many of a number's digits come after the point.
    decimals: usize,
    /// The least number and the greatest.
    pub(super) range: [u64; 2],
}

impl Picture {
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
        let unit = if puzzle.has_costs() { "in cost" } else { "moves" };
        Self { frame, style, cells, routes: None, unit, decimals: 0, range: [0, 0] }
    }

    pub(crate) fn of_route(
        puzzle: &Puzzle,
        frame: Frame,
        squares: impl IntoIterator<Item: AsRef<[i64]>>,
        first_number: u64,
        closed: bool,
    ) -> Self {
        let mut picture = Self::of_routes(puzzle, frame, [(first_number, squares)]);
        for route in picture.routes.iter_mut().flatten() {
            route.extend(route.first().copied().filter(|_| closed));
        }
        picture.range[0] = first_number;
        picture
    }

    /// Each route comes with the number of its first square. A square that is landed on twice shows
    /// the later number.
    pub(crate) fn of_routes<Squares: IntoIterator<Item: AsRef<[i64]>>>(
        puzzle: &Puzzle,
        frame: Frame,
        routes: impl IntoIterator<Item = (u64, Squares)>,
    ) -> Self {
        let mut picture = Self::blank(puzzle, frame);
        let mut draw = |(first_number, squares): (u64, Squares)| {
            picture.range[1] = picture.range[1].max(first_number);
            let numbered = squares.into_iter().zip(first_number..);
            numbered
                .filter_map(|(square, number)| picture.number(square.as_ref(), number))
                .collect()
        };
        let routes = routes.into_iter().map(&mut draw).collect();
        Self { routes: Some(routes), ..picture }
    }

    pub(crate) fn of_reach(puzzle: &Puzzle, frame: Frame, squares: &[(Point, u64)]) -> Self {
        let mut picture = Self::blank(puzzle, frame);
        squares.iter().for_each(|(square, cost)| _ = picture.number(square, *cost));
        picture
    }

    /// Returns the square's cell.
    fn number(&mut self, square: &[i64], number: u64) -> Option<usize> {
        let index = self.frame.index(square)?;
        self.cells[index] = Cell::Number(number);
        self.range[1] = self.range[1].max(number);
        Some(index)
    }

    pub(crate) fn of_field(
        puzzle: &Puzzle,
        frame: Frame,
        moves: impl IntoIterator<Item = i64>,
    ) -> Self {
        let mut picture = Self::blank(puzzle, frame);
        for (cell, moves) in picture.cells.iter_mut().zip(moves) {
            if let Ok(moves) = u64::try_from(moves) {
                *cell = Cell::Number(moves);
                picture.range[1] = picture.range[1].max(moves);
            }
        }
        picture
    }

    /// Of mean times, rounded to at least three digits of the longest.
    pub(crate) fn of_times(puzzle: &Puzzle, frame: Frame, times: &[f64]) -> Self {
        let finite = || times.iter().copied().filter(|time| time.is_finite());
        let longest = finite().fold(0.0, f64::max);
        let decimals = [10.0, 100.0].iter().filter(|&&bound| longest < bound).count();
        let scaled = |time: f64| {
            if time.is_finite() { (time * 10_f64.powi(decimals as i32)).round() as i64 } else { -1 }
        };
        let mut picture = Self::of_field(puzzle, frame, times.iter().copied().map(scaled));
        // Even a target's neighbours take long, so a scale from zero would have few shades left.
        picture.range[0] =
            scaled(finite().filter(|&time| time > 0.0).fold(longest, f64::min)) as u64;
        Self { unit: "moves", decimals, ..picture }
    }

    pub(super) fn label(&self, number: u64) -> String {
        let mut digits = format!("{number:00$}", self.decimals + 1);
        if self.decimals > 0 {
            digits.insert(digits.len() - self.decimals, '.');
        }
        digits
    }

    /// Rows and columns.
    pub(super) fn plane(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.frame.sides[axis] as usize)
    }

    /// Between a row and the line that it is drawn on, counting from the top: either way.
    pub(super) fn flipped(&self, row: usize) -> usize {
        if self.style == Style::Chess { self.plane()[0] - 1 - row } else { row }
    }

    pub(super) fn cell(&self, layer: usize, line: usize, col: usize) -> Cell {
        self.cells[(self.flipped(line) * self.plane()[1] + col) * self.frame.layers() + layer]
    }

    pub(super) fn row_label(&self, line: usize) -> String {
        self.style.shifted(&[self.frame.first[0] + self.flipped(line) as i64])[0].to_string()
    }

    pub(super) fn col_label(&self, col: usize) -> String {
        let col = self.frame.first[1] + col as i64;
        if self.style == Style::Chess {
            notation::file_letters(col)
        } else {
            self.style.write(&[col])
        }
    }

    /// `None` for a flat board.
    pub(super) fn layer_label(&self, layer: usize) -> Option<String> {
        let within = notation::square_at(&self.frame.sides[2..], layer);
        let coordinates: Point =
            within.iter().zip(&self.frame.first[2..]).map(|(at, first)| at + first - 1).collect();
        (!coordinates.is_empty()).then(|| format!("{LAYER}{}", self.style.write(&coordinates)))
    }

    /// A number's colour, from pale yellow for the least to deep blue, and whether that is dark.
    pub(super) fn shade(&self, number: u64) -> ([u8; 3], bool) {
        const RAMP: [[f64; 3]; 5] = [
            [255.0, 247.0, 188.0],
            [161.0, 218.0, 180.0],
            [65.0, 182.0, 196.0],
            [44.0, 112.0, 180.0],
            [30.0, 42.0, 120.0],
        ];
        // Only the targets of hitting times are below the scale.
        let Some(above) = number.checked_sub(self.range[0]) else { return ([179, 38, 30], true) };
        let along = 4.0 * above as f64 / (self.range[1] - self.range[0]).max(1) as f64;
        let stop = (along as usize).min(3);
        let mixed = |channel: usize| {
            RAMP[stop][channel]
                + (RAMP[stop + 1][channel] - RAMP[stop][channel]) * (along - stop as f64)
        };
        ([0, 1, 2].map(|channel| mixed(channel) as u8), along > 2.5)
    }
}
