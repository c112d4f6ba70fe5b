//! The pairs of squares that a query asks about.

use std::ops::Range;

use crate::{
    error::{Error, Result, check_limit},
    limits::Limit,
    model::{Board, Square, count_packed},
    text::{counted, grouped, sentence},
};

/// Look-ups between two chances for the runtime's other tasks to run.
const LOOKUPS_PER_TURN: usize = 1 << 15;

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
        let pairs = if self.all_pairs || starts == 1 || targets == 1 {
            starts.saturating_mul(targets)
        } else if starts == targets {
            starts
        } else {
            let counts = format!("{} and {}", counted(starts, "start"), counted(targets, "target"));
            let message = format!(
                "the batch has {counts}; send as many of each, or one start, or one target, or set {option}"
            );
            return Err(Error::invalid("targets", message));
        };
        check_answers(pairs).map(|()| pairs)
    }
}

pub(crate) fn check_answers(count: usize) -> Result<()> {
    let need = |count| format!("the batch asks for {} answers", grouped(count));
    check_limit(Limit::BatchAnswers, count as u64, need)
}

/// A batch whose squares are all on the board.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a> {
    batch: Batch<'a>,
    dimensions: usize,
    pub(crate) len: usize,
}

impl<'a> Pairs<'a> {
    /// See [`Batch::count`].
    pub(crate) fn new(board: &Board, batch: Batch<'a>, option: &str) -> Result<Self> {
        let dimensions = board.dimensions();
        let len = batch.count(dimensions, option)?;
        board.check_packed("starts", batch.starts)?;
        board.check_packed("targets", batch.targets)?;
        Ok(Self { batch, dimensions, len })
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

    pub(super) fn turns(&self, cost: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let len = self.len;
        let turn = LOOKUPS_PER_TURN / cost;
        (0..len).step_by(turn).map(move |first| first..len.min(first + turn))
    }
}
