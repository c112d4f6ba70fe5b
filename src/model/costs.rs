//! What it costs to land on each square of a board.

use super::square_set::SquareSet;

/// The most squares that count as a few, on a map or in a list of changes.
pub(super) const FEW: usize = 256;

/// One byte a square: in board order, or for each of some listed squares.
#[derive(Debug)]
pub(crate) struct Costs {
    pub(crate) by_square: Vec<u8>,
    pub(super) least: u8,
    pub(super) most: u8,
    /// Set where all but a few cost the same: that cost, and the places of the others.
    pub(super) usual: Option<(u8, Vec<usize>)>,
    pub(crate) digest: [u8; 32],
}

impl Costs {
    pub(super) fn new(mut by_square: Vec<u8>) -> Self {
        // It is charged by its length.
        by_square.shrink_to_fit();
        let least = by_square.iter().copied().fold(u8::MAX, u8::min);
        let most = by_square.iter().copied().fold(0, u8::max);
        let usual = if least == most { Some((least, Vec::new())) } else { usual(&by_square) };
        Self { digest: blake3::hash(&by_square).into(), by_square, least, most, usual }
    }

    pub(super) fn bytes(&self) -> usize {
        let odd = self.usual.as_ref().map_or(0, |(_, odd)| odd.capacity() * size_of::<usize>());
        size_of::<Self>() + self.by_square.len() + odd
    }
}

fn usual(costs: &[u8]) -> Option<(u8, Vec<usize>)> {
    // A cost that most of these have is their median.
    let mut first = costs[..costs.len().min(2 * FEW + 1)].to_vec();
    first.sort_unstable();
    let usual = *first.get(first.len() / 2)?;
    // Whole chunks are compared in vectors.
    let is_mixed = |chunk: &[u8]| chunk.iter().fold(0, |bits, cost| bits | (cost ^ usual)) != 0;
    let mixed = costs.chunks(256).zip((0..).step_by(256)).filter(|(chunk, _)| is_mixed(chunk));
    let places = mixed.flat_map(|(chunk, first)| first..first + chunk.len());
    let odd: Vec<_> = places.filter(|&at| costs[at] != usual).take(FEW + 1).collect();
    (odd.len() <= FEW).then_some((usual, odd))
}

/// Squares that cost something else than their map says.
#[derive(Debug)]
pub(crate) struct CostChanges {
    pub(crate) squares: SquareSet,
    pub(crate) costs: Costs,
    /// Of the squares and their costs together.
    pub(crate) digest: [u8; 32],
}

impl CostChanges {
    /// Of two changes to one square, the last holds.
    pub(super) fn new(dimensions: usize, mut changes: Vec<(&[i64], u8)>) -> Self {
        changes.reverse();
        changes.sort_by_key(|&(square, _)| square);
        changes.dedup_by_key(|&mut (square, _)| square);
        let mut squares = SquareSet::with_capacity(dimensions, changes.len());
        changes.iter().for_each(|(square, _)| _ = squares.insert(square));
        let costs = Costs::new(changes.iter().map(|&(_, cost)| cost).collect());
        let bytes: Vec<_> = squares.coordinates().iter().flat_map(|at| at.to_le_bytes()).collect();
        let digest =
            blake3::Hasher::new().update(&bytes).update(&costs.by_square).finalize().into();
        Self { squares, costs, digest }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_hold_no_more_memory_than_they_are_charged() {
        let mut bytes = vec![2; 1 << 20];
        bytes.truncate(64);
        assert_eq!(Costs::new(bytes).by_square.capacity(), 64);
    }
}
