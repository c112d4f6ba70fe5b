//! Seeded random walks.
//!
//! Walks are made in blocks, each with its own random stream, and their lengths are summed as whole
//! numbers. So the result does not depend on which thread takes which block.

use num_bigint::BigUint;
use parking_lot::Mutex;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::ratio::ratio;
use crate::{error::Result, model::Adjacency, resources::Budget};

const BLOCK: u64 = 512;
/// Walks made side by side, so that the processor need not wait for each step's look-up.
const LANES: usize = 4;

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
    ends: [u32; 2],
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
    /// Walks from the first of `ends` to the second, on a connected graph with at least one edge.
    pub(crate) fn new(adjacency: Adjacency, ends: [u32; 2], walks: u64, seed: u64) -> Self {
        Self { adjacency, ends, walks, seed, progress: Mutex::default() }
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.walks.div_ceil(BLOCK)
    }

    /// Takes blocks until none is left, or `keep_going` says to leave the rest to others.
    pub(crate) fn work(&self, keep_going: impl Fn() -> bool, budget: &Budget) -> Result<()> {
        while keep_going()
            && let Some(block) = self.take_block()
        {
            let seed = blake3::hash([self.seed, block].map(u64::to_le_bytes).as_flattened());
            let random = Xoshiro256PlusPlus::from_seed(seed.into());
            let made = self.block(BLOCK.min(self.walks - block * BLOCK), random, budget);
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

    fn block(&self, walks: u64, mut random: Xoshiro256PlusPlus, budget: &Budget) -> Result<Tally> {
        let [start, target] = self.ends;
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
        let mut now = 0_u64;
        let mut to_begin = walks.saturating_sub(LANES as u64);
        while began.iter().any(Option::is_some) {
            let steps = self.step_until(target, &mut places, &mut random);
            budget.spend(steps)?;
            now += steps as u64;
            for (place, began) in
                places.iter_mut().zip(&mut began).filter(|(place, _)| **place == target)
            {
                began.take().into_iter().for_each(|began| record(now - began));
                if to_begin > 0 {
                    *place = start;
                    *began = Some(now);
                    to_begin -= 1;
                }
            }
        }
        Ok(tally)
    }

    /// Moves every lane until one is on the target, or for a while. Returns the number of steps.
    #[inline]
    fn step_until(
        &self,
        target: u32,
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
            if places.iter().fold(false, |any, &place| any | (place == target)) {
                return steps;
            }
        }
        WHILE - 1
    }
}
