//! A board drawn as text.

use std::{path::Path, sync::OnceLock};

use super::{
    drawing::Drawing,
    legend::Legend,
    moving_ai,
    text::{lines::Lines, rows::Rows},
    titles::Notes,
};
use crate::cli::{failure::Result, notation::Point};

const JSON_KEYS: &[&str] = &["map", "grid", "maze", "board", "cells", "rows"];

#[derive(Debug)]
pub(crate) struct Map {
    pub(crate) sides: [i64; 2],
    pub(crate) notes: Notes,
    /// Whether its labels put row 1 at the bottom, if it has any.
    pub(crate) is_bottom_up: Option<bool>,
    /// From the top line down.
    blocked: Vec<bool>,
    /// The start and the target, as line and column from 0.
    marks: [Option<[usize; 2]>; 2],
    /// With row 1 at the top, and at the bottom. A batch asks for them again and again.
    masks: [OnceLock<Vec<u8>>; 2],
}

impl Map {
    pub(crate) fn read(path: &Path, legend: &Legend) -> Result<Self> {
        Self::parse(Lines::open(path)?, legend).map_err(|failure| failure.in_file(path))
    }

    pub(crate) fn parse(lines: Lines, legend: &Legend) -> Result<Self> {
        let rows = Rows::new(lines, JSON_KEYS).all()?;
        let Drawing { cols, blocked, marks, is_bottom_up, notes } =
            match moving_ai::map(&rows, legend)? {
                Some(drawing) => drawing,
                None => Drawing::read(rows, legend)?,
            };
        let sides = [blocked.len() / cols, cols].map(|side| side as i64);
        Ok(Self { sides, notes, is_bottom_up, blocked, marks, masks: Default::default() })
    }

    /// Which way up a grid lies whose labels say `own`. Beside a map without labels, it lies as that does.
    pub(crate) fn orients(map: Option<&Self>, own: Option<bool>) -> Option<bool> {
        map.map_or(own, |map| map.is_bottom_up.map(|maps| own.unwrap_or(maps)))
    }

    /// The mask, and the marked start and target. Its own labels overrule `bottom_up`.
    pub(crate) fn laid_out(&self, bottom_up: bool) -> (Vec<u8>, [Option<Point>; 2]) {
        let bottom_up = self.is_bottom_up.unwrap_or(bottom_up);
        let [rows, cols] = self.sides.map(|side| side as usize);
        let row_of = |line: usize| if bottom_up { rows - 1 - line } else { line };
        let mask = self.masks[usize::from(bottom_up)].get_or_init(|| {
            let mut mask = vec![0; self.blocked.len().div_ceil(8)];
            for (line, row) in self.blocked.chunks(cols).enumerate() {
                for (index, &is_blocked) in (row_of(line) * cols..).zip(row) {
                    mask[index / 8] |= u8::from(is_blocked) << (index % 8);
                }
            }
            mask
        });
        let point = |[line, col]: [usize; 2]| vec![row_of(line) as i64 + 1, col as i64 + 1];
        (mask.clone(), self.marks.map(|mark| mark.map(point)))
    }
}
