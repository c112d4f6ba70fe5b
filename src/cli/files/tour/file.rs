//! Tells a grid from a list, under the heading that `knight tour` prints or not.

pub(crate) use super::list::Rest;
use super::{
    heading::Heading,
    list::{Counting, List},
    numbered::{Numbered, Step},
    reading::Readings,
};
use crate::cli::{
    failure::{Failure, Result},
    files::{
        grid::Cell,
        map::Map,
        reader::GridArgs,
        text::{lines::Input, row::Row, rows::Rows},
        titles,
    },
    notation::{AXIS, Sides, Style, TypedSquare},
    puzzle::Puzzle,
};

/// The rows of a list that show how it is written. The rest of a plain one is not kept.
const FIRST_ROWS: usize = 1 << 16;

pub(crate) struct TourFile {
    pub(crate) sides: Sides,
    pub(crate) heading: Heading,
    /// `None` for a grid that does not say.
    pub(crate) is_chess: Option<bool>,
    tour: Tour,
    /// Whether the user or the heading gave the board.
    has_board: bool,
}

enum Tour {
    Grid(Numbered),
    List(List, Option<Rows>),
}

const NEEDS_BOARD: &str = "a list of squares needs --board, and a grid must be one tour";

impl TourFile {
    /// `given` is the command line's board.
    pub(crate) fn read(input: Input, given: Option<Sides>, args: &GridArgs) -> Result<Self> {
        let mut rows = Rows::new(input, Step::KEYS, |item| {
            item.starts_with(['"', '\'']) && !item.contains(' ')
        });
        let mut held = Vec::new();
        let is_whole = rows.hold(&mut held, FIRST_ROWS)?;
        let mut heading = Heading::default();
        heading.take_from(&mut held)?;
        let board = |heading: &Heading| given.clone().or(heading.board.clone());
        let long_list = board(&heading)
            .filter(|_| !is_whole && (heading.is_whole || !rows.is_in_object()))
            .and_then(|sides| Some((List::read(&held, &sides).ok()?, sides)))
            .filter(|(list, _)| list.can_stream(heading.is_own));
        let (tour, sides) = match long_list {
            Some((list, sides)) => (Tour::List(list, Some(rows)), sides),
            None => {
                if !is_whole {
                    rows.hold(&mut held, usize::MAX)?;
                    heading.take_from(&mut held)?;
                }
                match board(&heading) {
                    Some(sides) => (on_board(&held, &sides, args, heading.is_own)?, sides),
                    None => without_board(&held, args)?,
                }
            }
        };
        let is_chess = match &tour {
            Tour::Grid(Numbered { grid, .. }) => {
                (grid.is_bottom_up == Some(true) || grid.has_file_letters).then_some(true)
            }
            Tour::List(list, _) => Some(list.is_chess()),
        };
        Ok(Self { has_board: board(&heading).is_some(), sides, heading, is_chess, tour })
    }

    /// Adds the heading's obstacles to `puzzle`, whose notation says which way up a grid is.
    pub(crate) fn readings(
        self,
        puzzle: &mut Puzzle,
        map: Option<&Map>,
        has_numbers_in_flags: bool,
    ) -> Result<(Readings, Option<Rest>)> {
        let Heading { blocked, is_own, names_a_start, notes, .. } = self.heading;
        let has_numbers_in_flags = has_numbers_in_flags || !blocked.is_empty();
        puzzle
            .block(blocked.into_iter().map(|numbers| TypedSquare { numbers, is_chess: false }))?;
        let (mut readings, rest) = match self.tour {
            Tour::Grid(mut numbered) => {
                let bottom_up = Map::orients(map, numbered.grid.is_bottom_up)
                    .unwrap_or(puzzle.style == Style::Chess);
                let has_obstacles = map.is_some() || !puzzle.board.blocked.is_empty();
                numbered.drop_zero_on(puzzle.blocked(), bottom_up);
                (numbered.readings(bottom_up, puzzle.style, self.has_board, has_obstacles), None)
            }
            Tour::List(list, rest) => {
                let counting = match puzzle.numbers {
                    Style::Numbers { first } if first == 0 || is_own => Counting::Known(first),
                    _ if has_numbers_in_flags => Counting::AskIfZero,
                    _ => Counting::AsFits,
                };
                let mut readings = list.readings(counting, puzzle.style)?;
                if !self.has_board {
                    readings.doubt = Some(Failure::bad_input(NEEDS_BOARD));
                }
                if names_a_start {
                    readings.doubt = Some(Failure::bad_input(
                        "the list is no tour without the JSON's start; put that first in it",
                    ));
                }
                // The rest can be read only once.
                readings.all.truncate(if rest.is_some() { 1 } else { usize::MAX });
                (readings, rest.map(|rows| Rest { rows, sides: self.sides, counting }))
            }
        };
        for reading in &mut readings.all {
            // What `knight tour` prints is read without remark.
            if is_own {
                reading.notes.frame.clear();
            }
            notes.iter().for_each(|note| reading.notes.add(note));
        }
        Ok((readings, rest))
    }
}

fn on_board(rows: &[Row], sides: &Sides, args: &GridArgs, is_own: bool) -> Result<Tour> {
    let is_labelled = rows.iter().any(|row| row.text.contains(AXIS));
    let list = || List::read(rows, sides);
    if is_own
        && !is_labelled
        && let Ok(list) = list()
        && list.is_on_board()
    {
        return Ok(Tour::List(list, None));
    }
    let grid = Numbered::read(rows, Some(sides), args);
    match grid {
        Ok(grid) if grid.counts_up() || is_labelled => Ok(Tour::Grid(grid)),
        Ok(grid) if !grid.looks_like_a_list() && !grid.is_empty() && sides[1] > 2 => {
            Ok(Tour::Grid(grid))
        }
        Ok(grid) => Ok(list().map_or(Tour::Grid(grid), |list| Tour::List(list, None))),
        Err(failure) => match list() {
            Ok(list) if !is_labelled && !list.looks_like_a_grid() => Ok(Tour::List(list, None)),
            Err(cause) if !is_labelled && cause != failure => {
                Err(Failure::bad_input(format!("as a grid, {failure}; as a list, {cause}")))
            }
            _ => Err(failure),
        },
    }
}

fn without_board(rows: &[Row], args: &GridArgs) -> Result<(Tour, Sides)> {
    let failure = match Numbered::read(rows, None, args) {
        Ok(grid) if !grid.looks_like_a_list() => {
            let sides = grid.grid.sides.clone();
            return Ok((Tour::Grid(grid), sides));
        }
        Ok(_) => None,
        Err(failure) => Some(failure),
    };
    let stated = rows
        .iter()
        .filter(|row| !row.is_blank())
        .take(3)
        .find_map(|row| titles::stated_size(&row.text));
    if let Some(sides) = stated
        && let Ok(list) = List::read(rows, &sides)
        && !list.looks_like_a_grid()
    {
        return Ok((Tour::List(list, None), sides.into()));
    }
    Err(Failure::bad_input(
        failure.map_or(NEEDS_BOARD.into(), |cause| format!("{cause}; {NEEDS_BOARD}")),
    ))
}
