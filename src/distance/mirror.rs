//! Symmetries of an empty box, which let one distance array serve many starts.

use crate::{board::Board, limits::MAX_DIMENSIONS};

/// Maps squares to places in the array of the start's simplest mirror image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mirror {
    origin: i32,
    strides: [i32; MAX_DIMENSIONS],
}

impl Mirror {
    /// For a board small enough for an array. With blocked squares, it is plain board order.
    #[inline]
    pub(crate) fn new(board: &Board, start: &[i64]) -> Self {
        let (sides, plain) = (board.sides().unwrap_or_default(), board.strides());
        let from_edge = |axis: usize| (start[axis] - 1).min(sides[axis] - start[axis]);
        let (mut origin, mut strides) = (0, [0; MAX_DIMENSIONS]);
        for (axis, &side) in sides.iter().enumerate() {
            let mut image = axis;
            if board.is_empty() {
                // Equal sides trade places until the start's distances from the edges rise.
                let mut alike = (0..sides.len()).filter(|&other| sides[other] == side);
                let rank = alike
                    .clone()
                    .filter(|&other| (from_edge(other), other) < (from_edge(axis), axis))
                    .count();
                image = alike.nth(rank).unwrap_or(axis);
            }
            let is_flipped = board.is_empty() && from_edge(axis) != start[axis] - 1;
            let (stride, first) =
                if is_flipped { (-plain[image], side) } else { (plain[image], 1) };
            strides[axis] = stride as i32;
            origin -= stride * first;
        }
        Self { origin: origin as i32, strides }
    }

    #[inline]
    pub(crate) fn index(&self, square: &[i64]) -> usize {
        let terms = square.iter().zip(self.strides).map(|(&at, stride)| at * i64::from(stride));
        (i64::from(self.origin) + terms.sum::<i64>()) as usize
    }

    /// How the index changes with one step along an axis.
    pub(crate) fn stride(&self, axis: usize) -> isize {
        self.strides[axis] as isize
    }
}
