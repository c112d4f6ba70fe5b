//! Tours by search: the quick proofs, then the heuristics, then exact search.

use super::{
    diamonds,
    effort::{Attempt, Effort, LEAST_EFFORT, Stop},
    exact,
    options::{TourMethod, TourOptions},
    problem::Problem,
    theorems::{TOO_FEW, cut_off, same_ends},
    vandermonde, warnsdorff,
};
use crate::{
    distance,
    error::Result,
    model::{Adjacency, Square, TwoWayGraph},
    resources::Budget,
};

/// The methods that are tried in turn when none is named.
pub(super) const IN_TURN: [TourMethod; 3] =
    [TourMethod::Warnsdorff, TourMethod::Vandermonde, TourMethod::ExactSearch];

/// The effort of a search grows by so much with each move on the board.
const STEPS_A_MOVE: u64 = 2000;
/// It stops growing at so much for each second of the time limit, which a slow machine can do.
const STEPS_A_SECOND: u64 = 100_000_000;

/// Borrows at once the least that a tour of all free squares needs by any of `methods`, so that
/// one which can't fit is refused before any work.
pub(super) fn expect_memory(
    graph: &TwoWayGraph,
    squares: usize,
    closed: bool,
    methods: &[TourMethod],
    budget: &Budget,
) -> Result<()> {
    let vertices = squares - graph.board().blocked_count() as usize;
    let [moves, _] = Adjacency::moves_between(graph, vertices);
    let lists = Adjacency::bytes(vertices, moves);
    let closed_up = if closed { 0 } else { lists };
    let of_method = |method: &TourMethod| match method {
        TourMethod::Warnsdorff | TourMethod::PlainWarnsdorff => warnsdorff::bytes(vertices),
        TourMethod::Vandermonde => closed_up + vandermonde::bytes(vertices),
        TourMethod::ExactSearch => closed_up + exact::bytes(vertices, moves),
        _ => 0,
    };
    // The problem has a byte for each vertex.
    let least = lists + vertices + methods.iter().map(of_method).min().unwrap_or(0);
    budget.check_room(least)?;
    budget.expect(least)
}

/// The squares to tour, or with `within_reach_of` only those that the piece can get to.
pub(super) fn adjacency(
    graph: &TwoWayGraph,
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

/// Fails with a proof where one is quick. `None` where the tour is a single square.
pub(super) fn problem<'a>(
    graph: &'a TwoWayGraph,
    adjacency: &'a Adjacency,
    ends: [Option<Square>; 2],
    closed: bool,
    budget: &Budget,
) -> Attempt<Option<Problem<'a>>> {
    let vertices = ends.map(|end| adjacency.vertex(graph.extent().index(&end?)));
    Err(Stop::Proved(match (adjacency.len(), ends) {
        (_, [Some(start), Some(end)]) if vertices[1].is_none() => cut_off(graph, &start, &end),
        (0, _) => "every square is blocked".into(),
        (1 | 2, _) if closed => TOO_FEW.into(),
        (1, _) => return Ok(None),
        (_, [Some(start), Some(end)]) if start == end => same_ends(start),
        _ => return Problem::new(graph, adjacency, vertices, closed, budget).map(Some),
    }))
}

/// The method that found a tour, and its squares as places in board order. A closed tour may
/// start anywhere. Methods that the work memory has no room for are taken out of `methods`.
pub(super) fn find(
    graph: &TwoWayGraph,
    adjacency: &Adjacency,
    options: &TourOptions,
    methods: &mut Vec<TourMethod>,
    budget: &Budget,
) -> Attempt<(TourMethod, Vec<u32>)> {
    let Some(problem) = problem(graph, adjacency, options.ends(), options.closed, budget)? else {
        return Ok((methods[0], vec![adjacency.index(0) as u32]));
    };
    let moves = adjacency.moves() as u64;
    let in_time = budget.time_limit().as_secs().saturating_mul(STEPS_A_SECOND);
    let steps = (LEAST_EFFORT + STEPS_A_MOVE * moves).min(in_time).max(LEAST_EFFORT);
    let (method, tour) =
        by_turns(&problem, methods, &mut Effort::seeded(steps, options.seed, budget))?;
    Ok((method, tour.into_iter().map(|vertex| adjacency.index(vertex) as u32).collect()))
}

/// The same, with the tour's vertices.
pub(super) fn by_turns(
    problem: &Problem<'_>,
    methods: &mut Vec<TourMethod>,
    effort: &mut Effort<'_>,
) -> Attempt<(TourMethod, Vec<u32>)> {
    // Short turns first, so that what one method finds at once does not wait for another to fail.
    let first_patience = (8 * problem.adjacency.moves()).max(1 << 16) as f64;
    for round in 0.. {
        for method in methods.clone() {
            // Only a long turn can finish a proof, whereas the heuristics do as well to start afresh.
            let growth: f64 = if method == TourMethod::ExactSearch { 16.0 } else { 4.0 };
            effort.begin_turn((first_patience * growth.powi(round)) as u64);
            match attempt(method, problem, effort) {
                Ok(tour) => return Ok((method, tour)),
                Err(Stop::GaveUp) if !effort.is_used_up() => {}
                Err(Stop::Failed(error)) if error.is_past_work_memory() && methods.len() > 1 => {
                    methods.retain(|&other| other != method);
                }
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
    // Methods that walk do best to set out from the end that is known.
    let is_backwards = matches!(problem.ends, [None, Some(_)]);
    let ends = if is_backwards { [problem.ends[1], None] } else { problem.ends };
    let mut tour = match method {
        TourMethod::Warnsdorff => warnsdorff::search(problem, ends, effort)?,
        TourMethod::PlainWarnsdorff => warnsdorff::plain(problem, ends[0], effort)?,
        TourMethod::SquaresAndDiamonds => {
            diamonds::search(problem.adjacency, ends, problem.closed, effort)?
        }
        _ => {
            let network = problem.network(effort.budget)?;
            return Ok(problem.tour_from(&match method {
                TourMethod::Vandermonde => vandermonde::search(&network, effort)?,
                _ => exact::search(&network, &[], effort)?,
            }));
        }
    };
    if is_backwards {
        tour.reverse();
    }
    Ok(tour)
}
