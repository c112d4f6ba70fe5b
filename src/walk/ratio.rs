//! Exact fractions as doubles.

use num_bigint::BigUint;
use num_integer::Integer;

/// The nearest double to a fraction whose parts may be too large for one.
pub(super) fn ratio(numerator: &BigUint, denominator: &BigUint) -> f64 {
    // Scaled so that the quotient has 63 or 64 bits, the last of which notes any remainder.
    let shift = 63 + denominator.bits() as i64 - numerator.bits() as i64;
    let (quotient, remainder) =
        (numerator << shift.max(0)).div_rem(&(denominator << (-shift).max(0)));
    let quotient =
        u64::try_from(quotient).unwrap_or(u64::MAX) | u64::from(remainder != BigUint::ZERO);
    // In two halves, since the whole power may be out of range where the result is not.
    let shift = shift.clamp(-2000, 2000) as i32;
    quotient as f64 * 2_f64.powi(-shift / 2) * 2_f64.powi(shift / 2 - shift)
}
