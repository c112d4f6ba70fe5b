//! The best order in which to visit a few squares, by Held and Karp's method.

use crate::{error::Result, resources::Budget};

/// Seventeen legs of this length still add up to less than [`NO_WAY`].
const LONGEST_LEG: u64 = 1 << 58;
const NO_WAY: u64 = u64::MAX;

/// The order of `count` waypoints that gives the shortest way, or `None` if there is no way.
///
/// `leg(from, to)` is a distance, where `count` stands for the start as `from` and the target as `to`.
pub(crate) fn best_order(
    count: usize,
    leg: impl Fn(usize, usize) -> Option<u64>,
    budget: &Budget,
) -> Result<Option<Vec<usize>>> {
    let stops = count + 1;
    let legs: Vec<_> = (0..stops * stops)
        .map(|at| leg(at / stops, at % stops).map_or(NO_WAY, |moves| moves.min(LONGEST_LEG)))
        .collect();
    let _memory = budget.reserve((stops << count) * size_of::<u64>())?;
    // For each set of waypoints that is left, and each stop, the shortest way on from there.
    let mut rest = Vec::with_capacity(stops << count);
    let best_next = |rest: &[u64], left: usize, from: usize| {
        let through = |next: usize| {
            let beyond = rest[(left & !(1 << next)) * stops + next];
            (legs[from * stops + next].saturating_add(beyond), next)
        };
        (0..count).filter(|next| left >> next & 1 == 1).map(through).min()
    };
    for left in 0..1 << count {
        budget.spend(stops * count)?;
        for from in 0..stops {
            let to_target = legs[from * stops + count];
            rest.push(best_next(&rest, left, from).map_or(to_target, |(moves, _)| moves));
        }
    }
    let mut left = (1 << count) - 1;
    if rest[left * stops + count] == NO_WAY {
        return Ok(None);
    }
    let mut order = Vec::with_capacity(count);
    while let Some((_, next)) = best_next(&rest, left, *order.last().unwrap_or(&count)) {
        order.push(next);
        left &= !(1 << next);
    }
    Ok(Some(order))
}
