//! Runs searches on one graph, and moves them to an array once that pays.

use std::{iter::once, sync::Arc};

use super::{
    buckets::Buckets,
    dense::Dense,
    label::Label,
    reach::{self, Numbering, Order, Reach},
    sparse::Sparse,
    store::{Ending, Store, Work},
    to_targets::{self, Needs},
};
use crate::{
    distance::{
        effort::{Attempt, Effort, Stop},
        route::{self, Pays, Price},
    },
    error::{Error, Result},
    limits::{Limit, MAX_DIMENSIONS},
    model::{Extent, Graph, Square, SquareSet, Squares},
    resources::Budget,
};

/// A square in the hash table takes about as long as setting up so many of an array.
const TABLE_TO_ARRAY: usize = 256;

/// Where a search may keep its labels.
#[derive(Clone, Copy)]
pub(crate) enum LabelStorage {
    Table,
    /// In a table of up to so many squares. A search that needs more gives up.
    Trial(usize),
    /// In a table at first, and then in an array over this box.
    Array(Extent),
}

impl LabelStorage {
    /// What an array takes, with copies of the mask and the costs.
    pub(crate) fn array_bytes(extent: &Extent) -> usize {
        let squares = extent.squares().unwrap_or(u64::MAX) as usize;
        squares.saturating_mul(size_of::<Label>() + 1).saturating_add(squares / 8)
    }

    /// What a table of so many squares takes.
    pub(crate) fn table_bytes(graph: &Graph, squares: u64) -> usize {
        Sparse::bytes_for(graph.board().dimensions(), squares as usize)
    }
}

enum Labels<'a> {
    Table(Sparse<'a>),
    Plane(Dense<'a, 2>),
    Solid(Dense<'a, 3>),
    Any(Dense<'a, MAX_DIMENSIONS>),
}

/// Evaluates `$body` with the store, whichever it is.
macro_rules! by_store {
    ($labels:expr, $store:ident => $body:expr) => {
        match $labels {
            Labels::Table($store) => $body,
            Labels::Plane($store) => $body,
            Labels::Solid($store) => $body,
            Labels::Any($store) => $body,
        }
    };
}

pub(crate) struct Dijkstra<'a> {
    graph: &'a Graph,
    /// Blocked squares that a reach may end on.
    captures: Option<&'a SquareSet>,
    is_trial: bool,
    labels: Labels<'a>,
    work: Work<'a>,
}

impl<'a> Dijkstra<'a> {
    pub(crate) fn new(
        graph: &'a Graph,
        storage: LabelStorage,
        captures: Option<&'a SquareSet>,
        budget: &'a Budget,
    ) -> Result<Self> {
        let allowance = match storage {
            LabelStorage::Trial(squares) => squares,
            LabelStorage::Table if is_within_limit(graph) => usize::MAX,
            LabelStorage::Table => Limit::ReachedSquares.most() as usize,
            LabelStorage::Array(extent) => extent.array_len("a search by costs")? / TABLE_TO_ARRAY,
        };
        // A move adds its price to a key, and up to as much again for the next landing and for the heuristic.
        let rise = 3 * graph.weights()[1] as usize * usize::from(graph.board().most_cost());
        let memory =
            budget.reserve(if rise > 1000 { 2 * rise * size_of::<Vec<u32>>() } else { 0 })?;
        let (buckets, moves) = (Buckets::new(rise), graph.lookups());
        let work = Work { buckets, budget, memory, moves, unchecked_moves: 0, effort: 0, kept: 0 };
        let labels = Labels::Table(Sparse::new(graph, captures, allowance));
        Ok(Self {
            graph,
            captures,
            is_trial: matches!(storage, LabelStorage::Trial(_)),
            labels,
            work,
        })
    }

    /// Whether the searches so far were long enough to pay for an array.
    pub(crate) fn has_array(&self) -> bool {
        !matches!(self.labels, Labels::Table(_))
    }

    /// Searches outwards from `sources`, for routes to them on the reversed graph. After this,
    /// [`Self::beyond`] is exact on the best of those from `goals` that cost at most `most` or, with no
    /// goals, on all. Sources and goals may be blocked.
    pub(crate) fn search(
        &mut self,
        sources: impl Squares,
        goals: impl Squares,
        terms: (Pays, u64),
        effort: &mut Effort,
    ) -> Attempt<()> {
        self.search_until(sources, (goals, Needs::All), terms, effort)
    }

    /// Those of `sources` that the best routes from `goal` end on, found by one search outwards from there. The
    /// graph must be its own reverse.
    pub(crate) fn nearest(
        &mut self,
        sources: impl Squares,
        goal: Square,
        most: u64,
        effort: &mut Effort,
    ) -> Attempt<Vec<Square>> {
        let needs = Needs::Cheapest { within: effort.left() };
        let terms = (Pays::Leaving, most);
        match self.search_until(once(goal), (sources.clone(), needs), terms, effort) {
            // The sources may be cut off, which a search from them would show.
            Err(Stop::Failed(error)) if error.limit() == Some(Limit::RouteCost) => {
                return Err(Stop::GaveUp);
            }
            ended => ended?,
        }
        // A search that ran out of effort has no answer.
        effort.check()?;
        let price =
            |at: &Square| route::best_from((self.graph, Pays::Leaving), *at, |at| self.beyond(at));
        let best = sources.clone().filter_map(|at| price(&at)).min();
        Ok(sources.filter(|at| best.is_some() && price(at) == best).collect())
    }

    fn search_until(
        &mut self,
        sources: impl Squares,
        goals: (impl Squares, Needs),
        (pays, most): (Pays, u64),
        effort: &mut Effort,
    ) -> Attempt<()> {
        loop {
            let Self { graph, labels, work, .. } = self;
            let (back, sources, goals) = ((graph.reversed(), pays), sources.clone(), goals.clone());
            let ending = by_store!(labels, store => to_targets::search(back, store, work, goals, sources, most));
            effort.add(std::mem::take(&mut work.effort));
            match ending? {
                Ending::Done => return Ok(()),
                Ending::Outgrown => self.move_to_array()?,
            }
        }
    }

    /// The price of going on from a square to a source.
    #[inline]
    pub(crate) fn beyond(&self, square: &Square) -> Option<Price> {
        by_store!(&self.labels, store => to_targets::beyond(store, square))
    }

    /// Each such price, after its square's place in board order. Some may come twice.
    pub(crate) fn prices(&self, extent: &Extent) -> impl Iterator<Item = (usize, Price)> {
        let (squares, touched) = match &self.labels {
            Labels::Table(Sparse { squares, .. }) => (Some(squares), &[][..]),
            Labels::Plane(Dense { touched, .. })
            | Labels::Solid(Dense { touched, .. })
            | Labels::Any(Dense { touched, .. }) => (None, &touched[..]),
        };
        let nodes = (0..squares.map_or(0, SquareSet::len) as u32).chain(touched.iter().copied());
        nodes.filter_map(move |node| {
            let label = by_store!(&self.labels, store => store.label(node));
            let index = squares.map_or(node as usize, |all| extent.index(&all.get(node as usize)));
            label.is_reached().then(|| (index, label.price()))
        })
    }

    /// For each of some groups of starts, which may be blocked, the squares that cost at most `most` from it.
    pub(crate) fn reach(
        mut self,
        groups: impl Iterator<Item = impl Squares>,
        most: u64,
    ) -> Attempt<Reach> {
        let mut order = Order::default();
        let least = self.graph.weights()[0] * u64::from(self.graph.board().least_cost());
        for starts in groups {
            let first = order.nodes.len();
            while Ending::Outgrown
                == by_store!(&mut self.labels, store => {
                    reach::search(store, &mut self.work, (starts.clone(), self.captures), (least, most), (&mut order, first))?
                })
            {
                self.move_to_array()?;
            }
            let numbering = match &mut self.labels {
                Labels::Table(table) => {
                    self.work.kept += table.squares.bytes();
                    Numbering::Positions(std::mem::replace(&mut table.squares, SquareSet::new(0)))
                }
                Labels::Plane(Dense { extent, .. })
                | Labels::Solid(Dense { extent, .. })
                | Labels::Any(Dense { extent, .. }) => Numbering::BoardOrder(*extent),
            };
            order.parts.push((first, numbering));
        }
        // The memory that only the search needed goes back.
        let Work { budget, mut memory, kept, .. } = self.work;
        let bytes = kept + order.capacity() * size_of::<u32>();
        budget.grow(&mut memory, bytes)?;
        Ok(Reach { order, _memory: Arc::new(memory.split_off(bytes)) })
    }

    fn move_to_array(&mut self) -> Attempt<()> {
        if self.is_trial {
            return Err(Stop::GaveUp);
        }
        let graph = self.graph;
        if !is_within_limit(graph) {
            let need = "the search reaches too many squares";
            return Err(Error::past(Limit::ReachedSquares, None, need).into());
        }
        let finite = graph.finite("a search by costs")?;
        let budget = self.work.budget;
        self.labels = Labels::Table(Sparse::new(graph, None, 0));
        budget.grow(
            &mut self.work.memory,
            LabelStorage::array_bytes(finite.extent()) + self.work.kept,
        )?;
        self.labels = match graph.board().dimensions() {
            2 => Labels::Plane(Dense::new(graph, &finite, self.captures, budget)?),
            3 => Labels::Solid(Dense::new(graph, &finite, self.captures, budget)?),
            _ => Labels::Any(Dense::new(graph, &finite, self.captures, budget)?),
        };
        Ok(())
    }
}

fn is_within_limit(graph: &Graph) -> bool {
    graph.board().squares().is_some_and(|squares| squares <= Limit::ReachedSquares.most())
}
