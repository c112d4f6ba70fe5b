//! Splits a query into searches, and runs each as the plan says.
//!
//! Floods and Dijkstra's method go outwards from targets, on the reversed graph, so starts that share
//! their targets can share a search. Whichever of them runs, each route is the one that
//! [`route::follow`] makes of exact prices.

use std::iter;

use super::{
    far::Far,
    found::{Found, Route},
    query::Query,
};
use crate::{
    distance::{
        Guide,
        cheapest::Spread,
        effort::Effort,
        paths,
        route::{self, Price},
        tiles::{Layout, nearest},
    },
    error::{Result, fault},
    model::{Square, SquareSet},
    resources::{Budget, Held},
    solver::{
        cache::Cache,
        kept_board::Bench,
        lease::Lease,
        plan::{self, RoutePlan},
    },
};

pub(super) struct Router<'a> {
    query: &'a Query,
    budget: &'a Budget,
    means: Means<'a>,
    found: Found<'a>,
}

enum Means<'a> {
    Tiles(Tiles<'a>),
    /// With tiles, where they suit the board, to show quickly that there is no route.
    Costs(Box<Spread<'a>>, Option<Tiles<'a>>),
    Far(Far<'a>),
}

/// The reversed graph's guide, and its tiles, which are not taken until they are needed.
struct Tiles<'a> {
    query: &'a Query,
    layout: Layout,
    cache: &'a Cache,
    guide: Guide,
    lease: Option<Lease<'a>>,
}

impl<'a> Router<'a> {
    pub(super) fn answer(
        query: &'a Query,
        plan: RoutePlan,
        cache: &'a Cache,
        budget: &'a Budget,
    ) -> Result<Held<Vec<Option<Route>>>> {
        let graph = &query.graph;
        let tiles = |layout| Tiles {
            query,
            layout,
            cache,
            guide: Guide::new(graph.reversed()),
            lease: None,
        };
        let means = match plan {
            RoutePlan::Tiles(layout) => Means::Tiles(tiles(layout)),
            RoutePlan::Costs(room, layout) => Means::Costs(
                Box::new(Spread::new(graph.reversed(), room, budget)?),
                layout.map(tiles),
            ),
            RoutePlan::Far => Means::Far(Far::new(graph, budget)?),
        };
        let mut router = Self { query, budget, means, found: Found::new(query, budget)? };
        let _list = budget.reserve(query.len * size_of::<usize>())?;
        if query.options.nearest {
            router.answer_nearest()?;
        } else {
            router.answer_pairs(plan.fewest_to_share())?;
        }
        Ok(router.found.finish())
    }

    fn answer_pairs(&mut self, fewest_to_share: usize) -> Result<()> {
        let query = self.query;
        let mut routes = Vec::with_capacity(query.len);
        for index in 0..query.len {
            self.budget.spend(4)?;
            let target = query.target(index);
            if query.start(index) == target {
                self.found.set(index, Price::of_moves(0), iter::empty())?;
            } else if query.may_end_on(&target) {
                routes.push(index);
            }
        }
        routes.sort_unstable_by(|&a, &b| {
            query.target_coordinates(a).cmp(query.target_coordinates(b))
        });
        for group in
            routes.chunk_by(|&a, &b| query.target_coordinates(a) == query.target_coordinates(b))
        {
            if group.len() >= fewest_to_share {
                self.search_for_all(group, iter::once(query.target(group[0])), None)?;
            } else {
                group.iter().try_for_each(|&index| self.search_for_one(index))?;
            }
        }
        Ok(())
    }

    fn answer_nearest(&mut self) -> Result<()> {
        let query = self.query;
        let targets = Targets::new(query, self.budget)?;
        let mut routes = Vec::with_capacity(query.len);
        for index in 0..query.len {
            self.budget.spend(4)?;
            match targets.value.index_of(&query.start(index)) {
                Some(own) => self.found.set(index, Price::of_moves(0), iter::empty())?.target = own,
                None => routes.push(index),
            }
        }
        let ends = query.targets().filter(|target| query.may_end_on(target));
        self.search_for_all(&routes, ends, Some(&targets.value))
    }

    fn search_for_one(&mut self, index: usize) -> Result<()> {
        let Self { query, budget, means, found } = self;
        let ends = [&query.start(index), &query.target(index)];
        match means {
            Means::Tiles(tiles) => return tiles.route(index, ends, found, budget),
            Means::Costs(spread, Some(tiles)) if spread.has_array() => {
                if !tiles.are_joined(ends, budget)? {
                    return Ok(());
                }
            }
            Means::Costs(..) | Means::Far(_) => {}
        }
        self.search_for_all(&[index], iter::once(*ends[1]), None)
    }

    /// Takes the starts of `routes` to the best of `ends`, none of which is such a start.
    fn search_for_all(
        &mut self,
        routes: &[usize],
        ends: impl Iterator<Item = Square> + Clone,
        targets: Option<&Targets>,
    ) -> Result<()> {
        let Self { query, budget, means, found } = self;
        let graph = &query.graph;
        let most = query.most_cost();
        let starts = routes.iter().map(|&index| query.start(index));
        let mut read = |onward: &dyn Fn(&Square) -> Option<Price>| {
            for (&index, start) in routes.iter().zip(starts.clone()) {
                budget.spend(graph.lookups())?;
                let best = route::best_from(graph, start, onward);
                let Some(best) = best.filter(|best| best.cost <= most) else { continue };
                let mut last = start;
                let mut way = route::squares(graph, start, best, onward).inspect(|at| last = *at);
                let route = found.set(index, best, &mut way)?;
                if let Some(targets) = targets {
                    way.try_for_each(|_| budget.spend(graph.lookups()))?;
                    drop(way);
                    route.target = targets.index_of(&last).ok_or_else(fault)?;
                }
            }
            Ok(())
        };
        match means {
            Means::Tiles(tiles) => {
                let Bench { tiles, flood } = &mut tiles.lease(budget)?.bench;
                let levels =
                    nearest::levels(graph, tiles, starts.clone(), ends, most, flood, budget)?;
                read(&|square| levels.level_of(square).map(|level| Price::of_moves(level + 1)))
            }
            Means::Costs(spread, _) => {
                spread.search(starts.clone(), ends, most)?;
                read(&|square| spread.onward(square))
            }
            Means::Far(far) => {
                for (&index, start) in routes.iter().zip(starts.clone()) {
                    let Some((end, moves)) = far.nearest(&start, ends.clone(), most)? else {
                        continue;
                    };
                    let route = far.keep_route([&start, &end], moves, index, found)?;
                    route.target = targets.and_then(|all| all.index_of(&end)).unwrap_or(0);
                }
                Ok(())
            }
        }
    }
}

impl<'a> Tiles<'a> {
    fn route(
        &mut self,
        index: usize,
        ends: [&Square; 2],
        found: &mut Found<'_>,
        budget: &Budget,
    ) -> Result<()> {
        let query = self.query;
        let graph = query.graph.reversed();
        let [start, target] = ends;
        let most = query.most_cost();
        let Some(at_least) = self.guide.bound(target, start).filter(|&moves| moves <= most) else {
            return Ok(());
        };
        let lookups = plan::straight_lookups(graph, false);
        let effort = &mut Effort::unlimited();
        if let Some(moves) =
            paths::straight(graph, &self.guide, [target, start], lookups, effort, budget)?
        {
            let way = route::way_back(graph, start, moves, |at| self.guide.bound(target, at));
            return found.set(index, Price::of_moves(moves), way).map(drop);
        }
        let keep = |moves, way: &mut dyn Iterator<Item = Square>| {
            found.set(index, Price::of_moves(moves), way).map(drop)
        };
        self.lease(budget)?.route(ends, at_least..=most, query.steps(), keep, budget).map(drop)
    }

    fn are_joined(&mut self, ends: [&Square; 2], budget: &Budget) -> Result<bool> {
        let Some(at_least) = self.guide.bound(ends[1], ends[0]) else { return Ok(false) };
        // No route within the cost has more moves than that, unless some squares cost nothing.
        let least = self.query.graph.board().least_cost();
        let most = self.query.most_cost().checked_div(least.into()).unwrap_or(u64::MAX);
        let lease = self.lease(budget)?;
        Ok(lease.route(ends, at_least..=most, 0, |_, _| Ok(()), budget)?.is_some())
    }

    fn lease(&mut self, budget: &Budget) -> Result<&mut Lease<'a>> {
        Ok(match &mut self.lease {
            Some(lease) => lease,
            none => none.insert(Lease::new(
                self.query.graph.reversed(),
                self.layout,
                self.cache,
                budget,
            )?),
        })
    }
}

/// Where each square first comes among a query's targets.
struct Targets {
    squares: SquareSet,
    indices: Vec<usize>,
}

impl Targets {
    fn new(query: &Query, budget: &Budget) -> Result<Held<Self>> {
        let count = query.targets().len();
        let dimensions = query.graph.board().dimensions();
        let bytes = SquareSet::bytes_with_capacity(dimensions, count) + count * size_of::<usize>();
        let memory = budget.reserve(bytes)?;
        let mut squares = SquareSet::with_capacity(dimensions, count);
        let mut indices = Vec::with_capacity(count);
        for (index, target) in query.targets().enumerate() {
            budget.spend(1)?;
            if let (_, true) = squares.insert(&target) {
                indices.push(index);
            }
        }
        Ok(Held { value: Self { squares, indices }, memory })
    }

    fn index_of(&self, square: &Square) -> Option<usize> {
        self.squares.position(square).map(|position| self.indices[position])
    }
}
