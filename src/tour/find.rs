//! Carries out a plan for a tour.

use std::sync::Arc;

use super::{
    assembly,
    effort::{Attempt, Stop},
    options::{TourMethod, TourOptions},
    plan::TourPlan,
    route::{Route, Tour},
    search,
    theorems::KnightBoard,
    tiled::TiledTour,
    verdict::Finding,
};
use crate::{
    error::Result,
    model::{Square, TwoWayGraph},
    resources::{Budget, Held},
};

pub(crate) fn find(
    graph: &TwoWayGraph,
    options: &TourOptions,
    plan: &TourPlan,
    budget: &Budget,
) -> Result<Finding> {
    let found = |method, route| Ok(Finding::Found(Tour { extent: *graph.extent(), method, route }));
    let methods = match plan {
        TourPlan::Impossible(reason) => return Ok(Finding::Impossible(reason.clone())),
        TourPlan::Construct(known) => {
            let route = construct(graph, options, known.clone(), budget)?;
            return found(TourMethod::DivideAndConquer, route);
        }
        TourPlan::Search(methods) => methods,
    };
    let mut tried = methods.clone();
    match by_search(graph, options, &mut tried, budget) {
        Ok((method, route)) => found(method, route),
        Err(Stop::Proved(reason)) => Ok(Finding::Impossible(reason)),
        Err(Stop::GaveUp) => {
            let names: Vec<_> = tried.iter().map(|method| method.name()).collect();
            let left_out = methods.iter().filter(|method| !tried.contains(method));
            let left_out: String = left_out
                .map(|method| format!("; {} needs more work memory", method.name()))
                .collect();
            Ok(Finding::Undecided(format!(
                "gave up after trying {}{left_out}; a tour may still exist",
                names.join(", then ")
            )))
        }
        Err(Stop::Failed(error)) => Err(error),
    }
}

fn construct(
    graph: &TwoWayGraph,
    options: &TourOptions,
    known: KnightBoard,
    budget: &Budget,
) -> Result<Route> {
    let start = options.start.unwrap_or_else(|| graph.extent().first_square());
    let indices = match known {
        KnightBoard::Box(axes) => assembly::closed_box(graph, &axes, budget)?,
        KnightBoard::Rectangle(rectangle) => match rectangle.short_side_first() {
            narrow if narrow.sides[0] < 5 => {
                let has_closed =
                    narrow.sides[0] == 3 && narrow.sides[1] >= 10 && narrow.sides[1] % 2 == 0;
                assembly::narrow(
                    graph,
                    narrow,
                    (!has_closed).then(|| narrow.place(&start)),
                    budget,
                )?
            }
            _ => {
                return Ok(Route::Tiled(
                    TiledTour::new(rectangle.sides, rectangle.place(&start), budget)?,
                    rectangle.axes,
                ));
            }
        },
    };
    listed(graph, indices, Some(start), budget)
}

fn by_search(
    graph: &TwoWayGraph,
    options: &TourOptions,
    methods: &mut Vec<TourMethod>,
    budget: &Budget,
) -> Attempt<(TourMethod, Route)> {
    let extent = graph.extent();
    let squares = extent.array_len("a tour")?;
    if !options.reachable_only {
        search::expect_memory(graph, squares, options.closed, methods, budget)?;
    }
    let first_free = || {
        (0..squares)
            .map(|index| extent.square_at(index))
            .find(|square| !graph.board().is_blocked(square))
    };
    let start = options.start.or_else(|| options.reachable_only.then(first_free)?);
    let adjacency = search::adjacency(
        graph,
        squares,
        start.as_ref().filter(|_| options.reachable_only),
        budget,
    )?;
    let (method, indices) =
        search::find(graph, &adjacency, start.as_ref(), options.closed, methods, budget)?;
    Ok((method, listed(graph, indices, start, budget)?))
}

/// Enters a closed tour at `start`. An open one already begins there.
fn listed(
    graph: &TwoWayGraph,
    mut indices: Vec<u32>,
    start: Option<Square>,
    budget: &Budget,
) -> Result<Route> {
    let start = start.map(|start| graph.extent().index(&start) as u32);
    let entry = indices.iter().position(|&index| Some(index) == start);
    indices.rotate_left(entry.unwrap_or(0));
    Ok(Route::Listed(Arc::new(Held {
        memory: budget.reserve(size_of_val(&indices[..]))?,
        value: indices,
    })))
}
