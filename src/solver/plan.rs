//! The one place where the method for a distance is chosen. Each choice is logged at debug level.

use super::kept_board::KeptBoard;
use crate::{
    distance::{
        ArrayCost, Filler, Formula, Guide,
        cheapest::Room,
        effort,
        tiles::{Landmarks, Layout, Pair, TiledBoard, whole},
    },
    error::{Error, Result},
    limits::MAX_ARRAY_SQUARES,
    model::{Extent, Graph},
    resources::Kind,
};

/// Up to this many squares, an array is made at once, even where a formula would do.
const SMALL_BOARD: u64 = 4096;

/// The effort of handing work to a compute thread, and its result back.
pub(super) const HANDOVER: u64 = 20_000;
/// The least effort for a pair that no array answers: looking for its answer, and keeping it.
pub(super) const PER_PAIR: u64 = 500;
/// The most effort that a search may take on the caller's thread.
pub(super) const IN_PLACE: u64 = HANDOVER / 2;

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

/// How the distances between squares of a graph are to be found.
#[derive(Clone, Copy)]
pub(super) enum Plan<'a> {
    Formula(Formula),
    /// From an array over this box, which is searched for unless it is in the cache.
    Array(&'a Extent),
    /// By a search between the two squares.
    Between {
        /// Set where an array answers instead if it is there, or once it pays.
        arrays: Option<&'a Extent>,
    },
    Deepening,
}

impl Plan<'_> {
    #[inline]
    pub(super) fn method(&self) -> DistanceMethod {
        match self {
            Self::Formula(_) => DistanceMethod::Formula,
            Self::Array(_) => DistanceMethod::Bfs,
            Self::Between { .. } => DistanceMethod::Bidirectional,
            Self::Deepening => DistanceMethod::IterativeDeepening,
        }
    }
}

/// How the routes of one request are found. It never depends on the cache.
#[derive(Clone, Copy)]
pub(super) enum RoutePlan {
    /// By floods, where every move costs the same.
    Tiles(Layout),
    /// By Dijkstra's method. The layout is set where tiles suit the board too.
    Costs(Room, Option<Layout>),
    /// By a formula, or from both ends.
    Far,
}

impl RoutePlan {
    /// How many routes to one target make a search all around it cheaper than one towards each start.
    pub(super) fn fewest_to_share(&self) -> usize {
        match self {
            Self::Tiles(_) => 16,
            Self::Costs(..) | Self::Far => 3,
        }
    }
}

/// How an array that is not in the cache is made.
#[derive(Clone, Copy)]
pub(super) enum ArraySource {
    Search,
    Formula(Filler),
}

/// What a look at two squares shows.
pub(super) enum Glance {
    Answer(Option<u64>),
    /// They are free, and at least so many moves apart, which is not none.
    AtLeast(u64),
}

/// The terms on which an array can be had in place of searches between two squares.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub(super) extent: Extent,
    cost: ArrayCost,
    /// Whether the cache would keep it.
    is_kept: bool,
    /// The effort after which one search gives up, since any array would have been quicker.
    pub(super) patience: u64,
}

impl Offer {
    /// Whether an array pays, if searches from its start have cost `spent` and will cost `coming`.
    /// Buying at that point costs at most twice what hindsight would.
    pub(super) fn pays(&self, spent: u64, coming: u64) -> bool {
        let spent = if self.is_kept { spent } else { 0 };
        spent.saturating_add(coming) >= self.cost.effort + HANDOVER
    }

    /// The same for a single query, whose search is itself handed over.
    pub(super) fn pays_alone(&self, spent: u64) -> bool {
        self.is_kept && self.pays(spent, 2 * HANDOVER)
    }

    pub(super) fn work_bytes(&self) -> usize {
        self.cost.work_bytes
    }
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
        graph.check()?;
        let plan = match method {
            None => self.choose(graph, self.largest_cached),
            Some(DistanceMethod::Bfs) => {
                Plan::Array(array_extent(graph, "a search of the whole board")?)
            }
            Some(DistanceMethod::Formula) => {
                Plan::Formula(Formula::exact(graph).ok_or_else(|| no_formula(graph))?)
            }
            Some(DistanceMethod::Bidirectional) => Plan::Between { arrays: None },
            Some(DistanceMethod::IterativeDeepening) => Plan::Deepening,
        };
        log("moves", graph, plan.method());
        Ok(plan)
    }

    /// For a path, which must be the same whatever the cache holds or could hold. Tiles give the
    /// path that the start's array does, and a search from both ends may give another.
    pub(super) fn for_path<'a>(&self, graph: &'a Graph) -> Plan<'a> {
        let plan = match self.choose(graph, usize::MAX) {
            Plan::Between { arrays } if self.path_layout(graph).is_none() => {
                let affordable = arrays.filter(|extent| self.offer(graph, extent).is_some());
                affordable.map_or(Plan::Between { arrays: None }, Plan::Array)
            }
            plan => plan,
        };
        log("a path", graph, plan.method());
        plan
    }

    /// For the distances to a target along all paths of so many `moves`. A search between the two
    /// squares keeps them in a table, which suits short paths.
    pub(super) fn for_all_paths<'a>(&self, graph: &'a Graph, moves: u64) -> Plan<'a> {
        let plan = match self.choose(graph, usize::MAX) {
            Plan::Between { arrays: Some(extent) }
                if moves > 32 && self.offer(graph, extent).is_some() =>
            {
                Plan::Array(extent)
            }
            plan => plan,
        };
        log("all paths", graph, plan.method());
        plan
    }

    pub(super) fn for_routes(&self, graph: &Graph, to_nearest: bool) -> RoutePlan {
        let has_costs = graph.board().costs().is_some();
        let has_formula = !to_nearest && Formula::exact(graph).is_some();
        let (plan, kernel) = match (self.path_layout(graph), self.room(graph)) {
            (layout, room) if has_costs => (RoutePlan::Costs(room, layout), "buckets"),
            _ if has_formula => (RoutePlan::Far, "formula"),
            (Some(layout), _) => (RoutePlan::Tiles(layout), "tiles"),
            (None, Room::Table) => (RoutePlan::Far, "both ends"),
            (None, room) => (RoutePlan::Costs(room, None), "buckets"),
        };
        tracing::debug!(purpose = "routes", board = %graph.board(), piece = %graph.piece().noun(), kernel, "planned");
        plan
    }

    /// For a search by costs. Its array must leave as much again for its lists.
    pub(super) fn room(&self, graph: &Graph) -> Room {
        let fits = |extent: &&Extent| 2 * Room::array_bytes(extent) <= self.work_bytes;
        array_box(graph).filter(fits).map_or(Room::Table, |extent| Room::Array(*extent))
    }

    /// For the distances to every square. `purpose` says what needs them, as in "a simulation".
    pub(super) fn for_field<'a>(
        &self,
        graph: &'a Graph,
        method: Option<DistanceMethod>,
        purpose: &str,
    ) -> Result<(&'a Extent, ArraySource)> {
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
        log(purpose, graph, filler.map_or(DistanceMethod::Bfs, |_| DistanceMethod::Formula));
        Ok((extent, filler.map_or(ArraySource::Search, ArraySource::Formula)))
    }

    /// `None` where the work memory has no room to make an array.
    pub(super) fn offer(&self, graph: &Graph, extent: &Extent) -> Option<Offer> {
        let cost = ArrayCost::of(graph, extent);
        let is_kept = cost.bytes <= self.largest_cached;
        let patience = effort::of_plain_search(graph, extent.squares()?);
        (cost.work_bytes <= self.work_bytes).then_some(Offer {
            extent: *extent,
            cost,
            is_kept,
            patience,
        })
    }

    /// The tiles for searches between two squares, if they suit the graph and fit the work memory.
    pub(super) fn layout(&self, graph: &Graph) -> Option<Layout> {
        Layout::new(graph).filter(|layout| KeptBoard::least_bytes(graph, layout) <= self.work_bytes)
    }

    /// The same for a path, with as much again to spare for landmarks, detours and the path itself.
    pub(super) fn path_layout(&self, graph: &Graph) -> Option<Layout> {
        let bytes = |layout: &_| KeptBoard::least_bytes(graph, layout) + Pair::path_bytes(layout);
        Layout::new(graph).filter(|layout| 2 * bytes(layout) <= self.work_bytes)
    }

    /// The first that applies: a small array of up to `most_bytes`, a formula, a search between the ends.
    #[inline]
    fn choose<'a>(&self, graph: &'a Graph, most_bytes: usize) -> Plan<'a> {
        let arrays = array_box(graph);
        let fits = |cost: ArrayCost| cost.bytes <= most_bytes && cost.work_bytes <= self.work_bytes;
        match arrays {
            Some(extent) if is_small(extent) && fits(ArrayCost::of(graph, extent)) => {
                Plan::Array(extent)
            }
            _ => Formula::exact(graph).map_or(Plan::Between { arrays }, Plan::Formula),
        }
    }
}

/// Settles equal ends, a blocked target, and one of a colour or in a direction that the piece never gets to.
/// `guide` is [`Guide::quick`].
#[inline]
pub(super) fn glance(graph: &Graph, guide: &Guide, [start, target]: [&[i64]; 2]) -> Glance {
    match guide.bound(start, target).filter(|_| !graph.board().is_blocked(target)) {
        Some(moves @ 1..) => Glance::AtLeast(moves),
        moves => Glance::Answer(moves),
    }
}

/// Whether a search may end within [`IN_PLACE`]. A level can't be cut short, and with many moves one
/// costs more than that. So does making many edits to the tiles.
pub(super) fn tries_in_place(graph: &Graph, at_least: u64) -> bool {
    at_least <= 32 && graph.lookups() <= 48 && graph.board().flipped().len() <= 1024
}

/// How many squares a search for those within `most_cost` may look at on the caller's thread, unless
/// it would surely need more.
pub(super) fn reach_in_place(graph: &Graph, starts: usize, most_cost: u64) -> Option<usize> {
    const SQUARES: usize = 512;
    let board = graph.board();
    let is_small = board.squares().is_some_and(|squares| squares <= SQUARES as u64);
    let is_near = most_cost <= 8 * u64::from(board.most_cost());
    (starts <= SQUARES && graph.lookups() <= 48 && (is_small || is_near)).then_some(SQUARES)
}

/// The most look-ups that a straight walk is worth: a small part of what tiles for the whole board
/// would cost, and none where much is in the way.
pub(super) fn straight_lookups(graph: &Graph, is_in_place: bool) -> u64 {
    let board = graph.board();
    match board.blocked() {
        Some(blocked) if blocked.are_dense() => 0,
        _ if is_in_place => 128,
        _ => (board.squares().unwrap_or(u64::MAX) / 4096).clamp(128, 1 << 14),
    }
}

/// Whether a search went far enough that landmarks could have shortened it.
pub(super) fn is_long_search(graph: &Graph, layout: &Layout, effort: u64) -> bool {
    effort >= whole::likely_effort(graph, layout) / 16
}

/// Landmarks pay once long searches have cost as much as they would, and their floods record little.
/// Returns the effort that one such flood may take. Each failure doubles what is expected.
pub(super) fn landmarks_pay(
    graph: &Graph,
    tiles: &TiledBoard,
    unguided_effort: u64,
    failures: u32,
) -> Option<u64> {
    let flood = (whole::likely_effort(graph, tiles.layout()) / 2)
        .saturating_mul(2_u64.saturating_pow(failures));
    (unguided_effort / Landmarks::searches(tiles) >= flood).then(|| 4 * flood)
}

/// What searches from both ends may still spend on a board that has no tiles yet, after `spent`.
/// Then the tiles would have been as cheap.
pub(super) fn effort_before_tiles(layout: &Layout, spent: u64) -> Option<u64> {
    let left = TiledBoard::effort(layout).checked_sub(spent)?;
    (left > 2 * HANDOVER).then_some(left)
}

/// The kind of a job whose time depends on the graph, and on a further `size`.
pub(super) fn kind(name: &'static str, graph: &Graph, size: u64) -> Kind {
    let board = graph.board();
    let moves = graph.most_lookups() as u64;
    Kind::new(name, [board.squares().unwrap_or(u64::MAX).saturating_mul(moves), size])
}

/// The board's box, if it may have arrays.
#[inline]
pub(super) fn array_box(graph: &Graph) -> Option<&Extent> {
    let has_arrays =
        |extent: &&Extent| extent.squares().is_some_and(|all| all <= MAX_ARRAY_SQUARES);
    graph.board().extent().filter(has_arrays)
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
    tracing::debug!(purpose, board = %graph.board(), piece = %graph.piece().noun(), ?method, "planned");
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
            (Puzzle::new(&[100, 100], &[(2, 3)]), Bidirectional, Bidirectional, Some(Bfs)),
            (Puzzle::new(&[200, 200], &[(2, 99)]), Bidirectional, Bfs, Some(Bfs)),
            (holed(64), Bfs, Bfs, Some(Bfs)),
            (holed(1000), Bidirectional, Bidirectional, Some(Bfs)),
            (holed(5000), Bidirectional, Bfs, Some(Bfs)),
            (holed(9000), Bidirectional, Bidirectional, Some(Bfs)),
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
