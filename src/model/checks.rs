//! Checks the squares that a query names against its board.

use super::{
    board::{Board, axis_name},
    square::Square,
};
use crate::{
    error::{Error, Result, check_limit},
    limits::{Limit, MAX_COORDINATE},
    text::{counted, grouped, sentence},
};

impl Board {
    /// Whether a query may name this square.
    #[inline]
    pub(crate) fn admits(&self, square: &[i64]) -> bool {
        let in_range = |at: &i64| (-MAX_COORDINATE..=MAX_COORDINATE).contains(at);
        square.len() == self.dimensions()
            && if self.extent().is_some() {
                self.contains(square)
            } else {
                square.iter().all(in_range)
            }
    }

    /// Checks squares, which may be blocked, and packs them. `field` names them in the error.
    pub(crate) fn pack(&self, field: &str, squares: &[Square]) -> Result<Vec<i64>> {
        let Some(index) = squares.iter().position(|square| !self.admits(square)) else {
            return Ok(Square::pack(squares));
        };
        let field = format!("{field}[{index}]");
        Err(self.square_error(&field, &field, &squares[index]))
    }

    /// Checks packed squares, which may be blocked, and counts them. `field` names them in the error.
    pub(crate) fn check_packed(&self, field: &str, packed: &[i64]) -> Result<usize> {
        let count = count_packed(field, packed, self.dimensions())?;
        let Some(index) = self.first_not_admitted(packed) else { return Ok(count) };
        let field = format!("{field}[{index}]");
        Err(self.square_error(
            &field,
            &field,
            &packed[index * self.dimensions()..][..self.dimensions()],
        ))
    }

    fn first_not_admitted(&self, packed: &[i64]) -> Option<usize> {
        match self.dimensions() {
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
        self.check_free("start", start)
    }

    #[inline]
    pub(crate) fn check_free(&self, field: &str, square: &[i64]) -> Result<()> {
        self.check_square(field, square)?;
        if self.is_blocked(square) {
            return Err(Error::invalid(
                field,
                sentence![format!("{field} "), Square::of(square), " is blocked"],
            ));
        }
        Ok(())
    }

    /// Why the board does not admit a square.
    #[cold]
    pub(crate) fn square_error(&self, field: &str, role: &str, square: &[i64]) -> Error {
        if square.len() != self.dimensions() {
            let given = square.len();
            let needed = self.dimensions();
            let message =
                format!("{role} has {given} coordinates, and the {self} board needs {needed}");
            return Error::invalid(format!("{field}.layers"), message);
        }
        let corner = Square::from_fn(self.dimensions(), |_| 1);
        let axis = (0..square.len()).find(|&axis| !self.admits(&corner.with(axis, square[axis])));
        let name = axis_name(axis.unwrap_or_default(), ["row", "col"]);
        let fault = match self.extent() {
            Some(_) => format!(" is off the {self} board; squares count from 1"),
            None => " is too far out; coordinates run from -10^18 to 10^18".into(),
        };
        Error::invalid(
            format!("{field}.{name}"),
            sentence![format!("{role} "), Square::of(square), fault],
        )
    }

    /// Checks the squares of the list that a request calls `name`.
    pub(crate) fn listed<'a>(
        &self,
        name: &str,
        squares: impl ExactSizeIterator<Item = impl Iterator<Item = &'a i64>>,
    ) -> Result<Vec<i64>> {
        check_listed(name, squares.len())?;
        let mut packed = Vec::with_capacity(squares.len() * self.dimensions());
        for (index, square) in squares.enumerate() {
            let first = packed.len();
            packed.extend(square);
            if !self.admits(&packed[first..]) {
                let [field, role] = [format!("board.{name}[{index}]"), listed_noun(name)];
                return Err(self.square_error(&field, &role, &packed[first..]));
            }
        }
        Ok(packed)
    }
}

pub(crate) fn count_packed(field: &str, packed: &[i64], dimensions: usize) -> Result<usize> {
    if packed.len().is_multiple_of(dimensions) {
        return Ok(packed.len() / dimensions);
    }
    let numbers = counted(packed.len(), "number");
    Err(Error::invalid(field, format!("{field} has {numbers}, and each square needs {dimensions}")))
}

/// `name` is that of a list in a request, such as "blocked".
pub(crate) fn check_listed(name: &str, listed: usize) -> Result<()> {
    check_limit(Limit::ListedBlocked, listed as u64, |listed| {
        format!("the board lists {} {}", grouped(listed), listed_noun(name) + "s")
    })
}

fn listed_noun(name: &str) -> String {
    format!("{} square", name.trim_end_matches("_costs"))
}
