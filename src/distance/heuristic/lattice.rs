//! Whether an offset is a sum of whole multiples of a piece's moves, as that of any route is.

use num_bigint::{BigInt, Sign};

use crate::{
    error::Result,
    model::{Offset, Step},
    resources::Budget,
};

type Vector = Vec<BigInt>;

pub(super) fn contains(moves: &[Step], offset: &Offset, budget: &Budget) -> Result<bool> {
    let vector = |offset: &Offset| -> Vector { offset.iter().map(|&leg| leg.into()).collect() };
    // For each axis, the vector of the basis that is zero on all axes before it, or else zero.
    let mut basis = vec![vec![BigInt::ZERO; offset.len()]; offset.len()];
    for step in moves {
        let mut rest = vector(&step.offset);
        for (axis, pivot) in basis.iter_mut().enumerate() {
            // Euclid's algorithm, which leaves the common factor in the basis.
            while !reduce(&mut rest, pivot, axis) {
                budget.spend(16 * offset.len())?;
                std::mem::swap(&mut rest, pivot);
            }
        }
        budget.spend(offset.len().pow(3))?;
    }
    let mut rest = vector(offset);
    Ok(basis.iter().enumerate().all(|(axis, pivot)| reduce(&mut rest, pivot, axis)))
}

/// Takes `pivot` from `rest` as often as it goes on one axis. Returns whether nothing is left there.
fn reduce(rest: &mut Vector, pivot: &Vector, axis: usize) -> bool {
    if let Some(times) = rest[axis].checked_div(&pivot[axis]) {
        rest.iter_mut().zip(pivot).for_each(|(rest, pivot)| *rest -= &times * pivot);
    }
    rest[axis].sign() == Sign::NoSign
}
