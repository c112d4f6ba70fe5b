//! Bidirectional search, for boards and pieces that tiles do not suit.
//!
//! Several exact searches take turns with equal effort, and the first to finish answers. Those that
//! begin at the target make the moves backwards.
//!
//! - A breadth-first search grows from each end until the two meet, or one turns out to be walled in.
//! - A* runs from each end to the other. It is quick unless obstacles near its far end force a detour,
//!   which it can prove only by trying every way to get there.
//! - A third A* aims at the frontier of the target's side, which knows of those obstacles. It starts
//!   afresh whenever that side has grown a good deal.

mod a_star;
mod bfs_side;

use self::{
    a_star::{AStar, Progress},
    bfs_side::BfsSide,
};
use super::{
    effort::{Attempt, Effort, LOOKUP, Stop},
    heuristic::Heuristic,
    paths::{check_distance, unsettled},
};
use crate::{
    error::Result,
    model::{End, Graph, Square},
    resources::Budget,
};

/// The effort of one turn, in units of about one hash table look-up.
const TURN: usize = 512;

/// A search between two squares, either of which may be blocked.
pub(crate) struct Search<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) heuristic: &'a Heuristic,
    pub(crate) ends: [&'a Square; 2],
    /// A longer way counts as none.
    pub(crate) most: u64,
    /// The path is returned too if it has at most so many moves.
    pub(crate) longest_path: u64,
}

/// An A* with what it aims at.
struct Runner<'a> {
    a_star: AStar<'a>,
    /// The end whose side it aims at, and that side's radius when it set out.
    towards: End,
    radius: u64,
    effort: usize,
}

impl Search<'_> {
    /// The fewest moves, and a shortest path with both its ends, unless that is too long.
    pub(crate) fn run(
        &self,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Attempt<Option<(u64, Vec<Square>)>> {
        let Some(aimed) = self.heuristic.aimed(self.graph, self.ends, budget)? else {
            return Ok(None);
        };
        Search { heuristic: &aimed, ..*self }.take_turns(effort, budget).map_err(
            |stop| match stop {
                Stop::Failed(error) => unsettled(self.graph, error).into(),
                stop => stop,
            },
        )
    }

    fn take_turns(
        &self,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Attempt<Option<(u64, Vec<Square>)>> {
        let Self { graph, heuristic, ends: ends @ [start, target], most, longest_path } = *self;
        let found = |moves: u64, path: &dyn Fn() -> Vec<Square>| {
            if moves > most {
                return Ok(None);
            }
            check_distance(moves)?;
            Ok(Some((moves, if moves <= longest_path { path() } else { Vec::new() })))
        };
        if start == target {
            return found(0, &|| vec![*start]);
        }
        let runner = |sides: &[BfsSide<'_>; 2], towards: End| -> Result<Runner<'_>> {
            let from = towards.other();
            let a_star = AStar::new(ends[from], &sides[towards], from, graph, heuristic, budget)?;
            Ok(Runner { a_star, towards, radius: sides[towards].radius(), effort: 0 })
        };

        let mut sides =
            [BfsSide::new(graph, start, budget)?, BfsSide::new(graph.reversed(), target, budget)?];
        let mut runners = vec![runner(&sides, End::Target)?, runner(&sides, End::Start)?];
        let mut bfs_credit = 0;
        let mut aimed_at_len = 1;
        loop {
            effort.check()?;
            effort.add(((1 + runners.len()) * TURN) as u64 * LOOKUP);
            bfs_credit += TURN;
            let [from_start, from_target] = &mut sides;
            loop {
                // The smaller goes next, so a walled-in end is used up at no more than twice its cost.
                let (smaller, larger) = if from_start.len() < from_target.len() {
                    (&mut *from_start, &*from_target)
                } else {
                    (&mut *from_target, &*from_start)
                };
                let cost = smaller.frontier().len() * graph.lookups();
                let Some(credit_left) = bfs_credit.checked_sub(cost) else { break };
                bfs_credit = credit_left;
                if let Some(meeting) = smaller.grow(larger, budget)? {
                    return found(from_start.radius() + from_target.radius(), &|| {
                        let mut path: Vec<_> =
                            [meeting].into_iter().chain(from_start.inward_from(&meeting)).collect();
                        path.reverse();
                        path.extend(from_target.inward_from(&meeting));
                        path
                    });
                }
                if smaller.frontier().len() == 0 {
                    return Ok(None);
                }
            }
            if from_start.radius() + from_target.radius() >= most {
                return Ok(None);
            }

            if from_target.len() >= 4 * aimed_at_len {
                aimed_at_len = from_target.len();
                runners.truncate(2);
                runners.push(runner(&sides, End::Target)?);
            }

            for Runner { a_star, towards, radius, effort } in &mut runners {
                *effort += TURN;
                match a_star.advance(*effort)? {
                    Progress::Searching if a_star.at_least().saturating_add(*radius) <= most => {}
                    Progress::Searching | Progress::Exhausted => return Ok(None),
                    Progress::Arrived(position) => {
                        return found(a_star.moves_to(position) + *radius, &|| {
                            let mut path = a_star.path_back(position);
                            path.reverse();
                            path.extend(sides[*towards].inward_from(&a_star.square(position)));
                            if *towards == End::Start {
                                path.reverse();
                            }
                            path
                        });
                    }
                }
            }
        }
    }
}
