//! The best route from a square, from what is known about the squares beyond it.
//!
//! `beyond` is the price of going on from a square to a target, which has the square's own cost only
//! under [`Pays::Leaving`].
//! It must be exact on the best routes. Elsewhere it may be that of a worse route, or missing.

use std::iter::{repeat_n, successors};

use super::effort::Attempt;
use crate::{
    error::{Result, check_limit},
    limits::Limit,
    model::{Graph, Square, Step},
    text::grouped,
};

/// The cheaper is the better and, of two that cost the same, the shorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Price {
    pub(crate) cost: u64,
    pub(crate) moves: u64,
}

impl Price {
    /// On a board without costs.
    pub(crate) fn of_moves(moves: u64) -> Self {
        Self { cost: moves, moves }
    }

    /// This price from a square on, with the `step` that lands there.
    #[inline]
    pub(super) fn after(self, step: &Step, graph: &Graph, square: &Square) -> Self {
        let landing = u64::from(step.weight) * u64::from(graph.board().cost_of(square));
        Self { cost: self.cost + landing, moves: self.moves + 1 }
    }
}

/// Refuses a route that costs at least so much, if that is past the limit.
#[inline]
pub(crate) fn check_cost(cost: u64) -> Result<()> {
    check_limit(Limit::RouteCost, cost, |cost| format!("a route costs at least {}", grouped(cost)))
}

/// Which square a move pays for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pays {
    Landing,
    /// The one that it leaves, as it is a route's move made backwards.
    Leaving,
}

impl Pays {
    #[inline]
    fn for_one_of<'a>(self, left: &'a Square, landing: &'a Square) -> &'a Square {
        if self == Self::Landing { landing } else { left }
    }
}

/// For a start that is not a target. It may be blocked.
#[inline]
pub(crate) fn best_from(
    (graph, pays): (&Graph, Pays),
    start: Square,
    beyond: impl Fn(&Square) -> Option<Price>,
) -> Option<Price> {
    let price = |step: &Step| {
        let square = step.landing(graph.board(), &start)?;
        Some(beyond(&square)?.after(step, graph, pays.for_one_of(&start, &square)))
    };
    graph.moves().iter().filter_map(price).min()
}

/// The squares that a route at the `best` price lands on.
#[inline]
pub(crate) fn squares(
    (graph, pays): (&Graph, Pays),
    start: Square,
    mut best: Price,
    beyond: impl Fn(&Square) -> Option<Price>,
) -> impl Iterator<Item = Square> {
    follow(graph, start, best.moves, move |step, [here, square], left| {
        let rest = beyond(square).filter(|rest| {
            rest.moves == left && rest.after(step, graph, pays.for_one_of(here, square)) == best
        });
        rest.map(|rest| best = rest).is_some()
    })
}

/// The squares of a walk back from `target`, always to a square one move nearer the start. Either
/// end may be blocked. It stops short if it would pass the largest coordinate.
#[inline]
pub(crate) fn way_back(
    graph: &Graph,
    target: &Square,
    moves: u64,
    from_start: impl Fn(&Square) -> Option<u64>,
) -> impl Iterator<Item = Square> {
    follow(graph.reversed(), *target, moves, move |_, [_, square], left| {
        let board = graph.board();
        from_start(square) == Some(left)
            && (left == 0 || !board.is_blocked(square))
            && board.admits(square)
    })
}

/// Makes up to `moves` moves, each to the first square that `leads_on`, given how many moves are
/// left after it. Methods that break their ties here all give the same way.
#[inline]
fn follow(
    graph: &Graph,
    mut here: Square,
    moves: u64,
    mut leads_on: impl FnMut(&Step, [&Square; 2], u64) -> bool,
) -> impl Iterator<Item = Square> {
    let steps = graph.moves();
    let mut last_step = 0;
    (0..moves).rev().map_while(move |left| {
        // The last move comes first: on an open board it usually still leads on.
        last_step = (last_step..steps.len()).chain(0..last_step).find(|&step| {
            let step = &steps[step];
            step.landing(graph.board(), &here)
                .is_some_and(|square| leads_on(step, [&here, &square], left))
        })?;
        here = here.plus(&steps[last_step].offset);
        Some(here)
    })
}

/// The first `steps` squares of the way that [`follow`] gives, where each `leads_on` costs a search.
///
/// If a move leads on when it is made many times over, it does so each time. So a galloping search
/// finds where each run of one move ends, and asks about few of its squares.
pub(crate) fn gallop<'a>(
    graph: &'a Graph,
    from: Square,
    moves: u64,
    steps: u64,
    leads_on: &mut dyn FnMut(&Square, u64) -> Attempt<bool>,
) -> Attempt<impl Iterator<Item = Square> + use<'a>> {
    let board = graph.board();
    let mut runs = Vec::new();
    let (mut here, mut made, mut stride) = (from, 0, 1);
    // The move being tried, and how many have failed from here.
    let (mut tried, mut failed) = (0, 0);
    while made < steps.min(moves) && failed < graph.moves().len() {
        let step = &graph.moves()[tried];
        let landings = successors(step.landing(board, &here), |at| step.landing(board, at));
        let run = landings.zip(made + 1..=steps.min(moves)).take(stride);
        let run = run.take_while(|(at, made)| *made == moves || !board.is_blocked(at));
        match run.last() {
            Some((there, then)) if leads_on(&there, moves - then)? => {
                runs.push(repeat_n(&step.offset, (then - made) as usize));
                (here, made, stride, failed) = (there, then, 2 * stride, 0);
            }
            Some((_, then)) if then - made > 1 => stride = (then - made) as usize / 2,
            _ => (stride, tried, failed) = (1, (tried + 1) % graph.moves().len(), failed + 1),
        }
    }
    Ok(runs.into_iter().flatten().scan(from, |here, offset| {
        *here = here.plus(offset);
        Some(*here)
    }))
}
