//! One side of a bidirectional breadth-first search, grown a layer at a time.

use std::ops::Range;

use crate::{
    error::Result,
    model::{Graph, Square, SquareSet},
    resources::{Budget, Reservation},
};

pub(super) struct BfsSide<'a> {
    /// Reversed, for the side of the target.
    graph: &'a Graph,
    squares: SquareSet,
    parents: Vec<usize>,
    /// The positions of the squares exactly `radius` moves from the centre.
    frontier: Range<usize>,
    radius: u64,
    memory: Reservation,
}

impl<'a> BfsSide<'a> {
    pub(super) fn new(graph: &'a Graph, centre: &Square, budget: &Budget) -> Result<Self> {
        let memory = budget.reserve(0)?;
        Ok(Self {
            graph,
            squares: SquareSet::of_one(centre),
            parents: vec![0],
            frontier: 0..1,
            radius: 0,
            memory,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.squares.len()
    }

    pub(super) fn radius(&self) -> u64 {
        self.radius
    }

    pub(super) fn frontier(&self) -> impl ExactSizeIterator<Item = Square> {
        self.frontier.clone().map(|position| self.squares.get(position))
    }

    /// Adds a layer. Stops early at the first square that `other` has too, and returns it. Either
    /// centre may be blocked.
    pub(super) fn grow(&mut self, other: &Self, budget: &Budget) -> Result<Option<Square>> {
        let graph = self.graph;
        self.radius += 1;
        let far_end = other.squares.get(0);
        let may_land = |square: &Square| !graph.board().is_blocked(square) || *square == far_end;
        for position in self.frontier.clone() {
            budget.spend(graph.lookups())?;
            // An 8-byte parent for each square, in a vector that may be half full.
            budget.track(&mut self.memory, self.squares.bytes() + 16 * self.parents.len())?;
            for square in graph.landings(self.squares.get(position)).filter(may_land) {
                if self.squares.insert(&square).1 {
                    self.parents.push(position);
                    if other.squares.position(&square).is_some() {
                        return Ok(Some(square));
                    }
                }
            }
        }
        self.frontier = self.frontier.end..self.len();
        Ok(None)
    }

    /// The squares after `square` on a shortest path from it to the centre.
    pub(super) fn inward_from(&self, square: &Square) -> impl Iterator<Item = Square> {
        let parent = |&position: &usize| (position > 0).then(|| self.parents[position]);
        let positions = std::iter::successors(self.squares.position(square), parent);
        positions.skip(1).map(|position| self.squares.get(position))
    }
}
