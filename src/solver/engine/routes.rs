//! Turns a request for routes into the searches that answer it soonest.
//!
//! A route is read from its unit, so its search goes outwards from its target, on the reversed graph. But
//! where a few units have many targets, the searches go outwards from the units, and so can be shared. That
//! breaks ties another way, so it depends on the request alone.

use foldhash::HashSet;

use super::{
    flat::Flat,
    handle::Solver,
    pairs::{Batch, Pairs, check_answers},
    policy,
    reader::{Answers, Route},
    scheduling::PAIRS_PER_TURN,
    wanted::{RouteOptions, Wanted, has_same_route_back},
};
use crate::{
    distance::{Formula, route::check_cost},
    error::{Error, Result},
    limits::Limit,
    model::{End, Graph},
};

impl Solver {
    /// For packed squares that are on the board.
    pub(crate) async fn routes(
        &self,
        graph: &Graph,
        ends: [Vec<i64>; 2],
        options: RouteOptions,
    ) -> Result<Answers> {
        let (dimensions, [starts, targets]) = (graph.board().dimensions(), &ends);
        let (count, choices) = match options.nearest {
            true => (starts.len() / dimensions, targets.len() / dimensions),
            false => (Batch::paired(starts, targets).count(dimensions, "nearest")?, 1),
        };
        check_answers(count)?;
        // Each route is in three lists as it is found, and in two of misses. A job has a copy of its ends.
        let bytes =
            count * (3 * size_of::<Option<Route>>() + 32 + 2 * dimensions * size_of::<i64>());
        let span = policy::span([starts, targets].map(|all| all.get(..dimensions).unwrap_or(&[])));
        let flat = Flat::of(graph, count, choices, span)?;
        let copies = 1 + usize::from(flat.as_ref().is_some_and(Flat::has_odd_squares));
        self.caller().memory.hold(copies * bytes).await?;
        let answers = match &flat {
            None => return self.routes_on(graph.weighted(), ends, options).await,
            Some(flat) if flat.has_odd_squares() => {
                let work =
                    async |solver: Self| solver.by_odd_squares(graph, flat, ends, options).await;
                self.as_one_query(work).await?
            }
            Some(flat) => {
                flat.priced(self.routes_on(&flat.open, ends, flat.options(options)).await?)
            }
        };
        let dearest = answers.routes.iter().flatten().map(|route| route.cost).max();
        check_cost(dearest.unwrap_or(0)).map(|()| answers)
    }

    /// Keeps each shortest route that a bound shows to be the cheapest, and searches by costs for the rest.
    async fn by_odd_squares(
        &self,
        graph: &Graph,
        flat: &Flat<'_>,
        ends: [Vec<i64>; 2],
        options: RouteOptions,
    ) -> Result<Answers> {
        let shortest = async {
            let steps = flat.detour.as_ref().map_or(options.steps, |_| Some(0));
            let direct = RouteOptions {
                steps: steps.filter(|_| !flat.reads_whole),
                ..flat.options(options)
            };
            let mut answers = self.routes_on(&flat.open, ends.clone(), direct).await?;
            let fewest: Vec<_> =
                answers.routes.iter().map(|own| Some(own.as_ref()?.moves)).collect();
            if let (Some((detour, extra)), Some(&longest)) =
                (&flat.detour, fewest.iter().flatten().max())
            {
                let around = flat.detour_options(options, longest, *extra);
                answers = self.routes_on(detour, ends.clone(), around).await?;
            }
            Ok::<_, Error>((answers, fewest))
        };
        let (answers, fewest) = match shortest.await {
            // The steps that are wanted of the cheapest routes may fit all the same.
            Err(error)
                if error.limit() == Some(Limit::ReplyBytes)
                    || (flat.reads_whole && error.is_past_work_memory()) =>
            {
                return self.routes_on(graph.weighted(), ends, options).await;
            }
            found => found?,
        };
        let mut answers = flat.priced(answers);
        let (dimensions, most) = (graph.board().dimensions(), options.max_cost.unwrap_or(u64::MAX));
        // A single square goes with all at the other end, and for the nearest so do all the targets.
        let of = |route: usize, end: End| match &ends[end][..] {
            all if all.len() == dimensions || (options.nearest && end == End::Target) => all,
            all => &all[route * dimensions..][..dimensions],
        };
        let is_settled = |&route: &usize| {
            let ends = End::BOTH.map(|end| of(route, end));
            flat.settles(ends, answers.routes[route].as_ref(), fewest[route], most)
        };
        let doubts: Vec<_> = (0..fewest.len()).filter(|route| !is_settled(route)).collect();
        if !doubts.is_empty() {
            let ends = End::BOTH.map(|end| match options.nearest && end == End::Target {
                true => ends[end].clone(),
                false => doubts.iter().flat_map(|&route| of(route, end)).copied().collect(),
            });
            let cheapest = self.routes_on(graph.weighted(), ends, options).await?;
            doubts.iter().zip(cheapest.routes).for_each(|(&at, found)| answers.routes[at] = found);
            answers.memory.extend(cheapest.memory);
        }
        answers.routes.iter_mut().for_each(|found| _ = found.take_if(|route| route.cost > most));
        if let Some(steps) = options.steps.filter(|_| flat.reads_whole) {
            let kept = |own: &mut Route| {
                own.packed.truncate(steps as usize * dimensions);
                own.packed.shrink_to_fit();
            };
            answers.routes.iter_mut().flatten().for_each(kept);
        }
        answers.bytes =
            answers.routes.iter().flatten().map(|own| size_of_val(&own.packed[..])).sum();
        answers.check_room(0).map(|()| answers)
    }

    async fn routes_on(
        &self,
        graph: &Graph,
        [starts, targets]: [Vec<i64>; 2],
        options: RouteOptions,
    ) -> Result<Answers> {
        if options.nearest {
            return self.ways_from_nearest(graph.reversed(), [targets, starts], options).await;
        }
        let pairs = Pairs::unchecked(graph.board(), Batch::paired(&starts, &targets), "nearest")?;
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
