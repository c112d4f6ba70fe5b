//! Graphs on which every move that can be made can be undone, as tours and random walks need.

use std::ops;

use super::{graph::FiniteGraph, square::Square, step::Step};
use crate::{
    error::{Error, Result},
    resources::Budget,
    text::sentence,
};

/// Obstacles around which a move that can't be undone is looked for first.
const LIKELY_OBSTACLES: usize = 64;

/// A finite graph whose moves are edges, without direction.
#[derive(Clone, Debug)]
pub(crate) struct TwoWayGraph(FiniteGraph);

impl TwoWayGraph {
    /// If the piece's moves alone show it.
    pub(crate) fn by_moves(graph: &FiniteGraph) -> Option<Self> {
        graph.is_reversible().then(|| Self(graph.clone()))
    }

    /// By trying every move: the horse can undo each if only corners are blocked. The error names
    /// one that can't be undone. `purpose` is as in "a tour".
    pub(crate) fn by_trial(graph: &FiniteGraph, purpose: &str, budget: &Budget) -> Result<Self> {
        let board = graph.board();
        let extent = graph.extent();
        let check = |from: Square, step: &Step| {
            budget.spend(1 + 2 * step.over().count())?;
            let landing = board.is_free(&from).then(|| step.landing(board, &from)).flatten();
            match landing.filter(|to| !board.is_blocked(to) && !graph.is_move(to, &from)) {
                None => Ok(()),
                Some(to) => Err(Error::invalid(
                    "piece",
                    sentence![
                        format!("{purpose} needs a piece that can undo its moves, "),
                        format!("and the {} can go from ", graph.piece().noun()),
                        from,
                        " to ",
                        to,
                        " but not back"
                    ],
                )),
            }
        };
        for step in graph.moves() {
            let central = |axis: usize| (extent.sides()[axis] - step.offset[axis]) / 2 + 1;
            check(Square::from_fn(extent.dimensions(), central), step)?;
        }
        let obstacles = board.blocked().into_iter().flat_map(|blocked| blocked.squares());
        for obstacle in obstacles.take(LIKELY_OBSTACLES) {
            for step in graph.moves() {
                // Where the move back would pass over the obstacle.
                let back = graph.step_between(&obstacle.plus(&step.offset), &obstacle);
                for over in back.into_iter().flat_map(Step::over) {
                    check(obstacle.plus_times(over, -1).plus_times(&step.offset, -1), step)?;
                }
            }
        }
        for index in 0..extent.array_len(&format!("{purpose} by this piece"))? {
            let from = extent.square_at(index);
            graph.moves().iter().try_for_each(|step| check(from, step))?;
        }
        Ok(Self(graph.clone()))
    }
}

impl ops::Deref for TwoWayGraph {
    type Target = FiniteGraph;

    #[inline]
    fn deref(&self) -> &FiniteGraph {
        &self.0
    }
}
