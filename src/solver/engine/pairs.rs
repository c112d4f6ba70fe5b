//! The pairs of squares that a query asks about.

use std::{ops::Range, slice::ChunksExact};

use crate::{
    error::{Error, Result, check_limit},
    limits::Limit,
    model::{Board, End, Square, count_packed},
    text::{counted, grouped, sentence},
};

/// Pairs of squares, packed: row, column and any further coordinates, then the next square's.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    starts: &'a [i64],
    targets: &'a [i64],
    all_pairs: bool,
}

impl<'a> Batch<'a> {
    /// Start `i` with target `i`, except that a single start or target goes with all the others.
    pub fn paired(starts: &'a [i64], targets: &'a [i64]) -> Self {
        Self { starts, targets, all_pairs: false }
    }

    /// Every start with every target, as a table with one row a start.
    pub fn all_pairs(starts: &'a [i64], targets: &'a [i64]) -> Self {
        Self { starts, targets, all_pairs: true }
    }

    /// The number of pairs, once the two lists are known to fit each other. `option` is what lets any
    /// numbers of starts and targets go together.
    pub(crate) fn count(&self, dimensions: usize, option: &str) -> Result<usize> {
        let starts = count_packed("starts", self.starts, dimensions)?;
        let targets = count_packed("targets", self.targets, dimensions)?;
        if starts != targets && !self.is_table(dimensions) {
            let counts = format!("{} and {}", counted(starts, "start"), counted(targets, "target"));
            let message = format!(
                "the batch has {counts}; send as many of each, or one start, or one target, or set {option}"
            );
            return Err(Error::invalid("targets", message));
        }
        let [rows, cols] = self.shape(dimensions);
        Ok(rows.saturating_mul(cols))
    }

    /// Whether each start goes with each target.
    fn is_table(&self, dimensions: usize) -> bool {
        self.all_pairs || self.starts.len() == dimensions || self.targets.len() == dimensions
    }

    /// A row for each start, and the number of pairs in each.
    fn shape(&self, dimensions: usize) -> [usize; 2] {
        let cols = if self.is_table(dimensions) { self.targets.len() / dimensions } else { 1 };
        [self.starts.len() / dimensions, cols]
    }
}

pub(crate) fn check_answers(count: usize) -> Result<()> {
    let need = |count| format!("the batch asks for {} answers", grouped(count));
    check_limit(Limit::BatchAnswers, count as u64, need)
}

/// A batch whose lists fit each other.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a> {
    batch: Batch<'a>,
    dimensions: usize,
    pub(crate) len: usize,
}

impl<'a> Pairs<'a> {
    /// No more than one reply may have, with all their squares on the board. See [`Batch::count`].
    pub(crate) fn new(board: &Board, batch: Batch<'a>, option: &str) -> Result<Self> {
        let pairs = Self::unchecked(board, batch, option)?;
        check_answers(pairs.len)?;
        pairs.check_squares(board).map(|()| pairs)
    }

    /// Any number of them, whose squares may be anywhere.
    pub(crate) fn unchecked(board: &Board, batch: Batch<'a>, option: &str) -> Result<Self> {
        let dimensions = board.dimensions();
        Ok(Self { batch, dimensions, len: batch.count(dimensions, option)? })
    }

    pub(super) fn check_squares(&self, board: &Board) -> Result<()> {
        board.check_packed("starts", self.batch.starts)?;
        board.check_packed("targets", self.batch.targets).map(drop)
    }

    /// Whether each start goes with each target.
    pub(super) fn is_table(&self) -> bool {
        self.batch.is_table(self.dimensions)
    }

    /// Whether there may be more pairs than squares listed.
    pub(super) fn is_all_pairs(&self) -> bool {
        self.batch.all_pairs
    }

    /// A row for each start, and the number of pairs in each.
    pub(super) fn shape(&self) -> [usize; 2] {
        self.batch.shape(self.dimensions)
    }

    /// The pairs in some rows and columns of that shape.
    pub(super) fn block(&self, rows: Range<usize>, cols: Range<usize>) -> Self {
        let Batch { starts, targets, all_pairs } = self.batch;
        let len = rows.len() * cols.len();
        let cut = |squares: &'a [i64], range: &Range<usize>| {
            &squares[range.start * self.dimensions..range.end * self.dimensions]
        };
        let targets = cut(targets, if self.is_table() { &cols } else { &rows });
        Self { batch: Batch { starts: cut(starts, &rows), targets, all_pairs }, len, ..*self }
    }

    /// The starts or the targets.
    pub(super) fn squares(&self, end: End) -> ChunksExact<'a, i64> {
        [self.batch.starts, self.batch.targets][end].chunks_exact(self.dimensions)
    }

    pub(crate) fn one([start, target]: [&'a Square; 2]) -> Self {
        Self { batch: Batch::paired(start, target), dimensions: start.len(), len: 1 }
    }

    /// With each start and target swapped. Not for a table.
    pub(crate) fn reversed(self) -> Self {
        Self { batch: Batch::paired(self.batch.targets, self.batch.starts), ..self }
    }

    pub(crate) fn check_starts_are_free(&self, board: &Board) -> Result<()> {
        let mut starts = self.batch.starts.chunks_exact(self.dimensions).enumerate();
        if board.has_obstacles()
            && let Some((index, start)) = starts.find(|(_, start)| board.is_blocked(start))
        {
            let field = format!("starts[{index}]");
            let sentence = sentence![format!("{field} "), Square::of(start), " is blocked"];
            return Err(Error::invalid(&field, sentence));
        }
        Ok(())
    }

    /// The same pairs, with a count that the compiler knows, so that loops over coordinates unroll.
    #[inline(always)]
    pub(super) fn on_a_plane(self) -> Option<Self> {
        (self.dimensions == 2).then_some(Self { dimensions: 2, ..self })
    }

    /// The start and target of one pair.
    #[inline(always)]
    pub(super) fn ends(&self, pair: usize) -> [&'a [i64]; 2] {
        let Batch { starts, targets, all_pairs } = self.batch;
        let dimensions = self.dimensions;
        let (start, target) = if starts.len() == dimensions {
            (0, pair * dimensions)
        } else if targets.len() == dimensions {
            (pair * dimensions, 0)
        } else if all_pairs {
            let at = (pair * dimensions) as u32;
            let row_len = targets.len() as u32;
            ((at / row_len) as usize * dimensions, (at % row_len) as usize)
        } else {
            (pair * dimensions, pair * dimensions)
        };
        [&starts[start..][..dimensions], &targets[target..][..dimensions]]
    }
}
