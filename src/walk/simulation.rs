//! Seeded random walks.
//!
//! Walks are made in blocks, each with its own random stream, and their lengths are summed as whole
//! numbers. So the result does not depend on which thread takes which block.

use num_bigint::BigUint;
use parking_lot::Mutex;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::ratio::ratio;
use crate::{
    error::{Error, Result},
    limits::Limit,
    model::Adjacency,
    resources::Budget,
    text::grouped,
};

const BLOCK: u64 = 512;
/// Walks made side by side, so that the processor need not wait for each step's look-up.
const LANES: usize = 4;

/// Of a job's covers, one in so many is first made on trial, and at most so many are.
const TRIALS: u64 = 16;

/// Fails if so many walks of this mean length are past the limit.
pub(crate) fn check_length(walks: u64, mean_moves: f64) -> Result<()> {
    let moves = mean_moves * walks as f64;
    let asked = u64::try_from(moves.ceil() as u128).ok();
    if asked.is_some_and(|asked| asked <= Limit::SimulatedMoves.most()) {
        return Ok(());
    }
    let need = format!("{} walks would take about {moves:.1e} moves", grouped(walks));
    Err(Error::past(Limit::SimulatedMoves, asked, need))
}

/// The same for covers, given only a lower bound on their mean length.
pub(crate) fn check_covers(walks: u64, least_moves: f64) -> Result<()> {
    check_length(walks, least_moves).map_err(|error| {
        let need = format!("{} covers would take too many moves", grouped(walks));
        Error::past(Limit::SimulatedMoves, error.asked(), need)
    })
}

/// The outcome of many random walks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulation {
    /// Their mean length.
    pub mean_moves: f64,
    /// The standard error of that mean.
    pub standard_error: f64,
    /// How many there were.
    pub walks: u64,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    walks: u64,
    moves: u128,
    squared_moves: u128,
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self {
            walks: self.walks + other.walks,
            moves: self.moves + other.moves,
            squared_moves: self.squared_moves + other.squared_moves,
        }
    }

    /// For at least two walks.
    fn summary(self) -> Simulation {
        let walks = BigUint::from(self.walks);
        let moves = BigUint::from(self.moves);
        let spread = &walks * self.squared_moves - &moves * &moves;
        let standard_error = ratio(&spread, &(&walks * &walks * (self.walks - 1))).sqrt();
        Simulation { mean_moves: ratio(&moves, &walks), standard_error, walks: self.walks }
    }
}

/// A simulation that any number of threads can work on.
pub(crate) struct Walks {
    adjacency: Adjacency,
    start: u32,
    /// `None` where the walks cover.
    target: Option<u32>,
    walks: u64,
    seed: u64,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    next_block: u64,
    /// Blocks that were cut short, to be made afresh.
    returned: Vec<u64>,
    tally: Tally,
}

impl Walks {
    /// On a connected graph with at least one edge. No formula gives the length of a cover, so this makes a few
    /// on trial, and fails as soon as those show the job to be past its limit.
    pub(crate) fn new(
        adjacency: Adjacency,
        (start, target): (u32, Option<u32>),
        walks: u64,
        seed: u64,
        budget: &Budget,
    ) -> Result<Self> {
        let job = Self { adjacency, start, target, walks, seed, progress: Mutex::default() };
        if target.is_none() {
            let trials = (walks / TRIALS).clamp(1, TRIALS);
            let is_too_long = |moves: u64| check_covers(walks, moves as f64 / trials as f64);
            job.block(trials, u64::MAX, is_too_long, budget)?;
        }
        Ok(job)
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.walks.div_ceil(BLOCK)
    }

    /// Takes blocks until none is left, or `keep_going` says to leave the rest to others.
    pub(crate) fn work(&self, keep_going: impl Fn() -> bool, budget: &Budget) -> Result<()> {
        while keep_going()
            && let Some(block) = self.take_block()
        {
            let made = self.block(BLOCK.min(self.walks - block * BLOCK), block, |_| Ok(()), budget);
            let progress = &mut *self.progress.lock();
            progress.tally =
                progress.tally.plus(made.inspect_err(|_| progress.returned.push(block))?);
        }
        Ok(())
    }

    /// `None` until every walk has been made.
    pub(crate) fn summary(&self) -> Option<Simulation> {
        let tally = self.progress.lock().tally;
        (tally.walks == self.walks).then(|| tally.summary())
    }

    fn take_block(&self) -> Option<u64> {
        let Progress { next_block, returned, .. } = &mut *self.progress.lock();
        returned.pop().or_else(|| {
            (*next_block < self.blocks()).then(|| std::mem::replace(next_block, *next_block + 1))
        })
    }

    /// `watch` is told now and then how many moves have been made, and may end the block.
    fn block(
        &self,
        walks: u64,
        number: u64,
        watch: impl Fn(u64) -> Result<()>,
        budget: &Budget,
    ) -> Result<Tally> {
        let seed = blake3::hash([self.seed, number].map(u64::to_le_bytes).as_flattened());
        let random = Xoshiro256PlusPlus::from_seed(seed.into());
        let Some(target) = self.target else {
            let _memory = budget.reserve(self.adjacency.len())?;
            let cover = Cover { seen: vec![0; self.adjacency.len()], left: [0; LANES] };
            return self.walk_to(cover, walks, random, watch, budget);
        };
        self.walk_to(Target(target), walks, random, watch, budget)
    }

    fn walk_to(
        &self,
        mut goal: impl Goal,
        walks: u64,
        mut random: Xoshiro256PlusPlus,
        watch: impl Fn(u64) -> Result<()>,
        budget: &Budget,
    ) -> Result<Tally> {
        let start = self.start;
        let mut tally = Tally::default();
        let mut record = |moves: u64| {
            tally = tally.plus(Tally {
                walks: 1,
                moves: moves.into(),
                squared_moves: u128::from(moves).pow(2),
            });
        };
        // A lane that has no walk left to begin goes on moving, unrecorded, until the others end.
        let mut began: [Option<u64>; LANES] =
            std::array::from_fn(|lane| ((lane as u64) < walks).then_some(0));
        let mut places = [start; LANES];
        (0..LANES).for_each(|lane| goal.begin(lane, start));
        let (mut now, mut moves) = (0_u64, 0);
        let mut to_begin = walks.saturating_sub(LANES as u64);
        while let under_way @ 1.. = began.iter().flatten().count() {
            let steps = self.step_until(&mut goal, &mut places, &mut random);
            budget.spend(steps)?;
            now += steps as u64;
            moves += (steps * under_way) as u64;
            watch(moves)?;
            for (lane, (place, began)) in places.iter_mut().zip(&mut began).enumerate() {
                if !goal.is_met(lane, *place) {
                    continue;
                }
                began.take().into_iter().for_each(|began| record(now - began));
                goal.begin(lane, start);
                if to_begin > 0 {
                    *place = start;
                    *began = Some(now);
                    to_begin -= 1;
                }
            }
        }
        Ok(tally)
    }

    /// Moves every lane until one has met its goal, or for a while. Returns the number of steps.
    #[inline]
    fn step_until(
        &self,
        goal: &mut impl Goal,
        places: &mut [u32; LANES],
        random: &mut Xoshiro256PlusPlus,
    ) -> usize {
        const WHILE: usize = 1 << 12;
        for steps in 1..WHILE {
            for pair in places.as_chunks_mut::<2>().0 {
                // The low half of a product is still random, so one draw makes two choices, with a
                // bias below 2^-40.
                let mut bits = random.next_u64();
                for place in pair {
                    let neighbours = self.adjacency.neighbours(*place);
                    let product = u128::from(bits) * neighbours.len() as u128;
                    *place = neighbours[(product >> 64) as usize];
                    bits = product as u64;
                }
            }
            if (0..LANES).fold(false, |any, lane| any | goal.is_met(lane, places[lane])) {
                return steps;
            }
        }
        WHILE - 1
    }
}

/// What ends a walk.
trait Goal {
    fn begin(&mut self, lane: usize, start: u32);

    /// Whether the lane's walk ends now that it has come to `place`. Asking again changes nothing.
    fn is_met(&mut self, lane: usize, place: u32) -> bool;
}

struct Target(u32);

impl Goal for Target {
    fn begin(&mut self, _: usize, _: u32) {}

    #[inline]
    fn is_met(&mut self, _: usize, place: u32) -> bool {
        place == self.0
    }
}

struct Cover {
    /// For each vertex, a bit for each lane that has been there.
    seen: Vec<u8>,
    left: [usize; LANES],
}

impl Goal for Cover {
    fn begin(&mut self, lane: usize, start: u32) {
        self.seen.iter_mut().for_each(|lanes| *lanes &= !(1 << lane));
        self.seen[start as usize] |= 1 << lane;
        self.left[lane] = self.seen.len() - 1;
    }

    #[inline]
    fn is_met(&mut self, lane: usize, place: u32) -> bool {
        let lanes = &mut self.seen[place as usize];
        self.left[lane] -= usize::from(*lanes >> lane & 1 == 0);
        *lanes |= 1 << lane;
        self.left[lane] == 0
    }
}
