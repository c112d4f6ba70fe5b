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
        effort::{Attempt, Effort, Stop},
        exact,
        options::TourOptions,
        plan::{TourPlan, plan},
        problem::Problem,
        search,
    },
};

/// For a proof that there are no tours to count.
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
    if matches!(plan(graph, &options)?, TourPlan::Impossible(_)) {
        return Ok("0".into());
    }
    let squares = graph.extent().squares_up_to(Limit::ListedTourSquares, "a count of tours")?;
    let adjacency = search::adjacency(graph, squares as usize, None, budget)?;
    let counted = || -> Attempt<BigUint> {
        let Some(problem) = search::problem(graph, &adjacency, [start, end], closed, budget)?
        else {
            return Ok(1_u8.into());
        };
        match exact::search(
            &problem.network(budget)?,
            &[],
            &mut Effort::new(STEPS_FOR_A_PROOF, budget),
        ) {
            Ok(_) | Err(Stop::GaveUp) => Ok(race(&problem, report, budget)?),
            Err(stop) => Err(stop),
        }
    };
    let tours = match counted() {
        Ok(tours) => tours,
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::Proved(_)) => BigUint::ZERO,
        Err(Stop::GaveUp) => return Err(fault()),
    };
    let digits = (tours.bits() as f64 * std::f64::consts::LOG10_2) as u64;
    check_limit(Limit::CountDigits, digits, |digits| {
        format!("the count has {} digits", grouped(digits))
    })?;
    Ok(tours.to_string())
}

/// Backtracking joins in once the sweep has taken as long as it is estimated to.
fn race(problem: &Problem<'_>, report: &dyn Fn(f64), budget: &Budget) -> Result<BigUint> {
    let network = problem.network(budget)?;
    let mut backtrack = Backtrack::new(network.adjacency(), budget)?;
    let estimate = backtrack.estimate(budget)?;
    let time_limit = budget.time_limit();
    let mut refusal = Error::past(
        Limit::QueryTime(time_limit),
        None,
        "the board is too wide to sweep, and counting its tours one by one would take far too long",
    );
    if let Some(schedule) = Schedule::new(problem, budget)? {
        let mut sweep = Sweep::new(schedule, budget)?;
        loop {
            while sweep.spent() as f64 > estimate + backtrack.spent as f64 {
                if let Some(circuits) = backtrack.advance(budget)? {
                    return Ok(BigUint::from(circuits) * problem.directions());
                }
            }
            match sweep.advance(budget) {
                Ok(Outcome::Counted(tours)) => return Ok(tours),
                Ok(Outcome::Unfinished) => report(sweep.progress().max(backtrack.progress)),
                Ok(Outcome::TooWide) => break,
                Err(error) if error.limit().is_some() => {
                    refusal = error;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
    }
    if estimate > HOPELESS * time_limit.as_secs_f64() {
        return Err(refusal);
    }
    loop {
        if let Some(circuits) = backtrack.advance(budget)? {
            return Ok(BigUint::from(circuits) * problem.directions());
        }
        report(backtrack.progress);
    }
}
