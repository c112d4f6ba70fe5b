//! A lower bound on how many squares are in reach, so that a reach that is too large is refused at once.
//!
//! A run of one move that nothing blocks is a spine. From each of its squares, a ray goes off by a second
//! move. The rays share no square, so an obstacle stops at most one of them.

use std::iter::once;

use crate::{
    error::Result,
    model::{Blocked, Graph, Offset, Square},
    resources::Budget,
};

/// So many spines are tried, each of which takes a look at every obstacle.
const SPINES: usize = 16;

/// No more than there are within the cost `most` of `start`.
pub(crate) fn fewest_in_reach(
    graph: &Graph,
    start: Square,
    most: u64,
    budget: &Budget,
) -> Result<u64> {
    let board = graph.board();
    let dearest = graph.weights()[1] * u64::from(board.most_cost());
    // One move may go to the spine. With the cap, no product overflows.
    let moves = most.checked_div(dearest).unwrap_or(u64::MAX).saturating_sub(1).min(1 << 31);
    let stopped = board.blocked_count();
    let Some(left) = moves.checked_sub(stopped).filter(|_| !graph.is_blockable()) else {
        return Ok(0);
    };
    let room = |from: &Square, step: &Offset| {
        let axes = board.sides().into_iter().flatten().zip(from.iter().zip(step.iter()));
        let runs = axes.filter_map(|(side, (at, &leg))| {
            if leg > 0 { side - at } else { at - 1 }.checked_div(leg.abs())
        });
        runs.fold(moves, |least, run| least.min(run as u64))
    };
    let steps = || graph.moves().iter().map(|step| &step.offset);
    let roots = once(start).chain(graph.neighbours(start));
    let spines = roots.flat_map(|root| steps().map(move |step| (root, step)));
    let mut fewest = 0;
    for (root, step) in spines.filter(|(root, step)| room(root, step) / 2 > stopped).take(SPINES) {
        budget.spend(stopped as usize + graph.lookups())?;
        let obstacles = board.blocked().into_iter().flat_map(Blocked::squares);
        let collisions = obstacles.filter_map(|at| at.minus(&root).in_steps_of(step));
        // Short of an edge, it leaves room for the rays.
        let open = Some(room(&root, step)).filter(|&run| run < moves).map_or(moves, |run| run / 2);
        let spine = collisions.fold(open, |least, run| least.min(run as u64 - 1));
        let tip = root.plus_times(step, spine as i64);
        let rays = steps().filter(|other| !are_parallel(step, other));
        let ray = rays.map(|ray| room(&root, ray).min(room(&tip, ray))).fold(0, u64::max).min(left);
        // The rays that are left may be the farthest, and those get the fewest moves.
        let count = spine.saturating_sub(stopped);
        let corner = (count + ray).saturating_sub(left);
        fewest = fewest.max(count * (ray + 1) - corner * (corner + 1) / 2);
    }
    Ok(fewest)
}

fn are_parallel(one: &Offset, other: &Offset) -> bool {
    let axes = || one.iter().zip(other.iter());
    axes().all(|(a, b)| axes().all(|(c, d)| a * d == b * c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::{Puzzle, any_query, cases, square};

    proptest! {
        #![proptest_config(cases(400))]

        #[test]
        fn it_counts_no_more_than_there_are((mut puzzle, start, _) in any_query(2500), holes in 0..4_usize, most in 0..40_u64) {
            puzzle.blocked = puzzle.blocked.iter().cloned().step_by(37).take(holes).collect();
            let fewest = fewest_in_reach(&puzzle.graph(), square(&start), most, &Budget::ample());
            prop_assert!(fewest.unwrap() <= puzzle.search_within(&start, most).len() as u64);
        }
    }

    #[test]
    fn only_a_start_that_is_walled_in_has_few() {
        let fewest = |holes: &[[i64; 2]]| {
            let graph = Puzzle::knight(&[1_000_000; 2]).without(holes.iter().copied()).graph();
            fewest_in_reach(&graph, [1, 1].into(), u64::MAX, &Budget::ample()).unwrap()
        };
        assert!(fewest(&[[2, 3]]) > 10_000_000_000);
        assert!(fewest(&[[2, 3], [5, 3]]) > 10_000_000_000);
        assert_eq!(fewest(&[[2, 3], [3, 2]]), 0);
    }
}
