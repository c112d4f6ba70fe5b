//! The diameter, by bounds on eccentricities, after Takes and Kosters.
//!
//! A search from `s` shows that no two squares `u` and `v` are more than `d(s, u) + d(s, v)` apart. A square
//! stays a candidate only while such bounds let it be farther from another than the best pair so far. Searches
//! begin on the candidate with the highest bound, which settles it, and now and then on the most central
//! square, whose bounds are the tightest.
//!
//! Candidates are also split into groups of those near each other. Two groups that are shown to be near are no
//! longer partners, and a square's bound need only allow for its group's partners.

use super::{
    array::ranges,
    effort,
    whole_board::{ArrayCost, search_array},
};
use crate::{
    error::{Result, fault},
    model::{Square, TwoWayGraph, stencil::Stencil},
    resources::Budget,
};

/// The two squares of a board that are the most moves apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diameter {
    /// The greatest distance between two free squares that have a path between them.
    pub moves: u64,
    /// One square of such a pair.
    pub start: Square,
    /// The other.
    pub target: Square,
    /// Whether every free square can be reached from every other.
    pub connected: bool,
}

/// Squares between two looks at the budget.
const CHUNK: usize = 1 << 14;
/// A set of groups is one word.
const MOST_GROUPS: usize = u64::BITS as usize;

/// One search in so many is from the centre.
const CENTRAL: usize = 4;

/// Squares here are places in board order.
#[derive(Clone, Copy)]
struct Pair {
    moves: u32,
    ends: [u32; 2],
}

/// For a board with a free square.
pub(crate) fn search(graph: &TwoWayGraph, squares: usize, budget: &Budget) -> Result<Diameter> {
    // A square's level, its place in a flood's order, and a bit rounded up.
    let _memory = budget.reserve(9 * squares)?;
    let mut searcher = Searcher::new(graph, squares, budget)?;
    let mut closed = graph.mask(squares).into_owned();
    let mut best = None::<Pair>;
    let mut parts = 0;
    for root in 0..squares as u32 {
        budget.spend(1)?;
        if closed.get(root as usize) {
            continue;
        }
        parts += 1;
        searcher.enter(root)?;
        for part in searcher.reached.chunks(CHUNK) {
            budget.spend(part.len())?;
            part.iter().for_each(|&at| closed.set(at as usize));
        }
        let best = best.get_or_insert(Pair { moves: 0, ends: [root; 2] });
        if searcher.reached.len() > best.moves as usize + 1 {
            improve(best, &mut searcher, root)?;
        }
    }
    let Pair { moves, ends } = best.ok_or_else(fault)?;
    let [start, target] = ends.map(|end| graph.extent().square_at(end as usize));
    Ok(Diameter { moves: moves.into(), start, target, connected: parts == 1 })
}

/// A square that may be an end of a better pair.
#[derive(Clone, Copy)]
struct Candidate {
    at: u32,
    /// No other candidate is farther from it.
    bound: u32,
    /// From the square that founded its group.
    from_founder: u32,
    group: u8,
}

/// Replaces `best` with any farther pair in the part that has just been searched from `source`.
fn improve(best: &mut Pair, searcher: &mut Searcher<'_>, mut source: u32) -> Result<()> {
    let (budget, count) = (searcher.budget, searcher.reached.len());
    let _memory = budget.reserve(count * (size_of::<Candidate>() + size_of::<(u32, u32)>()))?;
    let mut candidates = Vec::with_capacity(count);
    // Each with a lower bound on its eccentricity, which is less than any that has been found.
    let mut centres = Vec::with_capacity(count);
    for part in searcher.reached.chunks(CHUNK) {
        budget.spend(part.len())?;
        let candidate = |&at: &u32| Candidate {
            at,
            bound: u32::MAX,
            from_founder: searcher.moves_to(at),
            group: 0,
        };
        candidates.extend(part.iter().map(candidate));
        centres.extend(part.iter().map(|&at| (at, 0)));
    }
    let mut radius = u32::MAX;
    let mut groups = Groups { partners: vec![1] };
    let mut split = None::<[u8; 2]>;
    for turn in 1.. {
        let mut farthest = [None; MOST_GROUPS];
        sift(&mut candidates, budget, |candidate| {
            let moves = searcher.moves_to(candidate.at);
            if moves > best.moves {
                *best = Pair { moves, ends: [source, candidate.at] };
            }
            if let Some([old, new]) = split
                && candidate.group == old
                && moves < candidate.from_founder
            {
                (candidate.group, candidate.from_founder) = (new, moves);
            }
            let most = &mut farthest[usize::from(candidate.group)];
            *most = Some(moves).max(*most);
            true
        })?;
        let to_partners = groups.part(&farthest, best.moves);
        sift(&mut candidates, budget, |Candidate { at, bound, group, .. }| {
            *bound = (*bound).min(searcher.moves_to(*at) + to_partners[usize::from(*group)]);
            *bound > best.moves
        })?;
        let Some(outer) = candidates.iter().max_by_key(|own| (own.bound, own.from_founder)) else {
            break;
        };

        // Only candidates count here, since they are all that a centre needs to be near.
        let eccentricity = farthest.into_iter().flatten().fold(0, u32::max);
        radius = radius.min(eccentricity);
        sift(&mut centres, budget, |(at, least)| {
            let moves = searcher.moves_to(*at);
            *least = moves.max(eccentricity.saturating_sub(moves)).max(*least);
            *least < radius
        })?;
        let centre = (turn % CENTRAL == 0).then(|| centres.iter().min_by_key(|(_, least)| *least));
        (source, split) = match centre.flatten() {
            Some(&(at, _)) => (at, None),
            None => (outer.at, groups.split(outer.group)),
        };
        searcher.search(source)?;
    }
    Ok(())
}

/// As `Vec::retain_mut`, within a budget.
fn sift<T: Copy>(
    list: &mut Vec<T>,
    budget: &Budget,
    mut keep: impl FnMut(&mut T) -> bool,
) -> Result<()> {
    let mut kept = 0;
    for range in ranges(list.len(), CHUNK) {
        budget.spend(range.len())?;
        for position in range {
            list[kept] = list[position];
            kept += usize::from(keep(&mut list[kept]));
        }
    }
    list.truncate(kept);
    Ok(())
}

struct Groups {
    /// For each group, those with which it may still have a better pair.
    partners: Vec<u64>,
}

impl Groups {
    /// If there is room, adds a group with the same partners as `old`, and returns both.
    fn split(&mut self, old: u8) -> Option<[u8; 2]> {
        let new = (self.partners.len() < MOST_GROUPS).then_some(self.partners.len() as u8)?;
        self.partners.iter_mut().for_each(|set| *set |= (*set >> old & 1) << new);
        self.partners.push(self.partners[usize::from(old)]);
        Some([old, new])
    }

    /// Given how far each group reaches from a source, parts those that are within `best` by way of it. Returns
    /// how far each group's remaining partners reach.
    fn part(&mut self, farthest: &[Option<u32>; MOST_GROUPS], best: u32) -> [u32; MOST_GROUPS] {
        let mut to_partners = [0; MOST_GROUPS];
        let count = self.partners.len();
        for (group, set) in self.partners.iter_mut().enumerate() {
            for other in 0..count {
                match farthest[group].zip(farthest[other]) {
                    Some((own, theirs)) if own + theirs > best && *set >> other & 1 == 1 => {
                        to_partners[group] = to_partners[group].max(theirs);
                    }
                    _ => *set &= !(1 << other),
                }
            }
        }
        to_partners
    }
}

/// Searches of one part of a board at a time, each at a cost that goes by that part's size.
struct Searcher<'a> {
    graph: &'a TwoWayGraph,
    stencil: Stencil,
    /// Each square's distance plus one, or zero.
    levels: Vec<u32>,
    /// The part's squares.
    reached: Vec<u32>,
    /// A part with more squares is quicker to search as a whole array.
    most_flooded: usize,
    budget: &'a Budget,
}

impl<'a> Searcher<'a> {
    fn new(graph: &'a TwoWayGraph, squares: usize, budget: &'a Budget) -> Result<Self> {
        let of_array = ArrayCost::of(graph, graph.extent()).effort + squares as u64;
        Ok(Self {
            graph,
            stencil: Stencil::new(graph, squares, budget)?,
            levels: vec![0; squares],
            reached: Vec::with_capacity(squares),
            most_flooded: (of_array / effort::of_plain_search(graph, 2)) as usize,
            budget,
        })
    }

    #[inline]
    fn moves_to(&self, at: u32) -> u32 {
        self.levels[at as usize] - 1
    }

    /// Searches from a square of a new part.
    fn enter(&mut self, root: u32) -> Result<()> {
        if !self.flood(root)? {
            self.search(root)?;
            self.reached.clear();
            for range in ranges(self.levels.len(), CHUNK) {
                self.budget.spend(CHUNK)?;
                self.reached.extend(range.filter(|&at| self.levels[at] > 0).map(|at| at as u32));
            }
        }
        Ok(())
    }

    /// Searches the same part from another square.
    fn search(&mut self, source: u32) -> Result<()> {
        if self.reached.len() <= self.most_flooded {
            return self.flood(source).map(drop);
        }
        let start = self.graph.extent().square_at(source as usize);
        let array = search_array(self.graph, &start, self.budget)?;
        self.levels.clear();
        for range in ranges(array.value.len(), CHUNK) {
            self.budget.spend(CHUNK)?;
            array.value.read(range, |moves| (moves + 1) as u32, &mut self.levels);
        }
        Ok(())
    }

    /// Returns whether the part is small enough for that.
    fn flood(&mut self, source: u32) -> Result<bool> {
        self.reached.drain(..).for_each(|at| self.levels[at as usize] = 0);
        self.reached.push(source);
        self.stencil.flood(&mut self.reached, &mut self.levels, self.most_flooded, self.budget)?;
        Ok(self.reached.len() <= self.most_flooded)
    }
}
