//! A square's coordinates.

use std::{fmt, ops};

use crate::{
    error::{Error, Result},
    limits::MAX_DIMENSIONS,
};

/// The coordinates of a square: row, column, then one for each further dimension.
///
/// ```
/// use knight_solver::Square;
///
/// let b3 = Square::from([3, 2]);
/// assert_eq!(b3.to_string(), "(3, 2)");
/// assert_eq!(b3.coordinates(), [3, 2]);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// Zero past `dimensions`, so that arithmetic and comparison can ignore the count.
    padded: [i64; MAX_DIMENSIONS],
    dimensions: usize,
}

/// The difference between two squares, such as a move.
pub(crate) type Offset = Square;

impl Square {
    /// A square with these coordinates.
    ///
    /// # Errors
    ///
    /// Unless there are 2 to 8 of them.
    pub fn new(coordinates: &[i64]) -> Result<Self> {
        let count = coordinates.len();
        if !(2..=MAX_DIMENSIONS).contains(&count) {
            let message = format!("a square has 2 to {MAX_DIMENSIONS} coordinates, not {count}");
            return Err(Error::invalid("square", message));
        }
        Ok(Self::of(coordinates))
    }

    /// Row, column, then one for each further dimension.
    #[inline]
    pub fn coordinates(&self) -> &[i64] {
        &self.padded[..self.dimensions]
    }

    /// For coordinates whose count is known to be right.
    #[inline]
    pub(crate) fn of(coordinates: &[i64]) -> Self {
        let padded = std::array::from_fn(|axis| coordinates.get(axis).copied().unwrap_or(0));
        Self { padded, dimensions: coordinates.len() }
    }

    #[inline]
    pub(crate) fn from_fn(dimensions: usize, mut coordinate: impl FnMut(usize) -> i64) -> Self {
        let padded =
            std::array::from_fn(|axis| if axis < dimensions { coordinate(axis) } else { 0 });
        Self { padded, dimensions }
    }

    #[inline]
    pub(crate) fn plus(&self, offset: &Offset) -> Self {
        Self {
            padded: std::array::from_fn(|axis| self.padded[axis] + offset.padded[axis]),
            ..*self
        }
    }

    #[inline]
    pub(crate) fn minus(&self, other: &Self) -> Offset {
        Self { padded: std::array::from_fn(|axis| self.padded[axis] - other.padded[axis]), ..*self }
    }

    /// This square moved by `offset`, `times` over. Saturates instead of overflowing.
    pub(crate) fn plus_times(&self, offset: &Offset, times: i64) -> Self {
        Self::from_fn(self.len(), |axis| {
            self[axis].saturating_add(offset[axis].saturating_mul(times))
        })
    }

    pub(crate) fn with(mut self, axis: usize, coordinate: i64) -> Self {
        self.padded[axis] = coordinate;
        self
    }

    /// Whether this is the colour of the square whose coordinates are all zero.
    pub(crate) fn is_even(&self) -> bool {
        self.padded.iter().fold(0, |parity, coordinate| parity ^ coordinate) & 1 == 0
    }
}

impl<const N: usize> From<[i64; N]> for Square {
    fn from(coordinates: [i64; N]) -> Self {
        const { assert!(2 <= N && N <= MAX_DIMENSIONS, "a square has 2 to 8 coordinates") };
        Self::of(&coordinates)
    }
}

impl ops::Deref for Square {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        self.coordinates()
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", joined(self, ", "))
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) fn joined(numbers: &[i64], separator: &str) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(separator)
}
