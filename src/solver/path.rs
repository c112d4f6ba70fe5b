//! One shortest path, and how many there are.

use std::sync::Arc;

use super::{
    between::{Between, Way},
    cache::Origin,
    frame::{Frame, no_path_in_range},
    handle::Solver,
    key::{Address, Key},
    plan::{self, ArraySource, Glance, Plan},
};
use crate::{
    distance::{Formula, Guide, effort::Effort, paths},
    error::{Result, fault},
    model::{Extent, Graph, Square},
    resources::{Budget, Kind, Reservation},
};

/// Paths up to this long are traced on the caller's thread.
const SHORT_PATH: u64 = 128;

/// One shortest path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShortestPath {
    /// From start to target, both included; empty where there is no path.
    pub squares: Vec<Square>,
    /// How many shortest paths there are, in decimal, if that was asked.
    pub number_of_paths: Option<String>,
    pub(super) _memory: Option<Arc<Reservation>>,
}

#[derive(Clone)]
struct Query {
    graph: Graph,
    start: Square,
    target: Square,
    count_paths: bool,
}

impl Solver {
    /// One shortest path from `start` to `target` and, with `count_paths`, how many there are.
    ///
    /// Which path it is does not depend on the cache.
    ///
    /// ```
    /// use knight_solver::{Graph, Piece, Solver};
    ///
    /// # #[tokio::main]
    /// # async fn main() -> Result<(), knight_solver::Error> {
    /// let graph = Graph::new("8x8".parse()?, Piece::knight());
    /// let path = Solver::default().shortest_path(&graph, "a1".parse()?, "h8".parse()?, true).await?;
    /// assert_eq!(path.squares.len(), 7);
    /// assert_eq!(path.number_of_paths.as_deref(), Some("108"));
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// For a square off the board, a blocked start, a path of more than 100,000 moves or one that
    /// must pass the largest coordinate, or a search past a limit.
    pub async fn shortest_path(
        &self,
        graph: &Graph,
        start: Square,
        target: Square,
        count_paths: bool,
    ) -> Result<ShortestPath> {
        graph.check()?;
        graph.board().check_start(&start)?;
        graph.board().check_square("target", &target)?;
        let query = Query { graph: graph.clone(), start, target, count_paths };
        let path = self.any_path(query).await?;
        if graph.board().sides().is_some() || path.squares.iter().all(|at| graph.board().admits(at))
        {
            return Ok(path);
        }
        let frame = Frame::around(graph, &start, path.squares.len() as u64 - 1)?;
        let [start, target] = [start, target].map(|end| frame.inward(&end));
        let query = Query { graph: frame.graph.clone(), start, target, count_paths: false };
        let ShortestPath { squares, number_of_paths, _memory } = path;
        let len = squares.len();
        drop((squares, _memory));
        let mut framed = Box::pin(self.any_path(query)).await?;
        if framed.squares.len() != len {
            return Err(no_path_in_range());
        }
        framed.squares.iter_mut().for_each(|square| *square = frame.outward(square));
        Ok(ShortestPath { number_of_paths, ..framed })
    }

    /// On the infinite board, it may pass the largest coordinate.
    async fn any_path(&self, query: Query) -> Result<ShortestPath> {
        let graph = &query.graph.clone();
        match self.0.planner.for_path(graph) {
            Plan::Formula(formula) => self.follow_formula(query, formula).await,
            Plan::Array(extent) => self.follow_array(query, extent).await,
            Plan::Between { arrays } => self.path_between(query, arrays).await,
            Plan::Deepening => self.path_between(query, None).await,
        }
    }

    async fn follow_formula(&self, query: Query, formula: Formula) -> Result<ShortestPath> {
        let start = query.start;
        self.follow(query, move |square| formula.distance(&start, square)).await
    }

    async fn follow_array(&self, query: Query, extent: &Extent) -> Result<ShortestPath> {
        let field =
            self.planned_field(&query.graph, extent, &query.start, ArraySource::Search).await?;
        self.holding(&field).follow(query, move |square| field.moves_to(square)).await
    }

    /// `from_start` gives the distance to every square.
    async fn follow(
        &self,
        query: Query,
        from_start: impl Fn(&Square) -> Option<u64> + Send + Sync + 'static,
    ) -> Result<ShortestPath> {
        let Some(moves) = from_start(&query.target) else { return Ok(query.no_path()) };
        paths::check_path_length(moves)?;
        let is_quick = moves <= SHORT_PATH && !query.count_paths;
        let kind = query.kind("trace", "counted trace", moves);
        self.run_unless(is_quick, kind, move |budget| query.traced(moves, &from_start, budget))
            .await
    }

    async fn path_between(&self, query: Query, arrays: Option<&Extent>) -> Result<ShortestPath> {
        let Query { graph, start, target, .. } = &query;
        let at_least = match plan::glance(graph, &Guide::quick(graph), [start, target]) {
            Glance::AtLeast(moves) => moves,
            Glance::Answer(moves) => return self.follow(query, move |_| moves).await,
        };
        let at_least = match self.0.records.cache.answer(&Key::answer(graph, [start, target]), 0) {
            Some(None) => return Ok(query.no_path()),
            known => known.flatten().unwrap_or(at_least),
        };
        let mut offer = arrays.and_then(|extent| self.0.planner.offer(graph, extent));
        let mut by_array = offer.is_some_and(|offer| {
            let key = Address::new(graph, &offer.extent, start).key;
            self.0.records.cache.array(&key, 0, |_| ()).is_some()
                || self.0.searches.has_earned_array(graph, &offer, start)
        });
        loop {
            if let Some(offer) = offer.take_if(|_| by_array) {
                match self.follow_array(query.clone(), &offer.extent).await {
                    Err(error) if error.is_past_work_memory() => {}
                    path => return path,
                }
            }
            let patience = offer.map_or(u64::MAX, |offer| offer.patience);
            match self.search_for_path(query.clone(), at_least, patience).await? {
                Some(path) => return Ok(path),
                None => by_array = true,
            }
        }
    }

    /// `None` if it takes more effort than `patience`.
    async fn search_for_path(
        &self,
        query: Query,
        at_least: u64,
        patience: u64,
    ) -> Result<Option<ShortestPath>> {
        let layout = self.0.planner.path_layout(&query.graph);
        let records = Arc::clone(&self.0.records);
        let kind = query.kind("path", "counted path", at_least);
        let work = move |budget: &Budget| {
            let Query { graph, start, target, .. } = &query;
            let mut effort = Effort::up_to(patience);
            let between = Between::new(graph, layout, &records, budget);
            let path = match between.way([start, target], at_least, &mut effort)? {
                Way::GaveUp => return Ok(None),
                Way::Missing => query.no_path(),
                Way::Straight(guide, moves) => {
                    query.traced(moves, |square| guide.bound(start, square), budget)?
                }
                Way::Flooded(distances, moves) => {
                    query.traced(moves, |square| distances.value.moves_to(square), budget)?
                }
                Way::Found(squares, guide) => {
                    let memory = reserve_path(squares.len() as u64 - 1, budget)?;
                    let guide =
                        guide.value.aimed(graph, [start, target], budget)?.ok_or_else(fault)?;
                    query.counted(squares, memory, |square| guide.bound(start, square), budget)?
                }
            };
            let moves = (path.squares.len() as u64).checked_sub(1);
            // The second flood, which records, is about as much again.
            let effort = plan::HANDOVER + 2 * effort.spent();
            records.searched(graph, [start, target], moves, effort, Origin::Query);
            Ok(Some(path))
        };
        self.run(kind, work).await
    }
}

impl Query {
    fn kind(&self, plain: &'static str, counted: &'static str, moves: u64) -> Kind {
        plan::kind(if self.count_paths { counted } else { plain }, &self.graph, moves)
    }

    /// `from_start` must be exact on the shortest paths, or a guide that the walk back can follow.
    fn traced(
        &self,
        moves: u64,
        from_start: impl Fn(&Square) -> Option<u64>,
        budget: &Budget,
    ) -> Result<ShortestPath> {
        let memory = reserve_path(moves, budget)?;
        let squares = paths::trace(&self.graph, &self.target, moves, &from_start, budget)?;
        self.counted(squares, memory, from_start, budget)
    }

    /// A path, with the number of its kind if that was asked.
    fn counted(
        &self,
        squares: Vec<Square>,
        _memory: Option<Arc<Reservation>>,
        from_start: impl Fn(&Square) -> Option<u64>,
        budget: &Budget,
    ) -> Result<ShortestPath> {
        let moves = squares.len() as u64 - 1;
        let count = || paths::count(&self.graph, &self.target, moves, from_start, budget);
        let count = self.count_paths.then(count).transpose()?;
        Ok(ShortestPath { squares, number_of_paths: count.map(|count| count.to_string()), _memory })
    }

    fn no_path(&self) -> ShortestPath {
        ShortestPath::none(self.count_paths)
    }
}

impl ShortestPath {
    pub(super) fn none(count_paths: bool) -> Self {
        let number_of_paths = count_paths.then(|| "0".into());
        Self { squares: Vec::new(), number_of_paths, _memory: None }
    }
}

/// Room for a path, and for a reply made of it: there a square takes 40 bytes, and up to 64 for its
/// further coordinates. A short path's is not counted.
pub(super) fn path_bytes(moves: u64) -> Option<usize> {
    (moves > SHORT_PATH).then(|| moves as usize * 3 * size_of::<Square>())
}

fn reserve_path(moves: u64, budget: &Budget) -> Result<Option<Arc<Reservation>>> {
    path_bytes(moves).map(|bytes| budget.reserve(bytes).map(Arc::new)).transpose()
}
