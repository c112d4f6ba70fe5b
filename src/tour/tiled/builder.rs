//! Divide and conquer, for the knight on an empty rectangle with both sides at least 5.
//!
//! A rectangle is cut in two, each part is toured, and the tours are spliced by trading one move
//! of each for two between them. Every block's tour has the moves that a splice needs. A board with
//! an odd number of squares has one odd block, around the start, whose tour is open.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::rope::{Rope, far_port, near_port};
use crate::{
    error::Result,
    tour::{blocks::Blocks, theorems::Place},
};

/// The longest side that is not cut: one more splits into 8 and 6.
const LONGEST: i64 = 13;

/// The closed blocks of seed 0, by their sides, found once for the life of the process.
static BLOCKS: [[OnceLock<Arc<Rope>>; LONGEST as usize + 1]; LONGEST as usize + 1] =
    [const { [const { OnceLock::new() }; LONGEST as usize + 1] }; LONGEST as usize + 1];

pub(super) struct Builder<'a> {
    made: HashMap<[i64; 2], Arc<Rope>>,
    blocks: Blocks<'a>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(blocks: Blocks<'a>) -> Self {
        Self { made: HashMap::default(), blocks }
    }

    /// Of the ropes that it has made, and of their entries in a table that may be growing.
    pub(super) fn bytes(&self) -> usize {
        self.made.len() * (Rope::NODE_BYTES + 88)
    }

    pub(super) fn closed(&mut self, sides: [i64; 2]) -> Result<Arc<Rope>> {
        if let Some(rope) = self.made.get(&sides) {
            return Ok(Arc::clone(rope));
        }
        let rope = match sides.iter().position(|&side| side > LONGEST) {
            None => self.block(sides)?,
            Some(axis) => {
                // Cutting off a power of two makes few different parts, all even but perhaps the last.
                let cut = 1 << (sides[axis] - 6).ilog2();
                let [first, second] =
                    [cut, sides[axis] - cut].map(|side| resized(sides, axis, side));
                Rope::join([self.closed(first)?, self.closed(second)?], axis)
            }
        };
        self.made.insert(sides, Arc::clone(&rope));
        Ok(rope)
    }

    fn block(&self, sides: [i64; 2]) -> Result<Arc<Rope>> {
        let shared = (self.blocks.seed == 0).then(|| &BLOCKS[sides[0] as usize][sides[1] as usize]);
        if let Some(rope) = shared.and_then(OnceLock::get) {
            return Ok(Arc::clone(rope));
        }
        // A side of 5 is the board's own, so nothing is joined along it. The near ports need no
        // asking for: a closed tour makes both moves of every corner.
        let ports: Vec<_> =
            (0..2).filter(|&axis| sides[axis] > 5).map(|axis| far_port(sides, axis)).collect();
        let rope = Rope::block(sides, &self.blocks.tour(&sides, None, &ports)?, false);
        Ok(Arc::clone(shared.map_or(&rope, |slot| slot.get_or_init(|| Arc::clone(&rope)))))
    }

    pub(super) fn open(&mut self, sides: [i64; 2], start: Place) -> Result<Arc<Rope>> {
        let margins = [0, 1].map(|axis| margins(sides[axis], start[axis]));
        let core = [0, 1].map(|axis| sides[axis] - margins[axis][0] - margins[axis][1]);
        // The core joins its row of blocks first, and a part to its left then has the row's ports.
        let mut ports = Vec::new();
        for axis in (0..2).filter(|&axis| axis == 1 || margins[1][0] == 0) {
            ports.extend((margins[axis][0] > 0).then(|| near_port(axis)));
            ports.extend((margins[axis][1] > 0).then(|| far_port(core, axis)));
        }
        let start = [0, 1].map(|axis| start[axis] - margins[axis][0]);
        let mut rope = Rope::block(core, &self.blocks.tour(&core, Some(start), &ports)?, true);
        for axis in [1, 0] {
            let [before, after] = margins[axis];
            if before > 0 {
                rope = Rope::join([self.closed(resized(rope.sides, axis, before))?, rope], axis);
            }
            if after > 0 {
                let part = self.closed(resized(rope.sides, axis, after))?;
                rope = Rope::join([rope, part], axis);
            }
        }
        Ok(rope)
    }
}

fn resized(mut sides: [i64; 2], axis: usize, side: i64) -> [i64; 2] {
    sides[axis] = side;
    sides
}

/// Even lengths, each 0 or at least 6, to cut from the two ends of an odd side. They leave four
/// squares on each side of `start`, which keeps it clear of the ports.
pub(crate) fn margins(side: i64, start: i64) -> [i64; 2] {
    let margin = |room: i64| Some((room - 4) & !1).filter(|&margin| margin >= 6).unwrap_or(0);
    [margin(start.min(side - 3)), margin((side - 1 - start).min(side - 3))]
}
