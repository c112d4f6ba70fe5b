//! Every move on a finite board, as runs of squares or as bits, so that sums over moves need no stored matrix.

use super::{graph::FiniteGraph, step::Step};
use crate::{
    error::Result,
    resources::{Budget, Reservation},
};

/// Squares in a row, in board order, whose bits for one move share a word.
pub(crate) const BLOCK: usize = 16;

/// Which moves are legal from each square: a bit where a list would take four bytes.
pub(crate) struct Stencil {
    /// How far each move goes in board order.
    offsets: Vec<isize>,
    /// For each block, a word for each move.
    legal: Vec<u16>,
    _memory: Reservation,
}

impl Stencil {
    pub(crate) fn new(graph: &FiniteGraph, squares: usize, budget: &Budget) -> Result<Self> {
        let words = squares.div_ceil(BLOCK) * graph.moves().len();
        let _memory = budget.reserve(words * size_of::<u16>())?;
        let _mask_memory = budget.reserve(squares / 8)?;
        let blocked = graph.mask(squares);
        let offsets: Vec<_> =
            graph.moves().iter().map(|step| graph.extent().index_offset(&step.offset)).collect();
        let mut legal = vec![0; words];
        for_each_run(graph, squares, budget, |step, mut from, mut to, mut len| {
            while len > 0 {
                let part = len.min(BLOCK - from % BLOCK);
                let free = !(blocked.word_from(from) | blocked.word_from(to)) as u16;
                let bits = (free & u16::MAX >> (BLOCK - part)) << (from % BLOCK);
                legal[from / BLOCK * offsets.len() + step] |= bits;
                (from, to, len) = (from + part, to + part, len - part);
            }
        })?;
        Ok(Self { offsets, legal, _memory })
    }

    pub(crate) fn offsets(&self) -> &[isize] {
        &self.offsets
    }

    /// Each move's offset, with a bit for each square of the block from which it is legal.
    #[inline(always)]
    pub(crate) fn moves_of(&self, block: usize) -> impl Iterator<Item = (isize, u16)> {
        let legal = &self.legal[block * self.offsets.len()..][..self.offsets.len()];
        self.offsets.iter().copied().zip(legal.iter().copied())
    }

    #[inline(always)]
    pub(crate) fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        let legal =
            self.moves_of(index / BLOCK).filter(move |(_, bits)| bits >> (index % BLOCK) & 1 == 1);
        legal.map(move |(offset, _)| index.wrapping_add_signed(offset))
    }

    /// How many moves are legal from each square of a block.
    pub(crate) fn degrees(&self, block: usize) -> [u16; BLOCK] {
        self.moves_of(block).fold([0; BLOCK], |degrees, (_, legal)| {
            std::array::from_fn(|lane| degrees[lane] + u16::from(legal & 1 << lane != 0))
        })
    }

    /// Takes away every move from one square. Those to it stay.
    pub(crate) fn stop_at(&mut self, index: usize) {
        let legal = &mut self.legal[index / BLOCK * self.offsets.len()..][..self.offsets.len()];
        legal.iter_mut().for_each(|bits| *bits &= !(1 << (index % BLOCK)));
    }

    /// Breadth-first search from the squares in `order`, to which it appends those that it reaches until there
    /// are more than `most`. `levels` has each square's distance plus one, and zero for those that are still to be reached.
    pub(crate) fn flood(
        &self,
        order: &mut Vec<u32>,
        levels: &mut [u32],
        most: usize,
        budget: &Budget,
    ) -> Result<()> {
        order.iter().for_each(|&start| levels[start as usize] = 1);
        let mut expanded = 0;
        while let Some(&from) = order.get(expanded).filter(|_| order.len() <= most) {
            budget.spend(1 + self.offsets.len())?;
            expanded += 1;
            let level = levels[from as usize] + 1;
            for to in self.neighbours(from as usize) {
                if levels[to] == 0 {
                    levels[to] = level;
                    order.push(to as u32);
                }
            }
        }
        Ok(())
    }
}

/// Calls `visit(step, from, to, len)` for runs in board order where the move of that number leads from
/// square `from + i` to square `to + i`. It covers once each move whose way is clear, whether its ends
/// are blocked or not.
#[inline(always)]
pub(crate) fn for_each_run(
    graph: &FiniteGraph,
    squares: usize,
    budget: &Budget,
    mut visit: impl FnMut(usize, usize, usize, usize),
) -> Result<()> {
    let extent = graph.extent();
    let last = extent.dimensions() - 1;
    let line_len = extent.line_len();
    let split = |step: &Step| (step.offset.with(last, 0), extent.index_offset(&step.offset));
    let steps: Vec<_> = graph.moves().iter().map(|step| (step, split(step))).collect();
    for line in (0..squares).step_by(line_len) {
        let first = extent.square_at(line);
        for (number, &(step, (across, offset))) in steps.iter().enumerate() {
            budget.spend(1 + line_len / 8)?;
            if !extent.contains(&first.plus(&across)) {
                continue;
            }
            let along = step.offset[last];
            let skipped = (-along).max(0) as usize;
            let len = line_len - along.unsigned_abs() as usize;
            if step.ways.is_empty() {
                visit(number, line + skipped, (line + skipped).wrapping_add_signed(offset), len);
                continue;
            }
            let lookups = step.over().count();
            for at in skipped..skipped + len {
                budget.spend(lookups)?;
                if step.is_clear(graph.board(), &first.with(last, at as i64 + 1)) {
                    visit(number, line + at, (line + at).wrapping_add_signed(offset), 1);
                }
            }
        }
    }
    Ok(())
}
