//! A tour problem, and the quick proofs that it has no solution.

use foldhash::HashSet;

use super::{
    effort::{Attempt, Stop},
    links::Links,
    theorems::{ColourCounts, cut_off},
};
use crate::{
    distance::Mirror,
    error::Result,
    model::{Adjacency, NONE, Square, TwoWayGraph},
    resources::{Budget, Reservation},
    text::{Sentence, counted, sentence},
};

/// A connected graph of at least two squares, to be toured.
pub(super) struct Problem<'a> {
    pub(super) graph: &'a TwoWayGraph,
    pub(super) adjacency: &'a Adjacency,
    /// Where an open tour must start and end. A closed one is found first and entered afterwards.
    pub(super) ends: [Option<u32>; 2],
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
        ends: [Option<u32>; 2],
        closed: bool,
        budget: &Budget,
    ) -> Attempt<Self> {
        let _memory = budget.reserve(adjacency.len())?;
        let mut problem = Self {
            graph,
            adjacency,
            ends: ends.map(|end| end.filter(|_| !closed)),
            closed,
            colours: None,
            _memory,
        };
        problem.colours = problem.check_connected(ends[0].or(ends[1]).unwrap_or(0), budget)?;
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
        let with_set = |end: u32| (self.square(end), usize::from(colours[end as usize]));
        let ends = self.ends.map(|end| end.map(with_set));
        let noun = if self.graph.stride().alternates_colours { "colour" } else { "set" };
        let subject = match noun {
            "colour" => "the part to be toured".to_owned(),
            _ => "every move goes between two sets of squares; the part to be toured".to_owned(),
        };
        let colours =
            ColourCounts { subject, noun, counts: [(colours.len() - ones).into(), ones.into()] };
        colours.objection(ends, self.closed).map_or(Ok(()), |reason| Err(Stop::Proved(reason)))
    }

    fn check_dead_ends(&self) -> Attempt<()> {
        let (free_ends, rule) = match (self.closed, self.ends) {
            (true, _) => (0, "a closed tour must both enter and leave every square"),
            (false, [Some(_), Some(_)]) => {
                (0, "a tour between two other squares can't pass through one")
            }
            (false, [Some(_), None]) => {
                (1, "a tour from another square can end on only one of them")
            }
            (false, [None, Some(_)]) => {
                (1, "a tour to another square can start on only one of them")
            }
            (false, [None, None]) => (2, "a tour has only two ends"),
        };
        let dead_ends = || {
            self.adjacency.vertices().filter(|&own| {
                self.adjacency.neighbours(own).len() == 1 && !self.ends.contains(&Some(own))
            })
        };
        let named: Vec<_> = dead_ends().take(3).collect();
        if named.len() <= free_ends {
            return Ok(());
        }
        let mut names = Vec::new();
        for &vertex in &named {
            names.extend((!names.is_empty()).then(|| " and ".into()));
            names.push(self.square(vertex).into());
        }
        let count = dead_ends().count();
        let some = if named.len() < count { "among them " } else { "" };
        Err(Stop::Proved(sentence![
            format!(
                "the piece would meet {} with only one move, {some}",
                counted(count, "dead end")
            ),
            Sentence::joining(names),
            format!(", and {rule}")
        ]))
    }

    /// The set that the start (0) or the end (1) of an open tour is in. Where a tour could go either
    /// way between two sets, one way is picked.
    fn set_of_end(&self, which: usize) -> Option<bool> {
        let ends_differ = self.adjacency.len().is_multiple_of(2);
        let of_start = match self.ends {
            [Some(start), _] => self.colour(start),
            [None, Some(end)] => self.colour(end).map(|set| set ^ ends_differ),
            [None, None] => self.commoner_colour(),
        };
        of_start.map(|set| set ^ (which == 1 && ends_differ))
    }

    /// How many open tours each one from [`Self::candidates`] of the start to those of the end stands for.
    pub(super) fn directions(&self) -> u8 {
        let is_free = !self.closed && self.ends == [None; 2];
        1 + u8::from(is_free && self.set_of_end(0) != self.set_of_end(1))
    }

    /// The vertices that an open tour may start (0) or end (1) on.
    pub(super) fn candidates(&self, which: usize) -> impl Iterator<Item = u32> {
        let set = self.set_of_end(which);
        self.adjacency.vertices().filter(move |&vertex| match self.ends[which] {
            Some(end) => vertex == end,
            None => self.colour(vertex) == set && self.ends[1 - which] != Some(vertex),
        })
    }

    pub(super) fn network(&'a self, budget: &Budget) -> Result<Network<'a>> {
        let count = self.adjacency.len() as u32;
        let chain = if self.closed { 0 } else { 4 - count % 2 };
        let _memory = budget.reserve((count + chain) as usize)?;
        let of_start = self.set_of_end(0) == Some(true);
        let of_chain = (0..chain).map(|link| of_start ^ (link % 2 == 0));
        let sets = self.colours.as_ref().map(|sets| sets.iter().copied().chain(of_chain).collect());
        if self.closed {
            return Ok(Network { problem: self, closed_up: None, sets, _memory });
        }
        let [first, last] = [count, count + chain - 1];
        // Up to two 8-byte edges for each vertex, in a vector that may be half full.
        let _edges_memory = budget.reserve(32 * count as usize)?;
        let starts = self.candidates(0).map(|vertex| [vertex, first]);
        let ends = self.candidates(1).map(|vertex| [vertex, last]);
        let edges: Vec<_> =
            starts.chain(ends).chain((first..last).map(|link| [link, link + 1])).collect();
        let closed_up = Some(self.adjacency.extended(chain as usize, &edges, budget)?);
        Ok(Network { problem: self, closed_up, sets, _memory })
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

/// A graph whose circuits through every vertex are a problem's tours. For open ones, it has a chain of
/// extra vertices between their two ends. Where moves alternate between two sets, they still do.
pub(super) struct Network<'a> {
    problem: &'a Problem<'a>,
    closed_up: Option<Adjacency>,
    sets: Option<Vec<bool>>,
    _memory: Reservation,
}

impl Network<'_> {
    pub(super) fn adjacency(&self) -> &Adjacency {
        self.closed_up.as_ref().unwrap_or(self.problem.adjacency)
    }

    /// For each vertex, which of two sets of one size it is in, if every edge goes between them.
    pub(super) fn sets(&self) -> Option<&[bool]> {
        self.sets.as_deref()
    }

    /// The vertices of the chain that are joined to an open tour's start and to its end.
    pub(super) fn chain(&self) -> Option<[u32; 2]> {
        Some([self.problem.adjacency.len() as u32, self.closed_up.as_ref()?.len() as u32 - 1])
    }

    /// The starts that need not be tried, since they are mirror images of earlier ones.
    pub(super) fn mirrored_starts(&self) -> impl Iterator<Item = u32> {
        let problem = self.problem;
        let mut seen = HashSet::default();
        problem.candidates(0).filter(move |&start| {
            let square = problem.square(start);
            let image = Mirror::new(problem.graph, problem.graph.extent(), &square).index(&square);
            !seen.insert(image) && problem.ends == [None; 2]
        })
    }

    /// `None` for a vertex of the chain.
    pub(super) fn square(&self, vertex: u32) -> Option<Square> {
        ((vertex as usize) < self.problem.adjacency.len()).then(|| self.problem.square(vertex))
    }
}
