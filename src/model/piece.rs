//! Leapers and their compounds.

use std::{fmt, str::FromStr};

use super::{notation, offset::Offset};
use crate::{
    error::{Error, Result},
    limits::{MAX_LEAPS, MAX_LEG},
    text::grouped,
};

/// A piece that may make any of its leaps. The default is the knight.
///
/// ```
/// use knight_solver::Piece;
///
/// assert_eq!(Piece::new([(2, 1)])?, Piece::knight());
/// let gnu = Piece::new([(1, 2), (1, 3)])?;
/// assert_eq!(gnu.leaps(), [(1, 2), (1, 3)]);
/// assert_eq!("knight+camel".parse::<Piece>()?, gnu);
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// Each with its short leg first, sorted and distinct, so equal pieces compare equal.
    leaps: Vec<(u32, u32)>,
}

impl Piece {
    /// The (1, 2) leaper.
    pub fn knight() -> Self {
        Self { leaps: vec![(1, 2)] }
    }

    /// A piece with these leaps: `(a, b)` is `a` squares along one axis and `b` along another.
    /// Without any it is the knight.
    ///
    /// # Errors
    ///
    /// For a (0, 0) leap, a leg over 1,000, or more than 16 leaps.
    pub fn new(leaps: impl IntoIterator<Item = (u32, u32)>) -> Result<Self> {
        let mut sorted = Vec::new();
        for (index, (a, b)) in leaps.into_iter().enumerate() {
            if index == MAX_LEAPS {
                return Err(too_many_leaps());
            }
            if a.max(b) > MAX_LEG {
                let leg = if a > MAX_LEG { "a" } else { "b" };
                let message = format!("leap ({a}, {b}) has a leg over {}", grouped(MAX_LEG));
                return Err(Error::invalid(format!("piece.leaps[{index}].{leg}"), message));
            }
            if a.max(b) == 0 {
                let message = "leap (0, 0) goes nowhere; one leg must be at least 1";
                return Err(Error::invalid(format!("piece.leaps[{index}]"), message));
            }
            sorted.push((a.min(b), a.max(b)));
        }
        sorted.sort_unstable();
        sorted.dedup();
        Ok(if sorted.is_empty() { Self::knight() } else { Self { leaps: sorted } })
    }

    /// The distinct leaps in order, each with its short leg first.
    pub fn leaps(&self) -> &[(u32, u32)] {
        &self.leaps
    }

    pub(crate) fn is_knight(&self) -> bool {
        self.leaps == [(1, 2)]
    }

    pub(crate) fn longest_leg(&self) -> u32 {
        self.leaps.iter().map(|&(_, long)| long).max().unwrap_or(1)
    }

    /// The most that one move covers on all axes together.
    pub(crate) fn longest_leap(&self) -> u32 {
        self.leaps.iter().map(|(a, b)| a + b).max().unwrap_or(1)
    }

    /// Whether every move lands on the other colour.
    pub(crate) fn alternates_colours(&self) -> bool {
        self.leaps.iter().all(|(a, b)| (a + b) % 2 == 1)
    }

    /// Whether one leap joins two squares.
    #[inline]
    pub(crate) fn is_move(&self, from: &[i64], to: &[i64]) -> bool {
        let mut legs =
            from.iter().zip(to).map(|(from, to)| from.abs_diff(*to)).filter(|&leg| leg > 0);
        let a = legs.next().unwrap_or(0);
        let b = legs.next().unwrap_or(0);
        let is_leap =
            |&(short, long): &(u32, u32)| (a.min(b), a.max(b)) == (short.into(), long.into());
        legs.next().is_none() && self.leaps.iter().any(is_leap)
    }

    /// No fewer than [`Self::moves`] lists: each leap along each ordered pair of axes, with four signs.
    pub(crate) fn most_moves(&self, dimensions: usize) -> usize {
        self.leaps.len() * dimensions * (dimensions - 1) * 4
    }

    /// Every distinct move in so many dimensions, in a fixed order.
    pub(crate) fn moves(&self, dimensions: usize) -> Vec<Offset> {
        let zero = Offset::diagonal(dimensions, 0);
        let mut moves = Vec::with_capacity(self.most_moves(dimensions));
        for &(a, b) in &self.leaps {
            let a = i64::from(a);
            let b = i64::from(b);
            for first in 0..dimensions {
                for second in (0..dimensions).filter(|&second| second != first) {
                    let signed = [(a, b), (a, -b), (-a, b), (-a, -b)];
                    moves.extend(signed.map(|(a, b)| zero.with(first, a).with(second, b)));
                }
            }
        }
        moves.sort_unstable();
        moves.dedup();
        moves
    }
}

pub(crate) fn too_many_leaps() -> Error {
    Error::invalid("piece.leaps", format!("a piece has at most {MAX_LEAPS} leaps"))
}

impl Default for Piece {
    fn default() -> Self {
        Self::knight()
    }
}

/// Reads a name, such as `zebra`; a leap, as in `2,3`; or a sum of those, as in `knight+camel`.
impl FromStr for Piece {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(notation::leaps(text)?)
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_knight() {
            return f.write_str("knight");
        }
        let leaps: Vec<_> = self.leaps.iter().map(|(a, b)| format!("({a}, {b})")).collect();
        write!(f, "{} leaper", leaps.join(" + "))
    }
}
