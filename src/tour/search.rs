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
    model::{Adjacency, Square, TwoWayGraph},
    resources::Budget,
};

/// The methods that are tried in turn when none is named.
pub(super) const IN_TURN: [TourMethod; 3] =
    [TourMethod::Warnsdorff, TourMethod::Vandermonde, TourMethod::ExactSearch];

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
        TourMethod::Warnsdorff => warnsdorff::bytes(vertices),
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

/// The method that found a tour, and its squares as places in board order. A closed tour may
/// start anywhere. Methods that the work memory has no room for are taken out of `methods`.
pub(super) fn find(
    graph: &TwoWayGraph,
    adjacency: &Adjacency,
    start: Option<&Square>,
    closed: bool,
    methods: &mut Vec<TourMethod>,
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
    let by = |method, steps| {
        let tour = attempt(method, &problem, &mut Effort::new(steps, budget))?;
        Ok((method, tour.into_iter().map(|vertex| adjacency.index(vertex) as u32).collect()))
    };
    // Short turns first, so that what one method finds at once does not wait for another to fail.
    let given = methods.len();
    let share = FULL_EFFORT / given as u64;
    let turns =
        if given == 1 { vec![share] } else { vec![share / 4096, share / 256, share / 16, share] };
    for steps in
        turns.into_iter().filter(|&steps| steps == share || steps > 8 * adjacency.moves() as u64)
    {
        for method in methods.clone() {
            match by(method, steps) {
                Err(Stop::GaveUp) => {}
                Err(Stop::Failed(error)) if error.is_past_work_memory() && methods.len() > 1 => {
                    methods.retain(|&other| other != method);
                }
                outcome => return outcome,
            }
        }
    }
    // A board that is too large for a method may be too large for a share of the effort too.
    match methods[..] {
        [.., last] if methods.len() < given => by(last, FULL_EFFORT),
        _ => Err(Stop::GaveUp),
    }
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
