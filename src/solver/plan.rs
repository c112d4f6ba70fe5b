//! The one place where the method for a distance is chosen. Each choice is logged at debug level.

use crate::{
    distance::{Filler, Formula, cell_bytes},
    error::{Error, Result},
    limits::MAX_ARRAY_SQUARES,
    model::{Extent, Graph},
};

/// Up to this many squares, an array is made even where a formula would do.
const SMALL_BOARD: u64 = 4096;

/// A way to find a distance. All give the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DistanceMethod {
    /// Breadth-first search of the whole board, kept in the cache.
    Bfs,
    /// Search from both ends, which visits only part of the board.
    Bidirectional,
    /// Arithmetic alone, where that is exact.
    Formula,
    /// Ever longer move sequences: a slow cross-check.
    IterativeDeepening,
}

/// How the distances between squares of a graph are to be found.
#[derive(Clone, Copy)]
pub(super) enum Plan<'a> {
    Formula(Formula),
    /// From an array over this box, which is searched for unless it is in the cache.
    Array(&'a Extent),
    BothEnds {
        /// Set where an array is not worth making, but may be used if another query made it.
        unless_cached: Option<&'a Extent>,
    },
    Deepening,
}

impl Plan<'_> {
    #[inline]
    pub(super) fn method(&self) -> DistanceMethod {
        match self {
            Self::Formula(_) => DistanceMethod::Formula,
            Self::Array(_) => DistanceMethod::Bfs,
            Self::BothEnds { .. } => DistanceMethod::Bidirectional,
            Self::Deepening => DistanceMethod::IterativeDeepening,
        }
    }
}

/// How an array that is not in the cache is made.
#[derive(Clone, Copy)]
pub(super) enum ArraySource {
    Search,
    Formula(Filler),
}

#[derive(Clone, Copy)]
pub(super) struct Planner {
    /// The bytes of the largest array that the cache keeps.
    largest_cached: usize,
    work_bytes: usize,
}

impl Planner {
    pub(super) fn new(largest_cached: usize, work_bytes: usize) -> Self {
        Self { largest_cached, work_bytes }
    }

    /// For single distances and batches of them, where an array pays only if it is kept.
    #[inline]
    pub(super) fn for_moves<'a>(
        &self,
        graph: &'a Graph,
        method: Option<DistanceMethod>,
    ) -> Result<Plan<'a>> {
        let plan = match method {
            None => self.choose(graph, self.largest_cached),
            Some(DistanceMethod::Bfs) => {
                Plan::Array(array_extent(graph, "a search of the whole board")?)
            }
            Some(DistanceMethod::Formula) => {
                Plan::Formula(Formula::exact(graph).ok_or_else(|| no_formula(graph))?)
            }
            Some(DistanceMethod::Bidirectional) => Plan::BothEnds { unless_cached: None },
            Some(DistanceMethod::IterativeDeepening) => Plan::Deepening,
        };
        log("moves", graph, plan.method());
        Ok(plan)
    }

    /// For a path, which must be the same whatever the cache holds or could hold.
    pub(super) fn for_path<'a>(&self, graph: &'a Graph) -> Plan<'a> {
        let plan = self.choose(graph, usize::MAX);
        log("a path", graph, plan.method());
        plan
    }

    /// For the distances to every square. `purpose` says what needs them, as in "a simulation".
    pub(super) fn for_field<'a>(
        &self,
        graph: &'a Graph,
        method: Option<DistanceMethod>,
        purpose: &str,
    ) -> Result<(&'a Extent, ArraySource)> {
        let extent = array_extent(graph, purpose)?;
        let formula = Formula::exact(graph);
        let filler = match method {
            None if is_small(extent) => None,
            None => formula.and_then(Formula::filler),
            Some(DistanceMethod::Bfs) => None,
            Some(DistanceMethod::Formula) if formula.is_some() => formula.and_then(Formula::filler),
            Some(_) => return Err(Error::invalid("method", "this method can't give this field")),
        };
        log(purpose, graph, filler.map_or(DistanceMethod::Bfs, |_| DistanceMethod::Formula));
        Ok((extent, filler.map_or(ArraySource::Search, ArraySource::Formula)))
    }

    /// The first that applies: a small array, a formula, an array of up to `most_bytes`, both ends.
    #[inline]
    fn choose<'a>(&self, graph: &'a Graph, most_bytes: usize) -> Plan<'a> {
        let has_arrays =
            |extent: &&Extent| extent.squares().is_some_and(|all| all <= MAX_ARRAY_SQUARES);
        let possible = graph.board().extent().filter(has_arrays);
        let affordable = possible.filter(|extent| self.can_make(graph, extent, most_bytes));
        if let Some(extent) = affordable.filter(|extent| is_small(extent)) {
            return Plan::Array(extent);
        }
        match (Formula::exact(graph), affordable) {
            (Some(formula), _) => Plan::Formula(formula),
            (None, Some(extent)) => Plan::Array(extent),
            (None, None) => Plan::BothEnds { unless_cached: possible },
        }
    }

    /// Whether there is room to compute an array, and it may take no more than `most_bytes`.
    #[inline]
    fn can_make(&self, graph: &Graph, extent: &Extent, most_bytes: usize) -> bool {
        let squares = extent.sides().iter().product::<i64>() as usize;
        // From any start, some edge is half the longest side away.
        let half_side =
            extent.sides().iter().fold(0, |longest, &side| side.max(longest)) as u32 / 2;
        let width = cell_bytes((half_side / graph.piece().longest_leg()).into());
        // Widening holds the narrower array too, of up to 2 bytes a square, beside the search's bits.
        squares * width <= most_bytes && squares * (width + 3) <= self.work_bytes
    }
}

/// Whether going over every square is quick enough for the caller's thread.
#[inline]
pub(super) fn is_small(extent: &Extent) -> bool {
    extent.squares().is_some_and(|squares| squares <= SMALL_BOARD)
}

fn array_extent<'a>(graph: &'a Graph, purpose: &str) -> Result<&'a Extent> {
    let extent = graph.board().finite_extent(purpose)?;
    extent.array_len(purpose)?;
    Ok(extent)
}

#[inline]
fn log(purpose: &str, graph: &Graph, method: DistanceMethod) {
    tracing::debug!(purpose, board = %graph.board(), piece = %graph.piece(), ?method, "planned");
}

fn no_formula(graph: &Graph) -> Error {
    let piece = graph.piece();
    let board = graph.board();
    let blocked = if board.has_obstacles() { " with blocked squares" } else { "" };
    let message =
        format!("there is no exact formula for the {piece} on the {board} board{blocked}");
    Error::invalid("method", message)
}

#[cfg(test)]
mod tests {
    use DistanceMethod::{Bfs, Bidirectional, Formula};

    use super::{ArraySource, DistanceMethod, Planner};
    use crate::{
        limits::MIB,
        oracle::{KNIGHT, Puzzle},
    };

    #[test]
    fn each_kind_of_query_gets_the_cheapest_method_that_fits() {
        let planner = Planner::new(MIB, 64 * MIB);
        let holed = |side| Puzzle::knight(&[side, side]).without([[2, 3]]);
        // For moves, a path and a field.
        let cases = [
            (Puzzle::knight(&[64, 64]), Bfs, Bfs, Some(Bfs)),
            (Puzzle::knight(&[64, 65]), Formula, Formula, Some(Formula)),
            (Puzzle::knight(&[2, 5000]), Formula, Formula, Some(Bfs)),
            (Puzzle::new(&[100, 100], &[(2, 3)]), Bfs, Bfs, Some(Bfs)),
            (holed(1000), Bfs, Bfs, Some(Bfs)),
            (holed(2000), Bidirectional, Bfs, Some(Bfs)),
            (holed(5000), Bidirectional, Bidirectional, Some(Bfs)),
            (holed(10_001), Bidirectional, Bidirectional, None),
            (Puzzle::infinite(3, &[KNIGHT]), Formula, Formula, None),
        ];
        for (puzzle, moves, path, field) in cases {
            let graph = puzzle.graph();
            assert_eq!(planner.for_moves(&graph, None).unwrap().method(), moves, "{puzzle:?}");
            assert_eq!(planner.for_path(&graph).method(), path, "{puzzle:?}");
            let source =
                planner.for_field(&graph, None, "a test").map(|(_, source)| match source {
                    ArraySource::Search => Bfs,
                    ArraySource::Formula(_) => Formula,
                });
            assert_eq!(source.ok(), field, "{puzzle:?}");
        }
    }
}
