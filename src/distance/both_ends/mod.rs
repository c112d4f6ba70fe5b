//! Search from both ends, for boards and pieces that tiles do not suit.
//!
//! Several exact searches take turns with equal effort, and the first to finish answers. Those that
//! begin at the target make the moves backwards.
//!
//! - A ball grows around each end until the two meet, or one turns out to be walled in.
//! - A guided probe runs from each end to the other. It is quick unless obstacles near its far end
//!   force a detour, which it can prove only by trying every way to get there.
//! - A third probe aims at the rim of the target's ball, which knows of those obstacles. It starts
//!   afresh whenever the ball has grown a good deal.

mod ball;
mod probe;

use self::{
    ball::Ball,
    probe::{Probe, Progress},
};
use super::{
    effort::{Effort, LOOKUP, Outcome},
    guide::Guide,
    paths::{check_path_length, unsettled},
};
use crate::{
    error::Result,
    model::{Graph, Square},
    resources::Budget,
};

/// The effort of one turn, in units of about one hash table look-up.
const TURN: usize = 512;

/// The fewest moves between two squares, of which the first is free.
pub(crate) fn distance(
    graph: &Graph,
    guide: &Guide,
    ends: [&Square; 2],
    effort: &mut Effort,
    budget: &Budget,
) -> Result<Outcome> {
    if graph.board().is_blocked(ends[1]) {
        return Ok(Outcome::Moves(None));
    }
    Ok(search(graph, guide, ends, Wanted::Distance { most: u64::MAX }, effort, budget)?.0)
}

/// The same, if it is at most `most`, where a way may begin and end on blocked squares.
pub(crate) fn distance_within(
    graph: &Graph,
    guide: &Guide,
    ends: [&Square; 2],
    most: u64,
    budget: &Budget,
) -> Result<Option<u64>> {
    let wanted = Wanted::Distance { most };
    Ok(match search(graph, guide, ends, wanted, &mut Effort::unlimited(), budget)?.0 {
        Outcome::Moves(moves) => moves.filter(|&moves| moves <= most),
        Outcome::GaveUp => None,
    })
}

/// A shortest path, both ends included. It is empty where there is none.
pub(crate) fn path(
    graph: &Graph,
    guide: &Guide,
    ends: [&Square; 2],
    budget: &Budget,
) -> Result<Vec<Square>> {
    if graph.board().is_blocked(ends[1]) { Ok(Vec::new()) } else { way(graph, guide, ends, budget) }
}

/// The same, where it may begin and end on blocked squares.
pub(crate) fn way(
    graph: &Graph,
    guide: &Guide,
    ends: [&Square; 2],
    budget: &Budget,
) -> Result<Vec<Square>> {
    Ok(search(graph, guide, ends, Wanted::Path, &mut Effort::unlimited(), budget)?.1)
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    /// The search may stop once the distance is known to be over `most`.
    Distance {
        most: u64,
    },
    Path,
}

/// A probe with what it aims at.
struct Runner<'a> {
    probe: Probe<'a>,
    /// The end whose ball it aims at, and that ball's radius when it set out.
    towards: usize,
    radius: u64,
    effort: usize,
}

const NO_PATH: Result<(Outcome, Vec<Square>)> = Ok((Outcome::Moves(None), Vec::new()));

fn search(
    graph: &Graph,
    guide: &Guide,
    ends: [&Square; 2],
    wanted: Wanted,
    effort: &mut Effort,
    budget: &Budget,
) -> Result<(Outcome, Vec<Square>)> {
    let Some(guide) = guide.aimed(graph, ends, budget)? else { return NO_PATH };
    take_turns(graph, &guide, ends, wanted, effort, budget).map_err(|error| unsettled(graph, error))
}

fn take_turns(
    graph: &Graph,
    guide: &Guide,
    ends: [&Square; 2],
    wanted: Wanted,
    effort: &mut Effort,
    budget: &Budget,
) -> Result<(Outcome, Vec<Square>)> {
    let [start, target] = ends;
    let wants_path = wanted == Wanted::Path;
    let is_too_far = |at_least: u64| matches!(wanted, Wanted::Distance { most } if at_least > most);
    if start == target {
        return Ok((Outcome::Moves(Some(0)), vec![*start]));
    }
    let route = |moves: u64, path: &dyn Fn() -> Vec<Square>| {
        if wants_path {
            check_path_length(moves)?;
        }
        Ok((Outcome::Moves(Some(moves)), if wants_path { path() } else { Vec::new() }))
    };
    let runner = |balls: &[Ball<'_>; 2], towards: usize| -> Result<Runner<'_>> {
        let probe =
            Probe::new(ends[1 - towards], &balls[towards], towards == 0, graph, guide, budget)?;
        Ok(Runner { probe, towards, radius: balls[towards].radius(), effort: 0 })
    };

    let mut balls =
        [Ball::new(graph, start, budget)?, Ball::new(graph.reversed(), target, budget)?];
    let mut runners = vec![runner(&balls, 1)?, runner(&balls, 0)?];
    let mut ball_credit = 0;
    let mut aimed_at_len = 1;
    while !effort.is_used_up() {
        effort.add(((1 + runners.len()) * TURN) as u64 * LOOKUP);
        ball_credit += TURN;
        let [from_start, from_target] = &mut balls;
        loop {
            // The smaller goes next, so a walled-in end is used up at no more than twice its cost.
            let (smaller, larger) = if from_start.len() < from_target.len() {
                (&mut *from_start, &*from_target)
            } else {
                (&mut *from_target, &*from_start)
            };
            let cost = smaller.rim().len() * graph.lookups();
            let Some(credit_left) = ball_credit.checked_sub(cost) else { break };
            ball_credit = credit_left;
            if let Some(meeting) = smaller.grow(larger, budget)? {
                return route(from_start.radius() + from_target.radius(), &|| {
                    let mut path: Vec<_> =
                        [meeting].into_iter().chain(from_start.inward_from(&meeting)).collect();
                    path.reverse();
                    path.extend(from_target.inward_from(&meeting));
                    path
                });
            }
            if smaller.rim().len() == 0 {
                return NO_PATH;
            }
        }

        if is_too_far(balls[0].radius() + balls[1].radius() + 1) {
            return NO_PATH;
        }

        if balls[1].len() >= 4 * aimed_at_len {
            aimed_at_len = balls[1].len();
            runners.truncate(2);
            runners.push(runner(&balls, 1)?);
        }

        for Runner { probe, towards, radius, effort } in &mut runners {
            *effort += TURN;
            match probe.advance(*effort)? {
                Progress::Searching if is_too_far(probe.at_least().saturating_add(*radius)) => {
                    return NO_PATH;
                }
                Progress::Searching => {}
                Progress::Exhausted => return NO_PATH,
                Progress::Arrived(position) => {
                    return route(probe.moves_to(position) + *radius, &|| {
                        let mut path = probe.path_back(position);
                        path.reverse();
                        path.extend(balls[*towards].inward_from(&probe.square(position)));
                        if *towards == 0 {
                            path.reverse();
                        }
                        path
                    });
                }
            }
        }
    }
    Ok((Outcome::GaveUp, Vec::new()))
}
