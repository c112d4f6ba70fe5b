//! What the searches need of the place where labels are kept, and how they are held to a budget.

use super::{buckets::Buckets, estimate::Estimate, label::Label};
use crate::{
    error::Result,
    resources::{Budget, Reservation},
};

/// A label for each square. Squares that have been reached are known by a number, their node.
pub(super) trait Store {
    /// Makes a square a source, blocked or not, unless it is one already.
    fn seed(&mut self, square: &[i64]) -> Option<u32>;

    /// For a square on the board.
    fn label_of(&self, square: &[i64]) -> Label;

    fn label(&mut self, node: u32) -> &mut Label;

    fn cost(&self, node: u32) -> u8;

    /// No free square costs less.
    fn least_cost(&self) -> u8;

    /// Gives `offer` to each neighbour of `node` that has a worse label. `taken` gets its node, and
    /// the sum of its cost and its estimate.
    fn offer(&mut self, node: u32, offer: Label, estimate: &Estimate, taken: impl FnMut(u32, u64));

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

/// A search's queue, and its account of time and memory.
pub(super) struct Work<'a> {
    pub(super) buckets: Buckets,
    pub(super) budget: &'a Budget,
    pub(super) memory: Reservation,
    /// Of the piece.
    pub(super) moves: usize,
    pub(super) unchecked_moves: usize,
}

impl Work<'_> {
    /// Counts one square's moves. `listed` is the room in the search's own lists, in nodes.
    #[inline(always)]
    pub(super) fn count_square(&mut self, store: &impl Store, listed: usize) -> Result<()> {
        self.unchecked_moves += self.moves.max(1);
        if self.unchecked_moves < MOVES_PER_CHECK { Ok(()) } else { self.check(store, listed) }
    }

    #[cold]
    fn check(&mut self, store: &impl Store, listed: usize) -> Result<()> {
        self.budget.spend(std::mem::take(&mut self.unchecked_moves))?;
        // A list that doubles is there three times over for a moment.
        let lists = 3 * (self.buckets.capacity() + listed) * size_of::<u32>();
        self.budget.track(&mut self.memory, store.bytes() + lists)
    }
}
