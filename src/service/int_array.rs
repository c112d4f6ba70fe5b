//! Numbers as an `IntArray`, in the fewest bytes that hold them all.

use super::proto::IntArray;

impl IntArray {
    /// The numbers that the array holds.
    ///
    /// ```
    /// # use knight_solver::proto::IntArray;
    /// assert_eq!(IntArray { width: 2, data: vec![0, 1, 255, 255] }.numbers(), [256, -1]);
    /// ```
    pub fn numbers(&self) -> Vec<i64> {
        fn read<const WIDTH: usize, T: Into<i64>>(
            data: &[u8],
            number: impl Fn([u8; WIDTH]) -> T,
        ) -> Vec<i64> {
            data.as_chunks().0.iter().map(|&bytes| number(bytes).into()).collect()
        }
        match self.width {
            1 => read(&self.data, i8::from_le_bytes),
            2 => read(&self.data, i16::from_le_bytes),
            4 => read(&self.data, i32::from_le_bytes),
            _ => read(&self.data, i64::from_le_bytes),
        }
    }
}

/// About how much of a long array goes in one message. Each message costs a Python client as much as 50 KB do.
pub(super) const MESSAGE_BYTES: usize = 1 << 18;

/// Evaluates `$numbers`, a vector of what `$write` makes of each number, for an array of that `$width`.
macro_rules! in_width {
    ($width:expr, $write:ident => $numbers:expr) => {
        in_width!($width, $write => $numbers, 1, 2, 4, 8)
    };
    ($width:expr, $write:ident => $numbers:expr, $($each:literal),*) => {
        match $width {
            $($each => {
                let $write = $crate::service::int_array::low_bytes::<$each>;
                $crate::service::proto::IntArray { width: $each, data: $numbers.into_flattened() }
            })*
            _ => unreachable!("no such width"),
        }
    };
}
pub(super) use in_width;

#[inline(always)]
pub(super) fn low_bytes<const WIDTH: usize>(number: i64) -> [u8; WIDTH] {
    std::array::from_fn(|byte| number.to_le_bytes()[byte])
}

/// The bytes that hold each number from `-most - 1` to `most`.
pub(super) fn width_of(most: i64) -> usize {
    match most {
        ..0x80 => 1,
        0x80..0x8000 => 2,
        0x8000..0x8000_0000 => 4,
        _ => 8,
    }
}

pub(super) fn int_array(numbers: &[i64]) -> IntArray {
    let width = width_of(numbers.iter().fold(0, |bits, number| bits | (number ^ (number >> 63))));
    in_width!(width, write => numbers.iter().map(|&number| write(number)).collect::<Vec<_>>())
}
