//! Any single leaper's distance on the infinite plane.
//!
//! The eight moves are four opposite pairs, and their order does not matter, so a route is four
//! signed counts and its length is the sum of their sizes. For a leaper that reaches every square,
//! the counts that add up to a given offset form a two-dimensional lattice.
//!
//! The minimum over that lattice is exact. The length is convex, so on each line of the lattice its
//! least value at whole points lies next to its least real value; and that real value is convex
//! from line to line. Often a point beside the real optimum is as short as any can be. Otherwise lines
//! are scanned outward from there, until their real value is rising and rules out anything shorter.
//! Along one of four directions that takes a handful of lines, whatever the offset; only the speed
//! rests on this, and a test checks it.

use std::ops::Neg;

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
type Counts<T> = [T; 4];

/// 64 bits are several times as quick as 128.
trait Whole: Integer + Copy + Neg<Output = Self> + From<i64> + Into<i128> {}
impl Whole for i64 {}
impl Whole for i128 {}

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
        Some(if self.is_short(x, y) { self.least::<i64>(x, y) } else { self.least::<i128>(x, y) })
    }

    /// Whether 64 bits will do. No product in a [`Lattice`] comes to 48 times the one here.
    fn is_short(&self, x: i64, y: i64) -> bool {
        let size = x.unsigned_abs() + y.unsigned_abs() + 2 * self.long as u64;
        size.saturating_mul(self.long.pow(5) as u64) < 1 << 57
    }

    fn least<T: Whole>(&self, x: i64, y: i64) -> u64 {
        let (lattice, mut lines) = (self.lattice::<T>(x, y), 2);
        loop {
            if let Some(moves) = lattice.minimum(lines) {
                return moves.into() as u64;
            }
            lines *= 2;
        }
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

    /// The counts of the moves (a, b), (a, -b), (-b, a) and (b, a) that add up to (x, y), or to a mirror image.
    fn lattice<T: Whole>(&self, x: i64, y: i64) -> Lattice<T> {
        let (x, y) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
        let [a, b, x, y, alpha, beta] =
            [self.short, self.long, x, y, self.bezout.0, self.bezout.1].map(T::from);
        // With counts (p + r, p - r, q + s, s - q) / 2, this needs a p - b q = x and b r + a s = y.
        let [p, q, r, s] = [alpha * x, -beta * x, beta * y, alpha * y];
        // As a + b is odd, these two shifts mend the two parities independently.
        let [first, second] = [p + r, q + s].map(|sum| T::from(sum.is_odd().into()));
        let (i, j) = if b.is_odd() { (first, second) } else { (second, first) };
        let [p, q, r, s] = [p + b * i, q + a * i, r + a * j, s - b * j];
        let origin = [p + r, p - r, q + s, s - q].map(|twice| twice / 2.into());
        // The real optimum makes only the two moves on either side of the offset.
        let unused = if x * b <= y * a { [2, 3] } else { [1, 2] };
        Lattice::centred(origin, [[b, b, a, -a], [a, -a, -b, -b]], unused)
    }
}

struct Lattice<T> {
    origin: Counts<T>,
    /// Changes of the counts that leave the offset as it is.
    basis: [Counts<T>; 2],
    /// The least length over the reals.
    optimum: Ratio<T>,
}

/// A fraction whose denominator is positive.
#[derive(Clone, Copy)]
struct Ratio<T>(T, T);

impl<T: Whole> Ratio<T> {
    fn is_below(self, other: Self) -> bool {
        self.0 * other.1 < other.0 * self.1
    }
}

fn shifted<T: Whole>(counts: Counts<T>, change: Counts<T>, times: T) -> Counts<T> {
    std::array::from_fn(|pair| counts[pair] + change[pair] * times)
}

fn size<T: Whole>(number: T) -> T {
    number.max(-number)
}

fn length<T: Whole>(counts: Counts<T>) -> T {
    counts.into_iter().map(size).fold(T::zero(), T::add)
}

impl<T: Whole> Lattice<T> {
    /// With its origin next to the real optimum, where the counts `i` and `j` are zero.
    fn centred(origin: Counts<T>, basis @ [u, v]: [Counts<T>; 2], [i, j]: [usize; 2]) -> Self {
        let scale = u[i] * v[j] - u[j] * v[i];
        let along_u = origin[j] * v[i] - origin[i] * v[j];
        let along_v = origin[i] * u[j] - origin[j] * u[i];
        let counts = shifted(shifted(origin.map(|count| count * scale), u, along_u), v, along_v);
        let origin = shifted(shifted(origin, u, along_u / scale), v, along_v / scale);
        Self { origin, basis, optimum: Ratio(length(counts), size(scale)) }
    }

    /// The least length, if scanning up to `lines` lines each way proves it in some direction.
    fn minimum(&self, lines: i64) -> Option<T> {
        let [u, v] = self.basis;
        let around = |step: i64| shifted(self.origin, u, step.into());
        let beside = [-1, 0, 1]
            .map(around)
            .map(|point| [-1, 0, 1].map(|step| length(shifted(point, v, step.into()))));
        let best = beside.into_iter().flatten().min()?;
        if saves_nothing(best, self.optimum) {
            return Some(best);
        }
        let scans = [(u, v), (v, u), (u, shifted(u, v, T::one())), (u, shifted(u, v, -T::one()))];
        scans.into_iter().find_map(|(across, along)| self.scan(across, along, lines))
    }

    fn scan(&self, across: Counts<T>, along: Counts<T>, lines: i64) -> Option<T> {
        let (central_bound, mut best) = line_minimum(self.origin, along);
        for side in [1, -1] {
            let mut inner_bound = central_bound;
            (1..=lines).find(|line| {
                let (bound, least) =
                    line_minimum(shifted(self.origin, across, (side * line).into()), along);
                best = best.min(least);
                let is_rising = !bound.is_below(std::mem::replace(&mut inner_bound, bound));
                is_rising && saves_nothing(best, bound)
            })?;
        }
        Some(best)
    }
}

/// Whether no route of at least `bound` beats the `best`. All have one parity, so a shorter one saves two.
fn saves_nothing<T: Whole>(best: T, bound: Ratio<T>) -> bool {
    Ratio(best - 2.into(), T::one()).is_below(bound)
}

/// The least length on one line: over the reals, where one count is zero, and at whole points.
fn line_minimum<T: Whole>(point: Counts<T>, along: Counts<T>) -> (Ratio<T>, T) {
    let where_zero = |pair: usize| {
        let counts = shifted(point.map(|count| count * along[pair]), along, -point[pair]);
        (Ratio(length(counts), size(along[pair])), pair)
    };
    let lower = |best: (Ratio<T>, usize), other: (Ratio<T>, usize)| {
        if other.0.is_below(best.0) { other } else { best }
    };
    let (bound, pair) = (1..4).map(where_zero).fold(where_zero(0), lower);
    let before = shifted(point, along, Integer::div_floor(&-point[pair], &along[pair]));
    (bound, length(before).min(length(shifted(before, along, T::one()))))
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
            prop_assert!(formula.short == 0 || formula.lattice::<i128>(x >> shift, y >> shift).minimum(8).is_some());
        }

        #[test]
        fn sixty_four_bits_give_the_same_up_to_their_limit(legs in prop_oneof![(1..4_u32, 4..9_u32), (1..=200_u32, 201..=400_u32)], (mut x, mut y) in (any::<i64>(), any::<i64>())) {
            let formula = LeaperFormula::new((legs.0.min(legs.1), legs.0.max(legs.1)));
            (x, y) = (x >> 2, y >> 2);
            while !formula.is_short(x, y) {
                (x, y) = (x / 2, y / 2);
            }
            prop_assert_eq!(formula.least::<i64>(x, y), formula.least::<i128>(x, y));
        }
    }
}
