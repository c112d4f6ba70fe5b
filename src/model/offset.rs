//! The difference between two squares.

use std::ops;

use super::coordinates::Coordinates;

/// The difference between two squares, such as a move: one leg for each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Offset(pub(super) Coordinates);

impl Offset {
    /// For legs whose count is known to be right.
    pub(super) fn of(legs: &[i32]) -> Self {
        Self(Coordinates::from_fn(legs.len(), |axis| legs[axis].into()))
    }

    /// The same leg along every axis.
    pub(crate) fn diagonal(dimensions: usize, leg: i64) -> Self {
        Self(Coordinates::from_fn(dimensions, |_| leg))
    }

    pub(crate) fn with(self, axis: usize, leg: i64) -> Self {
        Self(self.0.with(axis, leg))
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        Self(self.0.zip_with(&other.0, |own, other| own - other))
    }

    /// Saturates instead of overflowing.
    pub(crate) fn times(&self, times: i64) -> Self {
        Self(Coordinates::from_fn(self.len(), |axis| self[axis].saturating_mul(times)))
    }

    /// The positive number of times that `step` makes up this offset, if there is one.
    pub(crate) fn in_steps_of(&self, step: &Self) -> Option<i64> {
        let axis = step.iter().position(|&leg| leg != 0)?;
        let times = self[axis] / step[axis];
        (times > 0 && step.times(times) == *self).then_some(times)
    }

    pub(crate) fn keeps_colour(&self) -> bool {
        self.0.has_even_sum()
    }
}

impl ops::Deref for Offset {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        &self.0
    }
}
