//! Decides the edges that are in every 2-factor (cover by subtours), or in none.
//!
//! Take any cover that keeps to the choices so far. Where edges alternate between two sets, point its
//! edges from one set to the other, and all others back. Any two covers differ by directed cycles, so
//! an edge between two strong components is the same in all of them. A tour is such a cover.

use super::{
    choices::Choices,
    effort::{Attempt, Effort},
    problem::Network,
    two_factor::{self, TwoFactor},
};
use crate::model::NONE;

pub(super) const PROOF: &str = "if every square is to be entered and left once, \
    some moves must be made and others can't be, and the moves that remain don't join up into one tour";

/// Beside the cover, a vertex has its rank, and a place on a stack and a 12-byte one on a path.
pub(super) fn bytes(vertices: usize) -> usize {
    two_factor::bytes(vertices) + 20 * vertices
}

pub(super) struct TwoFactorFilter<'a> {
    two_factor: TwoFactor<'a>,
    sets: &'a [bool],
}

impl<'a> TwoFactorFilter<'a> {
    /// `None` unless every edge goes between two sets. Fails with a proof if there is no cover.
    pub(super) fn new(network: &'a Network<'a>, effort: &mut Effort<'_>) -> Attempt<Option<Self>> {
        let Some(sets) = network.sets() else { return Ok(None) };
        let mut cover = TwoFactor::new(network.adjacency());
        cover.fill(sets, effort)?;
        Ok(Some(Self { two_factor: cover, sets }))
    }

    /// Tries each way to join an end of the chain of an open tour, and drops those that fail. Returns
    /// whether the choices may still lead to a tour.
    pub(super) fn sift_ends(
        &mut self,
        choices: &mut Choices<'_>,
        chain: [u32; 2],
        effort: &mut Effort<'_>,
    ) -> Attempt<bool> {
        let adjacency = choices.adjacency;
        for link in chain {
            for &end in adjacency.neighbours(link) {
                if !choices.is_undecided(link, end) {
                    continue;
                }
                effort.spend(adjacency.moves())?;
                let mark = choices.decided();
                let may_end_there = choices.take(link, end) && self.sift(choices, effort)?;
                choices.undo_to(mark);
                if !may_end_there {
                    choices.drop_edge(link, end);
                    if !choices.settle() {
                        return Ok(false);
                    }
                }
            }
        }
        self.sift(choices, effort)
    }

    /// Decides all that it can. Returns whether the choices may still lead to a tour.
    pub(super) fn sift(
        &mut self,
        choices: &mut Choices<'_>,
        effort: &mut Effort<'_>,
    ) -> Attempt<bool> {
        let Self { two_factor: cover, sets } = self;
        let adjacency = choices.adjacency;
        loop {
            if !(choices.settle() && cover.keep_to(choices, effort)?) {
                return Ok(false);
            }
            let leads = |from: u32, to: u32| cover.links[from].contains(&to) == sets[from as usize];
            let components = strong_components(choices, leads, effort)?;
            let before = choices.decided();
            for a in adjacency.vertices() {
                effort
                    .spend_on_sure_work(2 * adjacency.neighbours(a).len() + choices.take_steps())?;
                for (number, &b) in adjacency.list_of(a).zip(adjacency.neighbours(a)) {
                    if !choices.is_open(number) || components[a as usize] == components[b as usize]
                    {
                        continue;
                    }
                    if !cover.links[a].contains(&b) {
                        choices.drop_edge(a, b);
                    } else if !choices.take(a, b) {
                        return Ok(false);
                    }
                }
            }
            if choices.decided() == before {
                return is_connected(choices, effort);
            }
        }
    }
}

/// A number for each vertex, which is the same for those that lead to each other by undecided edges.
/// This is Tarjan's method, with one number a vertex.
fn strong_components(
    choices: &Choices<'_>,
    leads: impl Fn(u32, u32) -> bool,
    effort: &mut Effort<'_>,
) -> Attempt<Vec<u32>> {
    let adjacency = choices.adjacency;
    let mut ranks = vec![0; adjacency.len()];
    let mut stack = Vec::with_capacity(ranks.len());
    // Vertices being explored, with how many of their edges have been, and their first ranks.
    let mut path = Vec::with_capacity(ranks.len());
    // Finished components count down from the top, so they never lower a rank.
    let mut component = NONE;
    let mut visited = 0;
    for root in adjacency.vertices() {
        let mut entered = Some(root).filter(|&root| ranks[root as usize] == 0);
        loop {
            if let Some(vertex) = entered.take() {
                effort.spend_on_sure_work(2 * adjacency.neighbours(vertex).len())?;
                visited += 1;
                ranks[vertex as usize] = visited;
                stack.push(vertex);
                path.push([vertex, 0, visited]);
            }
            let Some([vertex, explored, first_rank]) = path.last_mut() else { break };
            let own = *vertex as usize;
            let edges = adjacency.list_of(*vertex).zip(adjacency.neighbours(*vertex));
            for (number, &next) in edges.skip(*explored as usize) {
                if choices.is_open(number) && leads(*vertex, next) {
                    if ranks[next as usize] == 0 {
                        entered = Some(next);
                        break;
                    }
                    ranks[own] = ranks[own].min(ranks[next as usize]);
                }
                *explored += 1;
            }
            if entered.is_some() {
                continue;
            }
            if ranks[own] == *first_rank {
                while let Some(member) = stack.pop() {
                    ranks[member as usize] = component;
                    if member == *vertex {
                        break;
                    }
                }
                component -= 1;
            }
            path.pop();
        }
    }
    Ok(ranks)
}

/// By the edges that are not dropped.
fn is_connected(choices: &Choices<'_>, effort: &mut Effort<'_>) -> Attempt<bool> {
    let mut seen = vec![false; choices.adjacency.len()];
    seen[0] = true;
    let mut stack = vec![0];
    while let Some(vertex) = stack.pop() {
        effort.spend_on_sure_work(choices.adjacency.neighbours(vertex).len())?;
        let taken = choices.links[vertex].into_iter().filter(|&next| next != NONE);
        let onward = taken.chain(choices.undecided_neighbours(vertex));
        stack.extend(onward.filter(|&next| !std::mem::replace(&mut seen[next as usize], true)));
    }
    Ok(!seen.contains(&false))
}
