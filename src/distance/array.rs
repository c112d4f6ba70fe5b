//! Distances from one square to all others, stored as narrowly as they allow.

use std::ops::{Add, BitAnd, Range};

use super::tiles::PackedArray;

/// One square's distance plus one. Zero marks the unreachable, so fresh memory needs no filling.
pub(crate) trait Cell:
    Copy + Default + Ord + Into<u32> + Add<Output = Self> + BitAnd<Output = Self>
{
    const MAX: u32;

    /// Keeps the low bits.
    fn narrow(value: u32) -> Self;

    fn into_array(cells: Vec<Self>) -> DistanceArray;
}

macro_rules! cell {
    ($cell:ty, $variant:ident) => {
        impl Cell for $cell {
            const MAX: u32 = <$cell>::MAX as u32;

            #[inline(always)]
            fn narrow(value: u32) -> Self {
                value as Self
            }

            fn into_array(cells: Vec<Self>) -> DistanceArray {
                DistanceArray::$variant(cells)
            }
        }
    };
}
cell!(u8, Narrow);
cell!(u16, Medium);
cell!(u32, Wide);

/// A [`Cell`] for each square, in board order; or the same by tiles, in about four bits a square.
#[derive(Debug)]
pub(crate) enum DistanceArray {
    Narrow(Vec<u8>),
    Medium(Vec<u16>),
    Wide(Vec<u32>),
    Packed(Box<PackedArray>),
}

/// Evaluates `$plain` with the array's vector, whatever its width, or else `$other`.
macro_rules! by_form {
    ($array:expr, $cells:ident => $plain:expr, $packed:ident => $other:expr) => {
        match $array {
            DistanceArray::Narrow($cells) => $plain,
            DistanceArray::Medium($cells) => $plain,
            DistanceArray::Wide($cells) => $plain,
            DistanceArray::Packed($packed) => $other,
        }
    };
}

impl DistanceArray {
    pub(crate) fn len(&self) -> usize {
        by_form!(self, cells => cells.len(), packed => packed.len())
    }

    pub(crate) fn bytes(&self) -> usize {
        by_form!(self, cells => size_of_val(cells.as_slice()), packed => packed.bytes())
    }

    /// The distance, or -1.
    #[inline]
    pub(crate) fn signed(&self, index: usize) -> i32 {
        by_form!(self, cells => signed(cells[index]), packed => packed.signed(index))
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<u64> {
        self.signed(index).try_into().ok()
    }

    /// Appends the distances of a range of squares, with -1 for those out of reach, each in the form that
    /// `write` gives. If that has one or two bytes, the distances must fit an `i16`.
    pub(crate) fn read<T: Copy>(
        &self,
        range: Range<usize>,
        write: impl Fn(i32) -> T,
        distances: &mut Vec<T>,
    ) {
        by_form!(
            self,
            cells => distances.extend(cells[range].iter().map(|&cell| write(signed(cell)))),
            packed => packed.read(range, write, distances)
        );
    }

    /// The same for any squares.
    pub(crate) fn gather<T>(
        &self,
        indices: impl Iterator<Item = usize>,
        write: impl Fn(i32) -> T,
        distances: &mut Vec<T>,
    ) {
        by_form!(
            self,
            cells => distances.extend(indices.map(|index| write(signed(cells[index])))),
            packed => distances.extend(indices.map(|index| write(packed.signed(index))))
        );
    }

    /// Ranges of its cells or tiles, each of which is quick to [`Self::tally`].
    pub(crate) fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        by_form!(self, cells => ranges(cells.len(), 1 << 18), packed => ranges(packed.tiles(), 1 << 12))
    }

    /// No distance in the stretch is greater.
    pub(crate) fn bound(&self, stretch: Range<usize>) -> usize {
        by_form!(
            self,
            cells => u64::from(cells[stretch].iter().copied().fold(0, Ord::max)) as usize,
            packed => packed.bound(stretch)
        )
    }

    /// Adds the stretch's squares to the count at each distance, up to its [`Self::bound`].
    pub(crate) fn tally(&self, stretch: Range<usize>, counts: &mut [u32]) {
        by_form!(
            self,
            cells => for &cell in &cells[stretch] {
                if let Some(count) = counts.get_mut(signed(cell) as usize) {
                    *count += 1;
                }
            },
            packed => packed.tally(stretch, counts)
        );
    }
}

/// `0..len`, in ranges of `each`.
pub(crate) fn ranges(len: usize, each: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(each).map(move |first| first..len.min(first + each))
}

/// Squares that are read together: about as many as a processor can wait for at once.
pub(crate) const READS_AT_ONCE: usize = 32;

/// Reads squares that lie far apart, each given as a tag, an array and an index, so that their
/// waits for memory overlap. `take` gets each tag and distance, in no particular order.
#[inline(always)]
pub(crate) fn read_scattered<'a>(
    mut wanted: impl Iterator<Item = (usize, &'a DistanceArray, usize)>,
    mut take: impl FnMut(usize, i32),
) {
    let mut readings = Vec::with_capacity(READS_AT_ONCE);
    loop {
        for (tag, array, index) in &mut wanted {
            by_form!(
                array,
                cells => take(tag, signed(cells[index])),
                packed => readings.push((tag, packed.begin_reading(index)))
            );
            if readings.len() == READS_AT_ONCE {
                break;
            }
        }
        if readings.is_empty() {
            return;
        }
        readings.iter_mut().for_each(|(_, reading)| reading.fetch_head());
        readings.iter_mut().for_each(|(_, reading)| reading.fetch_words());
        readings.drain(..).for_each(|(tag, reading)| take(tag, reading.finish()));
    }
}

#[inline(always)]
fn signed(cell: impl Cell) -> i32 {
    cell.into() as i32 - 1
}

/// The bytes a square takes where the farthest is `farthest` moves away.
pub(crate) fn cell_bytes(farthest: u64) -> usize {
    match farthest {
        ..0xff => 1,
        0xff..0xffff => 2,
        _ => 4,
    }
}
