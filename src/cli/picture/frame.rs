//! The part of a board that a picture shows.

use crate::cli::{notation::Point, puzzle::Puzzle};

/// The most columns, and squares, of a grid that is printed unasked.
const SMALL: (i64, u64) = (32, 1024);

pub(crate) struct Frame {
    pub(super) first: Point,
    pub(super) sides: Vec<i64>,
}

impl Frame {
    pub(crate) fn whole(puzzle: &Puzzle) -> Self {
        Self { first: vec![1; puzzle.sides.len()], sides: puzzle.sides.clone() }
    }

    /// The whole board if it is of a size to look at, and otherwise the part around `squares`.
    pub(crate) fn around(puzzle: &Puzzle, squares: &[&Point]) -> Self {
        let whole = Self::whole(puzzle);
        if !puzzle.sides.is_empty() && whole.squares() <= 10_000 {
            return whole;
        }
        let extent = |axis: usize| {
            let (low, high) = squares.iter().fold((i64::MAX, i64::MIN), |(low, high), square| {
                (low.min(square[axis]), high.max(square[axis]))
            });
            let margin = i64::from(axis < 2);
            let (low, high) =
                puzzle.sides.get(axis).map_or((low - margin, high + margin), |&side| {
                    ((low - margin).max(1), (high + margin).min(side))
                });
            (low, high - low + 1)
        };
        let (first, sides) =
            (0..squares.first().map_or(0, |square| square.len())).map(extent).unzip();
        Self { first, sides }
    }

    pub(crate) fn squares(&self) -> u64 {
        self.sides.iter().fold(1, |squares, &side| squares.saturating_mul(side as u64))
    }

    pub(super) fn is_small(&self) -> bool {
        self.sides.get(1).is_some_and(|&cols| cols <= SMALL.0) && self.squares() <= SMALL.1
    }

    pub(crate) fn index(&self, square: &[i64]) -> Option<usize> {
        let mut offsets =
            square.iter().zip(&self.first).map(|(at, first)| at - first).zip(&self.sides);
        offsets.try_fold(0, |index, (offset, &side)| {
            (0..side).contains(&offset).then(|| index * side as usize + offset as usize)
        })
    }

    pub(super) fn layers(&self) -> usize {
        self.sides[2..].iter().product::<i64>() as usize
    }
}
