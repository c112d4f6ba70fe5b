//! Any single leaper's distance on the infinite plane.
//!
//! The eight moves are four opposite pairs, and their order does not matter, so a route is four
//! signed counts and its length is the sum of their sizes. For a leaper that reaches every square,
//! the counts that add up to a given offset form a two-dimensional lattice.
//!
//! The minimum over that lattice is exact. The length is convex, so on each line of the lattice its
//! least value at whole points lies next to its least real value; and that real value is convex
//! from line to line. Lines are scanned outward from the real optimum until it is rising and rules
//! out anything shorter. Along one of four directions that takes a handful of lines, whatever the
//! offset; only the speed rests on this, and a test checks it.

use num_integer::Integer;

#[derive(Clone, Copy, Debug)]
pub(crate) struct LeaperFormula {
    /// The legs' common factor.
    scale: i64,
    /// Both legs were odd: the leaper is a smaller one, turned by 45 degrees.
    turned: bool,
    /// The legs that remain: coprime, one odd and one even, `short < long`.
    short: i64,
    long: i64,
    /// `short * bezout.0 + long * bezout.1 == 1`.
    bezout: (i64, i64),
}

/// How often each pair of opposite moves is made, or a change in that.
type Counts = [i128; 4];

impl LeaperFormula {
    pub(super) fn new((a, b): (u32, u32)) -> Self {
        let scale = i64::from(a.gcd(&b));
        let a = i64::from(a) / scale;
        let b = i64::from(b) / scale;
        let turned = (a + b) % 2 == 0;
        let (short, long) = if turned { ((b - a) / 2, (b + a) / 2) } else { (a, b) };
        let gcd = short.extended_gcd(&long);
        Self { scale, turned, short, long, bezout: (gcd.x, gcd.y) }
    }

    pub(super) fn distance(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        let (x, y) = self.reduce(to[0] - from[0], to[1] - from[1])?;
        if self.short == 0 {
            return Some(x.unsigned_abs() + y.unsigned_abs());
        }
        let lattice = self.lattice(x, y);
        (1..).find_map(|doublings| lattice.minimum(1 << doublings)).map(|moves| moves as u64)
    }

    /// The same offset for the reduced leaper, if it can be reached.
    fn reduce(&self, x: i64, y: i64) -> Option<(i64, i64)> {
        if x % self.scale != 0 || y % self.scale != 0 {
            return None;
        }
        let x = x / self.scale;
        let y = y / self.scale;
        if self.turned {
            ((x + y) % 2 == 0).then_some(((x + y) / 2, (x - y) / 2))
        } else {
            Some((x, y))
        }
    }

    /// The counts of the moves (a, b), (a, -b), (-b, a) and (b, a) that add up to (x, y).
    fn lattice(&self, x: i64, y: i64) -> Lattice {
        let [a, b, x, y] = [self.short, self.long, x, y].map(i128::from);
        let alpha = i128::from(self.bezout.0);
        let beta = i128::from(self.bezout.1);
        // With counts (p + r, p - r, q + s, s - q) / 2, this needs a p - b q = x and b r + a s = y.
        let [p, q, r, s] = [alpha * x, -beta * x, beta * y, alpha * y];
        // As a + b is odd, these two shifts mend the two parities independently.
        let first = (p + r) & 1;
        let second = (q + s) & 1;
        let (i, j) = if b % 2 == 1 { (first, second) } else { (second, first) };
        let [p, q, r, s] = [p + b * i, q + a * i, r + a * j, s - b * j];
        let origin = [p + r, p - r, q + s, s - q].map(|twice| twice / 2);
        let mut lattice = Lattice { origin, basis: [[b, b, a, -a], [a, -a, -b, -b]] };
        lattice.centre();
        lattice
    }
}

struct Lattice {
    origin: Counts,
    /// Changes of the counts that leave the offset as it is.
    basis: [Counts; 2],
}

/// A fraction whose denominator is positive.
#[derive(Clone, Copy)]
struct Ratio(i128, i128);

impl Ratio {
    fn is_below(self, other: Self) -> bool {
        self.0 * other.1 < other.0 * self.1
    }
}

fn shifted(counts: Counts, change: Counts, times: i128) -> Counts {
    std::array::from_fn(|pair| counts[pair] + change[pair] * times)
}

fn length(counts: Counts) -> i128 {
    counts.iter().map(|count| count.abs()).sum()
}

impl Lattice {
    /// Moves the origin next to the real optimum, where two of the counts are zero.
    fn centre(&mut self) {
        let origin = self.origin;
        let [u, v] = self.basis;
        let crossings =
            [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)].into_iter().map(|(i, j)| {
                let scale = u[i] * v[j] - u[j] * v[i];
                let along_u = origin[j] * v[i] - origin[i] * v[j];
                let along_v = origin[i] * u[j] - origin[j] * u[i];
                let counts =
                    shifted(shifted(origin.map(|count| count * scale), u, along_u), v, along_v);
                (Ratio(length(counts), scale.abs()), along_u, along_v, scale)
            });
        let lower = |best: (Ratio, _, _, _), other: (Ratio, _, _, _)| {
            if other.0.is_below(best.0) { other } else { best }
        };
        let Some((_, along_u, along_v, scale)) = crossings.reduce(lower) else { return };
        self.origin = shifted(shifted(origin, u, along_u / scale), v, along_v / scale);
    }

    /// The least length, if scanning up to `lines` lines each way proves it in some direction.
    fn minimum(&self, lines: i128) -> Option<i128> {
        let [u, v] = self.basis;
        let scans = [(u, v), (v, u), (u, shifted(u, v, 1)), (u, shifted(u, v, -1))];
        scans.into_iter().find_map(|(across, along)| self.scan(across, along, lines))
    }

    fn scan(&self, across: Counts, along: Counts, lines: i128) -> Option<i128> {
        let (central_bound, mut best) = line_minimum(self.origin, along);
        for side in [1, -1] {
            let mut inner_bound = central_bound;
            (1..=lines).find(|line| {
                let (bound, least) = line_minimum(shifted(self.origin, across, side * line), along);
                best = best.min(least);
                let is_rising = !bound.is_below(std::mem::replace(&mut inner_bound, bound));
                // All routes to one square have the same parity, so a shorter one saves two.
                is_rising && Ratio(best - 2, 1).is_below(bound)
            })?;
        }
        Some(best)
    }
}

/// The least length on one line: over the reals, where one count is zero, and at whole points.
fn line_minimum(point: Counts, along: Counts) -> (Ratio, i128) {
    let where_zero = |pair: usize| {
        let counts = shifted(point.map(|count| count * along[pair]), along, -point[pair]);
        (Ratio(length(counts), along[pair].abs()), pair)
    };
    let lower = |best: (Ratio, usize), other: (Ratio, usize)| {
        if other.0.is_below(best.0) { other } else { best }
    };
    let (bound, pair) = (1..4).map(where_zero).fold(where_zero(0), lower);
    let before = shifted(point, along, Integer::div_floor(&-point[pair], &along[pair]));
    (bound, length(before).min(length(shifted(before, along, 1))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::oracle::cases(20_000))]

        #[test]
        fn a_handful_of_lines_is_enough(
            legs in prop_oneof![(1..=1000_u32, 1..=1000_u32), (1..9_u32, 990..=1000_u32), (990..=1000_u32, 990..=1000_u32)],
            (x, y, shift) in (any::<i64>(), any::<i64>(), 3..60),
        ) {
            let formula = LeaperFormula::new((legs.0.min(legs.1), legs.0.max(legs.1)));
            prop_assert!(formula.short == 0 || formula.lattice(x >> shift, y >> shift).minimum(8).is_some());
        }
    }
}
