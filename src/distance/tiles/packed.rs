//! Distances stored by tile: a base for each, and only as many bits a square as its range needs.

use std::{array::from_fn, ops::Range};

use fearless_simd::{Level, dispatch, prelude::*, u16x16, u32x16, u64x4};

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
        self.begin_reading(index).all_at_once()
    }

    #[inline(always)]
    pub(crate) fn begin_reading(&self, index: usize) -> Reading<'_> {
        let (place, sum) = self.layout.locate(index);
        Reading::new(self, place, sum)
    }

    /// Appends the distances of a range of squares in board order, each in the form that `write` gives.
    pub(crate) fn read<T: Copy>(
        &self,
        range: Range<usize>,
        write: impl Fn(i32) -> T,
        distances: &mut Vec<T>,
    ) {
        dispatch!(Level::new(), simd => self.read_lines(simd, range, write, distances));
    }

    #[inline(always)]
    fn read_lines<S: Simd, T: Copy>(
        &self,
        simd: S,
        range: Range<usize>,
        write: impl Fn(i32) -> T,
        distances: &mut Vec<T>,
    ) {
        let (line_len, is_narrow) = (self.layout.line_len(), size_of::<T>() <= 2);
        let mut at = range.start;
        while at < range.end {
            let (mut place, sum) = self.layout.locate(at);
            let end = range.end.min((at / line_len + 1) * line_len);
            let sum = sum.wrapping_sub(place.column as u32) ^ self.start_sum;
            let colours =
                u16x16::from_fn(simd, |column| ((sum ^ column as u32) & self.shift) as u16);
            while at < end {
                let count = (TILE - place.column).min(end - at);
                // A whole row is stored straight from its register.
                if count == TILE {
                    distances.extend(self.row(simd, place, colours, is_narrow).map(&write));
                } else {
                    let row = self.row(simd, place, colours, is_narrow);
                    distances
                        .extend(row[place.column..][..count].iter().map(|&moves| write(moves)));
                }
                at += count;
                place = Place { tile: place.tile + 1, column: 0, ..place };
            }
        }
    }

    /// The distances along the row of a tile that has `place`. `colours` are their last digits. If the row
    /// `is_narrow`, only the low 16 bits of each are wanted.
    #[inline(always)]
    fn row<S: Simd>(
        &self,
        simd: S,
        place: Place,
        colours: u16x16<S>,
        is_narrow: bool,
    ) -> [i32; TILE] {
        let head = self.heads[place.tile - self.layout.margin];
        let planes = &self.planes[head.first()..];
        let digit = |digit: usize| u16x16::load_array(simd, planes[digit]) >> place.row as u32 & 1;
        let widen = |narrow: u16x16<S>| {
            let (left, right) = narrow.widen();
            left.combine(right)
        };
        let low = digit(0) | digit(1) << 1 | digit(2) << 2 | digit(3) << 3;
        if is_narrow && head.digits() <= LOW_DIGITS {
            let numbers = low & !(u16::MAX << head.digits());
            let moves = (numbers + head.base.wrapping_sub(1) as u16) << self.shift | colours;
            let moves = numbers.simd_eq(0).select(u16x16::splat(simd, u16::MAX), moves);
            return moves.to_array().map(|moves| (moves as i16).into());
        }
        let mut numbers = widen(low) & !(u32::MAX << head.digits());
        for high in LOW_DIGITS..head.digits() {
            numbers |= widen(digit(high)) << high as u32;
        }
        let moves = (numbers + head.base.wrapping_sub(1)) << self.shift | widen(colours);
        let moves = numbers.simd_eq(0).select(u32x16::splat(simd, u32::MAX), moves);
        moves.to_array().map(|moves| moves as i32)
    }
}

/// Counts the squares at each distance without unpacking them, by the population of their bit planes.
impl PackedArray {
    pub(crate) fn tiles(&self) -> usize {
        self.heads.len()
    }

    /// No distance in these tiles is greater.
    pub(crate) fn bound(&self, tiles: Range<usize>) -> usize {
        let bound = |head: &Head| (head.base as usize + (1 << head.digits())) << self.shift;
        self.heads[tiles].iter().filter(|head| head.digits() > 0).map(bound).max().unwrap_or(0)
    }

    /// Adds the squares of some tiles to `counts`, which has room for their [`Self::bound`].
    pub(crate) fn tally(&self, tiles: Range<usize>, counts: &mut [u32]) {
        dispatch!(Level::new(), simd => for tile in tiles {
            self.tally_tile(simd, tile, counts);
        });
    }

    #[inline(always)]
    fn tally_tile<S: Simd>(&self, simd: S, tile: usize, counts: &mut [u32]) {
        let words = |plane: &Tile| -> [u64; 4] {
            u16x16::load_array(simd, *plane).bitcast::<u64x4<S>>().to_array()
        };
        let population = |bits: [u64; 4]| bits.iter().map(|word| word.count_ones()).sum::<u32>();
        let head = self.heads[tile];
        let planes = &self.planes[head.first()..][..head.digits()];
        // Squares of the other colour than the start's have odd distances.
        let odd_rows = |sum: u32| 0xaaaa ^ (((sum ^ self.start_sum) & 1) as u16).wrapping_neg();
        let odd = words(&self.layout.column_sums(tile).map(odd_rows));
        let mut left = planes.iter().map(words).fold([0; 4], |a, b| from_fn(|at| a[at] | b[at]));
        // Each round counts the squares that have the same number as the first of those left.
        for word in 0..4 {
            while left[word] != 0 {
                let bit = left[word].trailing_zeros();
                let (mut alike, mut number) = (left, 0);
                for plane in planes.iter().rev().map(words) {
                    let digit = plane[word] >> bit & 1;
                    alike = from_fn(|at| alike[at] & (plane[at] ^ digit.wrapping_sub(1)));
                    number = 2 * number + digit as usize;
                }
                left = from_fn(|at| left[at] ^ alike[at]);
                let even = (head.base as usize + number - 1) << self.shift;
                let odd = population(from_fn(|at| alike[at] & odd[at]));
                counts[even] += population(alike) - odd;
                counts[even + self.shift as usize] += odd;
            }
        }
    }
}

/// The reading of one square, in steps. Each fetch may wait for memory, so it pays to take many
/// readings through one step before the next.
pub(crate) struct Reading<'a> {
    array: &'a PackedArray,
    place: Place,
    /// Of the square's coordinates. Only its last digit matters.
    sum: u32,
    head: Head,
    /// Those past the tile's own planes are read and masked off, which spares a branch.
    words: [u16; LOW_DIGITS],
}

impl<'a> Reading<'a> {
    #[inline(always)]
    fn new(array: &'a PackedArray, place: Place, sum: u32) -> Self {
        Self { array, place, sum, head: Head::default(), words: [0; LOW_DIGITS] }
    }

    #[inline(always)]
    pub(crate) fn fetch_head(&mut self) {
        self.head = self.array.heads[self.place.tile - self.array.layout.margin];
    }

    #[inline(always)]
    pub(crate) fn fetch_words(&mut self) {
        let planes = &self.array.planes[self.head.first()..][..LOW_DIGITS];
        self.words = from_fn(|digit| planes[digit][self.place.column % TILE]);
    }

    /// The distance, or -1.
    #[inline(always)]
    pub(crate) fn finish(&self) -> i32 {
        let Self { array, place, sum, head, words } = *self;
        let with_digit = |number: u32, word: u16| number << 1 | u32::from(word) >> place.row & 1;
        let mut number = words.into_iter().rfold(0, with_digit) & !(u32::MAX << head.digits());
        if head.digits() > LOW_DIGITS {
            let planes = &array.planes[head.first()..][..head.digits()];
            number = planes.iter().map(|plane| plane[place.column]).rfold(0, with_digit);
        }
        let shifted = head.base.wrapping_add(number).wrapping_sub(1);
        let moves = shifted << array.shift | (sum ^ array.start_sum) & array.shift;
        (moves | u32::from(number == 0).wrapping_neg()) as i32
    }

    #[inline(always)]
    fn all_at_once(mut self) -> i32 {
        self.fetch_head();
        self.fetch_words();
        self.finish()
    }
}

/// With each counted from 0.
pub(super) fn coordinate_sum(square: &[i64]) -> u32 {
    square.iter().map(|&at| at as u32 - 1).sum()
}
