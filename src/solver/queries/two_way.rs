//! The check that comes before a tour or a random walk.

use crate::{
    error::Result,
    model::{Graph, Square, TwoWayGraph},
    solver::engine::{Solver, kind},
};

impl Solver {
    /// This graph, if it is finite and each of its moves can be undone. `purpose` is as in "a tour".
    pub(super) async fn two_way(
        &self,
        graph: &Graph,
        purpose: &'static str,
    ) -> Result<TwoWayGraph> {
        let graph = graph.finite(purpose)?;
        if let Some(graph) = TwoWayGraph::by_moves(&graph) {
            return Ok(graph);
        }
        let kind = kind("undoing moves", &graph, 0);
        self.run(kind, move |budget| TwoWayGraph::by_trial(&graph, purpose, budget)).await
    }

    /// The same for a walk, from a free `start`.
    pub(super) async fn checked_walk(
        &self,
        graph: &Graph,
        start: &Square,
        target: Option<&Square>,
    ) -> Result<TwoWayGraph> {
        let graph = self.two_way(graph, "a random walk").await?;
        graph.board().check_start(start)?;
        target.map(|target| graph.board().check_square("target", target)).transpose()?;
        Ok(graph)
    }
}
