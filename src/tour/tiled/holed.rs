//! Divide and conquer, for the knight on a rectangle with few holes.
//!
//! The rectangle is cut into empty parts, which are built, and a window around each group of holes, which is
//! searched. Their tours are spliced as those of an empty rectangle's parts are.

use std::{cmp::Reverse, sync::Arc};

use super::{
    builder::Builder,
    cuts::{self, Part, Plan, colour},
    rope::{Rope, far_port, near_port},
};
use crate::{
    model::{Board, Graph, Piece, Square},
    resources::Reservation,
    tour::{
        blocks::Blocks,
        effort::{Attempt, Stop},
        theorems::Place,
    },
};

/// The free lines between a hole and a cut, in each try. They keep holes off the ports.
const CLEARANCES: [i64; 3] = [4, 7, 12];
/// To choose a start, holes are counted in blocks of 3 x 3 cells with this side.
const CELL: i64 = 16;
/// The squares that any window may have, besides those that its holes earn it.
const SMALL_WINDOW: i64 = 1600;
const STEPS_A_SQUARE: u64 = 4000;

/// A closed tour if the colours are even, or else an open one, from `start` if that is given. It gives up
/// where the holes can't be parted into small windows that have tours.
pub(super) fn tour(
    sides: [i64; 2],
    mut marks: Vec<Place>,
    (start, closed): (Option<Place>, bool),
    memory: &mut Reservation,
    blocks: Blocks<'_>,
) -> Attempt<Arc<Rope>> {
    let whole = Part { origin: [0; 2], sides, ports: Default::default() };
    let spare = whole.spare() - marks.iter().map(colour).sum::<i64>();
    // The start of an open tour is the spare square, so it is marked like a hole.
    let start = match spare {
        0 => None,
        _ if closed => return Err(Stop::GaveUp),
        _ => {
            let start = start.or_else(|| spare_square(sides, &mut marks, spare));
            Some(start.filter(|start| colour(start) == spare).ok_or(Stop::GaveUp)?)
        }
    };
    marks.extend(start);
    // A large window is the last resort, and only where it is quicker to fail than the whole board is to search.
    let large = Some((CLEARANCES[0], sides[0] * sides[1] / 64)).filter(|own| own.1 > SMALL_WINDOW);
    for (clearance, window) in CLEARANCES.map(|own| (own, SMALL_WINDOW)).into_iter().chain(large) {
        let Some(plan) = cuts::plan(whole, &mut marks, clearance, window, blocks.budget)? else {
            continue;
        };
        let mut joiner = Joiner { builder: Builder::new(blocks), start, bytes: 0, memory, blocks };
        match joiner.tour(whole, &plan) {
            Err(Stop::GaveUp | Stop::Proved(_)) => {}
            outcome => return outcome,
        }
    }
    Err(Stop::GaveUp)
}

/// A free square of the commoner colour, beside the group with the largest excess of holes on the other colour.
fn spare_square(sides: [i64; 2], holes: &mut [Place], spare: i64) -> Option<Place> {
    let cell = |place: &Place| place.map(|at| at / CELL);
    holes.sort_unstable_by_key(|hole| (cell(hole), *hole));
    let first_in = |own: Place| holes.partition_point(|hole| cell(hole) < own);
    let need = |in_cell: &&[Place]| {
        let [row, col] = cell(&in_cell[0]);
        let group = (row - 1..=row + 1)
            .flat_map(|row| &holes[first_in([row, col - 1])..first_in([row, col + 2])]);
        // A window in a corner can spare only the corner's colour, so the nearest group to such a corner wins a tie.
        let hole = in_cell[0];
        let corner = [0, 1].map(|axis| 2 * hole[axis] / sides[axis] * (sides[axis] - 1));
        let distance = hole[0].abs_diff(corner[0]) + hole[1].abs_diff(corner[1]);
        (-spare * group.map(colour).sum::<i64>(), colour(&corner) == spare, Reverse(distance))
    };
    let cells = holes.chunk_by(|one, other| cell(one) == cell(other));
    let neediest =
        cells.filter(|all| all.iter().any(|hole| colour(hole) != spare)).max_by_key(need);
    let beside = [[0, 1], [0, -1], [1, 0], [-1, 0]].into_iter().flat_map(|[down, across]| {
        neediest.into_iter().flatten().map(move |&[row, col]| [row + down, col + across])
    });
    let is_free = |place: &Place| {
        place.iter().zip(sides).all(|(at, side)| (0..side).contains(at)) && !holes.contains(place)
    };
    beside.chain([[0, 0], [0, 1]]).find(|place| colour(place) == spare && is_free(place))
}

struct Joiner<'a> {
    builder: Builder<'a>,
    /// Where the tour starts, if it is open.
    start: Option<Place>,
    /// Of the ropes that are not the builder's.
    bytes: usize,
    memory: &'a mut Reservation,
    blocks: Blocks<'a>,
}

impl Joiner<'_> {
    fn tour(&mut self, part: Part, plan: &Plan) -> Attempt<Arc<Rope>> {
        self.bytes += Rope::NODE_BYTES;
        self.blocks.budget.track(self.memory, self.builder.bytes() + self.bytes)?;
        match plan {
            Plan::Marks(marks) if marks.is_empty() => Ok(self.builder.closed(part.sides)?),
            Plan::Marks(marks) => self.window(part, marks),
            Plan::Cut(cut, plans) => {
                let [first, second] = part.split(*cut);
                Ok(Rope::join(
                    [self.tour(first, &plans[0])?, self.tour(second, &plans[1])?],
                    cut.axis,
                ))
            }
        }
    }

    fn window(
        &mut self,
        Part { origin, sides, ports }: Part,
        marks: &[Place],
    ) -> Attempt<Arc<Rope>> {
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
        let steps = STEPS_A_SQUARE * (squares - holes.len()) as u64;
        let tour = self.blocks.search(&graph, [start, None], &required, steps)?;
        self.bytes += squares * Rope::SQUARE_BYTES;
        Ok(Rope::block(sides, &tour, start.is_some()))
    }
}
