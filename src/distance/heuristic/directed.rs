//! A lower bound for a piece that is no leaper, and so may go farther one way than the other.

use super::{
    cones::Cones,
    lattice,
    planes::{self, Plane},
};
use crate::{
    distance::gaps::Gaps,
    error::Result,
    limits::MAX_DIMENSIONS,
    model::{Graph, Offset, Square, Stride},
    resources::Budget,
};

/// Bounds are cut down to this, which is more than any distance that can be returned.
pub(crate) const MOST_MOVES: u64 = 17_000_000_000_000_000_000;

#[derive(Clone, Debug)]
pub(crate) struct DirectedHeuristic {
    /// On each axis, the most that a move goes up and down.
    legs: [[u64; 2]; MAX_DIMENSIONS],
    stride: Stride,
    pub(super) cones: Cones,
    planes: Vec<Plane>,
}

impl DirectedHeuristic {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut legs = [[0; 2]; MAX_DIMENSIONS];
        for step in graph.moves() {
            for (most, leg) in legs.iter_mut().zip(step.offset.iter()) {
                let most = &mut most[usize::from(*leg < 0)];
                *most = leg.unsigned_abs().max(*most);
            }
        }
        Self { legs, stride: *graph.stride(), cones: Cones::default(), planes: Vec::new() }
    }

    /// This bound, made sharper for offsets near `offset`. `None` where the lattice or the cone of the
    /// moves shows that no route crosses it.
    pub(super) fn aimed(
        &self,
        graph: &Graph,
        offset: &Offset,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        if !lattice::contains(graph.moves(), offset, budget)? {
            return Ok(None);
        }
        let planes = planes::around(graph.moves(), offset, budget)?;
        Ok(planes.map(|planes| Self { planes, ..self.clone() }))
    }

    #[inline(never)]
    pub(super) fn bound(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        let offset = &Square::of(to).minus(&Square::of(from));
        let mut moves = 0;
        for (most, &leg) in self.legs.iter().zip(offset.iter()).filter(|(_, leg)| **leg != 0) {
            let most = Some(most[usize::from(leg < 0)]).filter(|&most| most > 0)?;
            moves = leg.unsigned_abs().div_ceil(most).max(moves);
        }
        let mut moves = self.cones.raise(moves, [offset[0], offset[1]])?;
        for plane in &self.planes {
            moves = moves.max(plane.bound(offset)?);
        }
        let moves = moves.min(MOST_MOVES.into()) as u64;
        Some(Gaps::between(from, to).fewest_by_colour(&self.stride, moves)?.min(MOST_MOVES))
    }

    /// How many simple bounds it takes the greatest of.
    pub(super) fn len(&self) -> usize {
        1 + self.cones.len() + self.planes.len()
    }
}
