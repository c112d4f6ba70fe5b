//! A tour as a grid of move numbers.

use super::reading::{Reading, Readings};
use crate::cli::{
    failure::{Failure, Result},
    files::{
        grid::{Cell, Expected, Grid},
        legend::Legend,
        text::row::Row,
    },
    notation::{self, Point, Sides, Style},
};

pub(super) struct Numbered {
    pub(super) grid: Grid,
    /// Each number with its cell, in order.
    route: Vec<(i64, usize)>,
    distinct: usize,
}

impl Numbered {
    /// Labels repeat numbers of the tour, so the frame is the one that leaves the fewest flaws.
    pub(super) fn read(rows: &[Row], sides: Option<&Sides>, legend: &Legend) -> Result<Self> {
        let expected = Expected { whole: "tour", number: "a move number", sides, legend };
        let best =
            Grid::readings(rows, expected)?.into_iter().map(Self::new).min_by_key(Self::flaws);
        best.ok_or_else(|| Failure::bad_input("the file has no tour in it"))
    }

    fn new(grid: Grid) -> Self {
        // Several zeros mark squares that were not visited.
        let zeros = grid.cells.iter().filter(|&&cell| cell == Cell::Number(0)).count();
        let numbered = |(&cell, index)| match cell {
            Cell::Number(number) if number > 0 || zeros == 1 => Some((number, index)),
            _ => None,
        };
        let mut route: Vec<_> = grid.cells.iter().zip(0..).filter_map(numbered).collect();
        route.sort_unstable();
        let distinct = route.chunk_by(|a, b| a.0 == b.0).count();
        Self { grid, route, distinct }
    }

    /// Numbers that are repeated, and numbers that are left out.
    fn flaws(&self) -> u64 {
        let (Some((first, _)), Some((last, _))) = (self.route.first(), self.route.last()) else {
            return u64::MAX;
        };
        let gaps = (last - first.min(&1)) as u64 - (self.distinct as u64 - 1);
        gaps.saturating_add((self.route.len() - self.distinct) as u64)
    }

    pub(super) fn counts_up(&self) -> bool {
        self.flaws() == 0
    }

    /// Coordinates repeat all the time, and move numbers hardly ever.
    pub(super) fn looks_like_a_list(&self) -> bool {
        2 * self.distinct <= self.route.len() && self.route.len() > 2
    }

    pub(super) fn is_empty(&self) -> bool {
        self.route.is_empty()
    }

    /// A single 0 is the first move, unless it stands on a blocked square.
    pub(super) fn drop_zero_on(
        &mut self,
        mut blocked: impl Iterator<Item = Point>,
        bottom_up: bool,
    ) {
        if let Some(&(0, index)) = self.route.first() {
            let square = self.grid.square(index, bottom_up);
            if blocked.any(|blocked| blocked == square) {
                self.route.remove(0);
                self.distinct -= 1;
            }
        }
    }

    /// `has_board` and `has_obstacles` say whether the user gave those.
    pub(super) fn readings(
        &self,
        bottom_up: bool,
        style: Style,
        has_board: bool,
        has_obstacles: bool,
    ) -> Readings {
        let Self { grid, route, .. } = self;
        let square = |index| grid.square(index, bottom_up);
        let marked = |mark| {
            grid.cells
                .iter()
                .zip(0..)
                .filter(move |(cell, _)| **cell == mark)
                .map(|(_, index)| square(index))
        };
        let plain = Reading {
            squares: route.iter().flat_map(|&(_, index)| square(index)).collect(),
            blocked: marked(Cell::Blocked).collect(),
            style,
            fault: self.misnumbering(|index| style.mention(&square(index))),
            question: None,
            notes: grid.notes.clone(),
        };
        let mut all = Vec::new();
        if !has_obstacles && grid.cells.contains(&Cell::MinusOne) {
            let mut holed = plain.clone();
            holed.blocked.extend(marked(Cell::MinusOne));
            holed.question = Some(Failure::bad_input(
                "this is a tour if -1 marks blocked squares, and unfinished if it marks unvisited ones; give --legend -1=blocked or --legend -1=unvisited, or name the blocked squares with --blocked or --map",
            ));
            all.push(holed);
        }
        let by_index = (self.counts_up() && route.len() == grid.cells.len() && route.len() >= LEAST_TOUR).then(|| {
            let mut places = vec![0; route.len()];
            route.iter().zip(0..).for_each(|(&(_, index), place)| places[index] = place);
            Reading {
                squares: places.into_iter().flat_map(|place| notation::square_at(&grid.sides, place)).collect(),
                question: Some(Failure::bad_input(
                    "as move numbers this is no tour, but it is one as the numbers of its squares in turn; write those as row,column and give --board",
                )),
                ..plain.clone()
            }
        });
        all.extend([plain].into_iter().chain(by_index));
        Readings { all, doubt: self.doubt(has_board) }
    }

    fn doubt(&self, has_board: bool) -> Option<Failure> {
        let Grid { sides, cells, .. } = &self.grid;
        let is_thin = cells.len() >= LEAST_TOUR && (sides[0] == 1 || sides[1] <= 2);
        let too_high = self.route.iter().filter(|(number, _)| *number > cells.len() as i64).count();
        let is_odd =
            !has_board && (is_thin || self.grid.has_gap) || 2 * too_high > self.route.len().max(4);
        let board = notation::board_text(sides);
        let shape = is_odd.then(|| {
            Failure::bad_input(format!("read as a {board} grid of move numbers, this is no tour; another board needs --board, and so does a list, with squares as in 4,5"))
        });
        self.grid.doubt.clone().filter(|_| !self.counts_up()).or(shape)
    }

    /// Where the numbers do not simply count up: the position and the reason.
    fn misnumbering(&self, mention: impl Fn(usize) -> String) -> Option<(u64, String)> {
        let first = self.route.first()?.0.min(1);
        let mut route = self.route.iter().enumerate();
        let (at, &(number, index)) =
            route.find(|(at, (number, _))| *number != first + *at as i64)?;
        Some(match first + at as i64 {
            expected if number > expected => {
                (at as u64 + 1, format!("no square has the number {expected}"))
            }
            _ => {
                let [one, other] = [self.route[at - 1].1, index].map(mention);
                (at as u64, format!("both {one} and {other} have the number {number}"))
            }
        })
    }
}

/// The cells of the smallest board that a knight can go round. Fewer make a tour by chance.
const LEAST_TOUR: usize = 9;
