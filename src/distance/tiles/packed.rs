//! Distances stored by tile: a base for each, and only as many bits a square as its range needs.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::{
    layout::Layout,
    tile::{Place, TILE, Tile},
};

/// A square is read from so many bit planes at once, which is all that most tiles have.
pub(super) const LOW_DIGITS: usize = 4;

/// A square's number is 0 if it can't be reached, and otherwise counts from 1 at its tile's base.
#[derive(Debug)]
pub(crate) struct PackedArray {
    pub(super) layout: Layout,
    /// For the tiles between the margins.
    pub(super) heads: Vec<Head>,
    /// For each tile, one for each binary digit of its numbers. [`LOW_DIGITS`] more end the list.
    pub(super) planes: Vec<Tile>,
    /// 1 where every move changes colour, and so the colour gives a distance's last digit.
    pub(super) shift: u32,
    /// The sum of the start's coordinates, counted from 0.
    pub(super) start_sum: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Head {
    /// The least distance in the tile, shifted.
    base: u32,
    /// The first plane, then 5 bits that say how many there are.
    planes: u32,
}

impl Head {
    /// A board has at most 3.2 million tiles of 27 digits, so `first` fits in 27 bits.
    pub(super) fn new(base: u32, first: usize, digits: usize) -> Self {
        Self { base, planes: (first << 5 | digits) as u32 }
    }

    #[inline(always)]
    fn first(self) -> usize {
        self.planes as usize >> 5
    }

    #[inline(always)]
    fn digits(self) -> usize {
        self.planes as usize % 32
    }
}

impl PackedArray {
    pub(super) fn bytes_for(heads: usize, planes: usize) -> usize {
        size_of::<Self>() + heads * size_of::<Head>() + planes * size_of::<Tile>()
    }

    /// What the array of a board without long detours takes, at most.
    pub(crate) fn likely_bytes(layout: &Layout) -> usize {
        Self::bytes_for(layout.inner_tiles(), (layout.inner_tiles() + 1) * LOW_DIGITS)
    }

    pub(crate) fn bytes(&self) -> usize {
        Self::bytes_for(self.heads.len(), self.planes.len())
    }

    pub(crate) fn len(&self) -> usize {
        self.layout.squares()
    }

    /// The distance of the square at `index` in board order, or -1.
    #[inline]
    pub(crate) fn signed(&self, index: usize) -> i32 {
        let (place, sum) = self.layout.locate(index);
        self.signed_at(place, sum)
    }

    /// For a square on the board.
    pub(crate) fn moves_to(&self, square: &[i64]) -> Option<u64> {
        self.signed_at(self.layout.place(square), coordinate_sum(square)).try_into().ok()
    }

    #[inline(always)]
    fn signed_at(&self, place: Place, sum: u32) -> i32 {
        let head = self.heads[place.tile - self.layout.margin];
        let planes = &self.planes[head.first()..];
        // Planes past the tile's own are read and masked off, which spares a branch.
        let mut number = number_at(place, &planes[..LOW_DIGITS]) & !(u32::MAX << head.digits());
        if head.digits() > LOW_DIGITS {
            number = number_at(place, &planes[..head.digits()]);
        }
        self.distance(head, number, sum)
    }

    /// Appends the distances of a range of squares in board order.
    pub(crate) fn read(&self, range: Range<usize>, distances: &mut Vec<i32>) {
        dispatch!(Level::new(), _simd => self.read_lines(range, distances));
    }

    #[inline(always)]
    fn read_lines(&self, range: Range<usize>, distances: &mut Vec<i32>) {
        let line_len = self.layout.line_len();
        let mut at = range.start;
        while at < range.end {
            let (mut place, mut sum) = self.layout.locate(at);
            let end = range.end.min((at / line_len + 1) * line_len);
            sum = sum.wrapping_sub(place.column as u32);
            while at < end {
                let head = self.heads[place.tile - self.layout.margin];
                let mut numbers = [0_u32; TILE];
                for plane in self.planes[head.first()..][..head.digits()].iter().rev() {
                    for (number, &word) in numbers.iter_mut().zip(plane) {
                        *number = *number << 1 | u32::from(word) >> place.row & 1;
                    }
                }
                let row: [i32; TILE] = std::array::from_fn(|column| {
                    self.distance(head, numbers[column], sum ^ column as u32)
                });
                let count = (TILE - place.column).min(end - at);
                // A whole row is copied without a call.
                match count {
                    TILE => distances.extend_from_slice(&row),
                    _ => distances.extend(row.iter().skip(place.column).take(count)),
                }
                at += count;
                place = Place { tile: place.tile + 1, column: 0, ..place };
            }
        }
    }

    /// Only the last digit of `sum` matters.
    #[inline(always)]
    fn distance(&self, head: Head, number: u32, sum: u32) -> i32 {
        let shifted = (head.base + number).wrapping_sub(1);
        let moves = shifted << self.shift | (sum ^ self.start_sum) & self.shift;
        if number == 0 { -1 } else { moves as i32 }
    }
}

/// With each counted from 0.
pub(super) fn coordinate_sum(square: &[i64]) -> u32 {
    square.iter().map(|&at| at as u32 - 1).sum()
}

#[inline(always)]
fn number_at(place: Place, planes: &[Tile]) -> u32 {
    planes.iter().rev().fold(0, |number, plane| number << 1 | place.bit_of(plane))
}
