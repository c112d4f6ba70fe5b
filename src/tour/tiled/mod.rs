//! Divide and conquer, for the knight on a rectangle: tours of any size, kept as a `rope`.

mod between;
pub(super) mod builder;
pub(super) mod cuts;
pub(super) mod four_rows;
mod holed;
mod rope;

use std::{ops::Range, sync::Arc};

use self::{
    between::{Between, Terrain, is_block},
    builder::Builder,
    rope::Rope,
};
use super::{
    blocks::Blocks,
    effort::{Attempt, Stop},
    exact,
    theorems::Place,
};
use crate::{error::Result, resources::Reservation};

#[derive(Clone, Debug)]
pub(super) struct TiledTour {
    rope: Arc<Rope>,
    /// Where in the rope the tour starts.
    first: u64,
    is_reversed: bool,
    /// Set where the rope grows with the holes.
    _memory: Option<Arc<Reservation>>,
}

impl TiledTour {
    /// Closed if the number of squares is even. If not, `start` must have the corners' colour.
    pub(super) fn new(sides: [i64; 2], start: Place, blocks: Blocks<'_>) -> Result<Self> {
        let mut builder = Builder::new(blocks);
        let rope = if sides[0] * sides[1] % 2 == 0 {
            builder.closed(sides)?
        } else {
            builder.open(sides, start)?
        };
        Ok(Self::of(rope, Some(start)))
    }

    /// See [`holed::tour`].
    pub(super) fn holed(
        sides: [i64; 2],
        holes: Vec<Place>,
        (start, closed): (Option<Place>, bool),
        blocks: Blocks<'_>,
    ) -> Attempt<Self> {
        let mut memory = blocks.budget.reserve(0)?;
        let rope = holed::tour(sides, holes, (start, closed), &mut memory, blocks)?;
        Ok(Self { _memory: Some(Arc::new(memory)), ..Self::of(rope, start) })
    }

    fn of(rope: Arc<Rope>, start: Option<Place>) -> Self {
        let first = start.map_or(0, |start| rope.position(start));
        Self { first, rope, is_reversed: false, _memory: None }
    }

    /// Sides may be as short as 3, and a short rectangle may have one of 4.
    pub(super) fn between(sides: [i64; 2], ends: [Place; 2], blocks: Blocks<'_>) -> Attempt<Self> {
        match Between::new(Terrain::Rectangle, blocks).tour(sides, ends)? {
            Some(rope) => Ok(Self::of(rope, None)),
            None if is_block(sides) => Err(Stop::Proved(exact::EXHAUSTED.into())),
            None => Err(Stop::GaveUp),
        }
    }

    pub(super) fn reverse(&mut self) {
        self.is_reversed = !self.is_reversed;
    }

    pub(super) fn len(&self) -> u64 {
        self.rope.len()
    }

    /// The places at these positions, counting from `[1, 1]`.
    pub(super) fn read(&self, range: Range<u64>) -> Vec<Place> {
        let len = self.rope.len();
        let mut places = Vec::with_capacity((range.end - range.start) as usize);
        let range = if self.is_reversed { len - range.end..len - range.start } else { range };
        let [from, to] = [range.start, range.end].map(|position| position + self.first);
        self.rope.read([1, 1], from.min(len), to.min(len), false, &mut places);
        self.rope.read(
            [1, 1],
            from.saturating_sub(len),
            to.saturating_sub(len),
            false,
            &mut places,
        );
        if self.is_reversed {
            places.reverse();
        }
        places
    }
}
