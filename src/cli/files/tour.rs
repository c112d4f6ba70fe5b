//! A file with a tour in it: a grid, a list of squares, or JSON, perhaps under the heading that
//! `knight tour` prints.

use super::{
    grid,
    grid::{Cell, Grid, Names},
    heading::Heading,
    lines::{Line, Lines},
};
use crate::cli::{
    failure::{Failure, Result},
    notation,
    notation::{AXIS, LAYER, Point, Sides, Style, TypedSquare},
    puzzle::Puzzle,
};

/// The JSON that `knight tour` prints, as far as checking needs it.
#[derive(serde::Deserialize)]
struct Json {
    board: Option<String>,
    piece: Option<String>,
    #[serde(default)]
    reachable_only: bool,
    #[serde(default)]
    zero_based: bool,
    #[serde(default)]
    blocked: Vec<Point>,
    squares: Vec<Point>,
}

pub(crate) struct TourFile {
    pub(crate) sides: Sides,
    pub(crate) heading: Heading,
    /// `None` for a grid that does not say.
    pub(crate) is_chess: Option<bool>,
    body: Body,
}

enum Body {
    /// With its numbered squares, once it is known which way up it is.
    Grid(Grid, Vec<(i64, Point)>),
    List(Lines),
    Json(Vec<Point>),
}

impl TourFile {
    /// Reads as far as it takes to know the board. `given` is the command line's.
    pub(crate) fn read(mut lines: Lines, given: Option<Sides>) -> Result<Self> {
        let mut heading = Heading::default();
        let first = loop {
            let line =
                lines.next()?.ok_or_else(|| Failure::bad_input("the file has no tour in it"))?;
            let text = line.text.trim();
            if text.starts_with("# board=") {
                heading = Heading::parse(text).map_err(|failure| line.fault(failure))?;
            } else if text.starts_with('{') {
                return Self::json(line, lines, given);
            } else if !is_title(&line) {
                break line;
            }
        };
        let board = given.or(heading.board.clone());
        let is_labelled = first.text.contains(AXIS)
            || first.text.starts_with(LAYER)
            || grid::is_file_letters(&first.text);
        let cells = grid::cells(&first.text).map(|cells| cells.len() as i64);
        let may_be_grid = is_labelled
            || cells.is_ok_and(|cells| {
                board
                    .as_ref()
                    .is_none_or(|sides| sides.len() == 2 && cells >= sides[1] && cells > 2)
            });
        let is_chess = TypedSquare::parse_run(&first.text, 2)
            .is_ok_and(|squares| squares.iter().any(|square| square.is_chess));

        let mut read = vec![first];
        while may_be_grid && let Some(line) = lines.next()? {
            read.push(line);
        }
        let needs_board = || match grid::cells(&read[0].text) {
            Err(word) if !is_chess && !read[0].text.contains('(') => {
                read[0].fault(format!("can't read {word:?} as a move number or a square"))
            }
            _ => read[0].fault("a list of squares needs --board"),
        };
        let names = Names { whole: "tour", number: "a move number" };
        let sides = match (may_be_grid.then(|| Grid::parse(&read, board.as_ref(), names)), board) {
            (Some(Ok(grid)), None) if !is_labelled && looks_like_a_list(&grid) => {
                return Err(needs_board());
            }
            (Some(Ok(grid)), _) => {
                return Ok(Self {
                    sides: grid.sides.clone(),
                    heading,
                    is_chess: grid.is_chess.then_some(true),
                    body: Body::Grid(grid, Vec::new()),
                });
            }
            (Some(Err(failure)), board)
                if is_labelled
                    || board.as_ref().is_none_or(|sides| sides[0] == read.len() as i64) =>
            {
                return Err(failure);
            }
            (_, Some(sides)) => sides,
            (_, None) => return Err(needs_board()),
        };
        lines.unread(read);
        Ok(Self { sides, heading, is_chess: Some(is_chess), body: Body::List(lines) })
    }

    fn json(first: Line, mut lines: Lines, given: Option<Sides>) -> Result<Self> {
        let mut text = first.text;
        while let Some(line) = lines.next_even_if_blank()? {
            text = text + "\n" + &line.text;
        }
        let Json { board, piece, reachable_only, zero_based, blocked, squares } =
            serde_json::from_str(&text).map_err(|error| {
                Failure::bad_input(format!("can't read the JSON as a tour: {error}"))
            })?;
        let board = board.as_deref().map(notation::board).transpose()?;
        let sides = given
            .or(board.clone())
            .ok_or_else(|| Failure::bad_input("the JSON names no board; give --board"))?;
        if let Some(square) =
            squares.iter().chain(&blocked).find(|square| square.len() != sides.len().max(2))
        {
            return Err(Failure::bad_input(format!(
                "{square:?} is no square of {}",
                notation::board_text(&sides)
            )));
        }
        let heading = Heading { board, piece, reachable_only, zero_based, blocked };
        Ok(Self { sides, heading, is_chess: Some(false), body: Body::Json(squares) })
    }

    /// Adds the file's obstacles to `puzzle`, whose notation says which way up a grid is.
    pub(crate) fn lay_out(&mut self, puzzle: &mut Puzzle) -> Result<()> {
        puzzle.block(
            self.heading.blocked.drain(..).map(|numbers| TypedSquare { numbers, is_chess: false }),
        )?;
        if let Body::Grid(grid, route) = &mut self.body {
            let bottom_up = puzzle.style == Style::Chess;
            let blocked = grid.squares(bottom_up).filter(|(cell, _)| *cell == Cell::Blocked);
            puzzle
                .board
                .blocked
                .extend(blocked.map(|(_, square)| notation::square_message(&square)));
            *route = grid.route(bottom_up);
        }
        Ok(())
    }

    /// Where a grid's numbers do not simply count up: the position and the reason.
    pub(crate) fn misnumbering(&self, style: Style) -> Option<(u64, String)> {
        let Body::Grid(_, route) = &self.body else { return None };
        let first = route.first()?.0.min(1);
        let (at, (number, square)) =
            route.iter().enumerate().find(|(at, (number, _))| *number != first + *at as i64)?;

        Some(match first + at as i64 {
            expected if *number > expected => {
                (at as u64 + 1, format!("no square has the number {expected}"))
            }
            _ => (
                at as u64,
                format!(
                    "both {} and {} have the number {number}",
                    style.mention(&route[at - 1].1),
                    style.mention(square)
                ),
            ),
        })
    }

    /// Gives `take` each square as it is read, for as long as it returns `true`.
    pub(crate) fn for_each_square(self, mut take: impl FnMut(TypedSquare) -> bool) -> Result<()> {
        match self.body {
            // A grid's squares already count from 1, as chess squares do.
            Body::Grid(_, route) => {
                _ = route
                    .into_iter()
                    .all(|(_, numbers)| take(TypedSquare { numbers, is_chess: true }))
            }
            Body::Json(squares) => {
                _ = squares
                    .into_iter()
                    .all(|numbers| take(TypedSquare { numbers, is_chess: false }))
            }
            Body::List(mut lines) => {
                while let Some(line) = lines.next()? {
                    let text = line.text.split("# ").next().unwrap_or_default();
                    let squares = TypedSquare::parse_run(text, self.sides.len().max(2))
                        .map_err(|failure| line.fault(failure))?;
                    if !squares.into_iter().all(&mut take) {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

/// A title, a row of column names or a border, as opposed to the start of the tour.
fn is_title(line: &Line) -> bool {
    let text = &line.text;
    let is_grid_label =
        text.contains(AXIS) || text.starts_with(LAYER) || grid::is_file_letters(text);
    let is_column_names =
        !text.contains(|letter: char| letter.is_ascii_digit()) && grid::cells(text).is_err();
    !is_grid_label && (grid::is_rule(text) || is_column_names || line.is_title())
}

/// Coordinates repeat all the time, and move numbers hardly ever.
fn looks_like_a_list(grid: &Grid) -> bool {
    let route = grid.route(false);
    2 * route.chunk_by(|a, b| a.0 == b.0).count() <= route.len() && route.len() > 2
}
