//! One bit a square, laid out as the contract's `blocked_mask` is.

/// Bits in board order, lowest bit of each byte first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bits(Vec<u8>);

impl Bits {
    pub(crate) fn zeros(count: usize) -> Self {
        Self(vec![0; count.div_ceil(8)])
    }

    /// The first `count` bits of `bytes`, which must have no whole byte to spare.
    pub(crate) fn from_bytes(mut bytes: Vec<u8>, count: usize) -> Self {
        if let (Some(last), used @ 1..) = (bytes.last_mut(), count % 8) {
            *last &= (1 << used) - 1;
        }
        // It is charged by its length.
        bytes.shrink_to_fit();
        Self(bytes)
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn as_bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> bool {
        self.0[index / 8] & (1 << (index % 8)) != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize) {
        self.0[index / 8] |= 1 << (index % 8);
    }

    pub(crate) fn flip(&mut self, index: usize) {
        self.0[index / 8] ^= 1 << (index % 8);
    }

    pub(super) fn clear(&mut self, index: usize) {
        self.0[index / 8] &= !(1 << (index % 8));
    }

    /// The 64 bits from `index` on. Those past the end are zero.
    #[inline(always)]
    pub(crate) fn word_from(&self, index: usize) -> u64 {
        let rest = self.0.get(index / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&bytes) => u128::from_le_bytes(bytes),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte)),
        };
        (word >> (index % 8)) as u64
    }

    pub(crate) fn count_ones(&self) -> u64 {
        count_ones(&self.0)
    }

    pub(crate) fn ones(&self) -> impl Iterator<Item = usize> {
        // A sparse mask is mostly passed over in long runs.
        let runs = self
            .0
            .chunks(64)
            .enumerate()
            .filter(|(_, run)| run.iter().fold(0, |any, byte| any | byte) != 0);
        let bytes = runs.flat_map(|(at, run)| (64 * at..).zip(run)).filter(|(_, byte)| **byte != 0);
        bytes.flat_map(|(at, byte)| {
            (0..8).filter(move |bit| byte >> bit & 1 == 1).map(move |bit| 8 * at + bit)
        })
    }
}

pub(super) fn count_ones(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words = words.iter().map(|&word| u64::from_le_bytes(word).count_ones());
    words.chain(rest.iter().map(|byte| byte.count_ones())).map(u64::from).sum()
}
