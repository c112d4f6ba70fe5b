//! Many distances on one board at once.

use std::{ops::Range, sync::Arc};

use foldhash::{HashMap, HashSet};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use tokio::task::yield_now;

use super::{
    cache::Key,
    handle::Solver,
    plan::{ArraySource, Plan},
    searches::Address,
};
use crate::{
    distance::{DistanceArray, Formula, Mirror},
    error::{Error, Result, check_limit},
    limits::Limit,
    model::{Board, Extent, Graph, Square},
    resources::out_of_time,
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
    /// Start `i` with target `i`, or a single start with every target.
    pub fn paired(starts: &'a [i64], targets: &'a [i64]) -> Self {
        Self { starts, targets, all_pairs: false }
    }

    /// Every start with every target, as a table with one row a start.
    pub fn all_pairs(starts: &'a [i64], targets: &'a [i64]) -> Self {
        Self { starts, targets, all_pairs: true }
    }

    /// The number of pairs, once the two lists are known to fit each other.
    pub(crate) fn count(&self, dimensions: usize) -> Result<usize> {
        let count = |field: &str, packed: &[i64]| {
            if packed.len().is_multiple_of(dimensions) {
                return Ok(packed.len() / dimensions);
            }
            let numbers = counted(packed.len(), "number");
            Err(Error::invalid(
                field,
                format!("{field} has {numbers}, and each square needs {dimensions}"),
            ))
        };
        let starts = count("starts", self.starts)?;
        let targets = count("targets", self.targets)?;
        if !self.all_pairs && starts != 1 && starts != targets {
            let counts = format!("{} and {}", counted(starts, "start"), counted(targets, "target"));
            let message = format!(
                "the batch has {counts}; send as many of each, or one start, or set all_pairs"
            );
            return Err(Error::invalid("targets", message));
        }
        let pairs = if self.all_pairs { starts.saturating_mul(targets) } else { targets };
        let need = |pairs| format!("the batch asks for {} answers", grouped(pairs));
        check_limit(Limit::BatchAnswers, pairs as u64, need)?;
        Ok(pairs)
    }
}

/// A batch whose squares are all on the board.
#[derive(Clone, Copy)]
struct Pairs<'a> {
    batch: Batch<'a>,
    dimensions: usize,
    len: usize,
}

impl<'a> Pairs<'a> {
    fn new(board: &Board, batch: Batch<'a>) -> Result<Self> {
        let dimensions = board.dimensions();
        let len = batch.count(dimensions)?;
        for (field, packed) in [("starts", batch.starts), ("targets", batch.targets)] {
            if let Some(index) = board.first_not_admitted(packed) {
                let field = format!("{field}[{index}]");
                return Err(board.square_error(
                    &field,
                    &field,
                    &packed[index * dimensions..][..dimensions],
                ));
            }
        }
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

    /// The start and target of one pair.
    #[inline(always)]
    fn ends(&self, pair: usize) -> [&'a [i64]; 2] {
        let Batch { starts, targets, all_pairs } = self.batch;
        let dimensions = self.dimensions;
        let (start, target) = if starts.len() == dimensions {
            (0, pair * dimensions)
        } else if all_pairs {
            let at = (pair * dimensions) as u32;
            let row_len = targets.len() as u32;
            ((at / row_len) as usize * dimensions, (at % row_len) as usize)
        } else {
            (pair * dimensions, pair * dimensions)
        };
        [&starts[start..][..dimensions], &targets[target..][..dimensions]]
    }

    fn turns(&self, cost: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let len = self.len;
        let turn = LOOKUPS_PER_TURN / cost;
        (0..len).step_by(turn).map(move |first| first..len.min(first + turn))
    }
}

fn signed(moves: Option<u64>) -> i64 {
    moves.map_or(-1, |moves| moves as i64)
}

impl Solver {
    /// The fewest moves for each pair, or -1. Where arrays fit the cache, it runs at most one
    /// search for each distinct start.
    ///
    /// ```
    /// use knight_solver::{Batch, Graph, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, "camel".parse()?);
    /// let batch = Batch::paired(&[1, 1], &[2, 4, 1, 2]);
    /// assert_eq!(Solver::default().batch_min_moves(&graph, batch).await?, [1, -1]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If any square is off the board or any start blocked, for more than 250,000 pairs, or if the
    /// searches together are past a limit.
    pub async fn batch_min_moves(&self, graph: &Graph, batch: Batch<'_>) -> Result<Vec<i64>> {
        let pairs = Pairs::new(graph.board(), batch)?;
        let answers = async {
            match self.0.planner.for_moves(graph, None)? {
                Plan::Formula(formula) => Ok(by_formula(formula, pairs).await),
                Plan::Array(extent) => self.by_arrays(graph, extent, pairs).await,
                Plan::BothEnds { .. } | Plan::Deepening => self.by_searches(graph, pairs).await,
            }
        };
        let limit = self.options().max_query_time;
        tokio::time::timeout(limit, answers).await.map_err(|_| out_of_time(limit))?
    }

    async fn by_arrays(
        &self,
        graph: &Graph,
        extent: &Extent,
        pairs: Pairs<'_>,
    ) -> Result<Vec<i64>> {
        let mut answers = Vec::with_capacity(pairs.len);
        let mut missing = Vec::new();
        for turn in pairs.turns(1) {
            if turn.start > 0 {
                yield_now().await;
            }
            let lookups = turn.len() + missing.len();
            let mut cached = CachedArrays::new(self, graph, extent, turn.len());
            match pairs.dimensions {
                // With the count known, the loops over coordinates unroll.
                2 => cached.answer(
                    Pairs { dimensions: 2, ..pairs },
                    turn,
                    &mut answers,
                    &mut missing,
                ),
                _ => cached.answer(pairs, turn, &mut answers, &mut missing),
            }
            self.0.cache.count(|stats| stats.hits += (lookups - missing.len()) as u64);
        }
        if missing.is_empty() {
            return Ok(answers);
        }

        // Search from whichever end needs fewer arrays. A blocked target has none, and needs none.
        missing.retain(|&pair| !graph.board().is_blocked(pairs.ends(pair)[1]));
        let distinct = |end: usize| {
            let indices = missing.iter().map(|&pair| extent.index(pairs.ends(pair)[end]));
            indices.collect::<HashSet<_>>().len()
        };
        let from = usize::from(distinct(1) < distinct(0));
        let mut groups = HashMap::<Key, Vec<usize>>::default();
        for &pair in &missing {
            groups
                .entry(Address::new(graph, extent, pairs.ends(pair)[from]).key)
                .or_default()
                .push(pair);
        }
        let searches = stream::iter(groups).map(|(key, group)| {
            self.0
                .searches
                .array(graph, key, ArraySource::Search, group.len() as u64)
                .map(|array| array.map(|array| (array, group)))
        });
        let mut searches = searches.buffer_unordered(self.options().threads.get());
        while let Some((made, group)) = searches.try_next().await? {
            for pair in group {
                let ends = pairs.ends(pair);
                let moves = made
                    .array
                    .get(Address::new(graph, extent, ends[from]).mirror.index(ends[1 - from]));
                answers[pair] = signed(moves);
                self.0.searches.keep_answer(graph, &made.array, ends, moves);
            }
        }
        Ok(answers)
    }

    async fn by_searches(&self, graph: &Graph, pairs: Pairs<'_>) -> Result<Vec<i64>> {
        let mut answers = vec![-1; pairs.len];
        let searches = stream::iter(0..pairs.len).map(|pair| async move {
            tokio::task::coop::consume_budget().await;
            let [start, target] = pairs.ends(pair).map(Square::of);
            match self.0.searches.cached_answer(graph, &start, &target, 1) {
                Some(moves) => Ok((pair, moves)),
                None => {
                    self.0.searches.answer(graph, start, target).await.map(|moves| (pair, moves))
                }
            }
        });
        let mut searches = searches.buffer_unordered(self.options().threads.get());
        while let Some((pair, moves)) = searches.try_next().await? {
            answers[pair] = signed(moves);
        }
        Ok(answers)
    }
}

async fn by_formula(formula: Formula, pairs: Pairs<'_>) -> Vec<i64> {
    let mut answers = Vec::with_capacity(pairs.len);
    for turn in pairs.turns(formula.cost()) {
        if turn.start > 0 {
            yield_now().await;
        }
        let ends = turn.map(|pair| pairs.ends(pair));
        answers.extend(ends.map(|[start, target]| signed(formula.distance(start, target))));
    }
    answers
}

/// The arrays that one turn of a batch has asked the cache for, so that it asks once for each.
struct CachedArrays<'a> {
    solver: &'a Solver,
    graph: &'a Graph,
    extent: &'a Extent,
    /// Places in `found`, by square. The table remembers some of the map's entries more cheaply.
    places: HashMap<usize, u32>,
    table: Vec<(u32, u32)>,
    found: Vec<Option<(Mirror, Arc<DistanceArray>)>>,
}

impl<'a> CachedArrays<'a> {
    fn new(solver: &'a Solver, graph: &'a Graph, extent: &'a Extent, pairs: usize) -> Self {
        let table = vec![(u32::MAX, 0); pairs.next_power_of_two().min(4096)];
        Self { solver, graph, extent, places: HashMap::default(), table, found: Vec::new() }
    }

    /// Adds an answer for each pair of a turn, and notes those for which it is only a placeholder.
    #[inline(always)]
    fn answer(
        &mut self,
        pairs: Pairs<'_>,
        turn: Range<usize>,
        answers: &mut Vec<i64>,
        missing: &mut Vec<usize>,
    ) {
        // Reading the arrays in a loop of its own lets the processor wait for many reads at once.
        let mut cells = Vec::with_capacity(turn.len());
        for pair in turn.clone() {
            let [start, target] = pairs.ends(pair);
            cells.push(match self.cell(start, target) {
                None => self.cell_from_target(start, target),
                cell => cell,
            });
        }
        let read = |(place, index): (u32, u32)| {
            Some(self.found[place as usize].as_ref()?.1.signed(index as usize))
        };
        answers.extend(cells.iter().map(|cell| i64::from(cell.and_then(read).unwrap_or(-1))));
        for (pair, _) in turn.zip(cells).filter(|(_, cell)| cell.is_none()) {
            let [start, target] = pairs.ends(pair).map(Square::of);
            match self.solver.0.searches.cached_answer(self.graph, &start, &target, 0) {
                Some(moves) => answers[pair] = signed(moves),
                None => missing.push(pair),
            }
        }
    }

    /// Which of the arrays found has the distance, and where in it.
    #[inline(always)]
    fn cell(&mut self, from: &[i64], to: &[i64]) -> Option<(u32, u32)> {
        let index = self.extent.index(from);
        let slot = index & (self.table.len() - 1);
        if self.table[slot].0 != index as u32 {
            self.table[slot] = (index as u32, self.place(index, from));
        }
        let place = self.table[slot].1;
        Some((place, self.found[place as usize].as_ref()?.0.index(to) as u32))
    }

    #[inline(never)]
    fn cell_from_target(&mut self, start: &[i64], target: &[i64]) -> Option<(u32, u32)> {
        self.cell(target, start)
    }

    #[inline(never)]
    fn place(&mut self, index: usize, from: &[i64]) -> u32 {
        *self.places.entry(index).or_insert_with(|| {
            let Address { key, mirror } = Address::new(self.graph, self.extent, from);
            self.found
                .push(self.solver.0.cache.array(&key, 0, |array| (mirror, Arc::clone(array))));
            self.found.len() as u32 - 1
        })
    }
}
