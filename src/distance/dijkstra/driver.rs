//! Runs searches on one graph, and moves them to an array once that pays.

use std::sync::Arc;

use super::{
    buckets::Buckets,
    dense::Dense,
    label::Label,
    reach::{self, Numbering, Order, Reach},
    sparse::Sparse,
    store::{Ending, Work},
    to_targets,
};
use crate::{
    distance::{effort::Effort, route::Price},
    error::{Error, Result},
    limits::{Limit, MAX_DIMENSIONS},
    model::{Extent, Graph, Square, Squares},
    resources::Budget,
};

/// A square in the hash table takes about as long as setting up so many of an array.
const TABLE_TO_ARRAY: usize = 32;

/// Where a search may keep its labels.
#[derive(Clone, Copy)]
pub(crate) enum LabelStorage {
    Table,
    /// In a table at first, and then in an array over this box.
    Array(Extent),
}

impl LabelStorage {
    /// What an array takes, with the mask that it is made from.
    pub(crate) fn array_bytes(extent: &Extent) -> usize {
        let squares = extent.squares().unwrap_or(u64::MAX) as usize;
        squares.saturating_mul(size_of::<Label>()).saturating_add(squares / 8)
    }

    /// What a table of so many squares takes.
    pub(crate) fn table_bytes(graph: &Graph, squares: u64) -> usize {
        Sparse::bytes_for(graph.board().dimensions(), squares as usize)
    }
}

enum Labels<'a> {
    Table(Sparse<'a>),
    Plane(Dense<'a, 2>),
    Solid(Dense<'a, MAX_DIMENSIONS>),
}

/// Evaluates `$body` with the store, whichever it is.
macro_rules! by_store {
    ($labels:expr, $store:ident => $body:expr) => {
        match $labels {
            Labels::Table($store) => $body,
            Labels::Plane($store) => $body,
            Labels::Solid($store) => $body,
        }
    };
}

pub(crate) struct Dijkstra<'a> {
    graph: &'a Graph,
    labels: Labels<'a>,
    work: Work<'a>,
}

impl<'a> Dijkstra<'a> {
    pub(crate) fn new(graph: &'a Graph, storage: LabelStorage, budget: &'a Budget) -> Result<Self> {
        let allowance = match storage {
            LabelStorage::Table if is_within_limit(graph) => usize::MAX,
            LabelStorage::Table => Limit::ReachedSquares.most() as usize,
            LabelStorage::Array(extent) => extent.array_len("a search by costs")? / TABLE_TO_ARRAY,
        };
        Self::with_table(graph, allowance, budget)
    }

    fn with_table(graph: &'a Graph, allowance: usize, budget: &'a Budget) -> Result<Self> {
        // A move adds a square's cost, and up to the least cost to its heuristic.
        let rise = 2 * usize::from(graph.board().most_cost());
        let work = Work {
            buckets: Buckets::new(rise),
            budget,
            memory: budget.reserve(0)?,
            moves: graph.lookups(),
            unchecked_moves: 0,
            effort: 0,
        };
        Ok(Self { graph, labels: Labels::Table(Sparse::new(graph, allowance)), work })
    }

    /// Whether the searches so far were long enough to pay for an array.
    pub(crate) fn has_array(&self) -> bool {
        !matches!(self.labels, Labels::Table(_))
    }

    /// Searches outwards from `targets`, so the routes are those of the reversed graph. After this,
    /// [`Self::onward`] is exact on the best of them from `starts` that cost at most `most`. Starts and
    /// targets may be blocked. The board must have at most 10^8 squares.
    pub(crate) fn search(
        &mut self,
        starts: impl Squares,
        targets: impl Squares,
        most: u64,
        effort: &mut Effort,
    ) -> Result<()> {
        loop {
            let Self { graph, labels, work } = self;
            let (starts, targets) = (starts.clone(), targets.clone());
            match by_store!(labels, store => to_targets::search(graph.reversed(), store, work, starts, targets, most))?
            {
                Ending::Done => break,
                Ending::Outgrown => self.move_to_array()?,
            }
        }
        effort.add(std::mem::take(&mut self.work.effort));
        Ok(())
    }

    /// The price of landing on a square and going on from it to a target.
    #[inline]
    pub(crate) fn onward(&self, square: &Square) -> Option<Price> {
        by_store!(&self.labels, store => to_targets::onward(self.graph, store, square))
    }

    /// The squares that cost at most `most` from any of `starts`, which may be blocked.
    pub(crate) fn reach(mut self, starts: impl Squares, most: u64) -> Result<Reach> {
        let mut order = Order::default();
        while self.fill(&mut order, starts.clone(), most)? == Ending::Outgrown {
            self.move_to_array()?;
        }
        self.finish(order)
    }

    /// The same, unless it would look at more than so many `squares`.
    pub(crate) fn small_reach(
        graph: &'a Graph,
        starts: impl Iterator<Item = Square>,
        most: u64,
        squares: usize,
        budget: &'a Budget,
    ) -> Result<Option<Reach>> {
        let mut dijkstra = Self::with_table(graph, squares, budget)?;
        let mut order = Order::default();
        let ending = dijkstra.fill(&mut order, starts, most)?;
        (ending == Ending::Done).then(|| dijkstra.finish(order)).transpose()
    }

    fn fill(
        &mut self,
        order: &mut Order,
        starts: impl Iterator<Item = Square>,
        most: u64,
    ) -> Result<Ending> {
        by_store!(&mut self.labels, store => reach::search(store, &mut self.work, starts, most, order))
    }

    /// Gives back the memory that only the search needed.
    fn finish(self, order: Order) -> Result<Reach> {
        let Work { budget, mut memory, .. } = self.work;
        let (numbering, bytes) = match self.labels {
            Labels::Table(table) => {
                let bytes = table.squares.bytes();
                (Numbering::Positions(table.squares), bytes)
            }
            Labels::Plane(Dense { extent, .. }) | Labels::Solid(Dense { extent, .. }) => {
                (Numbering::BoardOrder(extent), 0)
            }
        };
        let bytes = bytes + order.capacity() * size_of::<u32>();
        budget.grow(&mut memory, bytes)?;
        Ok(Reach { numbering, order, _memory: Arc::new(memory.split_off(bytes)) })
    }

    fn move_to_array(&mut self) -> Result<()> {
        let graph = self.graph;
        if !is_within_limit(graph) {
            let need = "the search reaches too many squares";
            return Err(Error::past(Limit::ReachedSquares, None, need));
        }
        let finite = graph.finite("a search by costs")?;
        let budget = self.work.budget;
        self.labels = Labels::Table(Sparse::new(graph, 0));
        budget.grow(&mut self.work.memory, LabelStorage::array_bytes(finite.extent()))?;
        self.labels = match graph.board().dimensions() {
            2 => Labels::Plane(Dense::new(graph, &finite, budget)?),
            _ => Labels::Solid(Dense::new(graph, &finite, budget)?),
        };
        Ok(())
    }
}

fn is_within_limit(graph: &Graph) -> bool {
    graph.board().squares().is_some_and(|squares| squares <= Limit::ReachedSquares.most())
}
