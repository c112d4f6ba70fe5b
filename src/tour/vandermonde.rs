//! Vandermonde's way: cover the board with small circuits, then join them into one.
//!
//! The cover is made of four-move circuits where they fit, and completed by augmenting paths. Two
//! circuits join where an edge of each can be traded for two edges between them. Where none can,
//! the cover is shaken up around the circuits that are left over.

use super::{
    effort::{Attempt, Effort, Stop},
    links::Links,
};
use crate::model::{Adjacency, NONE};

/// For each vertex, 8 bytes of links, a 12-byte visit and its circuit's number, and a place in
/// three lists that may be half full.
pub(super) fn bytes(vertices: usize) -> usize {
    48 * vertices
}

/// A circuit through all vertices.
///
/// `alternates` says that every edge goes between two sets; a missing cover is then a proof.
pub(super) fn search(
    adjacency: &Adjacency,
    alternates: bool,
    effort: &mut Effort<'_>,
) -> Attempt<Links> {
    let count = adjacency.len();
    let _memory = effort.budget.reserve(bytes(count))?;
    let mut cover = Cover {
        adjacency,
        links: Links::none(count),
        visits: vec![Visit::default(); count],
        round: 0,
        queue: Vec::new(),
    };
    cover.lay_small_circuits(effort)?;
    let mut lacking: Vec<u32> = adjacency.vertices().rev().collect();
    loop {
        while let Some(vertex) = lacking.pop() {
            while cover.lacks(vertex) {
                if cover.augment(vertex, effort)? {
                    continue;
                }
                if alternates {
                    return Err(Stop::Proved("no choice of moves enters and leaves each square once, even as several circuits".into()));
                }
                cover.force_edge(vertex, &mut lacking, effort);
            }
        }
        let left_over = cover.join(effort)?;
        if left_over.is_empty() {
            return Ok(cover.links);
        }
        left_over.into_iter().for_each(|vertex| cover.force_edge(vertex, &mut lacking, effort));
    }
}

/// How an augmenting search reached a vertex: `from` would link to `via`, which would let go of it.
#[derive(Clone, Copy, Default)]
struct Visit {
    round: u32,
    from: u32,
    via: u32,
}

struct Cover<'a> {
    adjacency: &'a Adjacency,
    links: Links,
    visits: Vec<Visit>,
    round: u32,
    queue: Vec<u32>,
}

impl Cover<'_> {
    fn lacks(&self, vertex: u32) -> bool {
        self.links.missing(vertex) > 0
    }

    fn lay_small_circuits(&mut self, effort: &mut Effort<'_>) -> Attempt<()> {
        let adjacency = self.adjacency;
        for a in adjacency.vertices() {
            let links = &self.links;
            let mut steps = 1;
            let bare = |vertex: u32| {
                adjacency
                    .neighbours(vertex)
                    .iter()
                    .copied()
                    .filter(|&next| next != a && links[next][0] == NONE)
            };
            // A vertex with a long list stands for a tour's end, and would make this quadratic.
            let is_ordinary = |&vertex: &u32| {
                adjacency.neighbours(vertex).len() <= 64 * adjacency.neighbours(a).len()
            };
            let circuit =
                bare(a).take_while(|_| links[a][0] == NONE).filter(is_ordinary).find_map(|b| {
                    bare(b).filter(is_ordinary).find_map(|c| {
                        steps += adjacency.neighbours(a).len();
                        bare(a)
                            .find(|&d| d != b && adjacency.move_between(d, c).is_some())
                            .map(|d| [a, b, c, d])
                    })
                });
            effort.spend(steps)?;
            if let Some([a, b, c, d]) = circuit {
                [[a, b], [b, c], [c, d], [d, a]]
                    .into_iter()
                    .for_each(|[from, to]| self.links.link(from, to));
            }
        }
        Ok(())
    }

    /// Gives `root` one more link, by shifting links along a path to another vertex that lacks one.
    fn augment(&mut self, root: u32, effort: &mut Effort<'_>) -> Attempt<bool> {
        self.round += 1;
        let round = self.round;
        self.visits[root as usize] = Visit { round, from: NONE, via: NONE };
        self.queue.clear();
        self.queue.push(root);
        for next in 0.. {
            let Some(&from) = self.queue.get(next) else { break };
            let neighbours = self.adjacency.neighbours(from);
            effort.spend(2 * neighbours.len())?;
            let (later, first) = neighbours.split_at(effort.below(neighbours.len()));
            for &via in first.iter().chain(later) {
                if self.visits[via as usize].round == round || self.links[from].contains(&via) {
                    continue;
                }
                if self.lacks(via) {
                    self.shift_links(from, via);
                    return Ok(true);
                }
                self.visits[via as usize].round = round;
                for freed in self.links[via] {
                    if self.visits[freed as usize].round != round {
                        self.visits[freed as usize] = Visit { round, from, via };
                        self.queue.push(freed);
                    }
                }
            }
        }
        Ok(false)
    }

    fn shift_links(&mut self, mut vertex: u32, mut partner: u32) {
        loop {
            let Visit { from, via, .. } = self.visits[vertex as usize];
            if via != NONE {
                self.links.unlink(vertex, via);
            }
            self.links.link(vertex, partner);
            if via == NONE {
                return;
            }
            vertex = from;
            partner = via;
        }
    }

    /// Links `vertex` to a random neighbour, and notes who lost a link to make room.
    fn force_edge(&mut self, vertex: u32, lacking: &mut Vec<u32>, effort: &mut Effort<'_>) {
        let neighbours = self.adjacency.neighbours(vertex);
        let partner = neighbours[effort.below(neighbours.len())];
        if self.links[vertex].contains(&partner) {
            return;
        }
        for end in [vertex, partner] {
            if !self.lacks(end) {
                let dropped = self.links[end][effort.below(2)];
                self.links.unlink(end, dropped);
                lacking.push(dropped);
            }
        }
        self.links.link(vertex, partner);
    }

    /// Joins circuits where it can. Returns a random vertex of each but the largest.
    fn join(&mut self, effort: &mut Effort<'_>) -> Attempt<Vec<u32>> {
        let adjacency = self.adjacency;
        let mut circuits =
            Circuits { of: vec![NONE; adjacency.len()], parents: Vec::new(), sizes: Vec::new() };
        effort.spend(3 * adjacency.len())?;
        for first in adjacency.vertices() {
            if circuits.of[first as usize] == NONE {
                circuits.add(self.links.along(NONE, first));
            }
        }
        // Every join has a side outside the largest circuit, so only those need looking at.
        let largest = circuits.largest();
        let mut outside: Vec<_> = adjacency
            .vertices()
            .filter(|&vertex| circuits.of[vertex as usize] != largest)
            .collect();
        for &a in &outside {
            effort.spend(3 * adjacency.neighbours(a).len())?;
            for &c in adjacency.neighbours(a) {
                if circuits.root(a) == circuits.root(c) {
                    continue;
                }
                let [b1, b2] = self.links[a];
                let [d1, d2] = self.links[c];
                let trades = [(b1, d1), (b1, d2), (b2, d1), (b2, d2)];
                if let Some((b, d)) =
                    trades.into_iter().find(|&(b, d)| adjacency.move_between(b, d).is_some())
                {
                    self.links.splice([a, b], [c, d]);
                    circuits.merge(a, c);
                }
            }
        }
        let largest = circuits.largest();
        if circuits.sizes[largest as usize] as usize == adjacency.len() {
            return Ok(Vec::new());
        }
        outside = adjacency.vertices().filter(|&vertex| circuits.root(vertex) != largest).collect();
        let mut picks = Vec::new();
        while picks.is_empty() {
            let is_picked = |&vertex: &u32| {
                let root = circuits.root(vertex);
                effort.below(circuits.sizes[root as usize] as usize) == 0
            };
            picks.extend(outside.iter().copied().filter(is_picked));
        }
        Ok(picks)
    }
}

/// Which circuit each vertex is on, as circuits merge: a union-find.
struct Circuits {
    of: Vec<u32>,
    parents: Vec<u32>,
    sizes: Vec<u32>,
}

impl Circuits {
    fn add(&mut self, round_and_round: impl Iterator<Item = u32>) {
        let circuit = self.parents.len() as u32;
        let is_new =
            |&vertex: &u32| std::mem::replace(&mut self.of[vertex as usize], circuit) == NONE;
        self.sizes.push(round_and_round.take_while(is_new).count() as u32);
        self.parents.push(circuit);
    }

    fn root(&mut self, vertex: u32) -> u32 {
        let mut circuit = self.of[vertex as usize] as usize;
        while self.parents[circuit] as usize != circuit {
            self.parents[circuit] = self.parents[self.parents[circuit] as usize];
            circuit = self.parents[circuit] as usize;
        }
        circuit as u32
    }

    fn merge(&mut self, a: u32, b: u32) {
        let absorbed = self.root(a);
        let kept = self.root(b);
        self.parents[absorbed as usize] = kept;
        self.sizes[kept as usize] += std::mem::take(&mut self.sizes[absorbed as usize]);
    }

    fn largest(&self) -> u32 {
        (0..self.sizes.len() as u32)
            .max_by_key(|&circuit| self.sizes[circuit as usize])
            .unwrap_or(0)
    }
}
