//! Boxes of squares, and the infinite board.

mod blocked;

use std::{borrow::Cow, fmt, sync::Arc};

use num_bigint::BigUint;

pub(crate) use self::blocked::Blocked;
use crate::{
    bits::Bits,
    error::{Error, Result, counted, grouped},
    limits::{MAX_ARRAY_SQUARES, MAX_COORDINATE, MAX_DIMENSIONS, MAX_LISTED_BLOCKED},
    square::{Square, joined},
};

/// A box of squares, or the infinite board, in 2 to 8 dimensions. Squares of a box count from 1.
///
/// ```
/// use knight_solver::{Board, Square};
///
/// let keypad = Board::new(&[4, 3])?.with_blocked(&[[4, 1].into(), [4, 3].into()])?;
/// assert!(keypad.is_free(&Square::from([4, 2])));
/// assert!(!keypad.is_free(&Square::from([4, 3])));
/// # Ok::<(), knight_solver::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Board {
    dimensions: usize,
    sides: Option<[i64; MAX_DIMENSIONS]>,
    /// `None` where the count is infinite or does not fit an `i64`.
    squares: Option<u64>,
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
        let squares = sides.iter().try_fold(1_i64, |squares, &side| squares.checked_mul(side));
        let sides = Some(std::array::from_fn(|axis| sides.get(axis).copied().unwrap_or(1)));
        Ok(Self { dimensions, sides, squares: squares.map(|count| count as u64), blocked: None })
    }

    /// The empty board without edges.
    ///
    /// # Errors
    ///
    /// Unless `dimensions` is from 2 to 8.
    pub fn infinite(dimensions: usize) -> Result<Self> {
        let dimensions = check_dimensions(dimensions, "dimensions")?;
        Ok(Self { dimensions, sides: None, squares: None, blocked: None })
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
        self.sides.as_ref().map(|sides| &sides[..self.dimensions])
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
        let listed = packed.len() / self.dimensions;
        if listed > MAX_LISTED_BLOCKED {
            return Err(too_many_blocked(listed));
        }
        let mask = if mask.is_empty() { None } else { Some(self.check_mask(mask)?) };
        let list = packed.chunks_exact(self.dimensions).collect();
        self.blocked = Blocked::new(&self, mask, list).map(|blocked| {
            let digest = blocked.digest();
            Arc::new((blocked, digest))
        });
        Ok(self)
    }

    fn check_mask(&self, mask: Vec<u8>) -> Result<Bits> {
        let message = match self.squares {
            Some(squares) if squares.div_ceil(8) == mask.len() as u64 => {
                return Ok(Bits::from_bytes(mask, squares as usize));
            }
            Some(squares) => {
                let (given, needed) = (counted(mask.len(), "byte"), grouped(squares.div_ceil(8)));
                format!("the mask has {given}, and the {self} board needs {needed}")
            }
            None => format!("the {self} board can't have a mask; list its blocked squares"),
        };
        Err(Error::invalid("board.blocked_mask", message))
    }

    /// All squares, blocked ones too. `None` where there are 2^63 or more.
    #[inline]
    pub(crate) fn squares(&self) -> Option<u64> {
        self.squares
    }

    /// The same for a finite board of any size.
    pub(crate) fn all_squares(&self) -> BigUint {
        self.sides().unwrap_or_default().iter().map(|&side| side as u64).product()
    }

    pub(crate) fn blocked_count(&self) -> u64 {
        match self.blocked() {
            None => 0,
            Some(Blocked::Few(squares)) => squares.len() as u64,
            Some(Blocked::Many(mask)) => mask.count_ones(),
        }
    }

    #[inline]
    pub(crate) fn blocked(&self) -> Option<&Blocked> {
        self.blocked.as_deref().map(|(blocked, _)| blocked)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.blocked.is_none()
    }

    #[inline]
    pub(crate) fn contains(&self, square: &[i64]) -> bool {
        let Some(sides) = &self.sides else { return true };
        square.iter().zip(sides).all(|(&at, &side)| (at.wrapping_sub(1) as u64) < side as u64)
    }

    /// For a square on the board.
    #[inline]
    pub(crate) fn is_blocked(&self, square: &[i64]) -> bool {
        match self.blocked() {
            None => false,
            Some(Blocked::Few(squares)) => squares.position(square).is_some(),
            Some(Blocked::Many(mask)) => mask.get(self.index(square)),
        }
    }

    /// Whether a query may name this square.
    #[inline]
    pub(crate) fn admits(&self, square: &[i64]) -> bool {
        let in_range = |at: &i64| (-MAX_COORDINATE..=MAX_COORDINATE).contains(at);
        square.len() == self.dimensions
            && if self.sides.is_some() {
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
            return Err(Error::invalid("start", format!("start {} is blocked", Square::of(start))));
        }
        Ok(())
    }

    /// Why the board does not admit a square.
    #[cold]
    pub(crate) fn square_error(&self, field: &str, role: &str, square: &[i64]) -> Error {
        if square.len() != self.dimensions {
            let (given, needed) = (square.len(), self.dimensions);
            let message =
                format!("{role} has {given} coordinates, and the {self} board needs {needed}");
            return Error::invalid(format!("{field}.layers"), message);
        }
        let corner = Square::from_fn(self.dimensions, |_| 1);
        let axis = (0..square.len()).find(|&axis| !self.admits(&corner.with(axis, square[axis])));
        let (axis, square) = (axis.unwrap_or_default(), Square::of(square));
        let message = match self.sides {
            Some(_) => format!("{role} {square} is off the {self} board; squares count from 1"),
            None => format!("{role} {square} is too far out; coordinates run from -10^18 to 10^18"),
        };
        Error::invalid(format!("{field}.{}", axis_name(axis, ["row", "col"])), message)
    }

    /// The sides of a finite board. `purpose` says what needs one, as in "a tour".
    pub(crate) fn finite_sides(&self, purpose: &str) -> Result<&[i64]> {
        let infinite =
            || Error::invalid("board.infinite", format!("{purpose} needs a finite board"));
        self.sides().ok_or_else(infinite)
    }

    /// The number of squares, if an array may have one entry for each.
    pub(crate) fn array_len(&self, purpose: &str) -> Result<usize> {
        self.squares_up_to(MAX_ARRAY_SQUARES, purpose).map(|squares| squares as usize)
    }

    pub(crate) fn squares_up_to(&self, limit: u64, purpose: &str) -> Result<u64> {
        self.finite_sides(purpose)?;
        self.squares.filter(|&squares| squares <= limit).ok_or_else(|| {
            let asked = format!("the {self} board has {} squares", grouped(self.all_squares()));
            Error::limit(asked, format!("{} for {purpose}", grouped(limit)))
        })
    }

    /// A square's place in board order. Only where [`Self::squares`] is known.
    #[inline]
    pub(crate) fn index(&self, square: &[i64]) -> usize {
        let sides = self.sides.iter().flatten();
        square.iter().zip(sides).fold(0, |index, (at, side)| index * side + (at - 1)) as usize
    }

    pub(crate) fn square_at(&self, index: usize) -> Square {
        let (mut rest, mut coordinates) = (index as i64, [0; MAX_DIMENSIONS]);
        for (at, side) in coordinates.iter_mut().zip(self.sides().unwrap_or_default()).rev() {
            (rest, *at) = (rest / side, rest % side + 1);
        }
        Square::of(&coordinates[..self.dimensions])
    }

    /// How far apart in board order neighbours along each axis are.
    #[inline]
    pub(crate) fn strides(&self) -> [i64; MAX_DIMENSIONS] {
        let (mut strides, mut stride) = ([0; MAX_DIMENSIONS], 1);
        for (slot, side) in strides.iter_mut().zip(self.sides().unwrap_or_default()).rev() {
            (*slot, stride) = (stride, stride * side);
        }
        strides
    }

    /// The blocked squares of a board of `squares` squares, as a mask.
    pub(crate) fn mask(&self, squares: usize) -> Cow<'_, Bits> {
        let mut mask = match self.blocked() {
            Some(Blocked::Many(mask)) => return Cow::Borrowed(mask),
            _ => Bits::zeros(squares),
        };
        if let Some(Blocked::Few(blocked)) = self.blocked() {
            blocked.iter().for_each(|square| mask.set(self.index(&square)));
        }
        Cow::Owned(mask)
    }

    /// Feeds `hasher` bytes that differ for any two different boards.
    pub(crate) fn digest_into(&self, hasher: &mut blake3::Hasher) {
        hasher.update(&[self.dimensions as u8, self.sides.is_some().into()]);
        for side in self.sides().unwrap_or_default() {
            hasher.update(&side.to_le_bytes());
        }
        if let Some((_, digest)) = self.blocked.as_deref() {
            hasher.update(digest.as_bytes());
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.sides(), self.dimensions) {
            (Some(sides), _) => f.write_str(&joined(sides, " x ")),
            (None, dimensions) => write!(f, "infinite {dimensions}-D"),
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

pub(crate) fn too_many_blocked(listed: usize) -> Error {
    let limit = format!("{} (send a mask for more)", grouped(MAX_LISTED_BLOCKED));
    Error::limit(format!("the board lists {} blocked squares", grouped(listed)), limit)
}

fn axis_name(axis: usize, first_two: [&str; 2]) -> String {
    first_two.get(axis).map_or_else(|| format!("layers[{}]", axis - 2), |name| (*name).to_owned())
}
