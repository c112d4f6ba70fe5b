//! The moves of any piece, made by every square of a tile at once: each as a shift of its own.

use std::collections::BTreeMap;

use fearless_simd::{prelude::*, u16x16};

use super::{
    layout::Layout,
    tile::{TILE, Tile},
};
use crate::model::{Graph, Offset, Step};

#[derive(Debug)]
pub(super) struct Shifts(Vec<Gate>);

/// The moves that pass over the same squares, seen from where they land. The horse has four gates.
#[derive(Debug)]
struct Gate {
    over: Vec<Shift>,
    moves: Vec<Shift>,
}

/// Brings to each square of a tile the bit of the square at some offset from it.
#[derive(Clone, Copy, Debug)]
struct Shift {
    /// From the tile to the words that have its first rows' bits, and to those that have the rest.
    words: [isize; 2],
    /// By how many rows the first of them are too low.
    rows: u32,
}

impl Shifts {
    /// The most that a move, or a square that it passes over, takes here.
    pub(super) const BYTES_EACH: usize = 2 * size_of::<Shift>() + size_of::<Gate>();

    pub(super) fn new(graph: &Graph, layout: &Layout) -> Self {
        let mut gates = BTreeMap::<Vec<Offset>, Vec<Shift>>::new();
        for step in graph.moves() {
            let unblockable = step.ways.is_empty().then_some(&[][..]);
            for way in step.ways.iter().map(Vec::as_slice).chain(unblockable) {
                let over = way.iter().map(|over| over.minus(&step.offset)).collect();
                gates.entry(over).or_default().push(Shift::new(&step.offset.times(-1), layout));
            }
        }
        let gate = |(over, moves): (Vec<Offset>, _)| Gate {
            over: over.iter().map(|over| Shift::new(over, layout)).collect(),
            moves,
        };
        Self(gates.into_iter().map(gate).collect())
    }

    /// The squares of `tile` that are one move from any in `from`, over `passable` ones.
    #[inline(always)]
    pub(super) fn pull<S: Simd>(
        &self,
        simd: S,
        from: &[Tile],
        passable: &[Tile],
        tile: usize,
    ) -> u16x16<S> {
        let mut reached = u16x16::splat(simd, 0);
        for Gate { over, moves } in &self.0 {
            let mut through = u16x16::splat(simd, 0);
            for shift in moves {
                through |= shift.of(simd, from.as_flattened(), tile);
            }
            for shift in over {
                through &= shift.of(simd, passable.as_flattened(), tile);
            }
            reached |= through;
        }
        reached
    }
}

impl Shift {
    fn new(offset: &Offset, layout: &Layout) -> Self {
        let (strip, rows) = (layout.strip_words as isize, layout.row_offset(offset));
        let first = rows.div_euclid(TILE as i64) as isize * strip + layout.word_offset(offset);
        Self { words: [first, first + strip], rows: rows.rem_euclid(TILE as i64) as u32 }
    }

    #[inline(always)]
    fn of<S: Simd>(self, simd: S, words: &[u16], tile: usize) -> u16x16<S> {
        let [first, second] = self.words.map(|offset| (tile * TILE).wrapping_add_signed(offset));
        // These let the compiler drop the slices' four comparisons.
        assert!(first < second && second < words.len().saturating_sub(TILE));
        let [first, second] = [&words[first..first + TILE], &words[second..second + TILE]];
        // In two steps, as a shift by 16 is not defined.
        u16x16::from_slice(simd, first) >> self.rows
            | u16x16::from_slice(simd, second) << 1 << (TILE as u32 - 1 - self.rows)
    }
}

/// Two moves that go as many rows, and so share a shift. They may be the same, and go under 16 columns.
///
/// A search by a fixed number of these keeps them all in registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Twin {
    /// From the tile's strip to the one that has its first rows' bits.
    strips: isize,
    /// Where each move's bits begin, in a window of three tiles.
    columns: [usize; 2],
    rows: u32,
}

impl Twin {
    /// `None` unless so many can make all the moves. Spare ones are repeats.
    pub(super) fn all<const N: usize>(graph: &Graph, layout: &Layout) -> Option<[Self; N]> {
        let column = |step: &Step| {
            let words = layout.word_offset(&step.offset);
            (words.unsigned_abs() < TILE).then(|| TILE.wrapping_add_signed(-words))
        };
        let twin = |moves: &[Step]| {
            let up = -layout.row_offset(&moves[0].offset);
            Some(Self {
                strips: up.div_euclid(TILE as i64) as isize,
                columns: [column(&moves[0])?, column(&moves[moves.len() - 1])?],
                rows: up.rem_euclid(TILE as i64) as u32,
            })
        };
        let rows = |step: &Step| layout.row_offset(&step.offset);
        let by_rows = graph.moves().chunk_by(|one, other| rows(one) == rows(other));
        let twins: Vec<_> =
            by_rows.flat_map(|moves| moves.chunks(2)).map(twin).collect::<Option<_>>()?;
        let suit = (1..=N).contains(&twins.len()) && !graph.is_blockable();
        suit.then(|| std::array::from_fn(|number| twins[number % twins.len()]))
    }

    #[inline(always)]
    pub(super) fn of<S: Simd>(
        self,
        simd: S,
        from: &[Tile],
        tile: usize,
        strip: usize,
    ) -> u16x16<S> {
        let first = (tile - 1).wrapping_add_signed(self.strips * strip as isize);
        let [first, second] =
            [from[first..][..3].as_flattened(), from[first + strip..][..3].as_flattened()];
        // The remainders change nothing, but let the compiler drop its checks of the windows.
        let [left, right] = [self.columns[0] % (2 * TILE), self.columns[1] % (2 * TILE)];
        let first = u16x16::from_slice(simd, &first[left..][..TILE])
            | u16x16::from_slice(simd, &first[right..][..TILE]);
        let second = u16x16::from_slice(simd, &second[left..][..TILE])
            | u16x16::from_slice(simd, &second[right..][..TILE]);
        // A product, as a shift by 16 is not defined.
        (first >> self.rows) | (second * ((1_u32 << TILE) >> self.rows) as u16)
    }
}
