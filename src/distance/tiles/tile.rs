//! What the kernel works on: tiles, and moves between their words.

pub(super) const TILE: usize = 16;
/// A word for each column, with a bit for each row.
pub(super) type Tile = [u16; TILE];

/// The moves that go `rows` rows up or down, as offsets between words.
#[derive(Clone, Copy)]
pub(super) struct Hop<Offsets> {
    pub(super) rows: u32,
    pub(super) offsets: Offsets,
}
