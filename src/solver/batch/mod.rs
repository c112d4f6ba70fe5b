//! Many distances on one board at once.

mod cached;
mod misses;
mod pairs;

use tokio::task::yield_now;

pub use self::pairs::Batch;
pub(super) use self::pairs::{check_answers, count_paired};
use self::{
    cached::CachedArrays,
    misses::{Arrays, MISSES_PER_TURN, Misses},
    pairs::{Pairs, signed},
};
use super::{
    handle::Solver,
    key::Key,
    plan::{self, Glance, Plan},
};
use crate::{
    distance::{Formula, Guide},
    error::Result,
    model::{Extent, Graph},
};

impl Solver {
    /// The fewest moves for each pair, or -1. Pairs that share a square may share its array.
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
        let (extent, arrays) = match self.0.planner.for_moves(graph, None)? {
            Plan::Formula(formula) => return Ok(by_formula(formula, pairs).await),
            Plan::Array(extent) => (Some(extent), Arrays::Always(*extent)),
            Plan::Between { arrays: extent } => {
                let offer = extent.and_then(|extent| self.0.planner.offer(graph, extent));
                (extent, offer.map_or(Arrays::Never, Arrays::IfTheyPay))
            }
            Plan::Deepening => (None, Arrays::Never),
        };
        self.as_one_query(async |solver| solver.by_searches(graph, pairs, extent, arrays).await)
            .await
    }

    /// `extent` is set where the cache may have arrays.
    async fn by_searches(
        &self,
        graph: &Graph,
        pairs: Pairs<'_>,
        extent: Option<&Extent>,
        arrays: Arrays,
    ) -> Result<Vec<i64>> {
        let (mut answers, unanswered) = match extent {
            Some(extent) => self.in_arrays(graph, extent, pairs).await,
            None => (vec![-1; pairs.len], (0..pairs.len).collect()),
        };
        let guide = Guide::quick(graph);
        let mut missing = Vec::new();
        for (done, pair) in unanswered.into_iter().enumerate() {
            if (done + 1) % MISSES_PER_TURN == 0 {
                yield_now().await;
            }
            let ends = pairs.ends(pair);
            let known = match plan::glance(graph, &guide, ends) {
                Glance::Answer(moves) => Some(moves),
                Glance::AtLeast(_) => self.0.records.cache.answer(&Key::answer(graph, ends), 1),
            };
            match known {
                Some(moves) => answers[pair] = signed(moves),
                None => missing.push(pair),
            }
        }
        Misses { solver: self, graph, pairs, arrays }.answer(missing, &mut answers).await?;
        Ok(answers)
    }

    /// An answer for each pair, and the pairs for which that is only a placeholder.
    async fn in_arrays(
        &self,
        graph: &Graph,
        extent: &Extent,
        pairs: Pairs<'_>,
    ) -> (Vec<i64>, Vec<usize>) {
        let cache = &self.0.records.cache;
        let mut answers = Vec::with_capacity(pairs.len);
        let mut missing = Vec::new();
        for turn in pairs.turns(1) {
            if turn.start > 0 {
                yield_now().await;
            }
            let lookups = turn.len() + missing.len();
            let mut cached = CachedArrays::new(cache, graph, extent, turn.len());
            match pairs.on_a_plane() {
                Some(pairs) => cached.answer(pairs, turn, &mut answers, &mut missing),
                None => cached.answer(pairs, turn, &mut answers, &mut missing),
            }
            cache.count(|stats| stats.hits += (lookups - missing.len()) as u64);
        }
        (answers, missing)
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
