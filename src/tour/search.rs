//! Tours by search: the quick proofs, then the heuristics, then exact search.

use super::{
    diamonds,
    effort::{Attempt, Effort, FULL_EFFORT, Stop},
    exact,
    options::TourMethod,
    problem::Problem,
    theorems::TOO_FEW,
    vandermonde, warnsdorff,
};
use crate::{
    distance,
    error::Result,
    model::{Adjacency, FiniteGraph, Square},
    resources::Budget,
};

/// The methods that are tried in turn when none is named.
pub(super) const IN_TURN: [TourMethod; 3] =
    [TourMethod::Warnsdorff, TourMethod::Vandermonde, TourMethod::ExactSearch];

/// The squares to tour, or with `within_reach_of` only those that the piece can get to.
pub(super) fn adjacency(
    graph: &FiniteGraph,
    squares: usize,
    within_reach_of: Option<&Square>,
    budget: &Budget,
) -> Result<Adjacency> {
    let reach =
        within_reach_of.map(|start| distance::search_array(graph, start, budget)).transpose()?;
    Adjacency::new(
        graph,
        squares,
        |index| reach.as_ref().is_none_or(|reach| reach.value.get(index).is_some()),
        budget,
    )
}

/// The method that found a tour, and its squares as places in board order. A closed tour may
/// start anywhere.
pub(super) fn find(
    graph: &FiniteGraph,
    adjacency: &Adjacency,
    start: Option<&Square>,
    closed: bool,
    methods: &[TourMethod],
    budget: &Budget,
) -> Attempt<(TourMethod, Vec<u32>)> {
    match adjacency.len() {
        0 => return Err(Stop::Proved("every square is blocked".into())),
        1 | 2 if closed => return Err(Stop::Proved(TOO_FEW.into())),
        1 => return Ok((methods[0], vec![adjacency.index(0) as u32])),
        _ => {}
    }
    let start = start.and_then(|start| adjacency.vertex(graph.extent().index(start)));
    let problem = Problem::new(graph, adjacency, start, closed, budget)?;
    // Short turns first, so that what one method finds at once does not wait for another to fail.
    let share = FULL_EFFORT / methods.len() as u64;
    let turns = if methods.len() == 1 {
        vec![share]
    } else {
        vec![share / 4096, share / 256, share / 16, share]
    };
    for steps in
        turns.into_iter().filter(|&steps| steps == share || steps > 8 * adjacency.moves() as u64)
    {
        for &method in methods {
            match attempt(method, &problem, &mut Effort::new(steps, budget)) {
                Ok(tour) => {
                    return Ok((
                        method,
                        tour.into_iter().map(|vertex| adjacency.index(vertex) as u32).collect(),
                    ));
                }
                Err(Stop::GaveUp) => {}
                Err(stop) => return Err(stop),
            }
        }
    }
    Err(Stop::GaveUp)
}

pub(super) fn attempt(
    method: TourMethod,
    problem: &Problem<'_>,
    effort: &mut Effort<'_>,
) -> Attempt<Vec<u32>> {
    match method {
        TourMethod::Warnsdorff => return warnsdorff::search(problem, effort),
        TourMethod::SquaresAndDiamonds => {
            return diamonds::search(problem.adjacency, problem.start, problem.closed, effort);
        }
        _ => {}
    }
    let closed_up = problem.closed_up(effort.budget)?;
    let adjacency = closed_up.as_ref().unwrap_or(problem.adjacency);
    let links = match method {
        TourMethod::Vandermonde => {
            vandermonde::search(adjacency, problem.colours.is_some(), effort)?
        }
        _ => exact::search(adjacency, &[], effort)?,
    };
    Ok(problem.tour_from(&links))
}
