//! Boxes of squares, and the infinite board.

use std::{fmt, str::FromStr, sync::Arc};

use super::{bits::Bits, blocked::Blocked, extent::Extent, notation, square::Square};
use crate::{
    error::{Error, Result, check_limit},
    limits::{Limit, MAX_COORDINATE, MAX_DIMENSIONS},
    text::{counted, grouped, sentence},
};

/// A box of squares, or the infinite board, in 2 to 8 dimensions. Squares of a box count from 1.
///
/// ```
/// use knight_solver::{Board, Square};
///
/// let keypad = Board::new(&[4, 3])?.with_blocked(&[[4, 1].into(), [4, 3].into()])?;
/// assert!(keypad.is_free(&Square::from([4, 2])));
/// assert!(!keypad.is_free(&Square::from([4, 3])));
/// assert_eq!("8x8x8".parse::<Board>()?.sides(), Some(&[8, 8, 8][..]));
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Board {
    dimensions: usize,
    /// `None` for the infinite board.
    extent: Option<Extent>,
    /// With its digest, so that trying another piece does not hash the obstacles again.
    blocked: Option<Arc<(Blocked, blake3::Hash)>>,
}

impl Board {
    /// An empty box: rows, columns, then any further sides.
    ///
    /// # Errors
    ///
    /// Unless there are 2 to 8 sides, each from 1 to 10^18.
    pub fn new(sides: &[i64]) -> Result<Self> {
        let dimensions = check_dimensions(sides.len(), "board.layers")?;
        if let Some(axis) = sides.iter().position(|side| !(1..=MAX_COORDINATE).contains(side)) {
            let name = axis_name(axis, ["rows", "cols"]);
            let message =
                format!("the board's {name} is {}; sides run from 1 to 10^18", sides[axis]);
            return Err(Error::invalid(format!("board.{name}"), message));
        }
        Ok(Self { dimensions, extent: Some(Extent::of(sides)), blocked: None })
    }

    /// The empty board without edges.
    ///
    /// # Errors
    ///
    /// Unless `dimensions` is from 2 to 8.
    pub fn infinite(dimensions: usize) -> Result<Self> {
        let dimensions = check_dimensions(dimensions, "dimensions")?;
        Ok(Self { dimensions, extent: None, blocked: None })
    }

    /// This board with these squares blocked, and no others.
    ///
    /// # Errors
    ///
    /// For a square off the board, or more than 250,000 squares.
    pub fn with_blocked(self, squares: &[Square]) -> Result<Self> {
        let mut packed = Vec::new();
        for (index, square) in squares.iter().enumerate() {
            self.check_blocked(index, square)?;
            packed.extend_from_slice(square);
        }
        self.with_checked_blocked(&packed, Vec::new())
    }

    /// This board with the squares of a mask blocked, and no others. The mask has one bit a square
    /// in row-major order, lowest bit of each byte first.
    ///
    /// # Errors
    ///
    /// If the mask has the wrong length, or the board is infinite.
    pub fn with_mask(self, mask: Vec<u8>) -> Result<Self> {
        self.with_checked_blocked(&[], mask)
    }

    /// How many coordinates a square has.
    #[inline]
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The sides, or `None` for the infinite board.
    #[inline]
    pub fn sides(&self) -> Option<&[i64]> {
        self.extent().map(Extent::sides)
    }

    /// Whether the square is on the board and not blocked.
    #[inline]
    pub fn is_free(&self, square: &Square) -> bool {
        square.len() == self.dimensions && self.contains(square) && !self.is_blocked(square)
    }

    pub(crate) fn check_blocked(&self, index: usize, square: &[i64]) -> Result<()> {
        if self.admits(square) {
            return Ok(());
        }
        Err(self.square_error(&format!("board.blocked[{index}]"), "blocked square", square))
    }

    /// `packed` holds squares that passed [`Self::check_blocked`].
    pub(crate) fn with_checked_blocked(mut self, packed: &[i64], mask: Vec<u8>) -> Result<Self> {
        check_listed_blocked(packed.len() / self.dimensions)?;
        let list: Vec<_> = packed.chunks_exact(self.dimensions).collect();
        let blocked = if mask.is_empty() {
            Blocked::from_list(self.dimensions, self.extent(), list)
        } else {
            let (mask, extent) = self.check_mask(mask)?;
            Blocked::from_mask(mask, extent, &list)
        };
        self.blocked = blocked.map(|blocked| {
            let digest = blocked.digest();
            Arc::new((blocked, digest))
        });
        Ok(self)
    }

    fn check_mask(&self, mask: Vec<u8>) -> Result<(Bits, &Extent)> {
        let message = match self.extent().zip(self.squares()) {
            Some((extent, squares)) if squares.div_ceil(8) == mask.len() as u64 => {
                return Ok((Bits::from_bytes(mask, squares as usize), extent));
            }
            Some((_, squares)) => {
                let given = counted(mask.len(), "byte");
                let needed = grouped(squares.div_ceil(8));
                format!("the mask has {given}, and the {self} board needs {needed}")
            }
            None => format!("the {self} board can't have a mask; list its blocked squares"),
        };
        Err(Error::invalid("board.blocked_mask", message))
    }

    /// `None` for the infinite board.
    #[inline]
    pub(crate) fn extent(&self) -> Option<&Extent> {
        self.extent.as_ref()
    }

    /// The box of a finite board. `purpose` says what needs one, as in "a tour".
    pub(crate) fn finite_extent(&self, purpose: &str) -> Result<&Extent> {
        let infinite =
            || Error::invalid("board.infinite", format!("{purpose} needs a finite board"));
        self.extent().ok_or_else(infinite)
    }

    /// All squares, blocked ones too. `None` where there are 2^63 or more.
    #[inline]
    pub(crate) fn squares(&self) -> Option<u64> {
        self.extent()?.squares()
    }

    #[inline]
    pub(crate) fn blocked(&self) -> Option<&Blocked> {
        self.blocked.as_deref().map(|(blocked, _)| blocked)
    }

    pub(crate) fn blocked_count(&self) -> u64 {
        self.blocked().map_or(0, Blocked::count)
    }

    #[inline]
    pub(crate) fn has_obstacles(&self) -> bool {
        self.blocked.is_some()
    }

    #[inline]
    pub(crate) fn contains(&self, square: &[i64]) -> bool {
        self.extent().is_none_or(|extent| extent.contains(square))
    }

    /// For a square on the board.
    #[inline]
    pub(crate) fn is_blocked(&self, square: &[i64]) -> bool {
        self.blocked().is_some_and(|blocked| blocked.contains(square))
    }

    /// Whether a query may name this square.
    #[inline]
    pub(crate) fn admits(&self, square: &[i64]) -> bool {
        let in_range = |at: &i64| (-MAX_COORDINATE..=MAX_COORDINATE).contains(at);
        square.len() == self.dimensions
            && if self.extent.is_some() {
                self.contains(square)
            } else {
                square.iter().all(in_range)
            }
    }

    /// The index of the first packed square that a query may not name.
    pub(crate) fn first_not_admitted(&self, packed: &[i64]) -> Option<usize> {
        match self.dimensions {
            // With the count known, the loop over coordinates unrolls.
            2 => packed.as_chunks::<2>().0.iter().position(|square| !self.admits(square)),
            dimensions => packed.chunks_exact(dimensions).position(|square| !self.admits(square)),
        }
    }

    /// Checks a square that may be blocked. `field` names it in the error.
    #[inline]
    pub(crate) fn check_square(&self, field: &str, square: &[i64]) -> Result<()> {
        if self.admits(square) { Ok(()) } else { Err(self.square_error(field, field, square)) }
    }

    #[inline]
    pub(crate) fn check_start(&self, start: &[i64]) -> Result<()> {
        self.check_square("start", start)?;
        if self.is_blocked(start) {
            return Err(Error::invalid(
                "start",
                sentence!["start ", Square::of(start), " is blocked"],
            ));
        }
        Ok(())
    }

    /// Why the board does not admit a square.
    #[cold]
    pub(crate) fn square_error(&self, field: &str, role: &str, square: &[i64]) -> Error {
        if square.len() != self.dimensions {
            let given = square.len();
            let needed = self.dimensions;
            let message =
                format!("{role} has {given} coordinates, and the {self} board needs {needed}");
            return Error::invalid(format!("{field}.layers"), message);
        }
        let corner = Square::from_fn(self.dimensions, |_| 1);
        let axis = (0..square.len()).find(|&axis| !self.admits(&corner.with(axis, square[axis])));
        let name = axis_name(axis.unwrap_or_default(), ["row", "col"]);
        let fault = match self.extent {
            Some(_) => format!(" is off the {self} board; squares count from 1"),
            None => " is too far out; coordinates run from -10^18 to 10^18".into(),
        };
        Error::invalid(
            format!("{field}.{name}"),
            sentence![format!("{role} "), Square::of(square), fault],
        )
    }

    /// Feeds `hasher` bytes that differ for any two different boards.
    pub(crate) fn digest_into(&self, hasher: &mut blake3::Hasher) {
        hasher.update(&[self.dimensions as u8, self.extent.is_some().into()]);
        for side in self.extent().into_iter().flat_map(Extent::sides) {
            hasher.update(&side.to_le_bytes());
        }
        if let Some((_, digest)) = self.blocked.as_deref() {
            hasher.update(digest.as_bytes());
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.extent {
            Some(extent) => extent.fmt(f),
            None => write!(f, "infinite {}-D", self.dimensions),
        }
    }
}

/// Reads a board without obstacles, rows first: `8`, `8x10`, `8 x 8 x 8`, `1e9x1e9`, `inf` for the
/// infinite plane, or `infinite 3-D`.
impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let count = lower.strip_prefix("infinite ").and_then(|rest| rest.strip_suffix("-d"));
        if let Some(dimensions) = count.and_then(|count| count.parse().ok()) {
            return Self::infinite(dimensions);
        }
        match &notation::sides(text)?[..] {
            [] => Self::infinite(2),
            sides => Self::new(sides),
        }
    }
}

pub(crate) fn check_dimensions(dimensions: usize, field: &str) -> Result<usize> {
    if (2..=MAX_DIMENSIONS).contains(&dimensions) {
        return Ok(dimensions);
    }
    Err(Error::invalid(
        field,
        format!("a board has 2 to {MAX_DIMENSIONS} dimensions, not {dimensions}"),
    ))
}

pub(crate) fn check_listed_blocked(listed: usize) -> Result<()> {
    check_limit(Limit::ListedBlocked, listed as u64, |listed| {
        format!("the board lists {} blocked squares", grouped(listed))
    })
}

fn axis_name(axis: usize, first_two: [&str; 2]) -> String {
    first_two.get(axis).map_or_else(|| format!("layers[{}]", axis - 2), |name| (*name).to_owned())
}
