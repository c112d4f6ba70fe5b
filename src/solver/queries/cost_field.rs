//! The least cost between every square and the nearest of some.

use crate::{
    distance::CostField,
    error::{Error, Result},
    model::{Graph, Square},
    solver::engine::{Solver, check_answers},
};

/// Which field is wanted. Give either starts or targets. They may be blocked: a route may begin or end on
/// one of them, and lands on no other blocked square.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CostFieldOptions {
    /// The field is the cost of the best route from any of these to each square.
    pub starts: Vec<Square>,
    /// The field is the cost of the best route from each square to any of these, with its next move.
    pub targets: Vec<Square>,
    /// A dearer route counts as none.
    pub max_cost: Option<u64>,
}

impl Solver {
    /// A flow field: for every square of a finite board, the cost to the nearest target and where to move. Or
    /// else the cost from the nearest start. It is kept in the cache, and routes to the same targets read it.
    ///
    /// ```
    /// use knight_solver::{Board, CostFieldOptions, Graph, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new(Board::new(&[1, 3])?.with_costs(vec![5, 1, 2])?, "wazir".parse()?);
    /// let mut options = CostFieldOptions::default();
    /// options.targets = vec!["c1".parse()?];
    /// let field = Solver::default().cost_field(&graph, options).await?;
    /// assert_eq!(field.costs_in(0..3), [3, 2, 0]);
    /// assert_eq!(field.next_square(&"a1".parse()?), Some("b1".parse()?));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For both starts and targets, or neither; a square off the board; or a board that is infinite or has
    /// more than 10^8 squares.
    pub async fn cost_field(&self, graph: &Graph, options: CostFieldOptions) -> Result<CostField> {
        let starts = graph.board().pack("starts", &options.starts)?;
        let targets = graph.board().pack("targets", &options.targets)?;
        self.packed_cost_field(graph, [starts, targets], options.max_cost).await
    }

    pub(crate) async fn packed_cost_field(
        &self,
        graph: &Graph,
        [starts, targets]: [Vec<i64>; 2],
        max_cost: Option<u64>,
    ) -> Result<CostField> {
        graph.check()?;
        if starts.is_empty() == targets.is_empty() {
            return Err(Error::invalid(
                "targets",
                "a cost field needs either starts or targets, and not both",
            ));
        }
        let is_forward = targets.is_empty();
        let (name, sources) = if is_forward { ("starts", starts) } else { ("targets", targets) };
        check_answers(graph.board().check_packed(name, &sources)?)?;
        self.prices(graph.weighted(), sources, is_forward, max_cost.unwrap_or(u64::MAX)).await
    }
}
