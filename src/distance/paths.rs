//! Shortest paths, and their number, from what is known about distances.

use num_bigint::BigUint;

use crate::{
    error::{Error, ErrorKind, Result, check_limit},
    limits::Limit,
    model::{Graph, Square, SquareSet},
    resources::Budget,
    text::{grouped, sentence},
};

pub(crate) fn check_path_length(moves: u64) -> Result<()> {
    check_limit(Limit::PathMoves, moves, |moves| format!("the path has {} moves", grouped(moves)))
}

/// Walks back from `target`, which is `moves` from the start, always to a square one move nearer.
/// Returns the path from the start.
pub(crate) fn trace(
    graph: &Graph,
    target: &Square,
    moves: u64,
    from_start: impl Fn(&Square) -> Option<u64>,
    budget: &Budget,
) -> Result<Vec<Square>> {
    let mut path = Vec::with_capacity(moves as usize + 1);
    path.push(*target);
    if !walk_back(graph, target, moves, from_start, |square| path.push(square), budget)? {
        let stuck_at = path[path.len() - 1];
        return Err(Error::new(
            ErrorKind::Internal,
            sentence!["no move leads back from ", stuck_at],
        ));
    }
    path.reverse();
    Ok(path)
}

/// The same walk, square by square. Returns whether it got to the start.
///
/// With a [`Guide`](super::Guide) for `from_start` it may get stuck. If it does not, the guide's
/// bound is the distance, and the walk is the one that true distances would give.
#[inline]
pub(crate) fn walk_back(
    graph: &Graph,
    target: &Square,
    moves: u64,
    from_start: impl Fn(&Square) -> Option<u64>,
    mut visit: impl FnMut(Square),
    budget: &Budget,
) -> Result<bool> {
    let board = graph.board();
    let steps = graph.moves();
    let mut here = *target;
    let mut last_step = 0;
    for left in (0..moves).rev() {
        budget.spend(steps.len())?;
        let is_nearer = |&step: &usize| {
            let square = here.plus(&steps[step]);
            board.contains(&square)
                && from_start(&square) == Some(left)
                && !board.is_blocked(&square)
        };
        // The last move comes first: on an open board it usually still leads on.
        let Some(step) = (last_step..steps.len()).chain(0..last_step).find(is_nearer) else {
            return Ok(false);
        };
        last_step = step;
        here = here.plus(&steps[step]);
        visit(here);
    }
    Ok(true)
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
            budget.spend(graph.moves().len() * words)?;
            // A count's digits and its 24-byte header, each with as much again to grow, and an allocator's 16.
            let numbers = (layer.len() + next.len()) * (16 * words + 64);
            budget.track(&mut memory, earlier.bytes() + layer.bytes() + next.bytes() + numbers)?;
            for neighbour in graph.neighbours(square) {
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
