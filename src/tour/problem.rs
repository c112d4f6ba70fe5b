//! A tour problem on a network, and the quick proofs that it has no solution.

use super::{
    effort::{Attempt, Stop},
    theorems::Colours,
};
use crate::{
    budget::Budget,
    error::{Result, counted},
    graph::Graph,
    memory::Reservation,
    network::{NONE, Network},
    square::Square,
};

/// A connected network of at least two squares, to be toured.
pub(super) struct Problem<'a> {
    pub(super) graph: &'a Graph,
    pub(super) network: &'a Network,
    /// Where an open tour must start. A closed one is found first and entered afterwards.
    pub(super) start: Option<u32>,
    pub(super) closed: bool,
    /// Two sets that every move alternates between, if there are such.
    pub(super) sides: Option<Vec<bool>>,
    _memory: Reservation,
}

impl<'a> Problem<'a> {
    /// Fails with a proof where the board is cut up, miscounted, or has too many dead ends.
    pub(super) fn new(
        graph: &'a Graph,
        network: &'a Network,
        start: Option<u32>,
        closed: bool,
        budget: &Budget,
    ) -> Attempt<Self> {
        let _memory = budget.reserve(network.len())?;
        let mut problem =
            Self { graph, network, start: start.filter(|_| !closed), closed, sides: None, _memory };
        problem.sides = problem.check_connected(start.unwrap_or(0), budget)?;
        problem.check_sides()?;
        problem.check_dead_ends()?;
        Ok(problem)
    }

    pub(super) fn square(&self, vertex: u32) -> Square {
        self.graph.board().square_at(self.network.index(vertex))
    }

    fn check_connected(&self, root: u32, budget: &Budget) -> Attempt<Option<Vec<bool>>> {
        let _memory = budget.reserve(5 * self.network.len())?;
        let mut sides = vec![None; self.network.len()];
        let (mut queue, mut alternates) = (Vec::with_capacity(sides.len()), true);
        sides[root as usize] = Some(false);
        queue.push(root);
        for next in 0.. {
            let Some(&vertex) = queue.get(next) else { break };
            budget.spend(self.network.neighbours(vertex).len())?;
            let other_side = sides[vertex as usize].map(|side| !side);
            for &neighbour in self.network.neighbours(vertex) {
                if sides[neighbour as usize].is_none() {
                    sides[neighbour as usize] = other_side;
                    queue.push(neighbour);
                }
                alternates &= sides[neighbour as usize] == other_side;
            }
        }
        if let Some(lost) = sides.iter().position(Option::is_none) {
            return Err(Stop::Proved(super::theorems::cut_off(
                self.graph,
                &self.square(root),
                &self.square(lost as u32),
            )));
        }
        Ok(alternates.then(|| sides.into_iter().flatten().collect()))
    }

    fn check_sides(&self) -> Attempt<()> {
        let Some(sides) = &self.sides else { return Ok(()) };
        let ones = sides.iter().filter(|&&side| side).count();
        let start =
            self.start.map(|start| (self.square(start), usize::from(sides[start as usize])));
        let noun = if self.graph.piece().alternates_colours() { "colour" } else { "set" };
        let subject = match noun {
            "colour" => "the part to be toured".to_owned(),
            _ => "every move goes between two sets of squares; the part to be toured".to_owned(),
        };
        let colours = Colours { subject, noun, counts: [(sides.len() - ones).into(), ones.into()] };
        colours.objection(start, self.closed).map_or(Ok(()), |reason| Err(Stop::Proved(reason)))
    }

    fn check_dead_ends(&self) -> Attempt<()> {
        let is_dead_end = |&vertex: &u32| {
            self.network.neighbours(vertex).len() == 1 && Some(vertex) != self.start
        };
        let (free_ends, rule) = match (self.closed, self.start) {
            (true, _) => (0, "a closed tour must both enter and leave every square"),
            (false, Some(_)) => (1, "a tour from another square can end on only one of them"),
            (false, None) => (2, "a tour has only two ends"),
        };
        let dead_ends: Vec<_> =
            self.network.vertices().filter(is_dead_end).take(free_ends + 1).collect();
        if dead_ends.len() <= free_ends {
            return Ok(());
        }
        let names: Vec<_> =
            dead_ends.iter().map(|&vertex| self.square(vertex).to_string()).collect();
        let dead_ends = counted(names.len(), "dead end");
        Err(Stop::Proved(format!(
            "the board has {dead_ends} with only one move, {}, and {rule}",
            names.join(" and ")
        )))
    }

    /// For an open tour, a network whose closed tours are the open ones with a chain of extra
    /// vertices between their two ends. Where moves alternate between two sets, they still do.
    pub(super) fn closed_up(&self, budget: &Budget) -> Result<Option<Network>> {
        if self.closed {
            return Ok(None);
        }
        let count = self.network.len() as u32;
        let (first, last) = (count, count + 3 - count % 2);
        let _memory = budget.reserve(32 * count as usize)?;
        let side = |vertex: u32| self.sides.as_ref().map(|sides| sides[vertex as usize]);
        let majority = self
            .sides
            .as_ref()
            .map(|sides| 2 * sides.iter().filter(|&&side| side).count() > sides.len());
        let start_side = self.start.map_or(majority, side);
        let end_side = start_side.map(|side| side ^ count.is_multiple_of(2));
        let is_start =
            |&vertex: &u32| self.start.map_or(side(vertex) == start_side, |start| vertex == start);
        let starts = self.network.vertices().filter(is_start).map(|vertex| [vertex, first]);
        let ends = self
            .network
            .vertices()
            .filter(|&vertex| side(vertex) == end_side)
            .map(|vertex| [vertex, last]);
        let edges: Vec<_> =
            starts.chain(ends).chain((first..last).map(|link| [link, link + 1])).collect();
        self.network.extended((last - first + 1) as usize, &edges, budget).map(Some)
    }

    /// The tour that a single circuit stands for. `links` are each vertex's two neighbours on it.
    pub(super) fn tour_from(&self, links: &[[u32; 2]]) -> Vec<u32> {
        let count = self.network.len() as u32;
        // The chain's first vertex links to the start and to the rest of the chain.
        let (before, first) = if self.closed {
            (NONE, 0)
        } else {
            (count, links[count as usize][0].min(links[count as usize][1]))
        };
        along(links, before, first).take(count as usize).collect()
    }
}

/// Follows links from `first`, away from `before`, until they end. On a circuit they never do.
pub(super) fn along(links: &[[u32; 2]], before: u32, first: u32) -> impl Iterator<Item = u32> {
    let onward = |&(before, here): &(u32, u32)| {
        let [one, other] = links[here as usize];
        Some((here, if one == before { other } else { one })).filter(|&(_, next)| next != NONE)
    };
    std::iter::successors(Some((before, first)), onward).map(|(_, here)| here)
}

/// In `vertex`'s links, puts `new` in the place of `old`.
pub(super) fn relink(links: &mut [[u32; 2]], vertex: u32, old: u32, new: u32) {
    let pair = &mut links[vertex as usize];
    pair[usize::from(pair[0] != old)] = new;
}

/// Replaces the links a-b and c-d with a-c and b-d, which makes two circuits one.
pub(super) fn splice(links: &mut [[u32; 2]], [a, b]: [u32; 2], [c, d]: [u32; 2]) {
    for (vertex, old, new) in [(a, b, c), (b, a, d), (c, d, a), (d, c, b)] {
        relink(links, vertex, old, new);
    }
}
