//! Symmetries of an empty box, which let one distance array serve many starts.

use crate::{
    limits::MAX_DIMENSIONS,
    model::{Extent, Graph},
};

/// Maps squares to places in the array of the start's simplest mirror image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mirror {
    origin: i32,
    strides: [i32; MAX_DIMENSIONS],
}

impl Mirror {
    /// For a board small enough for an array. Unless mirrors keep distances, it is plain board order.
    #[inline]
    pub(crate) fn new(graph: &Graph, extent: &Extent, start: &[i64]) -> Self {
        let is_mirrorable = graph.is_mirrorable();
        match (extent.sides(), start) {
            (&[rows, cols], &[row, col]) if is_mirrorable => {
                Self::on_rectangle([rows, cols], [row, col])
            }
            (&[_, cols], _) => Self {
                origin: -1 - cols as i32,
                strides: std::array::from_fn(|axis| [cols as i32, 1][axis.min(1)]),
            },
            _ => Self::on_box(extent, is_mirrorable, start),
        }
    }

    /// The same as [`Self::on_box`] without its loops, for the usual streamed query.
    #[inline]
    fn on_rectangle(sides: [i64; 2], start: [i64; 2]) -> Self {
        let is_flipped = [0, 1].map(|axis| start[axis] - 1 > sides[axis] - start[axis]);
        let from_edge = [0, 1].map(|axis| (start[axis] - 1).min(sides[axis] - start[axis]));
        let plain = if sides[0] == sides[1] && from_edge[0] > from_edge[1] {
            [1, sides[1]]
        } else {
            [sides[1], 1]
        };
        let mut origin = 0;
        let mut strides = [0; MAX_DIMENSIONS];
        for axis in 0..2 {
            let (stride, first) =
                if is_flipped[axis] { (-plain[axis], sides[axis]) } else { (plain[axis], 1) };
            origin -= stride * first;
            strides[axis] = stride as i32;
        }
        Self { origin: origin as i32, strides }
    }

    fn on_box(extent: &Extent, is_mirrorable: bool, start: &[i64]) -> Self {
        let sides = extent.sides();
        let plain = extent.strides();
        let from_edge = |axis: usize| (start[axis] - 1).min(sides[axis] - start[axis]);
        let mut origin = 0;
        let mut strides = [0; MAX_DIMENSIONS];
        for (axis, &side) in sides.iter().enumerate() {
            let mut image = axis;
            if is_mirrorable {
                // Equal sides trade places until the start's distances from the edges rise.
                let mut alike = (0..sides.len()).filter(|&other| sides[other] == side);
                let rank = alike
                    .clone()
                    .filter(|&other| (from_edge(other), other) < (from_edge(axis), axis))
                    .count();
                image = alike.nth(rank).unwrap_or(axis);
            }
            let is_flipped = is_mirrorable && from_edge(axis) != start[axis] - 1;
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
