//! The mean time to come back, from the number of edges.

use num_bigint::BigUint;
use num_integer::Integer;

use super::ratio::ratio;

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
            let moves = edges * 2_u8;
            let degree = BigUint::from(degree);
            let common = moves.gcd(&degree);
            let fraction = format!("{}/{}", &moves / &common, &degree / &common);
            time.exact = Some(fraction.strip_suffix("/1").unwrap_or(&fraction).to_owned());
            time.mean_moves = ratio(&moves, &degree);
        }
        time
    }
}
