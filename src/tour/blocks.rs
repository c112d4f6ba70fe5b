//! Tours of the small blocks that larger ones are built from, found by exact search.

use super::{
    effort::{Attempt, Effort, FULL_EFFORT, Stop},
    exact,
    problem::Problem,
};
use crate::{
    error::{Error, ErrorKind, Result, fault},
    model::{Adjacency, FiniteGraph, Piece, TwoWayGraph},
    resources::Budget,
};

/// Row and column, counting from 0.
pub(super) type Place = [i64; 2];

/// A knight's tour of a small box that makes the `required` moves, as places in board order. It is
/// closed unless it has a `start`.
pub(super) fn tour(
    sides: &[i64],
    start: Option<Place>,
    required: &[[Place; 2]],
    budget: &Budget,
) -> Result<Vec<u32>> {
    let graph =
        TwoWayGraph::by_moves(&FiniteGraph::open(sides, Piece::knight())?).ok_or_else(fault)?;
    let adjacency = Adjacency::new(&graph, graph.extent().array_len("a block")?, |_| true, budget)?;
    let vertex = |[row, col]: Place| (row * sides[1] + col) as u32;
    let required: Vec<_> = required.iter().map(|edge| edge.map(vertex)).collect();
    let search = || -> Attempt<_> {
        let problem = Problem::new(&graph, &adjacency, start.map(vertex), start.is_none(), budget)?;
        let closed_up = problem.closed_up(budget)?;
        let links = exact::search(
            closed_up.as_ref().unwrap_or(&adjacency),
            &required,
            &mut Effort::new(FULL_EFFORT, budget),
        )?;
        Ok(problem.tour_from(&links))
    };
    search().map_err(|stop| match stop {
        Stop::Failed(error) => error,
        stop => Error::new(
            ErrorKind::Internal,
            format!("the {} block from {start:?} has no tour: {stop:?}", graph.board()),
        ),
    })
}
