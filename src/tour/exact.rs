//! Exact search for a circuit through every vertex, by deciding edges.
//!
//! After each choice it draws the forced conclusions: a vertex with only two edges left uses both,
//! one that uses two drops the rest, and no edge may close a circuit early. It restarts with new
//! random ties and a longer leash, so a run that ends within its leash is a proof.

use super::{
    effort::{Attempt, Effort, Stop},
    links::Links,
};
use crate::model::{Adjacency, NONE};

/// A move has a flag, and half a 12-byte change on the trail. A vertex has 20 bytes of state, and
/// for its edge three changes and a 16-byte choice. Both are rounded up for their vectors' growth.
pub(super) fn bytes(vertices: usize, moves: usize) -> usize {
    8 * moves + 96 * vertices
}

/// A circuit through all vertices that has the `required` edges.
pub(super) fn search(
    adjacency: &Adjacency,
    required: &[[u32; 2]],
    effort: &mut Effort<'_>,
) -> Attempt<Links> {
    let _memory = effort.budget.reserve(bytes(adjacency.len(), adjacency.moves()))?;
    let mut state = State::new(adjacency);
    let is_feasible = required.iter().all(|&[a, b]| state.take(a, b)) && state.settle();
    let settled = state.trail.len();
    for run in (0..).take_while(|_| is_feasible) {
        // Mostly short runs, which find tours; and ever longer ones, which can finish a proof.
        let leash = 64_u64 << (2 * (run + 1_u32).trailing_zeros()).min(50);
        match state.run(leash, effort)? {
            Some(true) => return Ok(state.links),
            Some(false) => break,
            None => state.undo_to(settled),
        }
    }
    Err(Stop::Proved("an exhaustive search of all routes found no tour".into()))
}

enum Change {
    Dropped([u32; 2]),
    Taken([u32; 2]),
    FarEnd { vertex: u32, was: u32 },
}

struct State<'a> {
    adjacency: &'a Adjacency,
    /// By move number, in both directions.
    undecided: Vec<bool>,
    undecided_at: Vec<u32>,
    links: Links,
    /// For the end of a path of taken edges, its other end; for a lone vertex, itself.
    far_end: Vec<u32>,
    taken: usize,
    trail: Vec<Change>,
    to_settle: Vec<u32>,
    steps: usize,
}

impl<'a> State<'a> {
    fn new(adjacency: &'a Adjacency) -> Self {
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
            steps: 0,
        }
    }

    /// Whether there is a circuit, or `None` after `leash` dead ends.
    fn run(&mut self, mut leash: u64, effort: &mut Effort<'_>) -> Attempt<Option<bool>> {
        let mut choices = Vec::new();
        while let Some([a, b]) = self.choose(effort) {
            choices.push((self.trail.len(), a, b));
            let mut is_feasible = self.take(a, b) && self.settle();
            while !is_feasible {
                effort.spend(std::mem::take(&mut self.steps))?;
                let Some((mark, a, b)) = choices.pop() else { return Ok(Some(false)) };
                let Some(shorter) = leash.checked_sub(1) else { return Ok(None) };
                leash = shorter;
                self.undo_to(mark);
                self.drop_edge(a, b);
                is_feasible = self.settle();
            }
            effort.spend(std::mem::take(&mut self.steps))?;
        }
        Ok(Some(true))
    }

    /// An edge at the vertex with the fewest ways left, towards the neighbour with the fewest.
    fn choose(&mut self, effort: &mut Effort<'_>) -> Option<[u32; 2]> {
        let count = self.adjacency.len() as u32;
        let first = effort.below(count as usize) as u32;
        let mut best = (u32::MAX, NONE);
        for vertex in (first..count).chain(0..first) {
            self.steps += 1;
            let undecided = self.undecided_at[vertex as usize];
            if undecided > 0 && 2 * undecided + self.links.missing(vertex) < best.0 {
                best = (2 * undecided + self.links.missing(vertex), vertex);
                // Two edges for one place is the least that is not forced.
                if undecided == 2 {
                    break;
                }
            }
        }
        let vertex = Some(best.1).filter(|&vertex| vertex != NONE)?;
        let ways =
            |&neighbour: &u32| (self.undecided_at[neighbour as usize], effort.below(1 << 16));
        self.steps += 2 * self.adjacency.neighbours(vertex).len();
        Some([vertex, self.undecided_neighbours(vertex).min_by_key(ways)?])
    }

    fn undecided_neighbours(&self, vertex: u32) -> impl Iterator<Item = u32> {
        let moves = self
            .adjacency
            .neighbours(vertex)
            .iter()
            .zip(&self.undecided[self.adjacency.list_of(vertex)]);
        moves.filter(|(_, undecided)| **undecided).map(|(&neighbour, _)| neighbour)
    }

    fn is_undecided(&self, a: u32, b: u32) -> bool {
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

    fn drop_edge(&mut self, a: u32, b: u32) {
        self.mark([a, b], false);
        self.trail.push(Change::Dropped([a, b]));
        self.to_settle.extend([a, b]);
    }

    /// Returns whether the edge could be taken.
    fn take(&mut self, a: u32, b: u32) -> bool {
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
    fn settle(&mut self) -> bool {
        while let Some(vertex) = self.to_settle.pop() {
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

    fn undo_to(&mut self, len: usize) {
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
