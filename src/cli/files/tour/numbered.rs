//! A tour as a grid of move numbers.

use foldhash::HashSet;

use super::reading::{Reading, Readings};
use crate::cli::{
    failure::{Failure, Result},
    files::{
        body::Body,
        grid::{self, Cell, Grid},
        legend::{Legend, Role},
        reader::GridArgs,
        text::{
            row::{Row, quoted},
            rows::Keys,
        },
        titles,
    },
    notation::{self, Point, Sides, Style},
    terms,
};

/// The cells of the smallest board that a knight can go round. Fewer make a tour by chance.
const LEAST_TOUR: usize = 9;
const SQUARE_NUMBERS: &str = "as move numbers this is no tour, but it may list the numbers of its squares in turn, counted row by row; for that, give the --board that it is a tour of";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Step {
    #[default]
    Empty,
    Number(i64),
    Blocked,
    Unvisited,
    /// People write it for either of those.
    MinusOne,
    /// Not visited, unless a whole line of them is a border or the bullets of a list.
    Dash,
}

impl Cell for Step {
    const WHOLE: &str = "tour";
    const KEYS: Keys =
        &["squares", "tour", "path", "route", "moves", "steps", "solution", "grid", "board"];
    const MAY_BE_SPELLED: bool = false;

    fn read(text: &str, legend: &Legend) -> Result<Self, String> {
        Ok(match (legend.named(text), text, notation::cell_integer(text)) {
            (Some(Role::Blocked), ..) | (None, "#" | "*" | "x" | "X", _) => Self::Blocked,
            (Some(_), ..) | (_, "." | "·" | "_" | "null" | "None", _) => Self::Unvisited,
            (_, "-", _) => Self::Dash,
            (_, "", _) => Self::Empty,
            (.., Some(-1)) => Self::MinusOne,
            (.., Some(number @ 0..)) => Self::Number(number),
            _ => return Err(format!("can't read {} as a move number", quoted(text))),
        })
    }
}

pub(super) struct Numbered {
    pub(super) grid: Grid<Step>,
    /// Each number with its cell, in order.
    route: Vec<(i64, usize)>,
    distinct: usize,
    /// Why the lines are not the grid's rows, if they only hold its numbers.
    misfit: Option<Failure>,
}

impl Numbered {
    /// Labels repeat numbers of the tour, so the frame is the one that leaves the fewest flaws.
    pub(super) fn read(rows: &[Row], sides: Option<&Sides>, args: &GridArgs) -> Result<Self> {
        let grids = Body::new(rows, sides, &args.legend).and_then(|body| body.grids(args.labels));
        let best = grids.map(|grids| {
            // A single row or column has labels only by chance.
            let likely = grids
                .into_iter()
                .zip(0..)
                .filter(|((_, grid), rank)| *rank == 0 || !grid.sides.contains(&1));
            likely.map(|((_, grid), _)| Self::new(grid)).min_by_key(Self::flaws)
        });
        match best {
            Ok(best) => best.ok_or_else(|| Failure::bad_input("the file has no tour in it")),
            Err(failure) => {
                match sides.and_then(|sides| Self::wrapped(rows, sides)).filter(Self::counts_up) {
                    Some(wrapped) => Ok(Self { misfit: Some(failure), ..wrapped }),
                    None => Err(failure),
                }
            }
        }
    }

    /// A number for each of the board's squares, on lines of any length.
    fn wrapped(rows: &[Row], sides: &Sides) -> Option<Self> {
        let inside = titles::between(rows, |row| {
            row.is_blank() || titles::is_title(&row.text, usize::MAX, |_| None)
        });
        let numbers = rows[inside.clone()].iter().flat_map(|row| terms::terms(&row.text, 0));
        let cells: Vec<_> = numbers
            .map(|term| term.number().filter(|&n| n >= 0).map(Step::Number))
            .collect::<Option<_>>()?;
        let mut grid = Grid {
            sides: grid::sides_of([1, cells.len()], Some(sides)).ok()?,
            cells,
            ..Grid::default()
        };
        let titles = rows[..inside.start].iter().chain(&rows[inside.end..]);
        titles.filter(|row| !row.is_blank()).for_each(|row| grid.notes.skip(row));
        Some(Self::new(grid))
    }

    fn new(grid: Grid<Step>) -> Self {
        // Several zeros mark squares that were not visited.
        let zeros = grid.cells.iter().filter(|&&cell| cell == Step::Number(0)).count();
        let numbered = |(&cell, index)| match cell {
            Step::Number(number) if number > 0 || zeros == 1 => Some((number, index)),
            _ => None,
        };
        let mut route: Vec<_> = grid.cells.iter().zip(0..).filter_map(numbered).collect();
        route.sort_unstable();
        let distinct = route.chunk_by(|a, b| a.0 == b.0).count();
        Self { grid, route, distinct, misfit: None }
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
            blocked: marked(Step::Blocked).collect(),
            style,
            fault: self.misnumbering(|index| style.mention(&square(index))),
            question: None,
            notes: grid.notes.clone(),
        };
        let mut all = Vec::new();
        if !has_obstacles && grid.cells.contains(&Step::MinusOne) {
            let mut holed = plain.clone();
            holed.blocked.extend(marked(Step::MinusOne));
            holed.question = Some(Failure::bad_input(
                "this is a tour if -1 marks blocked squares, and unfinished if it marks unvisited ones; give --legend -1=blocked or --legend -1=unvisited, or name the blocked squares with --blocked or --map",
            ));
            all.push(holed);
        }
        let places = self.places();
        let by_place = places.as_ref().map(|places| {
            let squares = places.iter().flat_map(|&place| notation::square_at(&grid.sides, place));
            let question = (!has_board).then(|| Failure::bad_input(SQUARE_NUMBERS));
            let mut notes = grid.notes.clone();
            notes.add("read the list as the numbers of its squares, counted row by row");
            Reading {
                squares: squares.collect(),
                blocked: Vec::new(),
                style,
                fault: None,
                question,
                notes,
            }
        });
        all.extend([plain].into_iter().chain(by_place));
        let numbers = places.filter(|places| self.looks_like_squares(places, has_board));
        let doubt = numbers.map(|_| Failure::bad_input(SQUARE_NUMBERS)).or(self.misfit.clone());
        Readings { all, doubt: doubt.or_else(|| self.odd_shape(has_board)) }
    }

    /// The cells from 0, if they may be the numbers of a tour's squares in turn.
    fn places(&self) -> Option<Vec<usize>> {
        let len = self.grid.cells.len();
        (self.counts_up() && self.route.len() == len && len >= LEAST_TOUR).then(|| {
            let mut places = vec![0; len];
            self.route.iter().zip(0..).for_each(|(&(_, index), place)| places[index] = place);
            places
        })
    }

    /// A piece has few moves, so the numbers of its squares differ by few amounts.
    fn looks_like_squares(&self, places: &[usize], has_board: bool) -> bool {
        let jumps = |places: &[usize]| -> HashSet<_> {
            places.windows(2).take(1000).map(|two| two[0].abs_diff(two[1])).collect()
        };
        let own = jumps(places);
        let is_knights = |cols: usize| {
            own.iter().all(|jump| jump.abs_diff(cols) == 2 || jump.abs_diff(2 * cols) == 1)
        };
        2 * own.len()
            < jumps(&self.route.iter().map(|&(_, index)| index).take(1000).collect::<Vec<_>>())
                .len()
            || !has_board
                && own.len() > 2
                && (3..places.len())
                    .filter(|&cols| places.len().is_multiple_of(cols))
                    .any(is_knights)
    }

    fn odd_shape(&self, has_board: bool) -> Option<Failure> {
        let Grid { sides, cells, .. } = &self.grid;
        let cols = sides[1] as usize;
        let is_thin = cells.len() >= LEAST_TOUR && (sides[0] == 1 || cols <= 2);
        let is_blank = |cell: &Step| matches!(cell, Step::Empty | Step::Dash);
        let has_gap = || {
            (0..cols).any(|col| cells[col..].iter().step_by(cols).all(is_blank))
                || cells.chunks(cols).any(|row| row.iter().all(is_blank))
        };
        let too_high = self.route.iter().filter(|(number, _)| *number > cells.len() as i64).count();
        let board = notation::board_text(sides);
        (!has_board && (is_thin || has_gap()) || 2 * too_high > self.route.len().max(4)).then(|| {
            Failure::bad_input(format!("read as a {board} grid of move numbers, this is no tour; another board needs --board, and so does a list, with squares as in 4,5"))
        })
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
