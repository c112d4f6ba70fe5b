//! The check that comes before a tour or a random walk.

use crate::{
    error::Result,
    model::{Graph, TwoWayGraph},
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
}
