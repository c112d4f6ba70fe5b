//! Effort counted in steps, and seeded randomness, so that every replica finds the same tour.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{error::Error, resources::Budget, text::Sentence};

/// The steps of a whole search: roughly five seconds' worth.
pub(super) const FULL_EFFORT: u64 = 1_000_000_000;

/// Why a search has no tour to show.
#[derive(Debug)]
pub(super) enum Stop {
    /// There is none, for this reason.
    Proved(Sentence),
    GaveUp,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Attempt<T> = Result<T, Stop>;

pub(super) struct Effort<'a> {
    left: u64,
    pub(super) budget: &'a Budget,
    pub(super) random: Xoshiro256PlusPlus,
}

impl<'a> Effort<'a> {
    pub(super) fn new(steps: u64, budget: &'a Budget) -> Self {
        // Seeding by the effort makes a second, longer try differ from the first.
        Self { left: steps, budget, random: Xoshiro256PlusPlus::seed_from_u64(steps) }
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Attempt<()> {
        self.left = self.left.checked_sub(steps as u64).ok_or(Stop::GaveUp)?;
        Ok(self.budget.spend(steps)?)
    }

    /// A random number below `bound`, the same on 32-bit and 64-bit machines.
    #[inline]
    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u64::from(rand::Rng::next_u32(&mut self.random)) * bound as u64) >> 32) as usize
    }
}
