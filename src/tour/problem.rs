//! A tour problem, and the quick proofs that it has no solution.

use super::{
    effort::{Attempt, Stop},
    links::Links,
    theorems::{ColourCounts, cut_off},
};
use crate::{
    error::Result,
    model::{Adjacency, NONE, Square, TwoWayGraph},
    resources::{Budget, Reservation},
    text::{Sentence, counted, sentence},
};

/// A connected graph of at least two squares, to be toured.
pub(super) struct Problem<'a> {
    pub(super) graph: &'a TwoWayGraph,
    pub(super) adjacency: &'a Adjacency,
    /// Where an open tour must start. A closed one is found first and entered afterwards.
    pub(super) start: Option<u32>,
    pub(super) closed: bool,
    /// For each vertex, which of two sets it is in, if every move goes from one to the other.
    pub(super) colours: Option<Vec<bool>>,
    _memory: Reservation,
}

impl<'a> Problem<'a> {
    /// Fails with a proof where the board is cut up, miscounted, or has too many dead ends.
    pub(super) fn new(
        graph: &'a TwoWayGraph,
        adjacency: &'a Adjacency,
        start: Option<u32>,
        closed: bool,
        budget: &Budget,
    ) -> Attempt<Self> {
        let _memory = budget.reserve(adjacency.len())?;
        let mut problem = Self {
            graph,
            adjacency,
            start: start.filter(|_| !closed),
            closed,
            colours: None,
            _memory,
        };
        problem.colours = problem.check_connected(start.unwrap_or(0), budget)?;
        problem.check_colours()?;
        problem.check_dead_ends()?;
        Ok(problem)
    }

    pub(super) fn square(&self, vertex: u32) -> Square {
        self.graph.extent().square_at(self.adjacency.index(vertex))
    }

    pub(super) fn colour(&self, vertex: u32) -> Option<bool> {
        self.colours.as_ref().map(|colours| colours[vertex as usize])
    }

    /// The colour that an open tour starts on, if there are more squares of it.
    pub(super) fn commoner_colour(&self) -> Option<bool> {
        let colours = self.colours.as_ref()?;
        Some(2 * colours.iter().filter(|&&colour| colour).count() > colours.len())
    }

    fn check_connected(&self, root: u32, budget: &Budget) -> Attempt<Option<Vec<bool>>> {
        // A colour and a place in the queue for each vertex.
        let _memory = budget.reserve(5 * self.adjacency.len())?;
        let mut colours = vec![None; self.adjacency.len()];
        let mut queue = Vec::with_capacity(colours.len());
        let mut alternates = true;
        colours[root as usize] = Some(false);
        queue.push(root);
        for next in 0.. {
            let Some(&vertex) = queue.get(next) else { break };
            budget.spend(self.adjacency.neighbours(vertex).len())?;
            let other_colour = colours[vertex as usize].map(|colour| !colour);
            for &neighbour in self.adjacency.neighbours(vertex) {
                if colours[neighbour as usize].is_none() {
                    colours[neighbour as usize] = other_colour;
                    queue.push(neighbour);
                }
                alternates &= colours[neighbour as usize] == other_colour;
            }
        }
        if let Some(lost) = colours.iter().position(Option::is_none) {
            return Err(Stop::Proved(cut_off(
                self.graph,
                &self.square(root),
                &self.square(lost as u32),
            )));
        }
        Ok(alternates.then(|| colours.into_iter().flatten().collect()))
    }

    fn check_colours(&self) -> Attempt<()> {
        let Some(colours) = &self.colours else { return Ok(()) };
        let ones = colours.iter().filter(|&&colour| colour).count();
        let start =
            self.start.map(|start| (self.square(start), usize::from(colours[start as usize])));
        let noun = if self.graph.stride().alternates_colours { "colour" } else { "set" };
        let subject = match noun {
            "colour" => "the part to be toured".to_owned(),
            _ => "every move goes between two sets of squares; the part to be toured".to_owned(),
        };
        let colours =
            ColourCounts { subject, noun, counts: [(colours.len() - ones).into(), ones.into()] };
        colours.objection(start, self.closed).map_or(Ok(()), |reason| Err(Stop::Proved(reason)))
    }

    fn check_dead_ends(&self) -> Attempt<()> {
        let is_dead_end = |&vertex: &u32| {
            self.adjacency.neighbours(vertex).len() == 1 && Some(vertex) != self.start
        };
        let (free_ends, rule) = match (self.closed, self.start) {
            (true, _) => (0, "a closed tour must both enter and leave every square"),
            (false, Some(_)) => (1, "a tour from another square can end on only one of them"),
            (false, None) => (2, "a tour has only two ends"),
        };
        let dead_ends: Vec<_> =
            self.adjacency.vertices().filter(is_dead_end).take(free_ends + 1).collect();
        if dead_ends.len() <= free_ends {
            return Ok(());
        }
        let mut names = Vec::new();
        for &vertex in &dead_ends {
            names.extend((!names.is_empty()).then(|| " and ".into()));
            names.push(self.square(vertex).into());
        }
        let count = counted(dead_ends.len(), "dead end");
        Err(Stop::Proved(sentence![
            format!("the board has {count} with only one move, "),
            Sentence::joining(names),
            format!(", and {rule}")
        ]))
    }

    /// For an open tour, a graph whose closed tours are the open ones with a chain of extra
    /// vertices between their two ends. Where moves alternate between two sets, they still do.
    pub(super) fn closed_up(&self, budget: &Budget) -> Result<Option<Adjacency>> {
        if self.closed {
            return Ok(None);
        }
        let count = self.adjacency.len() as u32;
        let first = count;
        let last = count + 3 - count % 2;
        // Up to two 8-byte edges for each vertex, in a vector that may be half full.
        let _memory = budget.reserve(32 * count as usize)?;
        let start_colour = self.start.map_or(self.commoner_colour(), |start| self.colour(start));
        let end_colour = start_colour.map(|colour| colour ^ count.is_multiple_of(2));
        let is_start = |&vertex: &u32| {
            self.start.map_or(self.colour(vertex) == start_colour, |start| vertex == start)
        };
        let starts = self.adjacency.vertices().filter(is_start).map(|vertex| [vertex, first]);
        let ends = self
            .adjacency
            .vertices()
            .filter(|&vertex| self.colour(vertex) == end_colour)
            .map(|vertex| [vertex, last]);
        let edges: Vec<_> =
            starts.chain(ends).chain((first..last).map(|link| [link, link + 1])).collect();
        self.adjacency.extended((last - first + 1) as usize, &edges, budget).map(Some)
    }

    /// The tour that a single circuit stands for.
    pub(super) fn tour_from(&self, links: &Links) -> Vec<u32> {
        let count = self.adjacency.len() as u32;
        // The chain's first vertex links to the start and to the rest of the chain.
        let (before, first) =
            if self.closed { (NONE, 0) } else { (count, links[count][0].min(links[count][1])) };
        links.along(before, first).take(count as usize).collect()
    }
}
