//! One number for each axis, kept inline: what squares, offsets and sides are made of.

use std::{array, ops};

use crate::limits::MAX_DIMENSIONS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Coordinates {
    /// Zero past `dimensions`, so that arithmetic and comparison can ignore the count.
    padded: [i64; MAX_DIMENSIONS],
    dimensions: usize,
}

impl Coordinates {
    /// For at most [`MAX_DIMENSIONS`] numbers.
    #[inline]
    pub(super) fn of(numbers: &[i64]) -> Self {
        let padded = array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0));
        Self { padded, dimensions: numbers.len() }
    }

    #[inline]
    pub(crate) fn from_fn(dimensions: usize, mut number: impl FnMut(usize) -> i64) -> Self {
        let padded = array::from_fn(|axis| if axis < dimensions { number(axis) } else { 0 });
        Self { padded, dimensions }
    }

    #[inline]
    pub(crate) fn with(mut self, axis: usize, number: i64) -> Self {
        self.padded[axis] = number;
        self
    }

    /// Combines them axis by axis. `combine` must make zero of two zeros.
    #[inline]
    pub(super) fn zip_with(&self, other: &Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        let padded = array::from_fn(|axis| combine(self.padded[axis], other.padded[axis]));
        Self { padded, ..*self }
    }

    /// Of a fixed length, which spares hot loops a comparison.
    #[inline]
    pub(super) fn padded(&self) -> &[i64; MAX_DIMENSIONS] {
        &self.padded
    }

    pub(super) fn has_even_sum(&self) -> bool {
        self.padded.iter().fold(0, |parity, number| parity ^ number) & 1 == 0
    }
}

impl ops::Deref for Coordinates {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        &self.padded[..self.dimensions]
    }
}
