//! Every shortest path in order, each worked out from the one before it.

use foldhash::HashSet;

use super::{
    effort::{Attempt, Effort, LOOKUP},
    heuristic::Heuristic,
};
use crate::{
    error::fault,
    model::{Graph, Square, SquareSet},
    resources::{Budget, Held},
};

/// In which order a square's moves are tried.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Board,
    /// From the move that led there on, as in [`way_back`](super::route::way_back).
    LastMoveFirst,
}

/// A depth-first search for the shortest paths to a target.
pub(crate) struct DepthFirst<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) moves: usize,
    pub(crate) order: Order,
    /// A lower bound, at least on the shortest paths. Where it is exact, no choice is a dead end.
    pub(crate) to_target: &'a dyn Fn(&Square) -> Option<u64>,
    /// The effort of each use of it.
    pub(crate) each: u64,
}

/// A path in a listing, with what is known of its tail. That spares the next path most of its search.
pub(crate) struct Listed {
    pub(crate) squares: Vec<Square>,
    /// The place of a square from which on this is the first of the paths, and one from which it is the last.
    first_from: usize,
    last_from: usize,
}

impl Listed {
    /// What comes before the first path.
    pub(crate) fn start(square: Square) -> Self {
        Self { squares: vec![square], first_from: 0, last_from: 0 }
    }
}

impl DepthFirst<'_> {
    /// The path after `last`.
    pub(crate) fn after(
        &self,
        last: &Listed,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Attempt<Option<Listed>> {
        let Self { graph, moves, order, to_target, each } = *self;
        let mut path = Vec::<Square>::with_capacity(moves + 1);
        path.extend(&last.squares[..=last.last_from]);
        let mut after = if last.squares.len() > 1 { path.pop() } else { None };
        // So many squares of the path are those of the last. The others may prove to lead nowhere.
        let mut proven = path.len();
        let mut dead_ends = HashSet::<(Square, u64)>::default();
        let mut memory = budget.reserve(0)?;
        while (1..=moves).contains(&path.len()) {
            budget.spend(graph.lookups())?;
            effort.check()?;
            let (here, left) = (path[path.len() - 1], (moves - path.len()) as u64);
            // Moves are sorted, so their landings come in board order.
            let first = match &path[..] {
                [.., before, _] if order == Order::LastMoveFirst => {
                    let offset = here.minus(before);
                    graph.moves().partition_point(|step| step.offset < offset)
                }
                _ => 0,
            };
            let (later, sooner) = graph.moves().split_at(first);
            let mut landings =
                sooner.iter().chain(later).filter_map(|step| step.landing(graph.board(), &here));
            after.take().inspect(|after| _ = landings.find(|square| square == after));
            let next = landings.find(|square| {
                effort.add(each);
                to_target(square).is_some_and(|bound| bound <= left)
                    && !dead_ends.contains(&(*square, left))
            });
            if let Some(square) = next {
                let place = path.len();
                // Every path from there has been listed, and the last was also the first. So it is the only one.
                if place >= last.first_from && last.squares.get(place) == Some(&square) {
                    path.extend(&last.squares[place..]);
                    return Ok(Some(Listed {
                        squares: path,
                        first_from: proven,
                        last_from: place,
                    }));
                }
                path.push(square);
                continue;
            }
            after = path.pop();
            if path.len() >= proven {
                dead_ends.insert((here, left + 1));
                effort.add(4 * graph.lookups() as u64 * LOOKUP);
                // A table that is 7/8 full is copied to one of twice the size.
                budget.track(&mut memory, dead_ends.len() * 4 * size_of::<(Square, u64)>())?;
            }
            proven = proven.min(path.len());
        }
        Ok((!path.is_empty()).then_some(Listed {
            squares: path,
            first_from: proven,
            last_from: moves,
        }))
    }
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
