//! Shortest paths, and their number, from what is known about distances.

use num_bigint::BigUint;

use super::{
    effort::{Effort, LOOKUP},
    heuristic::Heuristic,
    route::way_back,
};
use crate::{
    error::{Error, Result, check_limit},
    limits::Limit,
    model::{Graph, Square, SquareSet},
    resources::Budget,
    text::grouped,
};

pub(crate) fn check_path_length(moves: u64) -> Result<()> {
    check_limit(Limit::PathMoves, moves, |moves| format!("the path has {} moves", grouped(moves)))
}

pub(crate) fn check_distance(moves: u64) -> Result<()> {
    check_limit(Limit::Distance, moves, |moves| format!("the distance is {} moves", grouped(moves)))
}

/// Says what a search that ran out of time or memory was doing, if it might never have ended.
pub(super) fn unsettled(graph: &Graph, error: Error) -> Error {
    let ran_out = matches!(error.limit(), Some(Limit::QueryTime(_) | Limit::WorkMemory(_)));
    if ran_out && graph.board().sides().is_none() && graph.unblockable_leaper().is_none() {
        return error
            .after("no path was found on the infinite board, nor a proof that there is none: ");
    }
    error
}

/// The distance, if a walk back from the target straight down the heuristic arrives within about
/// `most_lookups`. It is then the walk that true distances would give. Either end may be blocked.
pub(crate) fn straight(
    graph: &Graph,
    heuristic: &Heuristic,
    [start, target]: [&Square; 2],
    most_lookups: u64,
    effort: &mut Effort,
    budget: &Budget,
) -> Result<Option<u64>> {
    if most_lookups == 0 {
        return Ok(None);
    }
    let Some(moves) = heuristic.bound(start, target) else { return Ok(None) };
    // A step mostly repeats the last move, and tries about one move in eight.
    let per_step = heuristic.cost() * graph.lookups().div_ceil(8);
    let lookups = moves.saturating_mul(per_step as u64);
    if lookups > most_lookups {
        return Ok(None);
    }
    effort.add(lookups * LOOKUP);
    budget.spend(lookups as usize)?;
    let way = way_back(graph, target, moves, |square| heuristic.bound(start, square));
    Ok((way.count() as u64 == moves).then_some(moves))
}

/// Counts the paths of `moves` moves, the fewest there are, between the start and `target`.
///
/// It works back from the target a layer at a time, keeping only squares that `from_start`, a
/// distance or a consistent lower bound on it, allows on such a path.
pub(crate) fn count(
    graph: &Graph,
    target: &Square,
    moves: u64,
    from_start: impl Fn(&Square) -> Option<u64>,
    budget: &Budget,
) -> Result<BigUint> {
    let mut memory = budget.reserve(0)?;
    let mut earlier = SquareSet::new(target.len());
    let mut layer = SquareSet::of_one(target);
    let mut counts = vec![BigUint::from(1_u8)];
    for left in (0..moves).rev() {
        let mut next = SquareSet::new(target.len());
        let mut next_counts = Vec::<BigUint>::new();
        let words = counts.iter().map(BigUint::bits).max().unwrap_or(0) as usize / 64 + 2;
        for (square, count) in layer.iter().zip(&counts) {
            budget.spend(graph.lookups() * words)?;
            // A count's digits and its 24-byte header, each with as much again to grow, and an allocator's 16.
            let numbers = (layer.len() + next.len()) * (16 * words + 64);
            budget.track(&mut memory, earlier.bytes() + layer.bytes() + next.bytes() + numbers)?;
            for neighbour in graph.reversed().neighbours(square) {
                if let Some(position) = next.position(&neighbour) {
                    next_counts[position] += count;
                } else if earlier
                    .position(&neighbour)
                    .or_else(|| layer.position(&neighbour))
                    .is_none()
                    && from_start(&neighbour).is_some_and(|bound| bound <= left)
                {
                    next.insert(&neighbour);
                    next_counts.push(count.clone());
                }
            }
        }
        earlier = layer;
        layer = next;
        counts = next_counts;
    }
    // Only the start is no moves from itself.
    Ok(counts.pop().unwrap_or_default())
}
