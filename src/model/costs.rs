//! What it costs to land on each square of a board.

/// One byte a square, in board order.
#[derive(Debug)]
pub(crate) struct Costs {
    pub(crate) by_square: Vec<u8>,
    pub(crate) least: u8,
    pub(crate) most: u8,
}

impl Costs {
    pub(super) fn new(by_square: Vec<u8>) -> Self {
        let least = by_square.iter().copied().fold(u8::MAX, u8::min);
        let most = by_square.iter().copied().fold(0, u8::max);
        Self { by_square, least, most }
    }
}
