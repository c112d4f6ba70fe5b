//! Divide and conquer, for a tour of a rectangle with both ends given.
//!
//! The rectangle is cut in two. If the ends are on either side, the tour finishes one part and crosses
//! to the other. If not, it leaves their part at a move beside the cut, tours the other, and comes back.
//! Either way each part has both ends given too. A cut or crossing whose parts have no tour is passed
//! over, so nothing rests on a rule for which rectangles have one.

use std::sync::Arc;

use foldhash::HashMap;

use super::rope::{Rope, place};
use crate::{
    model::{Board, Graph, Piece},
    tour::{
        blocks::Blocks,
        effort::{Attempt, LEAST_EFFORT, Stop},
        theorems::{Place, snag},
    },
};

/// Crossings are looked for in so many lines, from a corner. Its own moves are in nearly every tour.
const LINES: i64 = 5;
/// No part is shorter.
const SHORTEST: i64 = 6;

/// What the tour is of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Terrain {
    /// The knight's rectangle, unless a side is 4.
    Rectangle,
    /// Two rows, where a move goes to the other row and one or two columns along.
    Ladder,
}

/// Whether a rectangle is searched, and not cut. The narrow ones with few tours all are.
pub(super) fn is_block([rows, cols]: [i64; 2]) -> bool {
    rows.max(cols) <= 2 * SHORTEST + 1 || rows * cols <= 90
}

/// Its sides, and its tour's ends.
type Part = ([i64; 2], [Place; 2]);

pub(super) struct Between<'a> {
    terrain: Terrain,
    made: HashMap<Part, Option<Arc<Rope>>>,
    blocks: Blocks<'a>,
}

impl<'a> Between<'a> {
    pub(super) fn new(terrain: Terrain, blocks: Blocks<'a>) -> Self {
        Self { terrain, made: HashMap::default(), blocks }
    }

    /// `None` is a proof only for a block.
    pub(super) fn tour(&mut self, sides: [i64; 2], ends: [Place; 2]) -> Attempt<Option<Arc<Rope>>> {
        if !self.may_join(sides, ends) {
            return Ok(None);
        }
        if let Some(rope) = self.made.get(&(sides, ends)) {
            return Ok(rope.clone());
        }
        let rope = if is_block(sides) { self.block(sides, ends)? } else { self.cut(sides, ends)? };
        self.made.insert((sides, ends), rope.clone());
        Ok(rope)
    }

    fn may_join(&self, sides: [i64; 2], ends: [Place; 2]) -> bool {
        if self.terrain == Terrain::Ladder {
            return ends[0][0] != ends[1][0];
        }
        let [first, last] = ends.map(|[row, col]| (row + col) % 2);
        let colours_fit =
            if sides[0] * sides[1] % 2 == 0 { first != last } else { first + last == 0 };
        colours_fit && snag(sides, ends).is_none()
    }

    fn leaps(&self) -> &'static [(u32, u32)] {
        if self.terrain == Terrain::Ladder { &[(1, 1), (1, 2)] } else { &[(1, 2)] }
    }

    fn block(&self, sides: [i64; 2], ends: [Place; 2]) -> Attempt<Option<Arc<Rope>>> {
        let graph = Graph::new(Board::new(&sides)?, Piece::new(self.leaps().iter().copied())?);
        match self.blocks.search(&graph, ends.map(Some), &[], LEAST_EFFORT) {
            Ok(tour) => Ok(Some(Rope::block(sides, &tour, true))),
            Err(Stop::Proved(_)) => Ok(None),
            Err(stop) => Err(stop),
        }
    }

    fn cut(&mut self, sides: [i64; 2], ends: [Place; 2]) -> Attempt<Option<Arc<Rope>>> {
        let axis = usize::from(sides[1] > sides[0]);
        // Even lengths come first, which makes fewer different parts.
        let middle = sides[axis] / 4 * 2;
        for cut in [0, 2, 1, -2, -1, 3].map(|shift| middle + shift) {
            if cut.min(sides[axis] - cut) >= SHORTEST
                && let Some(rope) = self.cut_at(sides, ends, axis, cut)?
            {
                return Ok(Some(rope));
            }
        }
        Ok(None)
    }

    fn cut_at(
        &mut self,
        sides: [i64; 2],
        ends: [Place; 2],
        axis: usize,
        cut: i64,
    ) -> Attempt<Option<Arc<Rope>>> {
        let width = sides[1 - axis];
        let parts = [cut, sides[axis] - cut].map(|length| place(axis, length, width));
        let [host, last_part] = ends.map(|end| usize::from(end[axis] >= cut));
        let guest = 1 - host;
        let [start, end] = ends.map(|end| {
            place(axis, if end[axis] >= cut { end[axis] - cut } else { end[axis] }, end[1 - axis])
        });
        let joined = |mut ropes: [Arc<Rope>; 2], after: u64| {
            ropes.rotate_left(host);
            Ok(Some(Rope::insert(ropes, axis, host, after)))
        };
        let crossings = self.crossings(axis, cut, width);
        if last_part == guest {
            for crossing in crossings {
                let ways = [[start, crossing[host]], [crossing[guest], end]];
                if self.may_join(parts[guest], ways[1])
                    && let Some(first) = self.tour(parts[host], ways[0])?
                    && let Some(second) = self.tour(parts[guest], ways[1])?
                {
                    let after = first.len();
                    return joined([first, second], after);
                }
            }
        } else if let Some(main) = self.tour(parts[host], [start, end])? {
            let with_position =
                |crossing: [Place; 2]| (main.position(crossing[host]), crossing[guest]);
            let doors: Vec<_> = crossings.into_iter().map(with_position).collect();
            for &(position, entry) in &doors {
                for &(_, exit) in doors.iter().filter(|(next, _)| *next == position + 1) {
                    if let Some(detour) = self.tour(parts[guest], [entry, exit])? {
                        return joined([main, detour], position + 1);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Moves over the cut, each as a place in the first part and one in the second.
    fn crossings(&self, axis: usize, cut: i64, width: i64) -> Vec<[Place; 2]> {
        let lines = 0..width.min(LINES);
        let mut crossings = Vec::new();
        for (from, to) in lines.clone().flat_map(|from| lines.clone().map(move |to| (from, to))) {
            for (before, after) in [(1, 0), (1, 1), (2, 0)] {
                let legs = [from.abs_diff(to) as u32, (before + after) as u32];
                if self.leaps().contains(&(legs[0].min(legs[1]), legs[0].max(legs[1]))) {
                    crossings.push([place(axis, cut - before, from), place(axis, after, to)]);
                }
            }
        }
        crossings
    }
}
