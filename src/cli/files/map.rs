//! A board drawn as text or as a picture.

use std::sync::OnceLock;

use super::{
    grid::{self, Cell, Grid},
    legend::{self, Legend, Role},
    moving_ai,
    notes::Notes,
    reader::GridArgs,
    syntax::BARS,
    text::{
        lines::Input,
        row::{Row, quoted},
        rows::Keys,
    },
};
use crate::cli::{
    failure::{Failure, Result},
    notation::{Point, Sides},
};

/// A square's role and how it was written, as bits, since a map may have 10^8 of them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Mark(u8);

const FREE: u8 = 1;
const BLOCKED: u8 = 2;
const START: u8 = 4;
const TARGET: u8 = 8;
const NUMBER: u8 = 16;
/// One of the usual digits, or of the usual signs, which the legend does not name.
const DIGIT: u8 = 32;
const SIGN: u8 = 64;

/// Where the legend gives one of a pair the other's meaning, that other has none.
const OPPOSITES: [[&str; 2]; 3] = [["0", "1"], [".", "#"], ["light", "dark"]];

impl Cell for Mark {
    const WHOLE: &str = "map";
    const KEYS: Keys = &["map", "grid", "maze", "board", "cells", "rows"];
    const IS_SHADED: bool = true;

    fn read(text: &str, legend: &Legend) -> Result<Self, String> {
        let number = legend::number(text);
        let plain = match number {
            Some(0.0) => "0",
            Some(1.0) => "1",
            _ => text,
        };
        let usual = match plain {
            "0" => Some((Role::Free, DIGIT)),
            "1" => Some((Role::Blocked, DIGIT)),
            "." | "·" => Some((Role::Free, SIGN)),
            "#" | "*" => Some((Role::Blocked, SIGN)),
            "light" => Some((Role::Free, 0)),
            "X" | "x" | "dark" => Some((Role::Blocked, 0)),
            "S" | "s" | "K" | "k" => Some((Role::Start, 0)),
            "T" | "t" | "E" | "e" | "G" | "g" => Some((Role::Target, 0)),
            _ => None,
        };
        let is_end = |&(role, _): &(Role, u8)| matches!(role, Role::Start | Role::Target);
        let opposites = OPPOSITES.iter().filter(|pair| pair.contains(&plain)).flatten();
        let usual = usual
            .filter(|&(role, _)| opposites.clone().all(|mark| legend.named(mark) != Some(role)));
        let other = legend.other(text).filter(|_| !usual.as_ref().is_some_and(is_end));
        let meaning = legend.named(text).or(other).map(|role| (role, 0)).or(usual);
        let (role, family) = meaning.ok_or_else(|| match text {
            "" => "a cell is empty, though others are marked as free; fill it, or give --legend empty=free".into(),
            _ => format!(
                "can't read {} in a map; use . or 0 for free, # * or 1 for blocked, S for the start and T for the target, or name it, as in --legend {}=blocked",
                quoted(text),
                legend::mark_for(text),
            ),
        })?;
        let role = match role {
            Role::Free | Role::Margin => FREE,
            Role::Blocked => BLOCKED,
            Role::Start => START,
            Role::Target => TARGET,
        };
        Ok(Self(role | family | number.map_or(0, |_| NUMBER)))
    }

    fn blank(cells: &[Self]) -> Option<Self> {
        places(cells, FREE).next().is_none().then_some(Self(FREE))
    }

    fn clash(cells: &[Self]) -> Option<(usize, String)> {
        let mixed = places(cells, DIGIT)
            .next()
            .and_then(|digit| Some(digit.max(places(cells, SIGN).next()?)));
        let second = |bit, name| {
            let cause =
                format!("the map marks a second {name}; --legend gives a letter another meaning");
            places(cells, bit).nth(1).map(|index| (index, cause))
        };
        let cause =
            "the map mixes 0 and 1 with . and #; use one pair, or name the digits with --legend";
        mixed
            .map(|index| (index, cause.into()))
            .or_else(|| second(START, "start"))
            .or_else(|| second(TARGET, "target"))
    }
}

/// Where the marks with any of these bits are. Whole chunks are tested first, in a loop that is vectorised.
fn places(cells: &[Mark], bits: u8) -> impl Iterator<Item = usize> {
    const CHUNK: usize = 256;
    let chunks = cells.chunks(CHUNK).zip((0..).step_by(CHUNK));
    let chunks =
        chunks.filter(move |(chunk, _)| chunk.iter().fold(0, |all, mark| all | mark.0) & bits != 0);
    chunks
        .flat_map(|(chunk, start)| chunk.iter().zip(start..))
        .filter_map(move |(mark, at)| (mark.0 & bits != 0).then_some(at))
}

#[derive(Debug)]
pub(crate) struct Map {
    grid: Grid<Mark>,
    /// The places of the start and the target.
    ends: [Option<usize>; 2],
    /// With row 1 at the top, and at the bottom. A batch asks for them again and again.
    masks: [OnceLock<Vec<u8>>; 2],
}

impl Map {
    pub(crate) fn read(input: Input, args: &GridArgs) -> Result<Self> {
        let grid = Grid::read(input, None, &args.legend, |rows| {
            let drawn = || check_spaces(&rows, &args.legend, Grid::parse(&rows, None, args));
            moving_ai::read(&rows, args).unwrap_or_else(drawn)
        })?;
        if places(&grid.cells, FREE | START | TARGET).next().is_none() {
            return Err(Failure::bad_input(
                "every square of the map is blocked; name the free ones with --legend",
            ));
        }
        let ends = [START, TARGET].map(|bit| places(&grid.cells, bit).next());
        Ok(Self { grid, ends, masks: Default::default() })
    }

    pub(crate) fn sides(&self) -> &Sides {
        &self.grid.sides
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.grid.notes
    }

    pub(super) fn has_numbers(&self) -> bool {
        places(&self.grid.cells, NUMBER).next().is_some()
    }

    /// Which way up a grid lies whose labels say `own`. Beside a map without labels, it lies as that does.
    pub(super) fn orients(map: Option<&Self>, own: Option<bool>) -> Option<bool> {
        map.map_or(own, |map| map.grid.is_bottom_up.map(|maps| own.unwrap_or(maps)))
    }

    /// The mask, and the marked start and target. Its own labels overrule `bottom_up`.
    pub(crate) fn laid_out(&self, bottom_up: bool) -> (Vec<u8>, [Option<Point>; 2]) {
        let bottom_up = self.grid.is_bottom_up.unwrap_or(bottom_up);
        let mask = self.masks[usize::from(bottom_up)].get_or_init(|| {
            grid::mask(&self.grid.in_board_order(bottom_up), |mark| mark.0 & BLOCKED != 0)
        });
        (mask.clone(), self.ends.map(|end| Some(self.grid.square(end?, bottom_up))))
    }
}

/// Spaces may part a map's squares or be some of them. Refuses a map that may be meant the other way.
fn check_spaces(rows: &[Row], legend: &Legend, read: Result<Grid<Mark>>) -> Result<Grid<Mark>> {
    let is_mark = |letter: char| Mark::read(letter.encode_utf8(&mut [0; 4]), legend).is_ok();
    let is_drawn = |row: &&Row| {
        row.text.trim().trim_matches(BARS).chars().all(|letter| letter == ' ' || is_mark(letter))
    };
    let has_single_gap = |text: &str| text.split("  ").any(|part| part.trim().contains(' '));
    if legend.names(' ') {
        let rows: Vec<_> =
            rows.iter().filter(|row| !row.text.is_empty()).filter(is_drawn).collect();
        let is_parted =
            |row: &&Row| row.text.chars().skip(1).step_by(2).all(|letter| letter == ' ');
        if let Some(row) =
            rows.iter().find(|row| has_single_gap(&row.text)).filter(|_| rows.iter().all(is_parted))
        {
            return Err(row.fault("every second column is a space, which may part the squares; put commas between them, or nothing"));
        }
        // An editor may have stripped a row of spaces.
        let step = |pair: &[&Row]| pair[1].line - pair[0].line;
        let least = rows.windows(2).map(step).min().unwrap_or(0).max(1);
        return match rows.windows(2).find(|pair| step(pair) > least).filter(|_| read.is_ok()) {
            Some(pair) => {
                Err(pair[0].fault("the next line is empty; fill it with its squares, or remove it"))
            }
            None => read,
        };
    }
    match read {
        Ok(grid) => {
            let has_no_free = Mark::blank(&grid.cells).is_some();
            // As in `. .   .`, where no labels set the squares apart.
            let has_hole = |text: &str| {
                grid.is_bottom_up.is_none() && text.trim().contains("   ") && has_single_gap(text)
            };
            let row = rows
                .iter()
                .filter(|row| row.text.contains(' ') && !row.is_blank())
                .filter(|row| has_no_free || has_hole(&row.text))
                .find(is_drawn);
            row.map_or(Ok(grid), |row| {
                Err(row.fault("are the spaces squares? If so, give --legend space=free"))
            })
        }
        Err(failure)
            if rows
                .iter()
                .filter(is_drawn)
                .any(|row| row.text.contains("  ") && !row.text.contains(['0', '.'])) =>
        {
            Err(Failure::bad_input(format!(
                "{failure}; if the spaces are squares, give --legend space=free"
            )))
        }
        refused => refused,
    }
}
