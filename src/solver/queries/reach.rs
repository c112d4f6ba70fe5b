//! The squares within a cost of some starts.

use crate::{
    distance::Reach,
    error::{Error, Result},
    model::{Graph, Square},
    solver::engine::{ReachQuery, Solver},
};

/// What counts as in reach. An `Option<u64>` stands for the default with that `max_cost`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReachOptions {
    /// Without costs or weights, this counts moves. The infinite board needs it.
    pub max_cost: Option<u64>,
    /// Squares on which a route may end although they are blocked, such as the other side's units.
    pub captures: Vec<Square>,
    /// Give each start's own reach, one after another, instead of their union.
    pub each_start: bool,
}

impl From<Option<u64>> for ReachOptions {
    fn from(max_cost: Option<u64>) -> Self {
        Self { max_cost, ..Self::default() }
    }
}

impl Solver {
    /// The squares that cost at most `max_cost` to get to from any of `starts`, which may be blocked.
    ///
    /// ```
    /// use knight_solver::{Board, Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new(Board::infinite(2)?, Piece::knight());
    /// let reach = Solver::default().reach(&graph, &[[0, 0].into()], Some(2)).await?;
    /// assert_eq!(reach.len(), 41);
    /// assert_eq!(reach.iter().filter(|&(_, cost)| cost == 1).count(), 8);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a square off the board, the infinite board without `max_cost`, or a search past a limit.
    pub async fn reach(
        &self,
        graph: &Graph,
        starts: &[Square],
        options: impl Into<ReachOptions>,
    ) -> Result<Reach> {
        let ReachOptions { max_cost, captures, each_start } = options.into();
        let (starts, captures) =
            (graph.board().pack("starts", starts)?, graph.board().pack("captures", &captures)?);
        self.packed_reach(graph, [starts, captures], max_cost, each_start).await
    }

    pub(crate) async fn packed_reach(
        &self,
        graph: &Graph,
        [starts, captures]: [Vec<i64>; 2],
        max_cost: Option<u64>,
        each_start: bool,
    ) -> Result<Reach> {
        graph.check()?;
        let board = graph.board();
        board.check_packed("starts", &starts)?;
        board.check_packed("captures", &captures)?;
        if board.sides().is_none() && max_cost.is_none() {
            return Err(Error::invalid("max_cost", "reach on the infinite board needs a max_cost"));
        }
        let most = max_cost.unwrap_or(u64::MAX);
        self.within(graph.weighted(), ReachQuery { starts, captures, most, each_start }).await
    }
}
