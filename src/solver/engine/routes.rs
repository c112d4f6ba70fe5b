//! Turns a request for routes into the searches that answer it soonest.
//!
//! A route is read from its unit, so its search goes outwards from its target, on the reversed graph. But
//! where a few units have many targets, the searches go outwards from the units, and so can be shared. That
//! breaks ties another way, so it depends on the request alone.

use foldhash::HashSet;

use super::{
    handle::Solver,
    pairs::{Batch, Pairs, check_answers},
    policy::{self, PAIRS_PER_TURN},
    reader::{Answers, Route},
    wanted::{RouteOptions, Wanted, has_same_route_back},
};
use crate::{
    distance::Formula,
    error::{Result, check_limit},
    limits::Limit,
    model::{End, Graph},
    text::grouped,
};

impl Solver {
    /// For packed squares that are on the board.
    pub(crate) async fn routes(
        &self,
        graph: &Graph,
        ends: [Vec<i64>; 2],
        options: RouteOptions,
    ) -> Result<Answers> {
        let Some(price) = flat_price(graph.weighted()) else {
            return self.routes_on(graph.weighted(), ends, options).await;
        };
        // The cheapest routes are then the shortest, which have quicker kernels, and formulas.
        let plain = graph.on(graph.board().clone().with_costs(Vec::new())?);
        let options =
            RouteOptions { max_cost: options.max_cost.map(|most| most / price), ..options };
        let mut answers = self.routes_on(&plain, ends, options).await?;
        for route in answers.routes.iter_mut().flatten() {
            route.cost = route.moves.saturating_mul(price);
            let need = |cost| format!("a route costs at least {}", grouped(cost));
            check_limit(Limit::RouteCost, route.cost, need)?;
        }
        Ok(answers)
    }

    async fn routes_on(
        &self,
        graph: &Graph,
        [starts, targets]: [Vec<i64>; 2],
        options: RouteOptions,
    ) -> Result<Answers> {
        let board = graph.board();
        // Each route is in three lists as it is found, and in two of misses. A job has a copy of its ends.
        let each = 3 * size_of::<Option<Route>>() + 32 + 2 * board.dimensions() * size_of::<i64>();
        if options.nearest {
            let count = starts.len() / board.dimensions();
            check_answers(count)?;
            self.caller().memory.hold(count * each).await?;
            return self.ways_from_nearest(graph.reversed(), [targets, starts], options).await;
        }
        let pairs = Pairs::new(board, Batch::paired(&starts, &targets), "nearest")?;
        self.caller().memory.hold(pairs.len * each).await?;
        if fans_out(graph, pairs) {
            return self.routes_outwards(graph, pairs, options).await;
        }
        self.ways(graph.reversed(), pairs.reversed(), Wanted::Route(options, End::Target)).await
    }

    /// Most are searched for as the route back, which pays for its unit's square instead of its target's.
    async fn routes_outwards(
        &self,
        graph: &Graph,
        pairs: Pairs<'_>,
        options: RouteOptions,
    ) -> Result<Answers> {
        let board = graph.board();
        let weight = if has_same_route_back(graph) { graph.weights()[0] } else { 0 };
        let slack = weight * u64::from(board.most_cost() - board.least_cost());
        let max_cost = options.max_cost.map(|most| most.saturating_add(slack));
        let wanted = Wanted::Route(RouteOptions { max_cost, ..options }, End::Start);
        let mut answers = self.ways(graph, pairs, wanted).await?;
        for (pair, found) in answers.routes.iter_mut().enumerate() {
            let [unit, target] = pairs.ends(pair).map(|end| weight * u64::from(board.cost_of(end)));
            found.iter_mut().for_each(|route| route.cost = route.cost + target - unit);
            found.take_if(|route| options.max_cost.is_some_and(|most| route.cost > most));
        }
        Ok(answers)
    }
}

/// What every move costs, if that is the same for all and is over 1.
fn flat_price(graph: &Graph) -> Option<u64> {
    let ([lightest, heaviest], board) = (graph.weights(), graph.board());
    let price = lightest * u64::from(board.least_cost());
    (price > 1 && price == heaviest * u64::from(board.most_cost())).then_some(price)
}

/// Whether each unit has enough targets to share a search. The first pairs stand for all.
fn fans_out(graph: &Graph, pairs: Pairs<'_>) -> bool {
    let by_costs = graph.has_costs();
    let distinct = |end: End| {
        let squares = (0..pairs.len.min(PAIRS_PER_TURN)).map(|pair| pairs.ends(pair)[end]);
        squares.collect::<HashSet<_>>().len()
    };
    // Only a route back has tiles for costs.
    let fewest = policy::fewest_to_share(by_costs && has_same_route_back(graph));
    pairs.len >= fewest
        && policy::has_arrays(graph)
        && (by_costs || Formula::exact(graph).is_none())
        && distinct(End::Start) * fewest <= distinct(End::Target)
}
