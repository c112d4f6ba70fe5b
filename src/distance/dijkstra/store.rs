//! What the searches need of the place where labels are kept, and how they are held to a budget.

use super::{buckets::Buckets, label::Label};
use crate::{
    error::Result,
    model::Square,
    resources::{Budget, Reservation},
};

/// A label for each square. Squares that have been reached are known by a number, their node.
pub(super) trait Store {
    /// Makes a square a source, blocked or not, unless it is one already.
    fn seed(&mut self, square: &[i64]) -> Option<u32>;

    /// For a square on the board.
    fn label_of(&self, square: &[i64]) -> Label;

    fn label(&self, node: u32) -> Label;

    /// Marks a node as expanded. Returns whether it was open.
    fn close(&mut self, node: u32) -> bool;

    fn cost(&self, node: u32) -> u8;

    /// No free square costs less.
    fn least_cost(&self) -> u8;

    fn square(&self, node: u32) -> Square;

    /// Relaxes the moves from `node`. Going `FORWARD`, a move pays for the square that it lands on; on a
    /// reversed graph, it pays for `node`. `improved` gets each neighbour whose label is now better, with
    /// that label's cost, its own cost and its coordinates. `COUNTS` is as for [`Label::after`].
    fn relax<const FORWARD: bool, const COUNTS: bool>(
        &mut self,
        node: u32,
        improved: impl FnMut(u32, u64, u8, &[i64]),
    );

    /// Forgets the last search.
    fn clear(&mut self);

    /// Whether the search should give up on this store.
    fn is_outgrown(&self) -> bool;

    /// The most memory that it takes, in the middle of growing too.
    fn bytes(&self) -> usize;
}

/// Whether a search got to its end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Done,
    Outgrown,
}

/// Moves that are tried between two looks at the budget.
const MOVES_PER_CHECK: usize = 2048;
/// The effort of trying one.
const MOVE_EFFORT: u64 = 3;

/// A search's queue, and its account of time and memory.
pub(super) struct Work<'a> {
    pub(super) buckets: Buckets,
    pub(super) budget: &'a Budget,
    pub(super) memory: Reservation,
    /// The look-ups that expanding one square takes.
    pub(super) moves: usize,
    pub(super) unchecked_moves: usize,
    /// What has been spent since the last search reported it.
    pub(super) effort: u64,
    /// The bytes that earlier searches left for their result.
    pub(super) kept: usize,
}

impl Work<'_> {
    /// Counts one square's moves. `listed` is the room in the search's own lists, in nodes.
    #[inline(always)]
    pub(super) fn count_square(&mut self, store: &impl Store, listed: usize) -> Result<()> {
        self.unchecked_moves += self.moves.max(1);
        self.effort += MOVE_EFFORT * self.moves as u64;
        if self.unchecked_moves < MOVES_PER_CHECK { Ok(()) } else { self.check(store, listed) }
    }

    #[cold]
    fn check(&mut self, store: &impl Store, listed: usize) -> Result<()> {
        self.budget.spend(std::mem::take(&mut self.unchecked_moves))?;
        // A list that doubles is there three times over for a moment.
        let lists = 3 * (self.buckets.capacity() + listed) * size_of::<u32>();
        self.budget.track(&mut self.memory, store.bytes() + lists + self.kept)
    }
}
