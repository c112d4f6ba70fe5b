//! The states of a sweep between two steps, and how many ways lead to each.
//!
//! States are grouped by their degrees. A step takes whole groups to other groups, so it reads and
//! writes memory in order, and merges equal states in a table that fits the processor's cache.

use std::cmp::Reverse;

use super::{
    merger::Merger,
    pairing::{Degrees, Link, MOST_ENDS, Relink, slots},
    schedule::Step,
};
use crate::{
    error::Result,
    resources::{Budget, Held, Reservation},
};

/// Under 2^16 states lead to any one, so a count's top word needs as many bits to spare before a step.
const ROOMY: u64 = 1 << 48;

pub(super) struct Group {
    pub(super) degrees: Degrees,
    /// For each state, its pairing and then its count, lowest word first.
    pub(super) states: Box<[u64]>,
}

pub(super) struct Layer {
    /// In order of their degrees.
    pub(super) groups: Vec<Group>,
    /// Words in a state.
    pub(super) width: usize,
    pub(super) len: usize,
    is_roomy: bool,
    _memory: Reservation,
}

/// One way from a group of one layer to a group of the next.
struct Way {
    to: Degrees,
    from: u32,
    link: Option<Link>,
}

impl Layer {
    pub(super) fn first(budget: &Budget) -> Result<Self> {
        let groups = vec![Group { degrees: Degrees::default(), states: [0, 1].into() }];
        Ok(Self { groups, width: 2, len: 1, is_roomy: true, _memory: budget.reserve(0)? })
    }

    /// The states that would have these `degrees` after a few `offers` of links, in `merger`'s width.
    pub(super) fn gather(
        &self,
        degrees: Degrees,
        offers: &[Link],
        merger: &mut Merger,
        budget: &Budget,
    ) -> Result<Held<Vec<u64>>> {
        // The degrees before the offers, with a bit for each that is taken.
        let mut befores = Vec::with_capacity(1 << offers.len());
        befores.push((degrees, 0_u32));
        for (number, &link) in offers.iter().enumerate().rev() {
            for known in 0..befores.len() {
                let (after, taken) = befores[known];
                let before =
                    after.unlinked(link).filter(|before| before.ends.count_ones() <= MOST_ENDS);
                befores.extend(before.map(|before| (before, taken | 1 << number)));
            }
        }
        let source = |&(before, taken)| Some((self.group(before)?, taken));
        let sources: Vec<_> = befores.iter().filter_map(source).collect();
        let most: usize = sources.iter().map(|(group, _)| group.states.len() / self.width).sum();
        budget.spend(64 + most * merger.width())?;
        let memory = budget.reserve(Merger::bytes(most * merger.width()))?;
        merger.begin(most);
        let mut relinks = Vec::with_capacity(offers.len());
        for (group, taken) in sources {
            relinks.clear();
            let mut degrees = group.degrees;
            for link in slots(taken).map(|number| offers[usize::from(number)]) {
                relinks.push(Relink::new(degrees, link));
                degrees = degrees.linked(link);
            }
            merger.add_all(&group.states, self.width, &relinks);
        }
        Ok(Held { value: merger.states().to_vec(), memory })
    }

    /// Keeps so many of the groups with most ends, and one state of each. It is then only good for a trial.
    pub(super) fn keep_widest(&mut self, groups: usize) {
        self.groups.sort_by_key(|group| Reverse(group.degrees.ends.count_ones()));
        self.groups.truncate(groups);
        self.groups.iter_mut().for_each(|group| group.states = group.states[..self.width].into());
    }

    fn group(&self, degrees: Degrees) -> Option<&Group> {
        let found = self.groups.binary_search_by_key(&degrees, |group| group.degrees);
        found.ok().map(|found| &self.groups[found])
    }

    /// `None` if a state would have more ends than a pairing holds.
    pub(super) fn after(&self, step: &Step, budget: &Budget) -> Result<Option<Self>> {
        let mut count = 0;
        self.groups.iter().for_each(|group| step.ways(group.degrees, |_, _| count += 1));
        let _ways_memory = budget.reserve(count * size_of::<Way>())?;
        let mut ways = Vec::with_capacity(count);
        for (group, from) in self.groups.iter().zip(0..) {
            budget.spend(4)?;
            step.ways(group.degrees, |link, to| ways.push(Way { to, from, link }));
        }
        if ways.iter().any(|way| way.to.ends.count_ones() > MOST_ENDS) {
            return Ok(None);
        }
        ways.sort_unstable_by_key(|way| u64::from(way.to.ends) << 32 | u64::from(way.to.full));
        let bundles = || ways.chunk_by(|one, other| one.to == other.to);

        let width = self.width + usize::from(!self.is_roomy);
        let most_groups = bundles().count();
        let mut bytes = most_groups * size_of::<Group>();
        let mut memory = budget.reserve(bytes)?;
        let mut groups = Vec::with_capacity(most_groups);
        let mut merger = Merger::new(width);
        let mut merger_memory = budget.reserve(0)?;
        let mut len = 0;
        let mut is_roomy = true;
        for bundle in bundles() {
            let source = |way: &Way| &self.groups[way.from as usize];
            let most = bundle.iter().map(|way| source(way).states.len() / self.width).sum();
            budget.spend(8 + most * width)?;
            budget.track(&mut merger_memory, Merger::bytes(most * width))?;
            merger.begin(most);
            for way in bundle {
                let relink = way.link.map(|link| Relink::new(source(way).degrees, link));
                merger.add_all(&source(way).states, self.width, relink.as_slice());
            }
            let states = merger.states();
            if !states.is_empty() {
                // The allocator rounds a size up by an eighth, on average.
                bytes += size_of_val(states) * 9 / 8;
                budget.track(&mut memory, bytes)?;
                len += states.len() / width;
                is_roomy &= states.chunks_exact(width).all(|state| state[width - 1] < ROOMY);
                groups.push(Group { degrees: bundle[0].to, states: states.into() });
            }
        }
        Ok(Some(Self { groups, width, len, is_roomy, _memory: memory }))
    }
}
