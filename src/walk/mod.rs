//! Random walks, and counts of walks.

pub(crate) mod counting;
pub(crate) mod edges;
pub(crate) mod hitting;
pub(crate) mod simulation;
mod stencil;

use num_bigint::BigUint;
use num_integer::Integer;

/// How long a random walk takes, on average, to come back to its start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReturnTime {
    /// Twice the edges over the degree. Infinity where the piece has no move.
    pub mean_moves: f64,
    /// The same as a fraction in lowest terms, such as `168` or `336/5`.
    pub exact: Option<String>,
    /// Pairs of squares a move apart, among those reachable from the start, in decimal.
    pub edges: String,
    /// Legal moves from the start.
    pub degree: u32,
}

impl ReturnTime {
    pub(crate) fn new(edges: &BigUint, degree: u32) -> Self {
        let mut time =
            Self { mean_moves: f64::INFINITY, exact: None, edges: edges.to_string(), degree };
        if degree > 0 {
            let (moves, degree) = (edges * 2_u8, BigUint::from(degree));
            let common = moves.gcd(&degree);
            let fraction = format!("{}/{}", &moves / &common, &degree / &common);
            time.exact = Some(fraction.strip_suffix("/1").unwrap_or(&fraction).to_owned());
            time.mean_moves = ratio(&moves, &degree);
        }
        time
    }
}

/// The nearest double to a fraction whose parts may be too large for one.
fn ratio(numerator: &BigUint, denominator: &BigUint) -> f64 {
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
