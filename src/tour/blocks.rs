//! Tours of the small blocks that larger ones are built from, found by exact search.

use super::{
    effort::{Attempt, Effort, LEAST_EFFORT, Stop},
    exact,
    problem::Problem,
    theorems::Place,
};
use crate::{
    error::{Error, ErrorKind, Result, fault},
    model::{Adjacency, FiniteGraph, Piece, TwoWayGraph},
    resources::Budget,
};

/// A knight's tour of a small box that makes the `required` moves, as places in board order. It is
/// closed unless it has a `start`, and is known to exist.
pub(super) fn tour(
    sides: &[i64],
    start: Option<Place>,
    required: &[[Place; 2]],
    budget: &Budget,
) -> Result<Vec<u32>> {
    search(sides, Piece::knight(), [start, None], required, budget).map_err(|stop| match stop {
        Stop::Failed(error) => error,
        stop => Error::new(
            ErrorKind::Internal,
            format!("the {sides:?} block from {start:?} has no tour: {stop:?}"),
        ),
    })
}

/// The same for any leaper, where there may be no tour.
pub(super) fn search(
    sides: &[i64],
    piece: Piece,
    ends: [Option<Place>; 2],
    required: &[[Place; 2]],
    budget: &Budget,
) -> Attempt<Vec<u32>> {
    let graph = TwoWayGraph::by_moves(&FiniteGraph::open(sides, piece)?).ok_or_else(fault)?;
    let adjacency = Adjacency::new(&graph, graph.extent().array_len("a block")?, |_| true, budget)?;
    let vertex = |[row, col]: Place| (row * sides[1] + col) as u32;
    let required: Vec<_> = required.iter().map(|edge| edge.map(vertex)).collect();
    let ends = ends.map(|end| end.map(vertex));
    let problem = Problem::new(&graph, &adjacency, ends, ends[0].is_none(), budget)?;
    let mut effort = Effort::new(LEAST_EFFORT, budget);
    Ok(problem.tour_from(&exact::search(&problem.network(budget)?, &required, &mut effort)?))
}
