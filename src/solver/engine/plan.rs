//! Which method answers a query, and when an array takes over from searches. Neither changes a result.

use super::{
    policy::{HANDOVER, Policy, array_box, is_small},
    wanted::Wanted,
};
use crate::{
    distance::{ArrayCost, Filler, Formula, effort, is_thin, tiles::Layout},
    error::{Error, Result},
    model::{Extent, Graph},
};

/// A way to find a distance. All give the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DistanceMethod {
    /// Breadth-first search of the whole board, kept in the cache.
    Bfs,
    /// A search between the two squares, which visits only part of the board.
    Bidirectional,
    /// Arithmetic alone, where that is exact.
    Formula,
    /// Ever longer move sequences: a slow cross-check.
    IterativeDeepening,
}

/// How the pairs of a query are answered.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Plan {
    Formula(Formula),
    Deepening,
    /// By a search between each pair's squares.
    Search,
    /// The same, but an array answers instead if it is in the cache, or once it pays.
    SearchOrArray,
    /// By an array, which is made unless it is in the cache. If the caller `insists`, no search takes
    /// its place when memory is short.
    Array {
        insists: bool,
    },
}

impl Plan {
    #[inline]
    pub(super) fn method(&self) -> DistanceMethod {
        match self {
            Self::Formula(_) => DistanceMethod::Formula,
            Self::Array { .. } => DistanceMethod::Bfs,
            Self::Search | Self::SearchOrArray => DistanceMethod::Bidirectional,
            Self::Deepening => DistanceMethod::IterativeDeepening,
        }
    }

    /// The board's box, if arrays may answer.
    #[inline]
    pub(super) fn arrays<'a>(&self, graph: &'a Graph) -> Option<&'a Extent> {
        graph.board().extent().filter(|_| matches!(self, Self::SearchOrArray | Self::Array { .. }))
    }
}

/// When an array is cheaper than searches between two squares.
#[derive(Clone, Copy)]
pub(super) struct ArrayBreakEven {
    pub(super) cost: ArrayCost,
    /// Whether the cache would keep it.
    is_kept: bool,
    /// The effort after which one search gives up, since any array would have been quicker.
    pub(super) patience: u64,
}

impl ArrayBreakEven {
    /// Whether an array pays, if searches from its square have cost `spent` and will cost `coming`.
    pub(super) fn pays(&self, spent: u64, coming: u64) -> bool {
        let spent = if self.is_kept { spent } else { 0 };
        spent.saturating_add(coming) >= self.cost.effort + HANDOVER
    }

    /// The same for a single pair, whose search would itself be handed over.
    pub(super) fn pays_alone(&self, spent: u64) -> bool {
        self.is_kept && self.pays(spent, 2 * HANDOVER)
    }
}

impl Policy {
    /// The caller's `method`, or else the first that applies: a small array, a formula, a search.
    #[inline]
    pub(super) fn plan(
        &self,
        graph: &Graph,
        wanted: Wanted,
        method: Option<DistanceMethod>,
    ) -> Result<Plan> {
        graph.check()?;
        let is_quick = |extent: &Extent| {
            let fits = |cost: ArrayCost| {
                cost.bytes <= self.largest_cached && cost.work_bytes <= self.work_bytes
            };
            // A game's board changes with each tick, so its arrays would seldom be read again.
            is_small(extent) && !wanted.is_route() && fits(ArrayCost::of(graph, extent))
        };
        let plan = match (method, array_box(graph)) {
            (None, Some(extent)) if is_quick(extent) => Plan::Array { insists: false },
            (None, _) if wanted.goes_by_costs(graph) => Plan::Search,
            (None, arrays) => match (Formula::exact(graph), arrays) {
                (Some(formula), _) => Plan::Formula(formula),
                (None, None) => Plan::Search,
                // A count with only a heuristic to go by would look at far more squares.
                _ if wanted.counts_paths() && Layout::new(graph).is_none() => {
                    Plan::Array { insists: false }
                }
                _ => Plan::SearchOrArray,
            },
            (Some(DistanceMethod::Bfs), _) => {
                array_extent(graph, "a search of the whole board")?;
                Plan::Array { insists: true }
            }
            (Some(DistanceMethod::Formula), _) => {
                Plan::Formula(Formula::exact(graph).ok_or_else(|| no_formula(graph))?)
            }
            (Some(DistanceMethod::Bidirectional), _) => Plan::Search,
            (Some(DistanceMethod::IterativeDeepening), _) => Plan::Deepening,
        };
        log(&wanted, graph, plan.method());
        Ok(plan)
    }

    /// `None` where the plan has no arrays, or the work memory has no room to make one.
    pub(super) fn break_even(&self, graph: &Graph, plan: Plan) -> Option<ArrayBreakEven> {
        let extent = plan.arrays(graph)?;
        let cost = ArrayCost::of(graph, extent);
        let is_kept = cost.bytes <= self.largest_cached;
        // On a strip, a pair has a search from each end.
        let patience =
            effort::of_plain_search(graph, extent.squares()? << u8::from(is_thin(extent)));
        (cost.work_bytes <= self.work_bytes).then_some(ArrayBreakEven { cost, is_kept, patience })
    }
}

/// The formula that fills a whole array, unless a search does. `purpose` is as in "a simulation".
pub(super) fn filler(
    graph: &Graph,
    method: Option<DistanceMethod>,
    purpose: &str,
) -> Result<Option<Filler>> {
    graph.check()?;
    let extent = array_extent(graph, purpose)?;
    let formula = Formula::exact(graph);
    let filler = match method {
        None if is_small(extent) => None,
        None => formula.and_then(Formula::filler),
        Some(DistanceMethod::Bfs) => None,
        Some(DistanceMethod::Formula) if formula.is_some() => formula.and_then(Formula::filler),
        Some(_) => return Err(Error::invalid("method", "this method can't give this field")),
    };
    log(&purpose, graph, filler.map_or(DistanceMethod::Bfs, |_| DistanceMethod::Formula));
    Ok(filler)
}

fn array_extent<'a>(graph: &'a Graph, purpose: &str) -> Result<&'a Extent> {
    let extent = graph.board().finite_extent(purpose)?;
    extent.array_len(purpose)?;
    Ok(extent)
}

#[inline]
fn log(purpose: &dyn std::fmt::Debug, graph: &Graph, method: DistanceMethod) {
    tracing::debug!(?purpose, board = %graph.board(), piece = %graph.piece().noun(), ?method, "planned");
}

fn no_formula(graph: &Graph) -> Error {
    let piece = graph.piece().noun();
    let board = graph.board();
    let blocked = if board.has_obstacles() { " with blocked squares" } else { "" };
    let message =
        format!("there is no exact formula for the {piece} on the {board} board{blocked}");
    Error::invalid("method", message)
}

#[cfg(test)]
mod tests {
    use DistanceMethod::{Bfs, Bidirectional, Formula};

    use super::{DistanceMethod, Policy, Wanted, filler};
    use crate::{
        limits::MIB,
        oracle::{KNIGHT, Puzzle},
    };

    #[test]
    fn each_kind_of_query_gets_the_cheapest_method_that_fits() {
        let policy = Policy { largest_cached: MIB, work_bytes: 64 * MIB };
        let holed = |side| Puzzle::knight(&[side, side]).without([[2, 3]]);
        // For moves, a path with its count, and a field.
        let cases = [
            (Puzzle::knight(&[64, 64]), Bfs, Bfs, Some(Bfs)),
            (Puzzle::knight(&[64, 65]), Formula, Formula, Some(Formula)),
            (Puzzle::knight(&[2, 5000]), Formula, Formula, Some(Bfs)),
            (Puzzle::new(&[100, 100], &[(2, 3)]), Bidirectional, Bidirectional, Some(Bfs)),
            (Puzzle::new(&[200, 200], &[(2, 99)]), Bidirectional, Bfs, Some(Bfs)),
            (holed(64), Bfs, Bfs, Some(Bfs)),
            (holed(1000), Bidirectional, Bidirectional, Some(Bfs)),
            (holed(9000), Bidirectional, Bidirectional, Some(Bfs)),
            (holed(10_001), Bidirectional, Bidirectional, None),
            (Puzzle::infinite(3, &[KNIGHT]), Formula, Formula, None),
        ];
        for (puzzle, moves, path, field) in cases {
            let graph = puzzle.graph();
            let method = |wanted| policy.plan(&graph, wanted, None).unwrap().method();
            assert_eq!(method(Wanted::Distance), moves, "{puzzle:?}");
            assert_eq!(method(Wanted::Path { count: true }), path, "{puzzle:?}");
            let source = filler(&graph, None, "a test").map(|own| own.map_or(Bfs, |_| Formula));
            assert_eq!(source.ok(), field, "{puzzle:?}");
        }
    }
}
