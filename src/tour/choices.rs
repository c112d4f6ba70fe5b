//! The edges that a circuit through every vertex takes or drops, as far as they are decided.
//!
//! Some conclusions are forced: a vertex with only two edges left uses both, one that uses two drops
//! the rest, and no edge may close a circuit early.

use super::links::Links;
use crate::model::{Adjacency, NONE};

/// A move has a flag, and half a 12-byte change on the trail. A vertex has 20 bytes of state, and
/// for its edge three changes and a searcher's 16-byte choice. Both are rounded up for their
/// vectors' growth.
pub(super) fn bytes(vertices: usize, moves: usize) -> usize {
    8 * moves + 96 * vertices
}

enum Change {
    Dropped([u32; 2]),
    Taken([u32; 2]),
    FarEnd { vertex: u32, was: u32 },
}

pub(super) struct Choices<'a> {
    pub(super) adjacency: &'a Adjacency,
    /// By move number, in both directions.
    undecided: Vec<bool>,
    undecided_at: Vec<u32>,
    /// The edges that are taken.
    pub(super) links: Links,
    /// For the end of a path of taken edges, its other end; for a lone vertex, itself.
    far_end: Vec<u32>,
    taken: usize,
    trail: Vec<Change>,
    to_settle: Vec<u32>,
    /// Where the conclusions clashed, if they did.
    pub(super) last_settled: u32,
    steps: usize,
}

impl<'a> Choices<'a> {
    pub(super) fn new(adjacency: &'a Adjacency) -> Self {
        Self {
            adjacency,
            undecided: vec![true; adjacency.moves()],
            undecided_at: adjacency
                .vertices()
                .map(|vertex| adjacency.neighbours(vertex).len() as u32)
                .collect(),
            links: Links::none(adjacency.len()),
            far_end: adjacency.vertices().collect(),
            taken: 0,
            trail: Vec::new(),
            to_settle: adjacency.vertices().collect(),
            last_settled: 0,
            steps: 0,
        }
    }

    /// A number that grows with each decision.
    pub(super) fn decided(&self) -> usize {
        self.trail.len()
    }

    /// The work done since this was last asked.
    pub(super) fn take_steps(&mut self) -> usize {
        std::mem::take(&mut self.steps)
    }

    #[inline]
    pub(super) fn is_open(&self, move_number: usize) -> bool {
        self.undecided[move_number]
    }

    #[inline]
    pub(super) fn undecided_at(&self, vertex: u32) -> u32 {
        self.undecided_at[vertex as usize]
    }

    /// The vertex with the fewest ways left, looking from `first` on. `None` once the circuit is whole.
    pub(super) fn tightest(&mut self, first: u32) -> Option<u32> {
        let mut best = (u32::MAX, NONE);
        for vertex in (first..self.adjacency.len() as u32).chain(0..first) {
            self.steps += 1;
            let undecided = self.undecided_at(vertex);
            if undecided > 0 && 2 * undecided + self.links.missing(vertex) < best.0 {
                best = (2 * undecided + self.links.missing(vertex), vertex);
                // Two edges for one place is the least that is not forced.
                if undecided == 2 {
                    break;
                }
            }
        }
        Some(best.1).filter(|&vertex| vertex != NONE)
    }

    pub(super) fn undecided_neighbours(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let moves = self
            .adjacency
            .neighbours(vertex)
            .iter()
            .zip(&self.undecided[self.adjacency.list_of(vertex)]);
        moves.filter(|(_, undecided)| **undecided).map(|(&neighbour, _)| neighbour)
    }

    pub(super) fn is_undecided(&self, a: u32, b: u32) -> bool {
        self.adjacency.move_between(a, b).is_some_and(|number| self.undecided[number])
    }

    fn mark(&mut self, [a, b]: [u32; 2], undecided: bool) {
        self.steps += 8;
        for (from, to) in [(a, b), (b, a)] {
            if let Some(number) = self.adjacency.move_between(from, to) {
                self.undecided[number] = undecided;
                let count = &mut self.undecided_at[from as usize];
                *count = if undecided { *count + 1 } else { *count - 1 };
            }
        }
    }

    pub(super) fn drop_edge(&mut self, a: u32, b: u32) {
        self.mark([a, b], false);
        self.trail.push(Change::Dropped([a, b]));
        self.to_settle.extend([a, b]);
    }

    /// Returns whether the edge could be taken.
    pub(super) fn take(&mut self, a: u32, b: u32) -> bool {
        let end_a = self.far_end[a as usize];
        let end_b = self.far_end[b as usize];
        let closes_early = end_a == b && self.taken + 1 < self.adjacency.len();
        if closes_early
            || self.links.missing(a) == 0
            || self.links.missing(b) == 0
            || !self.is_undecided(a, b)
        {
            return false;
        }
        self.mark([a, b], false);
        self.links.link(a, b);
        self.taken += 1;
        self.trail.push(Change::Taken([a, b]));
        self.to_settle.extend([a, b]);
        for (vertex, far_end) in [(end_a, end_b), (end_b, end_a)] {
            let was = std::mem::replace(&mut self.far_end[vertex as usize], far_end);
            self.trail.push(Change::FarEnd { vertex, was });
        }
        if self.taken + 1 < self.adjacency.len() && self.is_undecided(end_a, end_b) {
            self.drop_edge(end_a, end_b);
        }
        true
    }

    /// Draws all forced conclusions. Returns whether they hold together.
    pub(super) fn settle(&mut self) -> bool {
        while let Some(vertex) = self.to_settle.pop() {
            self.last_settled = vertex;
            let wanted = self.links.missing(vertex);
            let undecided = self.undecided_at[vertex as usize];
            if undecided < wanted {
                return false;
            }
            if undecided == 0 || (wanted > 0 && undecided > wanted) {
                continue;
            }
            self.steps += self.adjacency.neighbours(vertex).len();
            for (number, &neighbour) in
                self.adjacency.list_of(vertex).zip(self.adjacency.neighbours(vertex))
            {
                match (self.undecided[number], wanted) {
                    (false, _) => {}
                    (true, 0) => self.drop_edge(vertex, neighbour),
                    (true, _) if self.take(vertex, neighbour) => {}
                    (true, _) => return false,
                }
            }
        }
        true
    }

    /// Goes back to when [`Self::decided`] was `len`.
    pub(super) fn undo_to(&mut self, len: usize) {
        self.to_settle.clear();
        while self.trail.len() > len {
            match self.trail.pop() {
                Some(Change::Dropped(edge)) => self.mark(edge, true),
                Some(Change::Taken([a, b])) => {
                    self.mark([a, b], true);
                    self.links.unlink(a, b);
                    self.taken -= 1;
                }
                Some(Change::FarEnd { vertex, was }) => self.far_end[vertex as usize] = was,
                None => {}
            }
        }
    }
}
