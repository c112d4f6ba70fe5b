//! Vandermonde's way: cover the board with small circuits, then join them into one.
//!
//! The cover is made of four-move circuits where they fit, and completed by augmenting paths. Two
//! circuits join where an edge of each can be traded for two edges between them. Where none can,
//! the cover is shaken up around the circuits that are left over.

use super::{
    effort::{Attempt, Effort},
    links::Links,
    problem::Network,
    two_factor::{self, TwoFactor},
};
use crate::model::{Adjacency, NONE};

/// With a seed, the first cover is shaken at so many random vertices, since its joins leave few choices.
const SEEDED_SHAKES: usize = 16;

/// Once the cover is filled, its labels and line make way for each vertex's circuit. Then there are
/// places in two lists that may be half full.
pub(super) fn bytes(vertices: usize) -> usize {
    two_factor::bytes(vertices) + 16 * vertices
}

/// A circuit through all vertices.
pub(super) fn search(network: &Network<'_>, effort: &mut Effort<'_>) -> Attempt<Links> {
    let adjacency = network.adjacency();
    let _memory = effort.budget.reserve(bytes(adjacency.len()))?;
    let mut cover = TwoFactor::new(adjacency);
    lay_small_circuits(adjacency, &mut cover.links, effort)?;
    if let Some(sets) = network.sets() {
        cover.fill(sets, effort)?;
    }
    for vertex in adjacency.vertices() {
        if cover.lacks(vertex) {
            mend(adjacency, &mut cover, vec![vertex], [NONE; 2], effort)?;
        }
    }
    let shakes = if effort.seed == 0 { 0 } else { SEEDED_SHAKES };
    let mut to_shake: Vec<_> = (0..shakes).map(|_| effort.below(adjacency.len()) as u32).collect();
    loop {
        for vertex in to_shake {
            let (edge, let_go) = shake(adjacency, &mut cover, vertex, effort);
            mend(adjacency, &mut cover, let_go.into(), edge, effort)?;
        }
        to_shake = join(adjacency, &mut cover.links, effort)?;
        if to_shake.is_empty() {
            return Ok(cover.links);
        }
    }
}

/// Links `vertex` to a random neighbour. Returns that edge, and who lost a link to make room.
fn shake(
    adjacency: &Adjacency,
    cover: &mut TwoFactor<'_>,
    vertex: u32,
    effort: &mut Effort<'_>,
) -> ([u32; 2], [u32; 2]) {
    let neighbours = adjacency.neighbours(vertex);
    let partner = neighbours[effort.below(neighbours.len())];
    if cover.links[vertex].contains(&partner) {
        return ([NONE; 2], [NONE; 2]);
    }
    ([vertex, partner], cover.force(vertex, partner, |_, links| links[effort.below(2)]))
}

/// Gives the `lacking` vertices their links, and keeps the `new` edge if it can: the nearest way to
/// mend a shake is often to undo it.
fn mend(
    adjacency: &Adjacency,
    cover: &mut TwoFactor<'_>,
    mut lacking: Vec<u32>,
    mut new: [u32; 2],
    effort: &mut Effort<'_>,
) -> Attempt<()> {
    while let Some(vertex) = lacking.pop() {
        while vertex != NONE && cover.lacks(vertex) {
            if cover.augment(vertex, |_| true, |a, b| new == [a, b] || new == [b, a], effort)? {
                continue;
            }
            // With odd circuits, the search may miss a path that is there.
            if std::mem::replace(&mut new, [NONE; 2]) == [NONE; 2] {
                lacking.extend(shake(adjacency, cover, vertex, effort).1);
            }
        }
    }
    Ok(())
}

fn lay_small_circuits(
    adjacency: &Adjacency,
    links: &mut Links,
    effort: &mut Effort<'_>,
) -> Attempt<()> {
    for a in adjacency.vertices() {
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
        effort.spend_on_sure_work(steps)?;
        if let Some([a, b, c, d]) = circuit {
            [[a, b], [b, c], [c, d], [d, a]]
                .into_iter()
                .for_each(|[from, to]| links.link(from, to));
        }
    }
    Ok(())
}

/// Joins circuits where it can. Returns a random vertex of each but the largest.
fn join(adjacency: &Adjacency, links: &mut Links, effort: &mut Effort<'_>) -> Attempt<Vec<u32>> {
    let mut circuits =
        Circuits { of: vec![NONE; adjacency.len()], parents: Vec::new(), sizes: Vec::new() };
    effort.spend(3 * adjacency.len())?;
    for first in adjacency.vertices() {
        if circuits.of[first as usize] == NONE {
            circuits.add(links.along(NONE, first));
        }
    }
    // Every join has a side outside the largest circuit, so only those need looking at.
    let largest = circuits.largest();
    let mut outside: Vec<_> =
        adjacency.vertices().filter(|&vertex| circuits.of[vertex as usize] != largest).collect();
    for &a in &outside {
        effort.spend(3 * adjacency.neighbours(a).len())?;
        for &c in adjacency.neighbours(a) {
            if circuits.root(a) == circuits.root(c) {
                continue;
            }
            let [b1, b2] = links[a];
            let [d1, d2] = links[c];
            let trades = [(b1, d1), (b1, d2), (b2, d1), (b2, d2)];
            if let Some((b, d)) =
                trades.into_iter().find(|&(b, d)| adjacency.move_between(b, d).is_some())
            {
                links.splice([a, b], [c, d]);
                circuits.merge(a, c);
            }
        }
    }
    let largest = circuits.largest();
    if circuits.sizes[largest as usize] as usize == adjacency.len() {
        return Ok(Vec::new());
    }
    outside = adjacency.vertices().filter(|&vertex| circuits.root(vertex) != largest).collect();
    effort.note_gap(outside.len());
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
