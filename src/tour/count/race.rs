//! Sets the two ways to count against each other, since only trying shows which is quicker.

use num_bigint::BigUint;

use super::{
    backtrack::Backtrack,
    schedule::Schedule,
    sweep::{Outcome, Sweep},
};
use crate::{
    error::{Error, Result, check_limit, fault},
    limits::Limit,
    model::{Square, TwoWayGraph},
    resources::Budget,
    text::grouped,
    tour::{
        effort::{Attempt, Effort, LEAST_EFFORT, Stop},
        exact,
        options::TourOptions,
        plan::{TourPlan, plan},
        problem::Problem,
        search,
    },
};

/// For a first try at a proof that there are no tours to count.
const STEPS_FOR_A_PROOF: u64 = 20_000_000;
/// Backtracking is not begun if it is estimated to take so many steps for each second that it may.
/// That is a hundred times too many, and an estimate is so high by chance at most once in as many.
const HOPELESS: f64 = 2e10;

/// Which tours to count. The default is all open tours of all free squares.
///
/// Open tours are sequences of squares, so a tour and its reverse are two, and those whose ends are a
/// move apart count too. Closed tours are circuits, with no direction and no first square.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CountOptions {
    /// Count closed tours instead.
    pub closed: bool,
    /// Count only open tours that start here.
    pub start: Option<Square>,
    /// Count only open tours that end here.
    pub end: Option<Square>,
}

/// The number of tours, in decimal. `report` is given guesses at how much is done, from 0 to 1.
pub(crate) fn count(
    graph: &TwoWayGraph,
    CountOptions { closed, start, end }: CountOptions,
    report: &dyn Fn(f64),
    budget: &Budget,
) -> Result<String> {
    if closed && (start.is_some() || end.is_some()) {
        let field = if start.is_some() { "start" } else { "end" };
        return Err(Error::invalid(
            field,
            format!("closed tours are counted as circuits, which have no {field}"),
        ));
    }
    let options = TourOptions { start, end, closed, ..Default::default() };
    match plan(graph, &options) {
        Ok(TourPlan::Impossible(_)) => return Ok("0".into()),
        // The limit on squares is lower for a count.
        Err(error) if error.limit().is_none() => return Err(error),
        _ => {}
    }
    let squares = graph.extent().squares_up_to(Limit::ListedTourSquares, "a count of tours")?;
    let adjacency = search::adjacency(graph, squares as usize, None, budget)?;
    let counted = match search::problem(graph, &adjacency, [start, end], closed, budget) {
        Ok(Some(problem)) => race(&problem, report, budget),
        Ok(None) => Ok(1_u8.into()),
        Err(stop) => Err(stop),
    };
    let tours = match counted {
        Ok(tours) => tours,
        Err(Stop::Proved(_)) => BigUint::ZERO,
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::GaveUp | Stop::Stuck(_)) => return Err(fault()),
    };
    let digits = (tours.bits() as f64 * std::f64::consts::LOG10_2) as u64;
    check_limit(Limit::CountDigits, digits, |digits| {
        format!("the count has {} digits", grouped(digits))
    })?;
    Ok(tours.to_string())
}

/// Backtracking joins in once the sweep has taken as long as it is estimated to.
fn race(problem: &Problem<'_>, report: &dyn Fn(f64), budget: &Budget) -> Attempt<BigUint> {
    let network = problem.network(budget)?;
    let has_a_tour =
        unless_given_up(exact::search(&network, &[], &mut Effort::new(STEPS_FOR_A_PROOF, budget)))?;
    let mut backtrack = Backtrack::new(network.adjacency(), budget)?;
    let estimate = backtrack.estimate(budget)?;
    let mut backtrack_until = |steps: f64| -> Result<Option<BigUint>> {
        while (backtrack.spent as f64) < steps {
            if let Some(circuits) = backtrack.advance(budget)? {
                return Ok(Some(BigUint::from(circuits) * problem.directions()));
            }
            report(backtrack.progress);
        }
        Ok(None)
    };
    let mut by_sweep = || -> Result<Option<BigUint>> {
        let Some(schedule) = Schedule::new(problem, budget)? else { return Ok(None) };
        let Some(mut sweep) = Sweep::new(schedule, budget)? else { return Ok(None) };
        loop {
            if let Some(tours) = backtrack_until(sweep.spent() as f64 - estimate)? {
                return Ok(Some(tours));
            }
            match sweep.advance(budget)? {
                Outcome::Counted(tours) => return Ok(Some(tours)),
                Outcome::Unfinished => report(sweep.progress()),
                Outcome::TooWide => return Ok(None),
            }
        }
    };
    let time_limit = budget.time_limit();
    let refusal = match by_sweep() {
        Ok(Some(tours)) => return Ok(tours),
        Ok(None) => Error::past(
            Limit::QueryTime(time_limit),
            None,
            "the board is too wide or too short to sweep, and counting its tours one by one would take far too long",
        ),
        Err(error) if error.is_past_work_memory() => error,
        Err(error) => return Err(error.into()),
    };
    if !has_a_tour {
        let mut effort = Effort::new(LEAST_EFFORT, budget);
        unless_given_up(search::by_turns(problem, &mut search::IN_TURN.into(), &mut effort))?;
    }
    if estimate > HOPELESS * time_limit.as_secs_f64() {
        return Err(refusal.into());
    }
    Ok(backtrack_until(f64::INFINITY)?.ok_or(refusal)?)
}

/// Whether a search found a tour. Its proof that there is none is passed on.
fn unless_given_up<T>(search: Attempt<T>) -> Attempt<bool> {
    if matches!(search, Err(Stop::GaveUp)) { Ok(false) } else { search.map(|_| true) }
}
