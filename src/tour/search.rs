//! Tours by search: the quick proofs, then the heuristics, then exact search.

use super::{
    TourMethod, diamonds,
    effort::{Attempt, Effort, FULL_EFFORT, Stop},
    exact,
    problem::Problem,
    theorems::TOO_FEW,
    vandermonde, warnsdorff,
};
use crate::{budget::Budget, distance, graph::Graph, network::Network, square::Square};

/// The methods that are tried in turn when none is named.
pub(super) const IN_TURN: [TourMethod; 3] =
    [TourMethod::Warnsdorff, TourMethod::Vandermonde, TourMethod::ExactSearch];

/// The squares to tour, or with `within_reach_of` only those that the piece can get to.
pub(super) fn network(
    graph: &Graph,
    squares: usize,
    within_reach_of: Option<&Square>,
    budget: &Budget,
) -> crate::Result<Network> {
    let reach =
        within_reach_of.map(|start| distance::search_array(graph, start, budget)).transpose()?;
    Network::new(
        graph,
        squares,
        |index| reach.as_ref().is_none_or(|reach| reach.value.get(index).is_some()),
        budget,
    )
}

/// The method that found a tour, and its squares as places in board order. A closed tour may
/// start anywhere.
pub(super) fn find(
    graph: &Graph,
    network: &Network,
    start: Option<&Square>,
    closed: bool,
    methods: &[TourMethod],
    budget: &Budget,
) -> Attempt<(TourMethod, Vec<u32>)> {
    match network.len() {
        0 => return Err(Stop::Proved("every square is blocked".into())),
        1 | 2 if closed => return Err(Stop::Proved(TOO_FEW.into())),
        1 => return Ok((methods[0], vec![network.index(0) as u32])),
        _ => {}
    }
    let start = start.and_then(|start| network.vertex(graph.board().index(start)));
    let problem = Problem::new(graph, network, start, closed, budget)?;
    // Short turns first, so that what one method finds at once does not wait for another to fail.
    let share = FULL_EFFORT / methods.len() as u64;
    let turns = if methods.len() == 1 {
        vec![share]
    } else {
        vec![share / 4096, share / 256, share / 16, share]
    };
    for steps in
        turns.into_iter().filter(|&steps| steps == share || steps > 8 * network.moves() as u64)
    {
        for &method in methods {
            match attempt(method, &problem, &mut Effort::new(steps, budget)) {
                Ok(tour) => {
                    return Ok((
                        method,
                        tour.into_iter().map(|vertex| network.index(vertex) as u32).collect(),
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
            return diamonds::search(problem.network, problem.start, problem.closed, effort);
        }
        _ => {}
    }
    let closed_up = problem.closed_up(effort.budget)?;
    let network = closed_up.as_ref().unwrap_or(problem.network);
    let links = match method {
        TourMethod::Vandermonde => vandermonde::search(network, problem.sides.is_some(), effort)?,
        _ => exact::search(network, &[], effort)?,
    };
    Ok(problem.tour_from(&links))
}
