//! Tours of the small blocks that larger ones are built from, found by exact search.

use super::{
    effort::{Attempt, Effort, LEAST_EFFORT, Stop},
    exact,
    problem::Problem,
    theorems::Place,
};
use crate::{
    error::{Error, ErrorKind, Result, fault},
    model::{Adjacency, Board, Graph, Piece, TwoWayGraph},
    resources::Budget,
};

/// The source of one tour's blocks. Another seed gives other blocks, and so another tour.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a> {
    pub(super) seed: u64,
    pub(super) budget: &'a Budget,
}

impl Blocks<'_> {
    /// A knight's tour of a small box that makes the `required` moves, as places in board order. It is
    /// closed unless it has a `start`, and is known to exist.
    pub(super) fn tour(
        self,
        sides: &[i64],
        start: Option<Place>,
        required: &[[Place; 2]],
    ) -> Result<Vec<u32>> {
        let graph = Graph::new(Board::new(sides)?, Piece::knight());
        self.search(&graph, [start, None], required, LEAST_EFFORT).map_err(|stop| match stop {
            Stop::Failed(error) => error,
            stop => Error::new(
                ErrorKind::Internal,
                format!("the {sides:?} block from {start:?} has no tour: {stop:?}"),
            ),
        })
    }

    /// The same for any leaper and with any holes, where there may be no tour, within so many `steps`.
    pub(super) fn search(
        self,
        graph: &Graph,
        ends: [Option<Place>; 2],
        required: &[[Place; 2]],
        steps: u64,
    ) -> Attempt<Vec<u32>> {
        let Self { seed, budget } = self;
        let graph = TwoWayGraph::by_moves(&graph.finite("a block")?).ok_or_else(fault)?;
        let extent = graph.extent();
        let adjacency = Adjacency::new(&graph, extent.array_len("a block")?, |_| true, budget)?;
        let vertex = |place: Place| adjacency.vertex(extent.index(&place.map(|at| at + 1)));
        let edge = |edge: &[Place; 2]| Some([vertex(edge[0])?, vertex(edge[1])?]);
        let required: Vec<_> =
            required.iter().map(edge).collect::<Option<_>>().ok_or_else(fault)?;
        let ends = ends.map(|end| vertex(end?));
        let problem = Problem::new(&graph, &adjacency, ends, ends[0].is_none(), budget)?;
        let links = exact::search(
            &problem.network(budget)?,
            &required,
            &mut Effort::seeded(steps, seed, budget),
        )?;
        Ok(problem.tour_from(&links).into_iter().map(|own| adjacency.index(own) as u32).collect())
    }
}
