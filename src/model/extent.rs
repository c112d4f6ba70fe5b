//! The box of a finite board, and the order of its squares.

use std::fmt;

use num_bigint::BigUint;

use super::{coordinates::Coordinates, offset::Offset, square::Square};
use crate::{
    error::{Error, Result},
    limits::{Limit, MAX_DIMENSIONS},
    text::{grouped, joined},
};

/// The sides of a finite board, each at least 1.
///
/// Places in board order mean something only where [`Self::squares`] is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    sides: Coordinates,
    squares: Option<u64>,
}

impl Extent {
    /// For sides that are within the limits.
    pub(crate) fn of(sides: &[i64]) -> Self {
        let squares = sides.iter().try_fold(1_i64, |squares, &side| squares.checked_mul(side));
        Self { sides: Coordinates::of(sides), squares: squares.map(|count| count as u64) }
    }

    #[inline]
    pub(crate) fn sides(&self) -> &[i64] {
        &self.sides
    }

    #[inline]
    pub(crate) fn dimensions(&self) -> usize {
        self.sides.len()
    }

    /// The last side. A line is one run of squares along that axis.
    pub(crate) fn line_len(&self) -> usize {
        self.sides[self.dimensions() - 1] as usize
    }

    pub(crate) fn first_square(&self) -> Square {
        Square::from_fn(self.dimensions(), |_| 1)
    }

    pub(crate) fn last_square(&self) -> Square {
        Square::at(self.sides)
    }

    /// All squares, blocked ones too. `None` where there are 2^63 or more.
    #[inline]
    pub(crate) fn squares(&self) -> Option<u64> {
        self.squares
    }

    /// The same, however many there are.
    pub(crate) fn all_squares(&self) -> BigUint {
        self.sides.iter().map(|&side| side as u64).product()
    }

    /// The number of squares, if an array may have one entry for each.
    pub(crate) fn array_len(&self, purpose: &str) -> Result<usize> {
        self.squares_up_to(Limit::ArraySquares, purpose).map(|squares| squares as usize)
    }

    /// `purpose` says what the limit is for, as in "a tour".
    pub(crate) fn squares_up_to(&self, limit: Limit, purpose: &str) -> Result<u64> {
        self.squares.filter(|&squares| squares <= limit.most()).ok_or_else(|| {
            let squares = self.all_squares();
            let need = format!("the {self} board has {} squares", grouped(&squares));
            let message = format!("{need}; the limit is {limit} for {purpose}");
            Error::past_in_words(limit, squares.try_into().ok(), message)
        })
    }

    /// For a square with as many coordinates as there are sides.
    #[inline]
    pub(crate) fn contains(&self, square: &[i64]) -> bool {
        let mut axes = square.iter().zip(self.sides.padded());
        axes.all(|(&at, &side)| (at.wrapping_sub(1) as u64) < side as u64)
    }

    /// A square's place in board order.
    #[inline]
    pub(crate) fn index(&self, square: &[i64]) -> usize {
        let axes = square.iter().zip(self.sides.padded());
        axes.fold(0, |index, (at, side)| index * side + (at - 1)) as usize
    }

    pub(crate) fn square_at(&self, index: usize) -> Square {
        let mut rest = index as i64;
        let mut square = self.sides;
        for (axis, side) in self.sides.iter().enumerate().rev() {
            square = square.with(axis, rest % side + 1);
            rest /= side;
        }
        Square::at(square)
    }

    /// How far apart in board order neighbours along each axis are.
    #[inline]
    pub(crate) fn strides(&self) -> [i64; MAX_DIMENSIONS] {
        let mut strides = [0; MAX_DIMENSIONS];
        let mut stride = 1;
        for (slot, side) in strides.iter_mut().zip(self.sides()).rev() {
            *slot = stride;
            stride *= side;
        }
        strides
    }

    /// How far in board order an offset that fits the board goes.
    pub(crate) fn index_offset(&self, offset: &Offset) -> isize {
        offset.iter().zip(self.strides()).map(|(leg, stride)| leg * stride).sum::<i64>() as isize
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(&self.sides, " x "))
    }
}
