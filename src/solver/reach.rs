//! The squares within a cost of some starts.

use super::{frame::out_of_range, handle::Solver, plan};
use crate::{
    distance::{
        Reach,
        cheapest::{Room, Spread},
    },
    error::{Error, Result, check_limit},
    limits::Limit,
    model::{Graph, Square},
    resources::Budget,
    text::grouped,
};

impl Solver {
    /// The squares that cost at most `max_cost` to get to from any of `starts`, which may be
    /// blocked. On a board without costs, that counts moves.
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
    /// For a start off the board, the infinite board without `max_cost`, or a search past a limit.
    pub async fn reach(
        &self,
        graph: &Graph,
        starts: &[Square],
        max_cost: Option<u64>,
    ) -> Result<Reach> {
        self.packed_reach(graph, graph.board().pack("starts", starts)?, max_cost).await
    }

    pub(crate) async fn packed_reach(
        &self,
        graph: &Graph,
        starts: Vec<i64>,
        max_cost: Option<u64>,
    ) -> Result<Reach> {
        graph.check()?;
        let board = graph.board();
        let count = board.check_packed("starts", &starts)?;
        if board.sides().is_none() && max_cost.is_none() {
            return Err(Error::invalid("max_cost", "reach on the infinite board needs a max_cost"));
        }
        let most = max_cost.unwrap_or(u64::MAX);
        let dimensions = board.dimensions();
        if let Some(squares) = plan::reach_in_place(graph, count, most) {
            let starts = Square::unpack(&starts, dimensions);
            let budget = self.0.pool.budget_in_place();
            if let Some(reach) = Spread::small_reach(graph, starts, most, squares, &budget)? {
                return in_range(graph, reach, &budget);
            }
        }
        let room = self.0.planner.room(graph);
        if let (Room::Table, 1..) = (room, count) {
            let squares = fewest_squares(graph, most);
            let need = |squares| format!("over {} squares are in reach", grouped(squares));
            check_limit(Limit::ReachedSquares, squares, need)?;
            self.0.pool.check_room(self.caller(), Room::table_bytes(graph, squares))?;
        }
        let kind = plan::kind("reach", graph, most.saturating_mul(count as u64));
        let graph = graph.clone();
        let work = move |budget: &Budget| {
            let starts = Square::unpack(&starts, dimensions);
            in_range(&graph, Spread::new(&graph, room, budget)?.reach(starts, most)?, budget)
        };
        self.run(kind, work).await
    }
}

/// How many squares are certainly within `most` of any start.
///
/// On an open board, two of a leaper's moves that head for the middle along different lines give a
/// new square for each pair of counts.
fn fewest_squares(graph: &Graph, most: u64) -> u64 {
    let board = graph.board();
    let Some(leaper) = graph.leaper() else { return 0 };
    let moves = match board.sides() {
        _ if board.has_obstacles() || board.costs().is_some() => 0,
        None => most,
        Some(_) if leaper.leaps().iter().all(|(a, b)| a == b) => 0,
        Some(sides) => most
            .min((sides[0].min(sides[1]) as u64 - 1) / 2 / u64::from(graph.stride().longest_leg)),
    };
    moves.saturating_mul(moves) / 2
}

fn in_range(graph: &Graph, reach: Reach, budget: &Budget) -> Result<Reach> {
    if graph.board().sides().is_none() {
        for (square, _) in reach.iter() {
            budget.spend(1)?;
            if !graph.board().admits(&square) {
                return Err(out_of_range("the squares in reach pass"));
            }
        }
    }
    Ok(reach)
}
