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

struct Ways {
    /// For each move, as in [`Step::ways`](crate::model::Step::ways).
    over: Vec<Vec<Vec<Spot>>>,
    blocked: Bits,
}

pub(super) struct Search<'a> {
    lookups: usize,
    moves: Vec<Spot>,
    /// Set where moves can be blocked.
    ways: Option<Ways>,
    far_corner: u64,
    spare_bits: u64,
    /// Blocked or reached.
    closed: Bits,
    frontier: Vec<Spot>,
    /// The cell value of the frontier's squares.
    pub(super) level: u32,
    /// How many squares it has expanded. It pauses at the end of a level once they come to `pause_at`.
    pub(super) expanded: usize,
    pub(super) pause_at: usize,
    _closed_memory: Reservation,
    frontier_memory: Reservation,
    budget: &'a Budget,
}

pub(super) fn search(
    graph: &FiniteGraph,
    start: &Square,
    squares: usize,
    budget: &Budget,
) -> Result<Held<DistanceArray>> {
    let mut search = Search::new(graph, iter::once(*start), squares, budget)?;
    let mut narrow = Held { memory: budget.reserve(squares)?, value: vec![0_u8; squares] };
    if search.fill_array(&mut narrow.value)? {
        return Ok(narrow.map(Cell::into_array));
    }
    let mut medium = widen::<u8, u16>(narrow, budget)?;
    if search.fill_array(&mut medium.value)? {
        return Ok(medium.map(Cell::into_array));
    }
    let mut wide = widen::<u16, u32>(medium, budget)?;
    search.fill_array(&mut wide.value)?;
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
        graph: &FiniteGraph,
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
        let _closed_memory =
            budget.reserve((1 + usize::from(graph.is_blockable())) * squares / 8)?;
        let mut closed = graph.mask(squares).into_owned();
        let ways = graph.is_blockable().then(|| {
            let way = |over: &Vec<Offset>| over.iter().map(spot).collect();
            let over = graph.moves().iter().map(|step| step.ways.iter().map(way).collect());
            Ways { over: over.collect(), blocked: closed.clone() }
        });
        starts.clone().for_each(|start| closed.set(extent.index(&start)));
        let frontier_memory = budget.reserve(starts.clone().count() * size_of::<Spot>())?;
        Ok(Self {
            lookups: graph.lookups(),
            moves: graph.moves().iter().map(|step| spot(&step.offset)).collect(),
            ways,
            far_corner: spot(&extent.last_square().minus(&corner)).packed,
            spare_bits,
            closed,
            frontier: starts.map(|start| spot(&start.minus(&corner))).collect(),
            level: 1,
            expanded: 0,
            pause_at: usize::MAX,
            _closed_memory,
            frontier_memory,
            budget,
        })
    }

    /// The places in board order of the last level's squares.
    pub(super) fn frontier(&self) -> impl Iterator<Item = usize> {
        self.frontier.iter().map(|spot| spot.index)
    }

    fn fill_array<C: Cell>(&mut self, cells: &mut [C]) -> Result<bool> {
        self.fill(C::MAX, |index, cell| {
            cells[index] = C::narrow(cell);
            Ok(())
        })
    }

    /// Searches on until the end (true), or until it pauses or has come `most` moves. It has `write` put each
    /// cell at its square's place in board order.
    pub(super) fn fill(
        &mut self,
        most: u32,
        mut write: impl FnMut(usize, u32) -> Result<()>,
    ) -> Result<bool> {
        // At first, and after a widening, the frontier is still to be written.
        self.frontier().try_for_each(|index| write(index, self.level))?;
        match <[Spot; 8]>::try_from(&self.moves[..]) {
            _ if self.ways.is_some() => self.fill_by::<true>(self.moves.clone(), most, write),
            // One leap on a plane: with the count known, the loop over moves unrolls.
            Ok(eight) => self.fill_by::<false>(eight, most, write),
            Err(_) => self.fill_by::<false>(self.moves.clone(), most, write),
        }
    }

    #[inline(never)]
    fn fill_by<const IS_BLOCKABLE: bool>(
        &mut self,
        moves: impl AsRef<[Spot]>,
        most: u32,
        mut write: impl FnMut(usize, u32) -> Result<()>,
    ) -> Result<bool> {
        let Self { far_corner, spare_bits, ref mut frontier, ref mut level, budget, .. } = *self;
        let moves = moves.as_ref();
        let lookups = self.lookups;
        let closed = self.closed.as_bytes_mut();
        let is_on_board =
            |packed: u64| (packed | far_corner.wrapping_sub(packed)) & spare_bits == 0;
        let is_clear = |from: &Spot, step: usize| {
            let Some(Ways { over, blocked }) = &self.ways else { return true };
            let is_free = |over: &Spot| {
                is_on_board(from.packed.wrapping_add(over.packed))
                    && !blocked.get(from.index.wrapping_add(over.index))
            };
            over[step].is_empty() || over[step].iter().any(|way| way.iter().all(is_free))
        };
        let mut next = Vec::new();
        let mut unchecked = 0;
        while !frontier.is_empty() {
            if *level > most || self.expanded >= self.pause_at {
                return Ok(false);
            }
            self.expanded += frontier.len();
            *level += 1;
            let cell = *level;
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
                    if is_on_board(packed) && (!IS_BLOCKABLE || is_clear(from, number)) {
                        *byte |= 1 << (index % 8);
                        write(index, cell)?;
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
