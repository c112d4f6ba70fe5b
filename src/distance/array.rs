//! Distances from one square to all others, stored as narrowly as they allow.

use std::ops::{Add, BitAnd};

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

/// A [`Cell`] for each square, in board order.
#[derive(Debug)]
pub(crate) enum DistanceArray {
    Narrow(Vec<u8>),
    Medium(Vec<u16>),
    Wide(Vec<u32>),
}

/// Evaluates `$body` with `$cells` bound to the array's vector, whatever its width.
macro_rules! with_cells {
    ($array:expr, $cells:ident => $body:expr) => {
        match $array {
            $crate::distance::array::DistanceArray::Narrow($cells) => $body,
            $crate::distance::array::DistanceArray::Medium($cells) => $body,
            $crate::distance::array::DistanceArray::Wide($cells) => $body,
        }
    };
}
pub(crate) use with_cells;

impl DistanceArray {
    pub(crate) fn len(&self) -> usize {
        with_cells!(self, cells => cells.len())
    }

    pub(crate) fn bytes(&self) -> usize {
        with_cells!(self, cells => size_of_val(cells.as_slice()))
    }

    /// For how many `i` below `len` both `first + i` and `second + i` can be reached.
    pub(crate) fn reached_in_both(&self, first: usize, second: usize, len: usize) -> usize {
        with_cells!(self, cells => {
            let pairs = cells[first..][..len].iter().zip(&cells[second..][..len]);
            pairs.filter(|&(&a, &b)| a.min(b) > 0).count()
        })
    }

    /// The distance, or -1.
    #[inline]
    pub(crate) fn signed(&self, index: usize) -> i32 {
        with_cells!(self, cells => signed(cells[index]))
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<u64> {
        self.signed(index).try_into().ok()
    }
}

#[inline(always)]
pub(crate) fn signed(cell: impl Cell) -> i32 {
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
