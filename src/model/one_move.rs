//! One move in one direction.

use std::{fmt, iter, str::FromStr};

use super::{notation, offset::Offset};
use crate::{
    error::{Error, Result},
    limits::{MAX_DIMENSIONS, MAX_LEG, MAX_OVER},
    text::{bracketed, counted, grouped},
};

/// One move in one direction, which can be made only if the squares that it passes over are on the
/// board and free.
///
/// ```
/// use knight_solver::Move;
///
/// let of_the_horse = Move::new(&[2, 1], &[1, 0])?;
/// assert_eq!(of_the_horse.offset(), [2, 1]);
/// assert!(of_the_horse.over().eq([[1, 0]]));
/// assert_eq!("2,1 over 1,0".parse::<Move>()?, of_the_horse);
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    pub(super) offset: Offset,
    pub(super) weight: u8,
    /// Sorted and distinct.
    pub(super) over: Vec<Offset>,
}

impl Move {
    /// A move that adds `offset` to a square's coordinates. `over` has the offsets of the squares that
    /// it passes over, from the square that it leaves, one after another.
    ///
    /// # Errors
    ///
    /// Unless `offset` has 2 to 8 numbers, not all zero; `over` has up to 16 offsets of that length;
    /// and every number is from -1,000 to 1,000.
    pub fn new(offset: &[i32], over: &[i32]) -> Result<Self> {
        let dimensions = offset.len();
        if !(2..=MAX_DIMENSIONS).contains(&dimensions) {
            let message = format!(
                "a move has one number for each of 2 to {MAX_DIMENSIONS} axes, not {dimensions}"
            );
            return Err(Error::invalid("offset", message));
        }
        let invalid = |field, fault: String| {
            Err(Error::invalid(field, format!("move {} {fault}", bracketed(&Offset::of(offset)))))
        };
        for (field, legs) in [("offset", offset), ("over", over)] {
            if let Some(leg) = legs.iter().find(|leg| leg.unsigned_abs() > MAX_LEG) {
                let most = grouped(MAX_LEG);
                return invalid(
                    field,
                    format!("has {leg} in its {field}; legs run from -{most} to {most}"),
                );
            }
        }
        if offset.iter().all(|&leg| leg == 0) {
            return invalid("offset", "goes nowhere; one leg must not be zero".into());
        }
        if !over.len().is_multiple_of(dimensions) {
            let numbers = counted(over.len(), "number");
            return invalid(
                "over",
                format!(
                    "has {numbers} for the squares that it passes over, and each needs {dimensions}"
                ),
            );
        }
        if over.len() > MAX_OVER * dimensions {
            let squares = grouped(over.len() / dimensions);
            return invalid(
                "over",
                format!("passes over {squares} squares; the most is {MAX_OVER}"),
            );
        }
        Ok(Self::of(Offset::of(offset), over.chunks(dimensions).map(Offset::of)))
    }

    /// This move, at `weight` times the cost of the square that it lands on. Only queries that go by costs
    /// heed that.
    ///
    /// # Errors
    ///
    /// Unless `weight` is from 1 to 255.
    pub fn with_weight(self, weight: u32) -> Result<Self> {
        Ok(Self { weight: checked_weight(weight)?, ..self })
    }

    /// 1, unless it was given another.
    pub fn weight(&self) -> u32 {
        self.weight.into()
    }

    /// What it adds to a square's coordinates.
    pub fn offset(&self) -> &[i64] {
        &self.offset
    }

    /// The squares that it passes over, as offsets from the square that it leaves, in sorted order.
    pub fn over(&self) -> impl ExactSizeIterator<Item = &[i64]> {
        self.over.iter().map(|offset| &**offset)
    }

    pub(super) fn of(offset: Offset, over: impl IntoIterator<Item = Offset>) -> Self {
        let mut over: Vec<_> = over.into_iter().collect();
        over.sort_unstable();
        over.dedup();
        Self { offset, weight: 1, over }
    }

    /// The move that undoes it, over the same squares.
    pub(super) fn reversed(&self) -> Self {
        let over = self.over.iter().map(|over| over.minus(&self.offset));
        Self { weight: self.weight, ..Self::of(self.offset.times(-1), over) }
    }

    /// Its image under a symmetry of the axes.
    pub(super) fn mapped(&self, map: impl Fn(&Offset) -> Offset) -> Self {
        Self { weight: self.weight, ..Self::of(map(&self.offset), self.over.iter().map(&map)) }
    }

    /// How far apart on an axis any two of the squares that it leaves, passes over and lands on are.
    pub(super) fn width(&self, axis: usize) -> i64 {
        let legs = iter::once(&self.offset).chain(&self.over).map(|offset| offset[axis]);
        legs.clone().fold(0, i64::max) - legs.fold(0, i64::min)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.over.capacity() * size_of::<Offset>()
    }
}

pub(super) fn checked_weight(weight: u32) -> Result<u8> {
    let invalid = || Error::invalid("weight", format!("a weight runs from 1 to 255, not {weight}"));
    weight.try_into().ok().filter(|&weight| weight > 0).ok_or_else(invalid)
}

/// Reads an offset, as in `2,-1`, and perhaps what it passes over and its weight, as in `3,2 over 1,0 * 4`.
impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let written = notation::one_move(text)?;
        Self::new(&written.offset, &written.over)?.with_weight(written.weight)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&bracketed(&self.offset))?;
        let mut words = iter::once("over").chain(iter::repeat("and")).zip(&self.over);
        words.try_for_each(|(word, over)| write!(f, " {word} {}", bracketed(over)))?;
        f.write_str(&notation::weight_text(self.weight()))
    }
}
