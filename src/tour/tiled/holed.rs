//! Divide and conquer, for the knight on a rectangle with few holes.
//!
//! The rectangle is cut, clear of the holes, into parts that each have as many free squares of one colour
//! as of the other. What is left around a group of holes is a window, which is searched. Holes of different
//! colours can be parted however far apart they are, since a part with odd sides has a square to spare.

use std::sync::Arc;

use super::{
    builder::Builder,
    rope::{Rope, far_port, near_port},
};
use crate::{
    model::{Board, Graph, Piece, Square},
    resources::{Budget, Reservation},
    tour::{
        blocks,
        effort::{Attempt, Stop},
        theorems::Place,
    },
};

/// No part is shorter.
pub(crate) const SHORTEST: i64 = 6;
/// The free lines between a hole and a cut, in each try. They keep holes off the ports.
const CLEARANCES: [i64; 3] = [4, 7, 12];
/// A block's places and positions must fit their 8 and 16 bits.
const LONGEST_WINDOW: i64 = 255;
const STEPS_A_SQUARE: u64 = 4000;
/// Cuts within cuts, each of which takes some of the stack.
const DEEPEST: usize = 200;

#[derive(Clone, Copy)]
struct Part {
    origin: Place,
    sides: [i64; 2],
    /// For each axis, whether a splice needs its near port, and its far one.
    ports: [[bool; 2]; 2],
}

/// Where a part may be cut: before the line `at`.
#[derive(Clone, Copy)]
struct Cut {
    axis: usize,
    at: i64,
}

/// A run of cuts between the same marks.
struct Gap {
    axis: usize,
    cuts: [i64; 2],
    /// How many marks come before it, and the sum of their colours.
    marks: usize,
    colour: i64,
}

struct Cutter<'a> {
    builder: Builder<'a>,
    clearance: i64,
    /// Where the tour starts, if it is open.
    start: Option<Place>,
    window_bytes: usize,
    memory: &'a mut Reservation,
    budget: &'a Budget,
}

/// A closed tour if the colours are even, or else an open one, from `start` if that is given. It gives up
/// where the holes can't be parted into small windows that have tours.
pub(super) fn tour(
    sides: [i64; 2],
    mut marks: Vec<Place>,
    (start, closed): (Option<Place>, bool),
    memory: &mut Reservation,
    budget: &Budget,
) -> Attempt<Arc<Rope>> {
    let whole = Part { origin: [0; 2], sides, ports: Default::default() };
    let spare = whole.spare() - marks.iter().map(colour).sum::<i64>();
    // The start of an open tour is the spare square, so it is marked like a hole.
    let start = match spare {
        0 => None,
        _ if closed => return Err(Stop::GaveUp),
        _ => {
            let start = start.or_else(|| spare_square(sides, &marks, spare));
            Some(start.filter(|start| colour(start) == spare).ok_or(Stop::GaveUp)?)
        }
    };
    marks.extend(start);
    for clearance in CLEARANCES {
        let builder = Builder::new(budget);
        let mut cutter = Cutter { builder, clearance, start, window_bytes: 0, memory, budget };
        match cutter.tour(whole, &mut marks, 0) {
            Err(Stop::GaveUp | Stop::Proved(_)) => {}
            outcome => return outcome,
        }
    }
    Err(Stop::GaveUp)
}

/// One of the commoner colour. Beside a hole, it shares that hole's window.
fn spare_square(sides: [i64; 2], holes: &[Place], spare: i64) -> Option<Place> {
    let beside = holes.iter().flat_map(|&[row, col]| [[row, col + 1], [row, col - 1]]);
    let is_free = |place: &Place| (0..sides[1]).contains(&place[1]) && !holes.contains(place);
    beside.take(1000).chain([[0, 0], [0, 1]]).find(|place| colour(place) == spare && is_free(place))
}

/// 1 for the colour of the board's first corner, and -1 for the other.
fn colour(&[row, col]: &Place) -> i64 {
    1 - (row + col) % 2 * 2
}

impl Cutter<'_> {
    /// For a part whose colours are even without its `marks`.
    fn tour(&mut self, part: Part, marks: &mut [Place], depth: usize) -> Attempt<Arc<Rope>> {
        self.budget.track(self.memory, self.builder.bytes() + self.window_bytes)?;
        if marks.is_empty() {
            return Ok(self.builder.closed(part.sides)?);
        }
        self.budget.spend(32 * marks.len())?;
        self.window_bytes += Rope::NODE_BYTES;
        let Some(cut) = part.best_cut(&gaps(marks, self.clearance), marks.len()) else {
            return self.window(part, marks);
        };
        if depth == DEEPEST {
            return Err(Stop::GaveUp);
        }
        marks.sort_unstable_by_key(|mark| mark[cut.axis]);
        let (before, after) =
            marks.split_at_mut(marks.partition_point(|own| own[cut.axis] < cut.at));
        let [first, second] = part.split(cut);
        let parts = [self.tour(first, before, depth + 1)?, self.tour(second, after, depth + 1)?];
        Ok(Rope::join(parts, cut.axis))
    }

    fn window(
        &mut self,
        Part { origin, sides, ports }: Part,
        marks: &[Place],
    ) -> Attempt<Arc<Rope>> {
        if sides[0].max(sides[1]) > LONGEST_WINDOW {
            return Err(Stop::GaveUp);
        }
        let inside = |place: &Place| [0, 1].map(|axis| place[axis] - origin[axis]);
        let holes = marks.iter().filter(|&&mark| Some(mark) != self.start);
        let holes: Vec<Square> = holes.map(|hole| inside(hole).map(|at| at + 1).into()).collect();
        let start = self.start.filter(|_| holes.len() < marks.len()).as_ref().map(inside);
        let mut required = Vec::new();
        for (axis, [near, far]) in ports.into_iter().enumerate() {
            required.extend(near.then(|| near_port(axis)));
            required.extend(far.then(|| far_port(sides, axis)));
        }
        let graph = Graph::new(Board::new(&sides)?.with_blocked(&holes)?, Piece::knight());
        let squares = (sides[0] * sides[1]) as usize;
        let steps = STEPS_A_SQUARE * squares as u64;
        let tour = blocks::search(&graph, [start, None], &required, steps, self.budget)?;
        self.window_bytes += squares * Rope::SQUARE_BYTES;
        Ok(Rope::block(sides, &tour, start.is_some()))
    }
}

/// On each axis: before the first of some marks, between those that are far enough apart, and after the last.
fn gaps(marks: &mut [Place], clearance: i64) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for axis in 0..2 {
        marks.sort_unstable_by_key(|mark| mark[axis]);
        let (mut first, mut sum) = (0, 0);
        for (count, mark) in marks.iter().enumerate() {
            let cuts = [first, mark[axis] - clearance];
            gaps.extend((first <= cuts[1]).then_some(Gap {
                axis,
                cuts,
                marks: count,
                colour: sum,
            }));
            (first, sum) = (mark[axis] + 1 + clearance, sum + colour(mark));
        }
        gaps.push(Gap { axis, cuts: [first, i64::MAX], marks: marks.len(), colour: sum });
    }
    gaps
}

impl Part {
    /// The colour of the square that it has over an even count, or 0.
    fn spare(&self) -> i64 {
        (self.sides[0] % 2) * (self.sides[1] % 2) * colour(&self.origin)
    }

    fn split(self, Cut { axis, at }: Cut) -> [Self; 2] {
        let [mut first, mut second] = [self; 2];
        (first.sides[axis], first.ports[axis][1]) = (at - self.origin[axis], true);
        (second.origin[axis], second.ports[axis][0]) = (at, true);
        second.sides[axis] -= first.sides[axis];
        second.ports[1 - axis] = [false; 2];
        [first, second]
    }

    /// Of two neighbouring cuts in a gap, one that leaves the colours even. `choose` picks the first of them
    /// from the lowest and the highest cut there is room for.
    fn cut_in(self, gap: &Gap, choose: impl Fn(i64, i64) -> i64) -> Option<Cut> {
        let Gap { axis, cuts, colour, .. } = *gap;
        let low = cuts[0].max(self.origin[axis] + SHORTEST);
        let high = cuts[1].min(self.origin[axis] + self.sides[axis] - SHORTEST);
        let mut both = [0, 1].map(|next| Cut { axis, at: choose(low, high) + next }).into_iter();
        both.find(|&cut| (low..=high).contains(&cut.at) && self.split(cut)[0].spare() == colour)
    }

    /// It parts the `marks` if it can, or leads to a cut that does, or else closes in on them.
    fn best_cut(self, gaps: &[Gap], marks: usize) -> Option<Cut> {
        let closer = |gap: &Gap| match gap.marks {
            0 => self.cut_in(gap, |_, high| high - 1),
            before => self.cut_in(gap, |low, _| low).filter(|_| before == marks),
        };
        let parting = (0..=2).find_map(|trims| self.towards_parting(gaps, marks, trims));
        parting.or_else(|| gaps.iter().find_map(closer))
    }

    /// The first of so many `trims` and then a cut between marks. A trim takes an odd number of lines off one
    /// edge, which changes the colour that parts with odd sides have to spare.
    fn towards_parting(self, gaps: &[Gap], marks: usize, trims: usize) -> Option<Cut> {
        let is_inner = |gap: &&Gap| (1..marks).contains(&gap.marks);
        if trims == 0 {
            let halfway = |gap| Some((gap, self.cut_in(gap, |low, high| low + (high - low) / 2)?));
            let cuts = gaps.iter().filter(is_inner).filter_map(halfway);
            return cuts.min_by_key(|(gap, _)| gap.marks.abs_diff(marks / 2)).map(|(_, cut)| cut);
        }
        gaps.iter().filter(|gap| !is_inner(gap)).find_map(|gap| {
            let (axis, rest) = (gap.axis, usize::from(gap.marks == 0));
            let offset = if rest == 1 { SHORTEST + 1 } else { self.sides[axis] - SHORTEST - 1 };
            let at = self.origin[axis] + offset;
            let cut = self.cut_in(gap, |_, _| at).filter(|cut| cut.at == at)?;
            self.split(cut)[rest].towards_parting(gaps, marks, trims - 1).map(|_| cut)
        })
    }
}
