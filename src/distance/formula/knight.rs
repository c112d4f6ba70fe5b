//! The knight's distance on an empty board.
//!
//! A move changes one coordinate by 2 and another by 1. So for absolute offsets `v`, a route needs
//! at least `max(v) / 2` moves, `sum(v) / 3` moves and one move for each odd offset, and its length
//! has the parity of `sum(v)`. The least such number is the distance, but for a few pairs at most
//! three squares apart on any axis, which are listed below.
//!
//! That this lower bound is met is checked, not proved. The tests compare it with a plain search
//! for all pairs on rectangles up to 12 x 12 and 3..=5 x 40, on boxes in 3 to 5 dimensions with
//! sides of 4 and more, and from every kind of start on boxes of side 4 in 6 and 7 dimensions and
//! from a corner in 8. Far out, they check at random squares that it is one more than its least
//! value a move away, the equation that only the true distance satisfies everywhere.

use crate::model::Board;

#[derive(Clone, Copy, Debug)]
pub(crate) enum KnightFormula {
    /// At most one side is longer than 1, so there is no move.
    Line,
    /// Exactly two sides are longer than 1, the shorter first.
    Rectangle {
        axes: [usize; 2],
        sides: [i64; 2],
    },
    Plane,
    /// Infinite in three or more dimensions, or a box whose sides are all at least 4 (or 1).
    Space,
}

impl KnightFormula {
    #[inline]
    pub(super) fn new(board: &Board) -> Option<Self> {
        let Some(sides) = board.sides() else { return Some(Self::unbounded(board.dimensions())) };
        let mut long_axes = (0..sides.len()).filter(|&axis| sides[axis] > 1);
        match (long_axes.next(), long_axes.next(), long_axes.next()) {
            (Some(first), Some(second), None) => {
                let axes =
                    if sides[first] <= sides[second] { [first, second] } else { [second, first] };
                Some(Self::Rectangle { axes, sides: axes.map(|axis| sides[axis]) })
            }
            (_, None, _) => Some(Self::Line),
            _ => sides.iter().all(|&side| side == 1 || side >= 4).then_some(Self::Space),
        }
    }

    pub(super) fn unbounded(dimensions: usize) -> Self {
        if dimensions == 2 { Self::Plane } else { Self::Space }
    }

    /// Whether [`bound`] is the distance for all squares more than three apart on some axis.
    pub(super) fn follows_bound(&self) -> bool {
        !matches!(self, Self::Line | Self::Rectangle { sides: [2, _] | [3, 3], .. })
    }

    #[inline]
    pub(super) fn distance(&self, from: &[i64], to: &[i64]) -> Option<u64> {
        match *self {
            Self::Line => (from == to).then_some(0),
            Self::Rectangle { axes, sides } => {
                on_rectangle(sides, axes.map(|axis| from[axis]), axes.map(|axis| to[axis]))
            }
            Self::Plane => Some(on_plane(from[0].abs_diff(to[0]), from[1].abs_diff(to[1]))),
            Self::Space => {
                let offsets = from.iter().zip(to).map(|(from, to)| from.abs_diff(*to));
                let offsets = offsets.fold(Offsets::default(), Offsets::with);
                Some(if offsets.sum == 1 { 3 } else { offsets.bound() })
            }
        }
    }
}

/// What the bound needs to know about a set of absolute offsets.
#[derive(Clone, Copy, Default)]
pub(super) struct Offsets {
    pub(super) max: u64,
    pub(super) sum: u64,
    pub(super) odd: u64,
}

impl Offsets {
    #[inline]
    pub(super) fn with(self, offset: u64) -> Self {
        Self { max: self.max.max(offset), sum: self.sum + offset, odd: self.odd + offset % 2 }
    }

    #[inline]
    pub(super) fn bound(self) -> u64 {
        let moves = self.max.div_ceil(2).max(self.sum.div_ceil(3)).max(self.odd);
        moves + (moves ^ self.sum) % 2
    }
}

#[inline]
fn on_plane(across: u64, along: u64) -> u64 {
    match (across, along) {
        (0, 1) | (1, 0) => 3,
        (2, 2) => 4,
        _ => Offsets::default().with(across).with(along).bound(),
    }
}

/// Coordinates are across the short side first, then along the long one.
#[inline]
fn on_rectangle(sides: [i64; 2], from: [i64; 2], to: [i64; 2]) -> Option<u64> {
    let across = from[0].abs_diff(to[0]);
    let along = from[1].abs_diff(to[1]);
    let is_corner = |square: [i64; 2]| (0..2).all(|axis| [1, sides[axis]].contains(&square[axis]));
    match (sides, across, along) {
        // Every move goes two along and changes rows.
        ([2, _], ..) => (along.is_multiple_of(2) && along / 2 % 2 == across).then_some(along / 2),
        ([3, 3], ..) => on_three_by_three(from, to),
        (_, 1, 1) if is_corner(from) || is_corner(to) => Some(4),
        ([4, _], 3, 0) | ([_, 4], 0, 3) if is_corner(from) => Some(5),
        ([3, _], 0, 2) if from[0] == 2 => Some(4),
        ([3, 4], 0, 1) if from[0] == 2 && from[1] + to[1] == 5 => Some(5),
        _ => Some(on_plane(across, along)),
    }
}

/// The centre has no move, and the other eight squares form one ring.
fn on_three_by_three(from: [i64; 2], to: [i64; 2]) -> Option<u64> {
    const RING: [[i64; 2]; 8] = [[1, 1], [2, 3], [3, 1], [1, 2], [3, 3], [2, 1], [1, 3], [3, 2]];
    if from == to {
        return Some(0);
    }
    let place = |square| RING.iter().position(|&on_ring| on_ring == square);
    let apart = place(from)?.abs_diff(place(to)?) as u64;
    Some(apart.min(8 - apart))
}
