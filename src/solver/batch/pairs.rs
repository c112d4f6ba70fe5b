//! The pairs of squares that a batch asks about.

use std::ops::Range;

use crate::{
    error::{Error, Result, check_limit},
    limits::Limit,
    model::{Board, Graph, Square, count_packed},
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

    /// The number of pairs, once the two lists are known to fit each other.
    pub(crate) fn count(&self, dimensions: usize) -> Result<usize> {
        let starts = count_packed("starts", self.starts, dimensions)?;
        let targets = count_packed("targets", self.targets, dimensions)?;
        let pairs = match self.all_pairs {
            true => starts.saturating_mul(targets),
            false => count_paired(starts, targets, "all_pairs")?,
        };
        check_answers(pairs)?;
        Ok(pairs)
    }
}

/// How many pairs so many starts and targets make. `option` is what lets any numbers go together.
pub(crate) fn count_paired(starts: usize, targets: usize, option: &str) -> Result<usize> {
    if starts == 1 || targets == 1 || starts == targets {
        return Ok(if targets == 1 { starts } else { targets });
    }
    let counts = format!("{} and {}", counted(starts, "start"), counted(targets, "target"));
    let message = format!(
        "the batch has {counts}; send as many of each, or one start, or one target, or set {option}"
    );
    Err(Error::invalid("targets", message))
}

pub(crate) fn check_answers(count: usize) -> Result<()> {
    let need = |count| format!("the batch asks for {} answers", grouped(count));
    check_limit(Limit::BatchAnswers, count as u64, need)
}

/// A batch whose squares are all on the board.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    batch: Batch<'a>,
    dimensions: usize,
    pub(super) len: usize,
}

impl<'a> Pairs<'a> {
    pub(super) fn new(board: &Board, batch: Batch<'a>) -> Result<Self> {
        let dimensions = board.dimensions();
        let len = batch.count(dimensions)?;
        board.check_packed("starts", batch.starts)?;
        board.check_packed("targets", batch.targets)?;
        let mut starts = batch.starts.chunks_exact(dimensions).enumerate();
        if board.has_obstacles()
            && let Some((index, start)) = starts.find(|(_, start)| board.is_blocked(start))
        {
            let field = format!("starts[{index}]");
            return Err(Error::invalid(
                &field,
                sentence![format!("{field} "), Square::of(start), " is blocked"],
            ));
        }
        Ok(Self { batch, dimensions, len })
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

/// A number for the array from a start (0), or back from a target (1), at a place in board order.
/// The two are one array only if the moves can be undone.
#[inline(always)]
pub(super) fn hub(graph: &Graph, end: usize, index: usize) -> u32 {
    index as u32 | u32::from(end == 1 && !graph.is_reversible()) << 31
}

pub(super) fn signed(moves: Option<u64>) -> i64 {
    moves.map_or(-1, |moves| moves as i64)
}
