//! The general search kernel: one square at a time, for any piece on any board.

use std::iter;

use super::array::{Cell, DistanceArray};
use crate::{
    error::Result,
    model::{Bits, FiniteGraph, Offset, Square, Squares},
    resources::{Budget, Held, Reservation},
};

/// A square, or a move, both as a place in board order and as coordinates packed into one word.
///
/// Each packed coordinate has a spare top bit, which a move off the board sets in either the sum
/// or its distance from the far corner. One test thus checks every edge.
#[derive(Clone, Copy)]
struct Spot {
    index: usize,
    packed: u64,
}

pub(super) struct Search<'a> {
    graph: &'a FiniteGraph,
    moves: Vec<Spot>,
    far_corner: u64,
    spare_bits: u64,
    /// Blocked or reached.
    closed: Bits,
    frontier: Vec<Spot>,
    /// The cell value of the frontier's squares.
    level: u32,
    /// How many squares it has expanded. It pauses at the end of a level once they come to `pause_at`.
    pub(super) expanded: usize,
    pub(super) pause_at: usize,
    frontier_memory: Reservation,
    budget: &'a Budget,
}

pub(super) fn search(
    graph: &FiniteGraph,
    start: &Square,
    squares: usize,
    budget: &Budget,
) -> Result<Held<DistanceArray>> {
    let _closed_memory = budget.reserve(squares / 8)?;
    let mut search = Search::new(graph, iter::once(*start), squares, budget)?;
    let mut narrow = Held { memory: budget.reserve(squares)?, value: vec![0_u8; squares] };
    narrow.value[graph.extent().index(start)] = 1;
    if search.fill(&mut narrow.value)? {
        return Ok(narrow.map(Cell::into_array));
    }
    let mut medium = widen::<u8, u16>(narrow, budget)?;
    if search.fill(&mut medium.value)? {
        return Ok(medium.map(Cell::into_array));
    }
    let mut wide = widen::<u16, u32>(medium, budget)?;
    search.fill(&mut wide.value)?;
    Ok(wide.map(Cell::into_array))
}

fn widen<From: Cell, To: Cell>(cells: Held<Vec<From>>, budget: &Budget) -> Result<Held<Vec<To>>> {
    let memory = budget.reserve(cells.value.len() * size_of::<To>())?;
    let mut value = Vec::with_capacity(cells.value.len());
    for chunk in cells.value.chunks(1 << 16) {
        budget.spend(chunk.len())?;
        value.extend(chunk.iter().map(|&cell| To::narrow(cell.into())));
    }
    Ok(Held { value, memory })
}

impl<'a> Search<'a> {
    /// The `starts` may be blocked.
    pub(super) fn new(
        graph: &'a FiniteGraph,
        starts: impl Squares,
        squares: usize,
        budget: &'a Budget,
    ) -> Result<Self> {
        let extent = graph.extent();
        // With at most 10^8 squares in 8 dimensions, the fields take under 52 bits.
        let mut shifts = Vec::new();
        let mut spare_bits = 0;
        let mut shift = 0;
        for side in extent.sides() {
            shifts.push(shift);
            shift += side.ilog2() + 3;
            spare_bits |= 1 << (shift - 1);
        }

        let spot = |offset: &Offset| Spot {
            index: extent.index_offset(offset) as usize,
            packed: offset.iter().zip(&shifts).map(|(at, shift)| at << shift).sum::<i64>() as u64,
        };
        let corner = extent.first_square();
        let mut closed = graph.mask(squares).into_owned();
        starts.clone().for_each(|start| closed.set(extent.index(&start)));
        let frontier_memory = budget.reserve(starts.clone().count() * size_of::<Spot>())?;
        Ok(Self {
            graph,
            moves: graph.moves().iter().map(|step| spot(&step.offset)).collect(),
            far_corner: spot(&extent.last_square().minus(&corner)).packed,
            spare_bits,
            closed,
            frontier: starts.map(|start| spot(&start.minus(&corner))).collect(),
            level: 1,
            expanded: 0,
            pause_at: usize::MAX,
            frontier_memory,
            budget,
        })
    }

    /// Searches on until the end (true), or until it pauses or the frontier's distance outgrows `C`.
    pub(super) fn fill<C: Cell>(&mut self, cells: &mut [C]) -> Result<bool> {
        // After a widening, the frontier is still to be written.
        self.frontier.iter().for_each(|spot| cells[spot.index] = C::narrow(self.level));
        let graph = self.graph;
        let is_clear = |from: usize, step: usize| {
            graph.moves()[step].is_clear(graph.board(), &graph.extent().square_at(from))
        };
        match <[Spot; 8]>::try_from(&self.moves[..]) {
            _ if graph.is_blockable() => self.fill_by(self.moves.clone(), is_clear, cells),
            // One leap on a plane: with the count known, the loop over moves unrolls.
            Ok(eight) => self.fill_by(eight, |_, _| true, cells),
            Err(_) => self.fill_by(self.moves.clone(), |_, _| true, cells),
        }
    }

    #[inline(never)]
    fn fill_by<C: Cell>(
        &mut self,
        moves: impl AsRef<[Spot]>,
        is_clear: impl Fn(usize, usize) -> bool,
        cells: &mut [C],
    ) -> Result<bool> {
        let Self { far_corner, spare_bits, ref mut frontier, ref mut level, budget, .. } = *self;
        let moves = moves.as_ref();
        let lookups = self.graph.lookups();
        let closed = self.closed.as_bytes_mut();
        let mut next = Vec::new();
        let mut unchecked = 0;
        while !frontier.is_empty() {
            if *level > C::MAX || self.expanded >= self.pause_at {
                return Ok(false);
            }
            self.expanded += frontier.len();
            *level += 1;
            let cell = C::narrow(*level);
            for from in &*frontier {
                for (number, step) in moves.iter().enumerate() {
                    // Most squares are closed, so that test goes first, even for one off the board.
                    let index = from.index.wrapping_add(step.index);
                    let Some(byte) =
                        closed.get_mut(index / 8).filter(|byte| **byte >> (index % 8) & 1 == 0)
                    else {
                        continue;
                    };
                    let packed = from.packed.wrapping_add(step.packed);
                    if (packed | far_corner.wrapping_sub(packed)) & spare_bits == 0
                        && is_clear(from.index, number)
                    {
                        *byte |= 1 << (index % 8);
                        cells[index] = cell;
                        next.push(Spot { index, packed });
                    }
                }
                unchecked += lookups;
                if unchecked > 4096 {
                    budget.spend(std::mem::take(&mut unchecked))?;
                    let spots = frontier.capacity() + next.capacity();
                    budget.track(&mut self.frontier_memory, spots * size_of::<Spot>())?;
                }
            }
            std::mem::swap(frontier, &mut next);
            next.clear();
        }
        Ok(true)
    }
}
