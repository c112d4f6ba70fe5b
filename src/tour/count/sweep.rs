//! Sweeps both halves of a board, keeping only how its frontier is joined up, and then joins the halves.

use num_bigint::BigUint;

use super::{
    join::Join,
    layer::Layer,
    merger::Merger,
    pairing::{Degrees, Link, MOST_ENDS, reordered},
    schedule::{Schedule, Step},
};
use crate::{
    error::Result,
    resources::{Budget, Held},
};

/// What a state of a layer costs, in the steps of a search.
const STEPS_A_STATE: u64 = 8;
/// The last offers of a half would make its largest layers. So up to so many are put off, and made for
/// one group at a time as it is joined.
const PUT_OFF: usize = 6;

/// A trial follows so many states, for so many steps.
const TRIAL_STATES: usize = 1024;
const TRIAL_STEPS: usize = 48;

pub(super) enum Outcome {
    Counted(BigUint),
    Unfinished,
    /// The frontier has too many path ends.
    TooWide,
}

struct Half {
    steps: Vec<Step>,
    taken: usize,
    layer: Layer,
    /// The links of the last steps.
    put_off: Vec<Link>,
}

impl Half {
    fn new(steps: Vec<Step>, budget: &Budget) -> Result<Self> {
        let mut put_off: Vec<_> = steps.iter().rev().take(PUT_OFF).map_while(Step::offer).collect();
        put_off.reverse();
        Ok(Self { steps, taken: 0, layer: Layer::first(budget)?, put_off })
    }

    /// Whether the states with most ends get to too many. The sweep would too, but much later.
    fn fails_its_trial(&self, budget: &Budget) -> Result<bool> {
        let mut layer = Layer::first(budget)?;
        for step in self.steps.iter().take(TRIAL_STEPS) {
            let Some(next) = layer.after(step, budget)? else { return Ok(true) };
            layer = next;
            layer.keep_widest(TRIAL_STATES);
        }
        Ok(false)
    }

    fn steps_left(&self) -> usize {
        self.steps.len() - self.put_off.len() - self.taken
    }

    /// The degrees that the steps which were put off lead to. `None` if any have too many ends.
    fn last_degrees(&self, budget: &Budget) -> Result<Option<Held<Vec<Degrees>>>> {
        let mut memory = budget.reserve(size_of::<Degrees>() * self.layer.groups.len())?;
        let mut all: Vec<_> = self.layer.groups.iter().map(|group| group.degrees).collect();
        for step in &self.steps[self.taken..] {
            // These, and up to twice as many.
            budget.grow(&mut memory, size_of::<Degrees>() * (all.capacity() + 2 * all.len()))?;
            budget.spend(16 * all.len())?;
            let mut next = Vec::with_capacity(2 * all.len());
            all.iter().for_each(|&degrees| step.ways(degrees, |_, after| next.push(after)));
            if next.iter().any(|degrees| degrees.ends.count_ones() > MOST_ENDS) {
                return Ok(None);
            }
            next.sort_unstable();
            next.dedup();
            all = next;
        }
        Ok(Some(Held { value: all, memory }))
    }
}

pub(super) struct Sweep {
    /// Only one, if the other is its mirror image.
    halves: Vec<Half>,
    schedule: Schedule,
    /// Once the halves are swept.
    joining: Option<Joining>,
    circuits: BigUint,
    spent: u64,
}

struct Joining {
    /// Those of the first half that the second has a complement for.
    degrees: Held<Vec<Degrees>>,
    done: usize,
    merger: Merger,
    join: Join,
}

impl Sweep {
    /// `None` if a trial shows that it would be too wide.
    pub(super) fn new(mut schedule: Schedule, budget: &Budget) -> Result<Option<Self>> {
        let [first, second] = std::mem::take(&mut schedule.halves);
        let is_mirrored = |&[own, other]: &[u8; 2]| schedule.band.contains(&[other, own]);
        let is_own_image = first == second && schedule.band.iter().all(is_mirrored);
        let halves = [first].into_iter().chain((!is_own_image).then_some(second));
        let halves: Vec<_> = halves.map(|steps| Half::new(steps, budget)).collect::<Result<_>>()?;
        for half in &halves {
            if half.fails_its_trial(budget)? {
                return Ok(None);
            }
        }
        Ok(Some(Self { halves, schedule, joining: None, circuits: BigUint::ZERO, spent: 0 }))
    }

    /// In the steps of a search.
    pub(super) fn spent(&self) -> u64 {
        self.spent + self.joining.as_ref().map_or(0, |joining| joining.join.spent)
    }

    /// A guess. On a short board most of the work is the join, and on a long one the sweep.
    pub(super) fn progress(&self) -> f64 {
        let taken: usize = self.halves.iter().map(|half| half.taken).sum();
        let steps = taken + self.halves.iter().map(Half::steps_left).sum::<usize>();
        let sweep_share = (steps as f64 / 200.0).min(0.95);
        let joined = self
            .joining
            .as_ref()
            .map_or(0.0, |joining| joining.done as f64 / joining.degrees.value.len().max(1) as f64);
        sweep_share * taken as f64 / steps as f64 + (1.0 - sweep_share) * joined
    }

    /// Takes one step, or joins one group.
    pub(super) fn advance(&mut self, budget: &Budget) -> Result<Outcome> {
        if let Some(half) = self.halves.iter_mut().find(|half| half.steps_left() > 0) {
            let Some(next) = half.layer.after(&half.steps[half.taken], budget)? else {
                return Ok(Outcome::TooWide);
            };
            self.spent += STEPS_A_STATE * next.len as u64;
            half.layer = next;
            half.taken += 1;
            return Ok(Outcome::Unfinished);
        }
        let Some(Joining { degrees, done, merger, join }) = &mut self.joining else {
            self.joining = self.begin_joining(budget)?;
            return Ok(if self.joining.is_some() { Outcome::Unfinished } else { Outcome::TooWide });
        };
        let Some(&own) = degrees.value.get(*done) else {
            return Ok(Outcome::Counted(&self.circuits * self.schedule.tours_a_circuit));
        };
        *done += 1;
        let band = &self.schedule.band;
        let theirs = complement(own, band);
        let [first, second] = [&self.halves[0], &self.halves[self.halves.len() - 1]];
        let first = first.layer.gather(own, &first.put_off, merger, budget)?;
        let mut second = second.layer.gather(theirs, &second.put_off, merger, budget)?;
        let mut new_ranks = [0; MOST_ENDS as usize];
        for &[slot, other] in band.iter().filter(|[slot, _]| own.ends >> slot & 1 == 1) {
            new_ranks[usize::from(theirs.rank(other))] = own.rank(slot);
        }
        for pairing in second.value.iter_mut().step_by(merger.width()) {
            *pairing = reordered(*pairing, &new_ranks[..own.ends.count_ones() as usize]);
        }
        let words = first.value.len() + second.value.len();
        let _memory = budget.reserve(Join::bytes(words))?;
        join.add([&first.value, &second.value], own.ends.count_ones() as u8, budget)?;
        self.spent += 256 + 4 * words as u64;
        let stands_for_its_image = self.halves.len() == 1 && own != theirs;
        self.circuits += join.take() << u8::from(stands_for_its_image);
        Ok(Outcome::Unfinished)
    }

    /// `None` if a half is too wide.
    fn begin_joining(&self, budget: &Budget) -> Result<Option<Joining>> {
        let all = self.halves.iter().map(|half| half.last_degrees(budget));
        let Some(mut all) = all.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let _memory = budget.reserve(size_of_val(&all[0].value[..]))?;
        let theirs = &all[all.len() - 1].value;
        let mut wanted = Vec::with_capacity(all[0].value.len());
        for &own in &all[0].value {
            budget.spend(32)?;
            let complement = complement(own, &self.schedule.band);
            let is_image = all.len() == 1 && own > complement;
            wanted.extend((!is_image && theirs.binary_search(&complement).is_ok()).then_some(own));
        }
        // Large groups lie together, and would make progress uneven.
        wanted.sort_unstable_by_key(|degrees| degrees.ends.wrapping_mul(0x9e37_79b9));
        let degrees = all.swap_remove(0).map(|_| wanted);
        // One more word has room for any sum that there is time to make.
        let width = 1 + self.halves.iter().map(|half| half.layer.width).fold(0, usize::max);
        Ok(Some(Joining { degrees, done: 0, merger: Merger::new(width), join: Join::new(width) }))
    }
}

/// The degrees that the second half needs, to make every vertex of the `band` full.
fn complement(degrees: Degrees, band: &[[u8; 2]]) -> Degrees {
    let across = |set: u32| band.iter().map(|[own, other]| (set >> own & 1) << other).sum();
    Degrees { ends: across(degrees.ends), full: across(!(degrees.ends | degrees.full)) }
}
