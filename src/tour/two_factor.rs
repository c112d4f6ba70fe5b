//! A 2-factor: two links for every vertex, which cover the board with one or more subtours.

use std::collections::VecDeque;

use super::{
    choices::Choices,
    effort::{Attempt, Effort, Stop},
    links::Links,
};
use crate::model::{Adjacency, NONE};

/// More moves than any square has.
const LONG_LIST: usize = 1 << 13;

const NO_COVER: &str =
    "too many squares depend on the same few neighbours for a way in and a way out";

/// For each vertex, 8 bytes of links, a 12-byte visit and a place in the queue; and while the cover is
/// filled, a label and a place in line.
pub(super) fn bytes(vertices: usize) -> usize {
    32 * vertices
}

/// How an augmenting search reached a vertex: `from` would link to `via`, which would let go of it.
#[derive(Clone, Copy, Default)]
struct Visit {
    round: u32,
    from: u32,
    via: u32,
}

pub(super) struct TwoFactor<'a> {
    adjacency: &'a Adjacency,
    pub(super) links: Links,
    visits: Vec<Visit>,
    round: u32,
    queue: Vec<u32>,
}

impl<'a> TwoFactor<'a> {
    /// With no links yet.
    pub(super) fn new(adjacency: &'a Adjacency) -> Self {
        let count = adjacency.len();
        Self {
            adjacency,
            links: Links::none(count),
            visits: vec![Visit::default(); count],
            round: 0,
            queue: Vec::with_capacity(count),
        }
    }

    pub(super) fn lacks(&self, vertex: u32) -> bool {
        self.links.missing(vertex) > 0
    }

    /// Makes all missing links, or proves that there is no cover. Every edge goes between two `sets`
    /// of one size.
    ///
    /// Holes leave whole regions short of one set, so links must shift a long way. Searching for each
    /// such path would go over the board again and again. Instead, as in the push-relabel method, a
    /// vertex takes the neighbour that is labelled nearest to a free place, and ousts another.
    pub(super) fn fill(&mut self, sets: &[bool], effort: &mut Effort<'_>) -> Attempt<()> {
        let adjacency = self.adjacency;
        self.augment_if_few_lack(effort)?;
        let is_seeker = |&vertex: &u32| sets[vertex as usize] && self.lacks(vertex);
        let mut seekers = VecDeque::with_capacity(adjacency.len() / 2);
        seekers.extend(adjacency.vertices().filter(is_seeker));
        let mut labels = vec![0; adjacency.len()];
        let mut until_relabel = adjacency.moves();
        // A vertex that stands for a tour's end has a long list to go over, so it waits for the others.
        let mut waiting = Vec::new();
        while let Some(seeker) = seekers.pop_front().or_else(|| waiting.pop()) {
            while self.lacks(seeker) {
                let neighbours = adjacency.neighbours(seeker);
                effort.spend_on_sure_work(2 * neighbours.len())?;
                until_relabel = until_relabel.saturating_sub(neighbours.len());
                if until_relabel == 0 {
                    self.relabel(sets, &mut labels, effort)?;
                    until_relabel = adjacency.moves() / 2;
                }
                let mut best = (NONE, NONE);
                let mut second = NONE;
                for &next in neighbours.iter().filter(|next| !self.links[seeker].contains(next)) {
                    let offer = (labels[next as usize], next);
                    second = second.min(offer.0.max(best.0));
                    best = best.min(offer);
                }
                // No label is too high, so the seeker has no way to a free place.
                if best.0 == NONE {
                    return Err(Stop::Proved(NO_COVER.into()));
                }
                let host = best.1;
                labels[seeker as usize] = second.saturating_add(1);
                if !self.lacks(host) {
                    let [one, other] = self.links[host];
                    let ousted =
                        if labels[one as usize] <= labels[other as usize] { one } else { other };
                    match adjacency.neighbours(ousted).len() {
                        _ if self.lacks(ousted) => {}
                        len if len < LONG_LIST => seekers.push_back(ousted),
                        _ => waiting.push(ousted),
                    }
                    self.links.unlink(host, ousted);
                }
                self.links.link(seeker, host);
                if !self.lacks(host) {
                    let [one, other] = self.links[host].map(|guest| labels[guest as usize]);
                    labels[host as usize] = one.min(other).saturating_add(1);
                }
            }
        }
        Ok(())
    }

    /// Where links are missing only along the edges of a large board, short paths make them, whereas the labels
    /// would send seekers all over it. It stops once the paths prove long.
    fn augment_if_few_lack(&mut self, effort: &mut Effort<'_>) -> Attempt<()> {
        let (vertices, count) = (self.adjacency.vertices(), self.adjacency.len());
        let has_few = vertices.clone().filter(|&vertex| self.lacks(vertex)).count() < count / 64;
        let mut patience = if has_few { 2 * count } else { 0 };
        for vertex in vertices {
            while patience > 0 && self.lacks(vertex) {
                let is_made = self.augment(vertex, |_| true, |_, _| false, effort)?;
                patience = if is_made { patience.saturating_sub(self.queue.len()) } else { 0 };
            }
        }
        Ok(())
    }

    /// Labels each vertex with its true distance from a free place, or [`NONE`].
    fn relabel(
        &mut self,
        sets: &[bool],
        labels: &mut [u32],
        effort: &mut Effort<'_>,
    ) -> Attempt<()> {
        let Self { adjacency, links, queue, .. } = self;
        labels.fill(NONE);
        queue.clear();
        queue.extend(
            adjacency.vertices().filter(|&host| !sets[host as usize] && links.missing(host) > 0),
        );
        queue.iter().for_each(|&host| labels[host as usize] = 0);
        for next in 0.. {
            let Some(&host) = queue.get(next) else { break };
            let label = labels[host as usize];
            effort.spend_on_sure_work(3 * adjacency.neighbours(host).len())?;
            for &guest in adjacency.neighbours(host) {
                if labels[guest as usize] != NONE || links[host].contains(&guest) {
                    continue;
                }
                labels[guest as usize] = label + 1;
                for left in links[guest] {
                    if left != NONE && labels[left as usize] == NONE {
                        labels[left as usize] = label + 2;
                        queue.push(left);
                    }
                }
            }
        }
        Ok(())
    }

    /// Changes the cover so that it has every edge that is taken, and none that is dropped. Returns
    /// whether that can be done, which is certain only where edges alternate between two sets.
    pub(super) fn keep_to(
        &mut self,
        choices: &Choices<'_>,
        effort: &mut Effort<'_>,
    ) -> Attempt<bool> {
        let vertices = self.adjacency.vertices();
        let is_taken = |a: u32, b: u32| choices.links[a].contains(&b);
        for a in vertices.clone() {
            for b in self.links[a] {
                if b != NONE && a < b && !is_taken(a, b) && !choices.is_undecided(a, b) {
                    self.links.unlink(a, b);
                }
            }
        }
        for a in vertices.clone() {
            for b in choices.links[a] {
                if b != NONE && !self.links[a].contains(&b) {
                    self.force(
                        a,
                        b,
                        |end, [one, other]| if is_taken(end, one) { other } else { one },
                    );
                }
            }
        }
        for vertex in vertices {
            while self.lacks(vertex) {
                if !self.augment(vertex, |number| choices.is_open(number), is_taken, effort)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Links two vertices. Where one has no room, `give_up` picks which of its links goes. Returns
    /// those that are let go, or [`NONE`].
    pub(super) fn force(
        &mut self,
        a: u32,
        b: u32,
        mut give_up: impl FnMut(u32, [u32; 2]) -> u32,
    ) -> [u32; 2] {
        let let_go = [a, b].map(|end| {
            if self.lacks(end) {
                return NONE;
            }
            let other = give_up(end, self.links[end]);
            self.links.unlink(end, other);
            other
        });
        self.links.link(a, b);
        let_go
    }

    /// Gives `root` one more link, by shifting links along a path to another vertex that lacks one.
    /// It makes only moves whose numbers it `may_link`, and leaves any link that `is_fixed`.
    pub(super) fn augment(
        &mut self,
        root: u32,
        may_link: impl Fn(usize) -> bool,
        is_fixed: impl Fn(u32, u32) -> bool,
        effort: &mut Effort<'_>,
    ) -> Attempt<bool> {
        self.round += 1;
        let round = self.round;
        self.visits[root as usize] = Visit { round, from: NONE, via: NONE };
        self.queue.clear();
        self.queue.push(root);
        for next in 0.. {
            let Some(&from) = self.queue.get(next) else { break };
            let neighbours = self.adjacency.neighbours(from);
            effort.spend(2 * neighbours.len())?;
            let first_number = self.adjacency.list_of(from).start;
            let first = effort.below(neighbours.len());
            for place in (first..neighbours.len()).chain(0..first) {
                let via = neighbours[place];
                if self.visits[via as usize].round == round
                    || self.links[from].contains(&via)
                    || !may_link(first_number + place)
                {
                    continue;
                }
                if self.lacks(via) {
                    self.shift_links(from, via);
                    return Ok(true);
                }
                self.visits[via as usize].round = round;
                for freed in self.links[via] {
                    if self.visits[freed as usize].round != round && !is_fixed(via, freed) {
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
}
