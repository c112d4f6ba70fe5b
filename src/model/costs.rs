//! What it costs to land on each square of a board.

/// One byte a square, in board order.
#[derive(Debug)]
pub(crate) struct Costs {
    pub(crate) by_square: Vec<u8>,
    pub(super) least: u8,
    pub(super) most: u8,
}

impl Costs {
    pub(super) fn new(mut by_square: Vec<u8>) -> Self {
        // It is charged by its length.
        by_square.shrink_to_fit();
        let least = by_square.iter().copied().fold(u8::MAX, u8::min);
        let most = by_square.iter().copied().fold(0, u8::max);
        Self { by_square, least, most }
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
