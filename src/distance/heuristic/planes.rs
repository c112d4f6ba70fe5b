//! Lower bounds for any piece in any dimensions, from a route that may make fractions of moves.
//!
//! The least such route to an offset is a linear programme, which the dual simplex method solves in
//! whole numbers. If it has no solution, the offset is outside the cone of the moves. Otherwise the
//! solution lies on a face of their convex hull. That face and those beside it bound the routes to
//! all offsets nearby, where the whole hull could have millions of faces.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;

use crate::{
    error::Result,
    model::{Offset, Step},
    resources::Budget,
};

/// A larger normal's product with an offset could overflow, so its plane is left out.
const MOST_BITS: u64 = 58;

/// No move gains more than `most` along `normal`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Plane {
    normal: Vec<i64>,
    most: i128,
}

impl Plane {
    fn new(normal: &[BigInt], moves: &[Step]) -> Option<Self> {
        let factor = normal.iter().fold(BigInt::ZERO, |factor, leg| factor.gcd(leg));
        let reduced = |leg: &BigInt| {
            leg.checked_div(&factor).filter(|leg| leg.bits() <= MOST_BITS)?.try_into().ok()
        };
        let plane = Self { normal: normal.iter().map(reduced).collect::<Option<_>>()?, most: 0 };
        let most = moves.iter().map(|step| plane.gain(&step.offset)).fold(0, i128::max);
        Some(Self { most, ..plane })
    }

    /// `None` where no route gets that far.
    pub(super) fn bound(&self, offset: &Offset) -> Option<i128> {
        match self.gain(offset) {
            ..=0 => Some(0),
            gain => (self.most > 0).then(|| Integer::div_ceil(&gain, &self.most)),
        }
    }

    fn gain(&self, offset: &Offset) -> i128 {
        self.normal.iter().zip(offset.iter()).map(|(&a, &b)| i128::from(a) * i128::from(b)).sum()
    }
}

/// The faces that matter to routes across `offset`, or `None` if it is outside the cone.
pub(super) fn around(
    moves: &[Step],
    offset: &Offset,
    budget: &Budget,
) -> Result<Option<Vec<Plane>>> {
    // An entry is a determinant of up to 9 rows: 32 bytes, and under 64 for its digits.
    let _memory = budget.reserve((offset.len() + 2) * (moves.len() + offset.len() + 1) * 96)?;
    let mut tableau = Tableau::new(moves, offset);
    while let Some(row) = tableau.leaving() {
        budget.spend(16 * offset.len() * moves.len())?;
        if tableau.amount(row).sign() == Sign::Minus {
            tableau.negate(row);
        }
        let Some(column) = tableau.entering(row) else { return Ok(None) };
        tableau.pivot(row, column);
    }
    let mut normals = vec![tableau.normal(&tableau.costs)];
    // Each way in which an amount could leave its range leads to the next face, or out of the cone.
    for row in (0..offset.len()).flat_map(|row| [row, row]) {
        budget.spend(16 * moves.len())?;
        tableau.negate(row);
        let own = &tableau.rows[row];
        normals.push(match tableau.entering(row) {
            Some(column) => tableau.normal(&tableau.eliminated(&tableau.costs, own, column)),
            None => own[moves.len()..][..offset.len()].to_vec(),
        });
    }
    let mut planes = Vec::new();
    for plane in normals.iter().filter_map(|normal| Plane::new(normal, moves)) {
        if !planes.contains(&plane) {
            planes.push(plane);
        }
    }
    Ok(Some(planes))
}

/// Its columns are the moves, a stand-in for each axis that must end up unused, and the offset.
struct Tableau {
    moves: usize,
    /// One for each axis. Like `costs`, they are multiplied by `scale`.
    rows: Vec<Vec<BigInt>>,
    /// What each move wastes, which is never negative.
    costs: Vec<BigInt>,
    /// The column whose amount each row gives.
    basis: Vec<usize>,
    scale: BigInt,
}

impl Tableau {
    fn new(moves: &[Step], offset: &Offset) -> Self {
        let axes = 0..offset.len();
        let row = |axis: usize| {
            let legs = moves.iter().map(|step| step.offset[axis]);
            let stand_ins = axes.clone().map(|other| i64::from(other == axis));
            legs.chain(stand_ins).chain([offset[axis]]).map(BigInt::from).collect()
        };
        let cost = |column: usize| u8::from(column < moves.len()).into();
        Self {
            moves: moves.len(),
            rows: axes.clone().map(row).collect(),
            costs: (0..=moves.len() + offset.len()).map(cost).collect(),
            basis: axes.map(|axis| moves.len() + axis).collect(),
            scale: 1.into(),
        }
    }

    fn amount(&self, row: usize) -> &BigInt {
        &self.rows[row][self.moves + self.rows.len()]
    }

    /// A row whose amount is not allowed. Ties go to the first column here and below, which is
    /// Bland's rule and ends every run.
    fn leaving(&self) -> Option<usize> {
        let is_wrong = |&row: &usize| match self.amount(row).sign() {
            Sign::Minus => true,
            Sign::NoSign => false,
            Sign::Plus => self.basis[row] >= self.moves,
        };
        (0..self.rows.len()).filter(is_wrong).min_by_key(|&row| self.basis[row])
    }

    /// The move that takes up a row's positive amount with the least waste.
    fn entering(&self, row: usize) -> Option<usize> {
        let row = &self.rows[row];
        let helpful = (0..self.moves).filter(|&column| row[column].sign() == Sign::Plus);
        helpful.min_by(|&a, &b| (&self.costs[a] * &row[b]).cmp(&(&self.costs[b] * &row[a])))
    }

    fn negate(&mut self, row: usize) {
        self.rows[row].iter_mut().for_each(|entry| *entry = -std::mem::take(entry));
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let pivot = self.rows[row].clone();
        for other in (0..self.rows.len()).filter(|&other| other != row) {
            self.rows[other] = self.eliminated(&self.rows[other], &pivot, column);
        }
        self.costs = self.eliminated(&self.costs, &pivot, column);
        self.scale = pivot[column].clone();
        self.basis[row] = column;
    }

    /// `row` with a zero in `column`. The division is exact, as in Bareiss's method.
    fn eliminated(&self, row: &[BigInt], pivot: &[BigInt], column: usize) -> Vec<BigInt> {
        let entry = |(own, other)| (own * &pivot[column] - other * &row[column]) / &self.scale;
        row.iter().zip(pivot).map(entry).collect()
    }

    /// Of the face on which the moves that waste nothing by `costs` lie.
    fn normal(&self, costs: &[BigInt]) -> Vec<BigInt> {
        costs[self.moves..][..self.rows.len()].iter().map(|cost| -cost).collect()
    }
}
