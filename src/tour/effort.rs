//! Effort counted in steps, and seeded randomness, so that every replica finds the same tour.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{error::Error, resources::Budget, text::Sentence};

/// The steps of a whole search on a small board: roughly five seconds' worth.
pub(super) const LEAST_EFFORT: u64 = 1_000_000_000;

/// Why a search has no tour to show.
#[derive(Debug)]
pub(super) enum Stop {
    /// There is none, for this reason.
    Proved(Sentence),
    GaveUp,
    /// A method that tries only once has failed, as this says.
    Stuck(String),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Attempt<T> = Result<T, Stop>;

/// The steps that a search has left, which its methods take in turns.
pub(super) struct Effort<'a> {
    left: u64,
    /// How many steps a turn lasts without progress.
    patience: u64,
    left_in_turn: u64,
    /// How far from a tour the method was when it last made progress.
    gap: usize,
    pub(super) budget: &'a Budget,
    /// One stream for all turns, so that no turn repeats another.
    random: Xoshiro256PlusPlus,
    /// With seed 0, each method makes its choices in the order that suits it best.
    pub(super) seed: u64,
}

impl<'a> Effort<'a> {
    /// All in one turn, unless others are begun.
    pub(super) fn new(steps: u64, budget: &'a Budget) -> Self {
        Self::seeded(steps, 0, budget)
    }

    pub(super) fn seeded(steps: u64, seed: u64, budget: &'a Budget) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            left: steps,
            patience: steps,
            left_in_turn: steps,
            gap: usize::MAX,
            budget,
            random,
            seed,
        }
    }

    pub(super) fn begin_turn(&mut self, patience: u64) {
        self.patience = patience;
        self.left_in_turn = patience;
        self.gap = usize::MAX;
    }

    /// A method that has closed a quarter of its gap to a tour keeps its turn.
    pub(super) fn note_gap(&mut self, gap: usize) {
        if gap <= self.gap - self.gap.div_ceil(4) && gap < self.gap {
            self.gap = gap;
            self.left_in_turn = self.patience;
        }
    }

    pub(super) fn left_in_turn(&self) -> u64 {
        self.left_in_turn
    }

    pub(super) fn is_used_up(&self) -> bool {
        self.left == 0
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Attempt<()> {
        self.left_in_turn = self.left_in_turn.checked_sub(steps as u64).ok_or(Stop::GaveUp)?;
        self.spend_on_sure_work(steps)
    }

    /// For work that ends soon by itself, and so does not use up the turn.
    #[inline]
    pub(super) fn spend_on_sure_work(&mut self, steps: usize) -> Attempt<()> {
        self.left = self.left.saturating_sub(steps as u64);
        self.budget.spend(steps)?;
        if self.is_used_up() { Err(Stop::GaveUp) } else { Ok(()) }
    }

    /// Equally good `choices`, from one that the seed picks and round to the one before it.
    #[inline]
    pub(super) fn vary<'c>(&mut self, choices: &'c [u32]) -> impl Iterator<Item = u32> + use<'c> {
        let (before, after) =
            choices.split_at(if self.seed == 0 { 0 } else { self.below(choices.len()) });
        after.iter().chain(before).copied()
    }

    /// A random number below `bound`, the same on 32-bit and 64-bit machines.
    #[inline]
    pub(super) fn below(&mut self, bound: usize) -> usize {
        ((u64::from(rand::Rng::next_u32(&mut self.random)) * bound as u64) >> 32) as usize
    }
}
