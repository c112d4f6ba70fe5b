//! A shortest path that lands on given squares along the way.

use num_bigint::BigUint;
use tokio::task::coop::consume_budget;

use super::path::ShortestPath;
use crate::{
    distance::{Heuristic, paths::check_path_length, waypoints},
    error::{Error, Result, check_limit, fault},
    limits::Limit,
    model::{Graph, Square},
    resources::{Budget, Kind},
    solver::engine::{Batch, Solver, path_bytes},
    text::grouped,
};

/// The legs that are measured between two looks at the limit on a path's length.
const LEGS_AT_ONCE: usize = 64;

/// Squares for a path to land on. It may then visit a square twice.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Via<'a> {
    /// Up to 10,000, in this order.
    InOrder(&'a [Square]),
    /// Up to 16, in whichever order is shortest.
    AnyOrder(&'a [Square]),
}

impl Solver {
    /// [`Self::shortest_path`], with squares to land on along the way. There is no path if one of
    /// them is blocked.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver, Via};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let home = "a1".parse()?;
    /// let corners = ["a8".parse()?, "h1".parse()?, "h8".parse()?];
    /// let via = Via::AnyOrder(&corners);
    /// let path = Solver::default().shortest_path_via(&graph, home, via, home, false).await?;
    /// assert_eq!(path.squares.len(), 21);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As there; for too many squares; and for `count_paths` in any order.
    pub async fn shortest_path_via(
        &self,
        graph: &Graph,
        start: Square,
        via: Via<'_>,
        target: Square,
        count_paths: bool,
    ) -> Result<ShortestPath> {
        let (Via::InOrder(squares) | Via::AnyOrder(squares)) = via;
        if let Via::AnyOrder(_) = via {
            if count_paths {
                return Err(Error::invalid("any_order", "paths in any order can't be counted"));
            }
            check_limit(Limit::UnorderedWaypoints, squares.len() as u64, |count| {
                format!("the path has {} squares to visit in any order", grouped(count))
            })?;
        }
        if squares.is_empty() {
            return self.shortest_path(graph, start, target, count_paths).await;
        }
        check_waypoints(squares.len())?;
        graph.check()?;
        let board = graph.board();
        board.check_start(&start)?;
        board.check_square("target", &target)?;
        board.pack("via", squares)?;
        if squares.iter().any(|square| board.is_blocked(square)) {
            return Ok(ShortestPath::none(count_paths));
        }
        let work = async |solver: Self| match solver.stops(graph, start, via, target).await? {
            Some((stops, moves)) => solver.join_legs(graph, &stops, moves, count_paths).await,
            None => Ok(ShortestPath::none(count_paths)),
        };
        Box::pin(self.as_one_query(work)).await
    }

    /// Every square to land on, in order and with both ends, and the moves that it takes.
    async fn stops(
        &self,
        graph: &Graph,
        start: Square,
        via: Via<'_>,
        target: Square,
    ) -> Result<Option<(Vec<Square>, u64)>> {
        let waypoints = match via {
            Via::InOrder(squares) => Some(squares.to_vec()),
            Via::AnyOrder(squares) => self.best_order(graph, start, squares, target).await?,
        };
        let Some(waypoints) = waypoints else { return Ok(None) };
        let stops = [&[start][..], &waypoints, &[target]].concat();
        // The sum starts as a lower bound, so that a path that is too long is refused after few legs, or none.
        let heuristic = Heuristic::quick(graph);
        let bounds = stops.windows(2).map(|leg| heuristic.bound(&leg[0], &leg[1]));
        let bounds = bounds.collect::<Option<Vec<_>>>().filter(|_| graph.board().is_free(&target));
        let Some(bounds) = bounds else { return Ok(None) };
        let mut moves = bounds.iter().copied().fold(0, u64::saturating_add);
        for (first, bounds) in (0..).step_by(LEGS_AT_ONCE).zip(bounds.chunks(LEGS_AT_ONCE)) {
            if stops.len() > LEGS_AT_ONCE {
                let need = |moves| format!("any such path has at least {} moves", grouped(moves));
                check_limit(Limit::PathMoves, moves, need)?;
            }
            let [from, to] = [0, 1].map(|end| Square::pack(&stops[first + end..][..bounds.len()]));
            let legs = self.batch_min_moves(graph, Batch::paired(&from, &to)).await?;
            for (leg, bound) in legs.into_iter().zip(bounds) {
                let Ok(leg) = u64::try_from(leg) else { return Ok(None) };
                moves = moves.saturating_add(leg - bound);
            }
        }
        Ok(Some((stops, moves)))
    }

    async fn best_order(
        &self,
        graph: &Graph,
        start: Square,
        squares: &[Square],
        target: Square,
    ) -> Result<Option<Vec<Square>>> {
        let [from, to] = [start, target].map(|end| Square::pack(&[squares, &[end]].concat()));
        let table = self.batch_min_moves(graph, Batch::all_pairs(&from, &to)).await?;
        let count = squares.len();
        let work = move |budget: &Budget| {
            let leg = |from: usize, to: usize| table[from * (count + 1) + to].try_into().ok();
            waypoints::best_order(count, leg, budget)
        };
        let order = self.run_unless(count <= 6, Kind::new("order", [1 << count, 0]), work).await?;
        Ok(order.map(|order| order.iter().map(|&index| squares[index]).collect()))
    }

    async fn join_legs(
        &self,
        graph: &Graph,
        stops: &[Square],
        moves: u64,
        count_paths: bool,
    ) -> Result<ShortestPath> {
        check_path_length(moves)?;
        let _memory = self.borrow(path_bytes(moves)).await?;
        let mut squares = Vec::with_capacity(moves as usize + 1);
        squares.push(stops[0]);
        let mut counts = Vec::new();
        for ends in stops.windows(2) {
            consume_budget().await;
            let leg = self.shortest_path(graph, ends[0], ends[1], count_paths).await?;
            squares.extend(&leg.squares[1..]);
            counts.extend(leg.number_of_paths);
        }
        let number_of_paths = match count_paths {
            true => Some(
                self.run(Kind::new("product", [moves, 0]), move |budget| product(&counts, budget))
                    .await?,
            ),
            false => None,
        };
        Ok(ShortestPath { squares, number_of_paths, _memory })
    }
}

pub(crate) fn check_waypoints(count: usize) -> Result<()> {
    check_limit(Limit::Waypoints, count as u64, |count| {
        format!("the path has {} squares to visit", grouped(count))
    })
}

/// Of numbers in decimal.
fn product(counts: &[String], budget: &Budget) -> Result<String> {
    let mut product = BigUint::from(1_u8);
    for count in counts {
        budget.spend(product.bits() as usize / 64 + count.len())?;
        product *= count.parse::<BigUint>().map_err(|_| fault())?;
    }
    Ok(product.to_string())
}
