//! Counts the pairs of states, one from each half of a sweep, that make a single circuit.
//!
//! Many states of the second half share a path. Adding that to all states of the first makes many of
//! those equal, so both lists shrink. Short lists are tried pair by pair.
//!
//! Going along a path of one half and then one of the other permutes the ends. Three rounds of squaring
//! that permutation show which of up to eight paths each end's circuit has. Each is a shuffle of 16
//! bytes, so a vector tests four pairs at once.

use fearless_simd::{Level, dispatch, prelude::*, u8x16, u8x64, u64x8};
use num_bigint::BigUint;

use super::{
    merger::Merger,
    pairing::{Degrees, Pairing, Relink, mate},
};
use crate::{error::Result, resources::Budget};

/// Pairings in a vector.
const ABREAST: usize = 4;
/// The second list is split while it has more states than so many for each end.
const SHORT_LIST: usize = 64;

/// The circuits that have been counted.
pub(super) struct Join {
    /// Words in a state of either half, with room in its count for the sum of them all.
    width: usize,
    merger: Merger,
    /// Lowest word first.
    total: Vec<u64>,
    pub(super) spent: u64,
}

impl Join {
    pub(super) fn new(width: usize) -> Self {
        Self { width, merger: Merger::new(width), total: vec![0; 2 * width + 1], spent: 0 }
    }

    /// At most, for lists of so many words in all. They are no longer at any of six more depths, and
    /// the last second one has 16 bytes for each word.
    pub(super) fn bytes(words: usize) -> usize {
        (6 * 8 + 16) * words + Merger::bytes(words)
    }

    /// Takes the count so far.
    pub(super) fn take(&mut self) -> BigUint {
        let words = self.total.iter_mut().map(std::mem::take);
        BigUint::new(words.flat_map(|word| [word as u32, (word >> 32) as u32]).collect())
    }

    /// Adds the circuits of two lists of states, which rank so many `ends` alike.
    pub(super) fn add(
        &mut self,
        [first, second]: [&[u64]; 2],
        ends: u8,
        budget: &Budget,
    ) -> Result<()> {
        let width = self.width;
        if first.is_empty() || second.is_empty() {
            return Ok(());
        }
        if second.len() <= SHORT_LIST * usize::from(ends) * width {
            let steps = first.len() / width * (8 + second.len() / 16);
            self.spent += steps as u64;
            dispatch!(Level::new(), simd => self.add_pairs(simd, [first, second], ends.into()));
            return budget.spend(steps);
        }
        let last = ends - 1;
        for other in 0..last {
            let path = Relink::new(Degrees { ends: (1 << ends) - 1, full: 0 }, [other, last]);
            let mut sharing = Vec::new();
            for state in second.chunks_exact(width).filter(|state| mate(state[0], last) == other) {
                sharing.push(path.remove(state[0]));
                sharing.extend_from_slice(&state[1..]);
            }
            if !sharing.is_empty() {
                self.spent += 2 * first.len() as u64;
                budget.spend(2 * first.len())?;
                self.merger.begin(first.len() / width);
                self.merger.add_all(first, width, std::slice::from_ref(&path));
                let merged = self.merger.states().to_vec();
                self.add([&merged, &sharing], ends - 2, budget)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add_pairs<S: Simd>(&mut self, simd: S, [first, second]: [&[u64]; 2], ends: usize) {
        let theirs = second.chunks_exact(self.width);
        let mut mates = vec![[0; 16 * ABREAST]; theirs.len().div_ceil(ABREAST)];
        for (lanes, state) in mates.as_flattened_mut().chunks_exact_mut(16).zip(theirs.clone()) {
            // Spare lanes copy the first, so that all sixteen come to agree.
            lanes.fill(mate(state[0], 0));
            lanes[..ends].copy_from_slice(&unpacked(state[0])[..ends]);
        }
        // One word of each count, in halves that can be added without a carry.
        let mut counts = vec![[0; 2 * ABREAST]; mates.len()];
        for word in (1..self.width).filter(|&word| theirs.clone().any(|state| state[word] != 0)) {
            for (halves, state) in counts.as_flattened_mut().chunks_exact_mut(2).zip(theirs.clone())
            {
                halves.copy_from_slice(&[state[word] & 0xffff_ffff, state[word] >> 32]);
            }
            for state in first.chunks_exact(self.width) {
                let sum = sum_of_circuits(simd, state[0], ends, &mates, &counts);
                for (place, &factor) in state[1..].iter().enumerate() {
                    let total = &mut self.total[place + word - 1..];
                    add_to(total, u128::from(factor) * u128::from(sum as u64));
                    add_to(&mut total[1..], u128::from(factor) * (sum >> 64));
                }
            }
        }
    }
}

/// For a product of two words, which has room for one more.
#[inline(always)]
fn add_to(total: &mut [u64], mut product: u128) {
    let mut place = 0;
    while product != 0 {
        product += u128::from(total[place]);
        total[place] = product as u64;
        product >>= 64;
        place += 1;
    }
}

#[inline(always)]
fn unpacked(pairing: Pairing) -> [u8; 16] {
    std::array::from_fn(|rank| mate(pairing, rank as u8))
}

/// The sum of the `counts` of those `others` that make one circuit with `own`.
#[inline(always)]
fn sum_of_circuits<S: Simd>(
    simd: S,
    own: Pairing,
    ends: usize,
    others: &[[u8; 64]],
    counts: &[[u64; 8]],
) -> u128 {
    let mates = unpacked(own);
    // For each end, a bit for its path. Spare lanes copy the first.
    let mut bits = [1; 16];
    let mut all_bits = 0_u8;
    let mut unmarked = (1_u32 << ends) - 1;
    for _ in 0..ends / 2 {
        let path =
            [unmarked.trailing_zeros() as u8 % 16, mates[unmarked.trailing_zeros() as usize % 16]];
        for end in path {
            bits[usize::from(end)] = all_bits + 1;
            unmarked ^= 1 << end;
        }
        all_bits = 2 * all_bits + 1;
    }
    let mates = u8x64::block_splat(u8x16::from_slice(simd, &mates));
    let bits = u8x64::block_splat(u8x16::from_slice(simd, &bits));
    let mut sums = u64x8::splat(simd, 0);
    for (others, counts) in others.iter().zip(counts) {
        let mut onward = mates.swizzle_dyn_within_blocks(u8x64::from_slice(simd, others));
        let mut met = bits | bits.swizzle_dyn_within_blocks(onward);
        for _ in 0..2 {
            onward = onward.swizzle_dyn_within_blocks(onward);
            met |= met.swizzle_dyn_within_blocks(onward);
        }
        let counts: u8x64<S> = u64x8::from_slice(simd, counts).bitcast();
        let kept = met.simd_eq(all_bits).select(counts, u8x64::splat(simd, 0));
        sums += kept.bitcast::<u64x8<S>>();
    }
    let sums = sums.to_array();
    let [low, high] =
        [0, 1].map(|half| sums[half] + sums[half + 2] + sums[half + 4] + sums[half + 6]);
    u128::from(low) + (u128::from(high) << 32)
}
