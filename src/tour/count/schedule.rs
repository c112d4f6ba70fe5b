//! The order in which a board is swept: from both ends, up to a band in the middle that no move crosses.
//!
//! An open tour is counted as a circuit through an extra vertex, which belongs to the band. The chain of
//! a search's network would take more slots, and make the halves differ.

use super::pairing::{Degrees, Link, slots};
use crate::{
    error::Result,
    model::{NONE, Square},
    resources::{Budget, Reservation},
    tour::problem::Problem,
};

const SLOTS: usize = 32;
/// A vertex has its 72-byte square twice, to sort by; a list of its own, with room for extra vertices;
/// a 20-byte step in a vector that may be half full; and six numbers.
const BYTES_A_VERTEX: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    /// A square gets the moves that it lacks, to some of these slots, and leaves the frontier.
    Finish { slot: u8, onward: u32 },
    /// A move within the band is made or not.
    Offer(Link),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Step {
    action: Action,
    /// The slots that then have no moves left to decide, and those that have one.
    spent: u32,
    nearly_spent: u32,
}

impl Step {
    pub(super) fn offer(&self) -> Option<Link> {
        if let Action::Offer(link) = self.action { Some(link) } else { None }
    }

    /// Each way to take this step, with the degrees that it leads to.
    ///
    /// A square that gets two moves at once only passes a path on, so that is one link between the others.
    #[inline]
    pub(super) fn ways(&self, before: Degrees, mut visit: impl FnMut(Option<Link>, Degrees)) {
        let mut offer = |link: Option<Link>, gone: u32| {
            let Degrees { ends, full } = link.map_or(before, |link| before.linked(link));
            if self.spent & !full == 0 && self.nearly_spent & !(ends | full) == 0 {
                visit(link, Degrees { ends, full: full & !gone });
            }
        };
        match self.action {
            Action::Offer(link) => {
                offer(None, 0);
                if link.iter().all(|slot| before.full >> slot & 1 == 0) {
                    offer(Some(link), 0);
                }
            }
            Action::Finish { slot, onward } => {
                let own = 1 << slot;
                let mut open = slots(onward & !before.full);
                if before.full & own != 0 {
                    offer(None, own);
                } else if before.ends & own != 0 {
                    open.for_each(|other| offer(Some([slot, other]), own));
                } else {
                    while let Some(one) = open.next() {
                        open.clone().for_each(|other| offer(Some([one, other]), own));
                    }
                }
            }
        }
    }
}

pub(super) struct Schedule {
    /// From each end. Where they are equal, one sweep does for both.
    pub(super) halves: [Vec<Step>; 2],
    /// For each vertex of the band, its slot in each half.
    pub(super) band: Vec<[u8; 2]>,
    pub(super) tours_a_circuit: u8,
    _memory: Reservation,
}

/// The problem's graph with the extra vertices.
type Lists = Vec<Vec<u32>>;

impl Schedule {
    /// `None` if the board is too wide for the slots, or too short to have two halves.
    pub(super) fn new(problem: &Problem<'_>, budget: &Budget) -> Result<Option<Self>> {
        let adjacency = problem.adjacency;
        let mut extremes = vec![[i64::MAX, 0]; problem.graph.extent().dimensions()];
        for vertex in adjacency.vertices() {
            budget.spend(extremes.len())?;
            for ([low, high], &at) in extremes.iter_mut().zip(problem.square(vertex).iter()) {
                [*low, *high] = [at.min(*low), at.max(*high)];
            }
        }
        let mut axes: Vec<_> = (0..extremes.len()).collect();
        axes.sort_by_key(|&axis| extremes[axis][0] - extremes[axis][1]);
        let [low, high] = extremes[axes[0]];
        let leg = problem.graph.moves().iter().map(|step| step.offset[axes[0]]).fold(0, i64::max);
        let band = low + (high + 1 - low - leg) / 2;
        // Some stretch as long as a move would have more squares than there are slots.
        let is_wide = adjacency.len() as i64 > SLOTS as i64 * (high + 1 - low);
        if band <= low || is_wide {
            return Ok(None);
        }

        let _memory = budget.reserve(BYTES_A_VERTEX * adjacency.len() + 8 * adjacency.moves())?;
        let lists = lists(problem, budget)?;
        let half_of = |vertex: u32| {
            let at = ((vertex as usize) < adjacency.len()).then(|| problem.square(vertex)[axes[0]]);
            at.filter(|at| !(band..band + leg).contains(at)).map(|at| usize::from(at >= band))
        };
        let orders = [1, -1].map(|sign| {
            let mut order: Vec<u32> = (0..lists.len() as u32).collect();
            order[..adjacency.len()].sort_by_cached_key(|&vertex| {
                let square = problem.square(vertex);
                let turned = Square::from_fn(axes.len(), |place| square[axes[place]]);
                *turned.with(0, sign * turned[0]).padded()
            });
            order
        });
        let places = orders.each_ref().map(|order| {
            let mut places = vec![0; order.len()];
            order.iter().zip(0_u32..).for_each(|(&vertex, place)| places[vertex as usize] = place);
            places
        });
        // Each move within the band goes to the half that meets it sooner, so its mirror image goes to the other.
        let owner = |edge: [u32; 2]| {
            let [first, second] = places.each_ref().map(|places| {
                let [a, b] = edge.map(|vertex| places[vertex as usize]);
                [a.min(b), a.max(b)]
            });
            usize::from(second < first)
        };

        let mut halves = [0, 1].map(|_| Frontier::new(&lists));
        for (half, frontier) in halves.iter_mut().enumerate() {
            let place = |vertex: u32| places[half][vertex as usize];
            for &vertex in orders[half].iter().filter(|&&vertex| half_of(vertex) != Some(1 - half))
            {
                budget.spend(8 * lists[vertex as usize].len())?;
                let later =
                    lists[vertex as usize].iter().filter(|&&next| place(next) > place(vertex));
                let mut later: Vec<_> = later.copied().collect();
                later.sort_unstable_by_key(|&next| place(next));
                let fits = if half_of(vertex).is_some() {
                    frontier.finish(vertex, &later)
                } else {
                    later.retain(|&next| half_of(next).is_none() && owner([vertex, next]) == half);
                    frontier.offer(vertex, &later)
                };
                if fits.is_none() {
                    return Ok(None);
                }
            }
        }
        let band = (0..lists.len()).filter(|&vertex| half_of(vertex as u32).is_none());
        let band =
            band.map(|vertex| halves.each_ref().map(|half| half.slots[vertex] as u8)).collect();
        let tours_a_circuit = if !problem.closed && problem.ends == [None; 2] { 2 } else { 1 };
        Ok(Some(Self { halves: halves.map(|half| half.steps), band, tours_a_circuit, _memory }))
    }
}

/// The extra vertex is joined to each possible end. Where just one end is given, a second vertex
/// between them makes sure of it.
fn lists(problem: &Problem<'_>, budget: &Budget) -> Result<Lists> {
    let adjacency = problem.adjacency;
    budget.spend(adjacency.moves())?;
    let mut lists: Lists =
        adjacency.vertices().map(|vertex| adjacency.neighbours(vertex).into()).collect();
    let mut add = |mut neighbours: Vec<u32>| {
        neighbours.sort_unstable();
        neighbours.dedup();
        let vertex = lists.len() as u32;
        neighbours.iter().for_each(|&neighbour| lists[neighbour as usize].push(vertex));
        lists.push(neighbours);
        vertex
    };
    match problem.ends {
        _ if problem.closed => {}
        [Some(given), None] | [None, Some(given)] => {
            let extra = add(problem.candidates(usize::from(problem.ends[0].is_some())).collect());
            add(vec![given, extra]);
        }
        _ => _ = add(problem.candidates(0).chain(problem.candidates(1)).collect()),
    }
    Ok(lists)
}

/// Hands out slots, and writes down the steps of one half. Its methods give `None` when slots run out.
struct Frontier {
    steps: Vec<Step>,
    /// By vertex.
    slots: Vec<u32>,
    undecided: Vec<u32>,
    /// By slot.
    holders: [u32; SLOTS],
}

impl Frontier {
    fn new(lists: &Lists) -> Self {
        let undecided = lists.iter().map(|list| list.len() as u32).collect();
        Self {
            steps: Vec::new(),
            slots: vec![NONE; lists.len()],
            undecided,
            holders: [NONE; SLOTS],
        }
    }

    fn slot(&mut self, vertex: u32) -> Option<u8> {
        if self.slots[vertex as usize] == NONE {
            let free = self.holders.iter().position(|&holder| holder == NONE)?;
            self.holders[free] = vertex;
            self.slots[vertex as usize] = free as u32;
        }
        Some(self.slots[vertex as usize] as u8)
    }

    fn finish(&mut self, vertex: u32, later: &[u32]) -> Option<()> {
        let slot = self.slot(vertex)?;
        let mut onward = 0;
        for &next in later {
            onward |= 1 << self.slot(next)?;
            self.undecided[next as usize] -= 1;
        }
        self.holders[usize::from(slot)] = NONE;
        self.add(Action::Finish { slot, onward });
        Some(())
    }

    fn offer(&mut self, vertex: u32, others: &[u32]) -> Option<()> {
        let slot = self.slot(vertex)?;
        for &other in others {
            let link = [slot, self.slot(other)?];
            self.undecided[vertex as usize] -= 1;
            self.undecided[other as usize] -= 1;
            self.add(Action::Offer(link));
        }
        Some(())
    }

    fn add(&mut self, action: Action) {
        let [spent, nearly_spent] = [0, 1].map(|left| {
            let has_left = |holder: u32| holder != NONE && self.undecided[holder as usize] == left;
            self.holders.iter().rev().fold(0, |set, &holder| set << 1 | u32::from(has_left(holder)))
        });
        self.steps.push(Step { action, spent, nearly_spent });
    }
}
