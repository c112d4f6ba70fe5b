//! Searches by costs that have no goal: reach, and cost fields.

use std::sync::Arc;

use super::{
    clipped::out_of_range,
    cost_searcher::CostSearcher,
    handle::{Parts, Solver},
    policy,
};
use crate::{
    distance::{
        CostField, Reach,
        dijkstra::{Dijkstra, LabelStorage},
        effort::{Attempt, unless_given_up},
        rays::fewest_in_reach,
        route::Pays,
    },
    error::{Result, check_limit},
    limits::Limit,
    model::{Graph, Square, SquareSet},
    resources::Budget,
    solver::store::key::FieldKey,
    text::grouped,
};

/// What a reach is asked for. Its squares are packed, and on the board.
pub(crate) struct ReachQuery {
    pub(crate) starts: Vec<i64>,
    pub(crate) captures: Vec<i64>,
    pub(crate) most: u64,
    pub(crate) each_start: bool,
}

impl ReachQuery {
    fn run(&self, graph: &Graph, storage: LabelStorage, budget: &Budget) -> Attempt<Reach> {
        let dimensions = graph.board().dimensions();
        if let (LabelStorage::Table, Some(start)) = (storage, self.starts.get(..dimensions)) {
            let squares = fewest_in_reach(graph, Square::of(start), self.most, budget)?;
            let need = |squares| format!("over {} squares are in reach", grouped(squares));
            check_limit(Limit::ReachedSquares, squares, need)?;
            budget.check_room(LabelStorage::table_bytes(graph, squares))?;
        }
        let count = self.captures.len() / dimensions;
        let _memory = budget.reserve(if count > 0 {
            SquareSet::bytes_with_capacity(dimensions, count)
        } else {
            0
        })?;
        let mut captures = SquareSet::with_capacity(dimensions, count);
        let blocked =
            self.captures.chunks_exact(dimensions).filter(|at| graph.board().is_blocked(at));
        blocked.for_each(|square| _ = captures.insert(square));
        let groups = self.starts.chunks(if self.each_start { dimensions } else { usize::MAX });
        let groups = groups.map(|starts| Square::unpack(starts, dimensions));
        let dijkstra =
            Dijkstra::new(graph, storage, (captures.len() > 0).then_some(&captures), budget)?;
        Ok(in_range(graph, dijkstra.reach(groups, self.most)?, budget)?)
    }
}

impl Solver {
    pub(crate) async fn within(&self, graph: &Graph, query: ReachQuery) -> Result<Reach> {
        let ReachQuery { most, .. } = query;
        let [count, captures] =
            [&query.starts, &query.captures].map(|list| list.len() / graph.board().dimensions());
        if let Some(squares) = policy::reach_in_place(graph, count + captures, most) {
            let budget = self.parts.pool.budget_in_place();
            if let Some(reach) =
                unless_given_up(query.run(graph, LabelStorage::Trial(squares), &budget))?
            {
                return Ok(reach);
            }
        }
        let storage = self.parts.policy.label_storage(graph);
        let kind = policy::kind("reach", graph, most.saturating_mul(count as u64));
        let graph = graph.clone();
        self.run(kind, move |budget| Ok(query.run(&graph, storage, budget)?)).await
    }

    /// The field to some packed `sources`, or from them if it `is_forward`: from the cache, from a search
    /// under way, or from a new one.
    pub(crate) async fn prices(
        &self,
        graph: &Graph,
        sources: Vec<i64>,
        is_forward: bool,
        most: u64,
    ) -> Result<CostField> {
        let finite = graph.finite("a cost field")?;
        finite.extent().array_len("a cost field")?;
        let graph = if is_forward { graph } else { graph.reversed() }.clone();
        let dimensions = graph.board().dimensions();
        let key = FieldKey::new(&graph, Square::unpack(&sources, dimensions), is_forward, most);
        let (prices, _memory) = match self.parts.cache.cost_field(&key, 1) {
            Some(prices) => (prices, None),
            None => {
                self.parts.cache.count(|stats| stats.misses += 1);
                let (parts, kind) =
                    (Arc::clone(&self.parts), policy::kind("cost field", &graph, most));
                let work = move |budget: &Budget| {
                    let Parts { cache, .. } = &*parts;
                    // An earlier flight may have landed since the miss.
                    if let Some(prices) = cache.cost_field(&key, 0) {
                        return Ok((prices, None));
                    }
                    let searcher = CostSearcher::new(&parts, &graph, Pays::Landing, budget);
                    let made =
                        searcher.field(Square::unpack(&sources, dimensions), is_forward, most)?;
                    let prices = Arc::new(made.value);
                    cache.count(|stats| stats.searches += 1);
                    let is_kept = cache.keep_cost_field(&key, &prices);
                    Ok((prices, (!is_kept).then(|| Arc::new(made.memory))))
                };
                Arc::unwrap_or_clone(self.share(key.exact, kind, work).await?)
            }
        };
        Ok(CostField { graph: finite, prices, has_targets: !is_forward, _memory })
    }
}

fn in_range(graph: &Graph, reach: Reach, budget: &Budget) -> Result<Reach> {
    if graph.board().sides().is_none() {
        for (square, _) in reach.iter() {
            budget.spend(1)?;
            if !graph.board().admits(&square) {
                return Err(out_of_range("the squares in reach pass"));
            }
        }
    }
    Ok(reach)
}
