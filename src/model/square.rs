//! A square's coordinates.

use std::{fmt, ops, str::FromStr};

use super::{coordinates::Coordinates, notation, offset::Offset};
use crate::{
    error::{Error, Result},
    limits::MAX_DIMENSIONS,
    text::{Sentence, bracketed},
};

/// The coordinates of a square: row, column, then one for each further dimension.
///
/// ```
/// use knight_solver::Square;
///
/// let b3 = Square::from([3, 2]);
/// assert_eq!(b3.to_string(), "(3, 2)");
/// assert_eq!(b3.coordinates(), [3, 2]);
/// assert_eq!("b3".parse::<Square>()?, b3);
/// assert_eq!("3,2".parse::<Square>()?, b3);
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(Coordinates);

/// Squares that can be gone through more than once.
pub(crate) trait Squares: Iterator<Item = Square> + Clone {
    /// The square, if there is just one.
    fn only(mut self) -> Option<Square> {
        self.next().filter(|_| self.next().is_none())
    }
}

impl<T: Iterator<Item = Square> + Clone> Squares for T {}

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
        &self.0
    }

    #[inline]
    pub(crate) fn at(coordinates: Coordinates) -> Self {
        Self(coordinates)
    }

    /// For coordinates whose count is known to be right.
    #[inline]
    pub(crate) fn of(coordinates: &[i64]) -> Self {
        Self(Coordinates::of(coordinates))
    }

    #[inline]
    pub(crate) fn from_fn(dimensions: usize, coordinate: impl FnMut(usize) -> i64) -> Self {
        Self(Coordinates::from_fn(dimensions, coordinate))
    }

    /// The coordinates, and then zeros.
    #[inline]
    pub(crate) fn padded(&self) -> &[i64; MAX_DIMENSIONS] {
        self.0.padded()
    }

    /// The coordinates of each square in turn.
    pub(crate) fn pack(squares: &[Self]) -> Vec<i64> {
        squares.iter().flat_map(Self::coordinates).copied().collect()
    }

    /// Each of the squares whose coordinates follow one another in `packed`.
    pub(crate) fn unpack(
        packed: &[i64],
        dimensions: usize,
    ) -> impl ExactSizeIterator<Item = Self> + Clone {
        packed.chunks_exact(dimensions).map(Self::of)
    }

    #[inline]
    pub(crate) fn plus(&self, offset: &Offset) -> Self {
        Self(self.0.zip_with(&offset.0, |at, leg| at + leg))
    }

    #[inline]
    pub(crate) fn minus(&self, other: &Self) -> Offset {
        Offset(self.0.zip_with(&other.0, |to, from| to - from))
    }

    /// This square moved by `offset`, `times` over. Saturates instead of overflowing.
    pub(crate) fn plus_times(&self, offset: &Offset, times: i64) -> Self {
        Self(self.0.zip_with(&offset.times(times).0, i64::saturating_add))
    }

    pub(crate) fn with(self, axis: usize, coordinate: i64) -> Self {
        Self(self.0.with(axis, coordinate))
    }

    /// Whether this is the colour of the square whose coordinates are all zero.
    pub(crate) fn is_even(&self) -> bool {
        self.0.has_even_sum()
    }
}

/// Reads a chess square, as in `e4`, or coordinates, as in `4,5` or `(4, 5, 6)`.
impl FromStr for Square {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(&notation::coordinates(text)?)
    }
}

impl From<Square> for Sentence {
    fn from(square: Square) -> Self {
        Self::square(&square)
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
        f.write_str(&bracketed(self))
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
