//! Carries out a plan for a tour.

use std::sync::Arc;

use super::{
    assembly,
    blocks::Blocks,
    effort::{Attempt, Stop},
    options::{TourMethod, TourOptions},
    plan::{BY_SEARCH, TourPlan},
    route::{Route, Tour},
    search,
    theorems::{KnightBoard, Place, Rectangle},
    tiled::{TiledTour, four_rows},
    verdict::Finding,
};
use crate::{
    error::Result,
    limits::Limit,
    model::{Blocked, Square, TwoWayGraph},
    resources::{Budget, Held},
};

pub(crate) fn find(
    graph: &TwoWayGraph,
    options: &TourOptions,
    plan: &TourPlan,
    budget: &Budget,
) -> Result<Finding> {
    let methods = match plan {
        TourPlan::Search(methods) => &methods[..],
        _ => &[TourMethod::DivideAndConquer],
    };
    let mut tried = methods.to_vec();
    let built = |route| (TourMethod::DivideAndConquer, route);
    let blocks = Blocks { seed: options.seed, budget };
    let outcome = match plan {
        TourPlan::Impossible(reason) => Err(Stop::Proved(reason.clone())),
        TourPlan::Construct(known) => construct(graph, options, known, blocks).map(built),
        TourPlan::AroundHoles { or_search } => {
            let outcome = around_holes(graph, options, blocks);
            let gives_way = match &outcome {
                Err(Stop::Failed(error)) => error.is_past_work_memory(),
                outcome => outcome.is_err(),
            };
            if gives_way && *or_search {
                let found = find(graph, options, &TourPlan::Search(search::IN_TURN.into()), budget);
                return found.map_err(|error| match outcome {
                    _ if error.limit() != Some(Limit::ListedTourSquares) => error,
                    // More memory would help, where the board is too large for any search.
                    Err(Stop::Failed(own)) => own,
                    _ => error.after("no tour could be built around these holes, and "),
                });
            }
            outcome.map(built)
        }
        TourPlan::Search(_) => by_search(graph, options, &mut tried, budget),
    };
    match outcome {
        Ok((method, route)) => Ok(Finding::Found(Tour { extent: *graph.extent(), method, route })),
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
        Err(Stop::Stuck(how)) => Ok(Finding::Undecided(format!("{how}; a tour may still exist"))),
        Err(Stop::Failed(error)) => Err(error),
    }
}

fn construct(
    graph: &TwoWayGraph,
    options: &TourOptions,
    known: &KnightBoard,
    blocks: Blocks<'_>,
) -> Attempt<Route> {
    if let (KnightBoard::Rectangle(rectangle), [Some(start), Some(end)]) = (known, options.ends()) {
        return between(graph, *rectangle, [start, end], blocks);
    }
    // A tour to an end is one from it, backwards.
    let start = options.start.or(options.end).unwrap_or_else(|| graph.extent().first_square());
    let mut indices = match known {
        KnightBoard::Box(axes) => assembly::closed_box(graph, axes, blocks)?,
        KnightBoard::Rectangle(rectangle) => match rectangle.short_side_first() {
            narrow if narrow.sides[0] < 5 => {
                let has_closed =
                    narrow.sides[0] == 3 && narrow.sides[1] >= 10 && narrow.sides[1] % 2 == 0;
                assembly::narrow(
                    graph,
                    narrow,
                    (!has_closed).then(|| narrow.place(&start)),
                    blocks,
                )?
            }
            _ => {
                let mut tour = TiledTour::new(rectangle.sides, rectangle.place(&start), blocks)?;
                if options.end.is_some() {
                    tour.reverse();
                }
                return Ok(Route::Tiled(tour, rectangle.axes));
            }
        },
    };
    enter(graph, &mut indices, Some(start));
    if options.end.is_some() {
        indices.reverse();
    }
    Ok(listed(indices, blocks.budget)?)
}

fn between(
    graph: &TwoWayGraph,
    rectangle: Rectangle,
    ends: [Square; 2],
    blocks: Blocks<'_>,
) -> Attempt<Route> {
    let narrow = rectangle.short_side_first();
    let [4, cols @ 7..=i64::MAX] = narrow.sides else {
        let ends = ends.map(|end| rectangle.place(&end));
        return Ok(Route::Tiled(
            TiledTour::between(rectangle.sides, ends, blocks)?,
            rectangle.axes,
        ));
    };
    let memory = blocks.budget.reserve(4 * cols as usize * size_of::<u32>())?;
    let mut indices = Vec::with_capacity(4 * cols as usize);
    let strides = narrow.axes.map(|axis| graph.extent().strides()[axis]);
    let visit = |[row, col]: Place| indices.push((row * strides[0] + col * strides[1]) as u32);
    if !four_rows::tour(cols, ends.map(|end| narrow.place(&end)), blocks, visit)? {
        return Err(Stop::GaveUp);
    }
    Ok(Route::Listed(Arc::new(Held { value: indices, memory })))
}

fn around_holes(graph: &TwoWayGraph, options: &TourOptions, blocks: Blocks<'_>) -> Attempt<Route> {
    let (board, sides) = (graph.board(), graph.extent().sides());
    // A hole is in a list, and beside two 40-byte gaps and their cuts, all in vectors that may be half full. A
    // plan has up to a dozen 32-byte parts for it.
    let _memory = blocks.budget.reserve(700 * board.blocked_count() as usize)?;
    let place = |square: Square| [square[0] - 1, square[1] - 1];
    let holes = board.blocked().into_iter().flat_map(Blocked::squares).map(place).collect();
    // A tour to an end is one from it, backwards.
    let start = options.start.or(options.end).map(place);
    let mut tour = TiledTour::holed([sides[0], sides[1]], holes, (start, options.closed), blocks)?;
    if options.end.is_some() {
        tour.reverse();
    }
    Ok(Route::Tiled(tour, [0, 1]))
}

fn by_search(
    graph: &TwoWayGraph,
    options: &TourOptions,
    methods: &mut Vec<TourMethod>,
    budget: &Budget,
) -> Attempt<(TourMethod, Route)> {
    let extent = graph.extent();
    let squares = extent.squares_up_to(Limit::ListedTourSquares, BY_SEARCH)? as usize;
    if !options.reachable_only {
        search::expect_memory(graph, squares, options.closed, methods, budget)?;
    }
    let first_free = || {
        (0..squares)
            .map(|index| extent.square_at(index))
            .find(|square| !graph.board().is_blocked(square))
    };
    let root = options.start.or(options.end).or_else(|| options.reachable_only.then(first_free)?);
    let within_reach_of = root.as_ref().filter(|_| options.reachable_only);
    let adjacency = search::adjacency(graph, squares, within_reach_of, budget)?;
    let start = root.filter(|_| options.start.is_some() || options.end.is_none());
    let (method, mut indices) =
        search::find(graph, &adjacency, &TourOptions { start, ..*options }, methods, budget)?;
    enter(graph, &mut indices, start);
    Ok((method, listed(indices, budget)?))
}

/// Enters a closed tour at `start`. An open one already begins there.
fn enter(graph: &TwoWayGraph, indices: &mut [u32], start: Option<Square>) {
    let start = start.map(|start| graph.extent().index(&start) as u32);
    let entry = indices.iter().position(|&index| Some(index) == start);
    indices.rotate_left(entry.unwrap_or(0));
}

fn listed(indices: Vec<u32>, budget: &Budget) -> Result<Route> {
    let memory = budget.reserve(size_of_val(&indices[..]))?;
    Ok(Route::Listed(Arc::new(Held { memory, value: indices })))
}
