//! Adds up the counts of equal pairings, one group of states at a time.
//!
//! A state is its pairing and then its count, lowest word first.

use super::pairing::{Pairing, Relink};
use crate::model::NONE;

pub(super) struct Merger {
    /// Words in a state. The caller leaves room for the sums.
    width: usize,
    states: Vec<u64>,
    /// Where each state begins, by open addressing. A library's table would take as long to clear for
    /// a small group as for the largest so far.
    table: Vec<u32>,
}

impl Merger {
    pub(super) fn new(width: usize) -> Self {
        Self { width, states: Vec::new(), table: Vec::new() }
    }

    /// For states of so many words in all. Each has two words at least, and up to four places in the
    /// table; and both vectors may be half full.
    pub(super) fn bytes(words: usize) -> usize {
        2 * words * (2 * size_of::<u32>() + size_of::<u64>())
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn states(&self) -> &[u64] {
        &self.states
    }

    /// For up to `most` states.
    pub(super) fn begin(&mut self, most: usize) {
        self.states.clear();
        self.table.clear();
        self.table.resize((2 * most).next_power_of_two(), NONE);
    }

    /// Adds `states` of so many words, each changed by the `relinks` in turn.
    pub(super) fn add_all(&mut self, states: &[u64], width: usize, relinks: &[Relink]) {
        for state in states.chunks_exact(width) {
            if let Some(pairing) =
                relinks.iter().try_fold(state[0], |pairing, relink| relink.apply(pairing))
            {
                self.add(pairing, &state[1..]);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, pairing: Pairing, count: &[u64]) {
        let mixed = pairing.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut place = (mixed >> (64 - self.table.len().trailing_zeros())) as usize;
        while self.table[place] != NONE && self.states[self.table[place] as usize] != pairing {
            place = (place + 1) & (self.table.len() - 1);
        }
        if self.table[place] == NONE {
            self.table[place] = self.states.len() as u32;
            self.states.push(pairing);
            // Word by word, as a call to copy one or two would take longer.
            (0..self.width - 1)
                .for_each(|word| self.states.push(count.get(word).copied().unwrap_or(0)));
            return;
        }
        let sum = &mut self.states[self.table[place] as usize + 1..][..count.len()];
        let mut carry = 0;
        for (sum, &word) in sum.iter_mut().zip(count) {
            let wide = u128::from(*sum) + u128::from(word) + carry;
            *sum = wide as u64;
            carry = wide >> 64;
        }
        if carry > 0 {
            self.states[self.table[place] as usize + 1 + count.len()] += 1;
        }
    }
}
