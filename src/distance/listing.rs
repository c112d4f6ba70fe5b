//! Every shortest path in order, each worked out from the one before it.

use super::{
    effort::{Attempt, Effort, LOOKUP},
    heuristic::Heuristic,
};
use crate::{
    error::{Result, fault},
    model::{Graph, Square, SquareSet},
    resources::{Budget, Held},
};

/// The path after `last` among those of `moves` moves, or the first if `last` is only the start.
///
/// `to_target` must be exact on the shortest paths, so that no choice is a dead end. Elsewhere it
/// may be too large, or missing.
pub(crate) fn next_path(
    graph: &Graph,
    last: &[Square],
    moves: usize,
    to_target: impl Fn(&Square) -> Option<u64>,
    budget: &Budget,
) -> Result<Option<Vec<Square>>> {
    // Moves are sorted, so landings come in board order.
    let choose = |path: &[Square], after: Option<&Square>| -> Result<_> {
        budget.spend(graph.lookups())?;
        let left = Some((moves - path.len()) as u64);
        let mut landings = graph.landings(path[path.len() - 1]);
        Ok(landings.find(|square| Some(square) > after && to_target(square) == left))
    };
    let mut path = Vec::with_capacity(moves + 1);
    path.extend(last);
    let mut after = if last.len() > 1 { path.pop() } else { None };
    while (1..=moves).contains(&path.len()) {
        after = match choose(&path, after.as_ref())? {
            Some(square) => {
                path.push(square);
                None
            }
            None => path.pop(),
        };
    }
    Ok((!path.is_empty()).then_some(path))
}

/// Distances to a target, for the squares that a heuristic allows on the shortest paths from a start.
pub(crate) struct Layers {
    squares: SquareSet,
    /// For each distance, how many squares are no farther.
    ends: Vec<usize>,
}

impl Layers {
    /// For two squares that are `moves` apart.
    pub(crate) fn new(
        graph: &Graph,
        [start, target]: [&Square; 2],
        moves: u64,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Attempt<Held<Self>> {
        let heuristic = Heuristic::sharpened(graph, budget)?;
        let heuristic = heuristic.value.aimed(graph, [start, target], budget)?.ok_or_else(fault)?;
        let mut memory = budget.reserve(0)?;
        let mut squares = SquareSet::of_one(target);
        let mut ends = vec![1];
        let mut first = 0;
        for left in (1..moves).rev() {
            for position in std::mem::replace(&mut first, squares.len())..squares.len() {
                let lookups = graph.lookups() * heuristic.cost();
                effort.add(lookups as u64 * LOOKUP);
                effort.check()?;
                budget.spend(lookups)?;
                budget
                    .track(&mut memory, squares.bytes() + ends.capacity() * size_of::<usize>())?;
                for square in graph.reversed().neighbours(squares.get(position)) {
                    if squares.position(&square).is_none()
                        && heuristic.bound(start, &square).is_some_and(|bound| bound <= left)
                    {
                        squares.insert(&square);
                    }
                }
            }
            ends.push(squares.len());
        }
        Ok(Held { value: Self { squares, ends }, memory })
    }

    pub(crate) fn moves_from(&self, square: &Square) -> Option<u64> {
        let position = self.squares.position(square)?;
        Some(self.ends.partition_point(|&end| end <= position) as u64)
    }
}
