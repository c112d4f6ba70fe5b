//! A lower bound for any piece on the plane, which is exact but for a few thin strips.
//!
//! Take two neighbouring corners of the convex hull of the moves and the origin. If those two moves
//! could also be unmade, each time taking one off the count, a route's length would be linear in its
//! offset, plus what its other moves waste. The least waste depends only on the offset modulo the
//! lattice of the two moves, and comes from a search of that small group. This is Gomory's group
//! relaxation. It is exact well inside the cone between the two, where neither need be unmade.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use foldhash::HashMap;

use crate::{error::Result, resources::Budget};

/// The largest group that is searched. A wider cone counts no waste.
const MOST_CLASSES: usize = 2048;
/// Nor do cones that would take more than their share of so many steps.
const MOST_STEPS: usize = 1 << 22;

type Vector = [i64; 2];

#[derive(Clone, Debug, Default)]
pub(crate) struct Cones {
    /// One for each edge of the hull that is not in line with the origin.
    cones: Arc<[Cone]>,
    /// The directions of the other edges. No move goes to their right.
    walls: Vec<Vector>,
}

#[derive(Clone, Debug)]
struct Cone {
    corners: [Vector; 2],
    /// Of the corners' parallelogram: the size of the group, and how many units of waste are a move.
    area: i128,
    least_waste: HashMap<[i16; 2], u64>,
    /// The greatest of those.
    most_waste: u64,
}

impl Cones {
    /// For a piece's moves.
    pub(super) fn new(moves: &[Vector], budget: &Budget) -> Result<Self> {
        let mut points = [moves, &[[0, 0]]].concat();
        points.sort_unstable();
        let halves = [half_hull(points.iter()), half_hull(points.iter().rev())];
        let edges = halves.iter().flat_map(|half| half.windows(2)).map(|edge| [edge[0], edge[1]]);
        let (walls, cones): (Vec<_>, Vec<_>) = edges.partition(|&[a, b]| cross(a, b) == 0);
        let most_classes = MOST_CLASSES.min(MOST_STEPS / (cones.len() * moves.len()).max(1));
        let cones =
            cones.into_iter().map(|corners| Cone::new(corners, moves, most_classes, budget));
        Ok(Self {
            cones: cones.collect::<Result<_>>()?,
            walls: walls.into_iter().map(|[a, b]| [b[0] - a[0], b[1] - a[1]]).collect(),
        })
    }

    /// A class takes 17 bytes, in a table that may be under half full.
    pub(super) fn bytes(&self) -> usize {
        self.cones.iter().map(|cone| size_of::<Cone>() + 39 * cone.least_waste.len()).sum()
    }

    /// How many cones each bound has to try.
    pub(super) fn len(&self) -> usize {
        self.cones.len()
    }

    /// Raises a `bound` that is known already. `None` for an offset that the moves all lead away from.
    pub(super) fn raise(&self, bound: u64, offset: Vector) -> Option<i128> {
        let is_within = self.walls.iter().all(|&wall| cross(wall, offset) >= 0);
        let raise = |bound, cone: &Cone| cone.raise(bound, offset);
        is_within.then(|| self.cones.iter().fold(bound.into(), raise))
    }
}

/// The corners on the way from the first of some sorted points to the last, anticlockwise.
fn half_hull<'a>(points: impl Iterator<Item = &'a Vector>) -> Vec<Vector> {
    let mut hull: Vec<Vector> = Vec::new();
    for &point in points {
        while let [.., before, last] = hull[..]
            && cross(before, last) + cross(last, point) + cross(point, before) <= 0
        {
            hull.pop();
        }
        hull.push(point);
    }
    hull
}

impl Cone {
    fn new(
        corners: [Vector; 2],
        moves: &[Vector],
        most_classes: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let area = cross(corners[0], corners[1]);
        let mut cone = Self { corners, area, least_waste: HashMap::default(), most_waste: 0 };
        if area > most_classes as i128 {
            return Ok(cone);
        }
        let mut nearest = BinaryHeap::from([(Reverse(0), [0; 2])]);
        cone.least_waste.insert([0; 2], 0);
        while let Some((Reverse(waste), class)) = nearest.pop() {
            if cone.least_waste[&class] < waste {
                continue;
            }
            cone.most_waste = waste;
            budget.spend(moves.len())?;
            for &step in moves {
                let [first, second] = cone.shares(step);
                let next =
                    cone.class([first + i128::from(class[0]), second + i128::from(class[1])]);
                let waste = waste + (area - first - second) as u64;
                let least = cone.least_waste.entry(next).or_insert(u64::MAX);
                if waste < *least {
                    *least = waste;
                    nearest.push((Reverse(waste), next));
                }
            }
        }
        Ok(cone)
    }

    /// How often each corner goes into an offset, times the area.
    fn shares(&self, offset: Vector) -> [i128; 2] {
        [cross(offset, self.corners[1]), cross(self.corners[0], offset)]
    }

    fn class(&self, shares: [i128; 2]) -> [i16; 2] {
        shares.map(|share| self.divided(share).1 as i16)
    }

    fn raise(&self, bound: i128, offset: Vector) -> i128 {
        let shares = self.shares(offset);
        // This passes over most cones, with no division and no look-up.
        if shares[0] + shares[1] + i128::from(self.most_waste) <= bound.saturating_mul(self.area) {
            return bound;
        }
        let waste = self.least_waste.get(&self.class(shares)).copied().unwrap_or(0);
        self.divided(shares[0] + shares[1] + i128::from(waste) + self.area - 1).0.max(bound)
    }

    /// The quotient by the area, rounded down, and the remainder. Dividing 64 bits is several times quicker.
    fn divided(&self, number: i128) -> (i128, i128) {
        let quotient = match i64::try_from(number) {
            Ok(small) => small.div_euclid(self.area as i64).into(),
            Err(_) => number.div_euclid(self.area),
        };
        (quotient, number - quotient * self.area)
    }
}

fn cross(a: Vector, b: Vector) -> i128 {
    i128::from(a[0]) * i128::from(b[1]) - i128::from(a[1]) * i128::from(b[0])
}
