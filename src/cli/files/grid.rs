//! A grid of any kind: a map, costs, or a tour's move numbers.

use std::borrow::Cow;

use super::{legend::Legend, notes::Notes, text::rows::Keys};
use crate::cli::{
    failure::{Failure, Result},
    notation::{self, Point, Sides},
};

/// What one kind of grid has in its cells. The default is an empty cell.
pub(super) trait Cell: Copy + Default + PartialEq + 'static {
    /// What messages call the grid.
    const WHOLE: &str;
    const KEYS: Keys;
    /// Whether a row with no separators has a square for each letter.
    const MAY_BE_SPELLED: bool = true;
    /// Whether a picture's pixels are `dark` and `light`, and not levels of grey.
    const IS_SHADED: bool = false;

    /// The error says what is wrong with the cell.
    fn read(text: &str, legend: &Legend) -> Result<Self, String>;

    /// What empty cells mean among these, if they are a way to write a square.
    fn blank(_cells: &[Self]) -> Option<Self> {
        None
    }

    /// The first cell that does not go with the others, and why.
    fn clash(_cells: &[Self]) -> Option<(usize, String)> {
        None
    }
}

#[derive(Debug, Default)]
pub(super) struct Grid<T> {
    pub(super) sides: Sides,
    /// Layer by layer, each from its top line down.
    pub(super) cells: Vec<T>,
    /// Whether its labels put row 1 at the bottom, if it has any.
    pub(super) is_bottom_up: Option<bool>,
    pub(super) has_file_letters: bool,
    pub(super) notes: Notes,
}

impl<T: Cell> Grid<T> {
    /// The square of the cell at `index`.
    pub(super) fn square(&self, index: usize, bottom_up: bool) -> Point {
        let (plane, layers) = self.sides.split_at(2);
        let plane_len = (plane[0] * plane[1]) as usize;
        let mut square = notation::square_at(plane, index % plane_len);
        square[0] = if bottom_up { plane[0] + 1 - square[0] } else { square[0] };
        square.extend(notation::square_at(layers, index / plane_len));
        square
    }

    pub(super) fn in_board_order(&self, bottom_up: bool) -> Cow<'_, [T]> {
        let [rows, cols] = [self.sides[0], self.sides[1]].map(|side| side as usize);
        let layers = self.cells.len() / (rows * cols);
        if layers == 1 && !bottom_up {
            return Cow::Borrowed(&self.cells);
        }
        let mut ordered = self.cells.clone();
        for (at, line) in self.cells.chunks(cols).enumerate() {
            let row = if bottom_up { rows - 1 - at % rows } else { at % rows };
            let places = ordered[row * cols * layers + at / rows..].iter_mut().step_by(layers);
            places.zip(line).for_each(|(place, &cell)| *place = cell);
        }
        Cow::Owned(ordered)
    }
}

/// A bit for each cell, as a board's `blocked_mask` has them.
pub(super) fn mask<T: Copy>(cells: &[T], is_blocked: impl Fn(T) -> bool) -> Vec<u8> {
    // The product gathers the lowest bit of each byte in its highest byte.
    let byte =
        |bits: [u8; 8]| (u64::from_le_bytes(bits).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let (whole, rest) = cells.as_chunks::<8>();
    let mut mask: Vec<_> =
        whole.iter().map(|cells| byte(cells.map(|cell| is_blocked(cell).into()))).collect();
    let last = std::array::from_fn(|at| rest.get(at).is_some_and(|&cell| is_blocked(cell)).into());
    mask.extend((!rest.is_empty()).then(|| byte(last)));
    mask
}

/// The cells that have been read lately, by a key for how each was written. A large grid has few kinds.
pub(super) struct Memo<T>(Box<[(u64, T); 4096]>);

impl<T: Cell> Memo<T> {
    pub(super) fn new() -> Self {
        Self(Box::new([Default::default(); 4096]))
    }

    #[inline]
    pub(super) fn get(&mut self, key: u64, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let slot = &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize];
        if slot.0 != key || slot.1 == T::default() {
            *slot = (key, read()?);
        }
        Ok(slot.1)
    }
}

/// The board's sides, if a grid of so many rows and columns has them, or has all its cells in one run.
pub(super) fn sides_of(plane: [usize; 2], board: Option<&Sides>) -> Result<Sides> {
    let [rows, cols] = plane.map(|side| side as i64);
    let Some(sides) = board else { return Ok(vec![rows, cols]) };
    let squares =
        sides.iter().try_fold(1_i64, |all, &side| all.checked_mul(side).filter(|_| side > 0));
    let is_run = sides.len() == 2 && rows.min(cols) == 1;
    if squares != Some(rows * cols) || !(is_run || sides.get(1) == Some(&cols)) {
        let board = notation::board_text(sides);
        return Err(Failure::bad_input(format!(
            "the grid is {rows}x{cols}, and the board {board}"
        )));
    }
    Ok(sides.clone())
}
