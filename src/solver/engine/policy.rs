//! The engine's choices of method and its break-even rules, as pure functions. None changes a result.
//!
//! Tiles, arrays and landmarks are each made once the searches without them have cost as much as they
//! would. This is the ski-rental rule: it costs at most twice the best choice in hindsight.

use std::ops::Deref;

use super::{pairs::Pairs, wanted::Wanted};
use crate::{
    distance::{
        ArrayCost, Filler, Formula,
        cost_tiles::{self, CostLandmarks},
        dijkstra::LabelStorage,
        effort, is_thin,
        levels::Levels,
        tiles::{Landmarks, Layout, TiledBoard, whole},
    },
    error::{Error, Result},
    limits::{Limit, MAX_ARRAY_SQUARES},
    model::{Blocked, End, Extent, Graph, Square, Squares},
    resources::Kind,
    solver::store::{
        key::{Address, Key},
        prepared::PreparedMap,
    },
};

/// Up to this many squares, an array is made at once, even where a formula would do.
const SMALL_BOARD: u64 = 4096;

/// The effort of handing work to a compute thread, and its result back.
pub(super) const HANDOVER: u64 = 20_000;
/// The least effort for a pair that no array answers: looking for its answer, and keeping it.
pub(super) const PER_PAIR: u64 = 500;
/// The most effort that a search may take on the caller's thread.
pub(super) const IN_PLACE: u64 = HANDOVER / 2;
/// The effort after which a job of distances gives its thread back, so that other callers get their turn.
pub(super) const JOB_EFFORT: u64 = 5_000_000;
/// The effort after which a search stops delaying the distances that its job has found, and starts again in the next job.
pub(super) const MOST_DELAY: u64 = 10 * JOB_EFFORT;
/// The least effort for which one more core joins in on routes.
const LEAST_SHARE: u64 = 100 * HANDOVER;
/// Pairs that need no search are looked at so many at a time, before other tasks get to run.
pub(super) const PAIRS_PER_TURN: usize = 4096;
/// A pocket of up to so many squares is quicker to find than a search is to hand over.
pub(super) const POCKET: usize = 24;
/// Where each distance gets an array, it is the target's once queries for that target have cost so much.
pub(super) const SOUGHT: u64 = 4 * HANDOVER;
/// Ends that may be up to so many moves apart count as near.
pub(super) const NEAR: u64 = 32;

/// A leg of so many squares or more counts as long.
const LONG_LEG: u32 = 16;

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

#[derive(Clone, Copy)]
pub(super) struct Policy {
    /// The bytes of the largest array that the cache keeps.
    pub(super) largest_cached: usize,
    pub(super) work_bytes: usize,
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

    /// Whether an array is quicker to make than to hand over. The cache must take it, since nothing else is charged.
    pub(super) fn is_quick_array(&self, graph: &Graph) -> bool {
        array_box(graph).and_then(Extent::squares).is_some_and(|all| {
            effort::of_plain_search(graph, all) <= HANDOVER
                && 4 * all as usize <= self.largest_cached
        })
    }

    /// How many of a batch's pairs are grouped by hub at a time. With their answers, that takes an eighth of the
    /// work memory at most.
    pub(super) fn misses_at_once(&self) -> usize {
        (self.work_bytes / 1024).clamp(64, 1 << 18)
    }

    /// The rows and columns of a batch whose answers are held at a time.
    pub(super) fn band(
        &self,
        graph: &Graph,
        plan: Plan,
        pairs: &Pairs<'_>,
        threads: usize,
    ) -> [usize; 2] {
        let most = (self.work_bytes / 8 / size_of::<i64>()).clamp(64, 1 << 24);
        let [rows, cols] = pairs.shape().map(|side| side.max(1));
        let lines = match self.break_even(graph, plan).filter(|_| pairs.is_table()) {
            // The targets' arrays are the fewer. Unless the cache keeps them all, each band makes them again.
            Some(rule) if cols < rows.min(most / cols) => {
                if cols * rule.cost.bytes <= self.largest_cached / 2 { 2 * cols } else { rows }
            }
            // So that each core has arrays to make.
            Some(_) => 4 * threads,
            None => 1,
        };
        [lines.min(most / cols).max(self.misses_at_once() / cols).max(1), cols.min(most)]
    }

    /// How many of the `threads` work on routes with these `spans`. Each core sets up a search of its own, so
    /// it must have enough to do, and together they leave most of the work memory to other calls.
    pub(super) fn cores_for_routes(
        &self,
        graph: &Graph,
        spans: impl ExactSizeIterator<Item = u64>,
        threads: usize,
    ) -> usize {
        let bytes = match (array_box(graph).filter(|_| graph.has_costs()), Layout::new(graph)) {
            (Some(extent), _) => LabelStorage::array_bytes(extent),
            (None, layout) => layout.map_or(1, |own| PreparedMap::least_bytes(graph, &own)),
        };
        // The first routes stand for all.
        let (count, samples) = (spans.len() as u64, spans.len().clamp(1, 16));
        let effort = |span: u64| 10 * PER_PAIR + span.min(1 << 12).pow(2);
        let effort = spans.take(samples).map(effort).sum::<u64>() / samples as u64 * count;
        threads.min(self.work_bytes / 4 / bytes).min((effort / LEAST_SHARE) as usize).max(1)
    }

    /// For Dijkstra's method. Its array must leave as much again for its lists.
    pub(super) fn label_storage(&self, graph: &Graph) -> LabelStorage {
        let fits = |extent: &&Extent| 2 * LabelStorage::array_bytes(extent) <= self.work_bytes;
        array_box(graph)
            .filter(fits)
            .map_or(LabelStorage::Table, |extent| LabelStorage::Array(*extent))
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

/// The longest way that may be returned as a bidirectional search finds it, without the usual tie-break.
/// It is 0 unless the board can have neither tiles nor an array, so no way depends on the memory at hand.
pub(super) fn longest_unordered_way(graph: &Graph) -> u64 {
    if is_vast(graph) { Limit::PathMoves.most() } else { 0 }
}

/// Whether the board can have neither tiles nor an array.
pub(super) fn is_vast(graph: &Graph) -> bool {
    array_box(graph).is_none() && Layout::new(graph).is_none()
}

/// Whether the board is so thin that a search a square at a time is as quick as a flood, with far less to set up.
pub(super) fn is_a_strip(graph: &Graph) -> bool {
    array_box(graph).is_some_and(is_thin)
}

/// The most pairs that go to a compute thread at once, unless they share a search. Routes have more to
/// set up in each job, so they get fewer and longer jobs.
pub(super) fn job_len(wanted: Wanted) -> usize {
    if wanted.is_route() { PAIRS_PER_TURN } else { 256 }
}

/// How many of a query's pairs one core takes on before it comes back for more.
pub(super) fn parcel_len(wanted: Wanted, pairs: usize, threads: usize) -> usize {
    let parcels = threads.saturating_mul(if wanted.is_route() { 1 } else { 4 });
    pairs.div_ceil(parcels).clamp(1, job_len(wanted))
}

/// So many distances with one hub may share a search.
pub(super) fn fewest_around_hub(graph: &Graph) -> usize {
    if is_a_strip(graph) { 2 } else { 8 }
}

/// How many routes to one square make a search all around it cheaper than a search for each.
pub(super) fn fewest_to_share(by_costs: bool) -> usize {
    if by_costs { 3 } else { 16 }
}

/// Whether the shortest `routes` are worth trying on a board with a few odd costs, where the first has this `span`.
/// The caller's thread takes so many `bounds` for that, and goes over the board's edits again.
pub(super) fn tries_shortest_routes(
    graph: &Graph,
    routes: usize,
    span: u64,
    bounds: usize,
) -> bool {
    let board = graph.board();
    let edits = board.squares().map_or(board.blocked_count(), |_| board.flipped().len() as u64);
    // Near ends on a plane, and a piece that tiles don't suit, get searches no quicker than Dijkstra's method.
    let is_quicker = (span > NEAR || board.dimensions() > 2)
        && (Layout::new(graph).is_some() || !has_arrays(graph));
    // Of many routes, one is likely to need the tiles for costs anyway.
    let spares_tiles = routes <= 8 || cost_tiles::Layout::new(graph).is_none();
    is_quicker && spares_tiles && bounds <= 1 << 16 && edits <= 1024
}

/// Whether so many `routes` are likely to have few enough squares for the caller's thread to go over.
pub(super) fn may_read_whole(graph: &Graph, routes: usize) -> bool {
    let longest = graph.board().sides().and_then(|sides| sides.iter().max());
    longest.is_some_and(|&side| (side as u64).saturating_mul(routes as u64) <= 1 << 16)
}

/// What a few `targets` may spend on looking for the nearest of many `starts`, before a search from those alone. One
/// from all the starts would go as far from each as from the nearest.
pub(super) fn effort_to_narrow(graph: &Graph, starts: usize, targets: usize) -> u64 {
    let may_pay = targets <= 16 && (4 * targets + 1..=4096).contains(&starts);
    let squares = array_box(graph).and_then(Extent::squares).filter(|_| may_pay);
    squares.map_or(0, |all| effort::of_plain_search(graph, all) / 2)
}

/// Whether Dijkstra's method first looks for the nearest starts, as its heuristic won't keep the others out.
pub(super) fn narrows_by_costs(graph: &Graph) -> bool {
    let is_blind = is_a_strip(graph)
        || graph.stride().longest_leg > cost_tiles::LONGEST_LEG
        || graph.board().least_cost() == 0;
    is_blind && cost_tiles::Layout::new(graph).is_none() && graph.is_reversible()
}

/// What a search counts for towards an array, if it has `spent` so much on all that there is to reach. That array would
/// cost little more, and so pays sooner than one that fills the board.
pub(super) fn effort_of_a_part(graph: &Graph, spent: u64) -> Option<u64> {
    let extent = array_box(graph)?;
    // Its cells take this much to clear, and it is earned by no fewer than two searches.
    let to_clear = extent.squares()? / 16;
    Some(ArrayCost::of(graph, extent).effort / (2 + to_clear / spent.max(1)))
}

/// The largest pocket that each of some `units` is checked for, before a search from all their `targets`.
pub(super) fn pocket_of_a_unit(units: usize, targets: usize) -> usize {
    (16 * targets / units.max(1)).clamp(1, 2048)
}

/// Whether a search may end within [`IN_PLACE`]. A level can't be cut short, and with many moves one
/// costs more than that. So does making many edits to the tiles.
pub(super) fn tries_in_place(graph: &Graph, at_least: u64) -> bool {
    // A strip with much in the way falls into short parts.
    (at_least <= NEAR || (is_a_strip(graph) && is_dense(graph)))
        && graph.lookups() <= 48
        && graph.board().flipped().len() <= 1024
}

/// How many squares a search for those within `most_cost` may look at on the caller's thread, unless
/// it would surely need more.
pub(super) fn reach_in_place(graph: &Graph, starts: usize, most_cost: u64) -> Option<usize> {
    const SQUARES: usize = 512;
    let board = graph.board();
    let is_small = board.squares().is_some_and(|squares| squares <= SQUARES as u64);
    let is_near = most_cost <= 8 * u64::from(board.most_cost()) * graph.weights()[1];
    // The queue has a bucket for each price that a move may have.
    let has_few_prices = graph.weights()[1] * u64::from(board.most_cost()) < 512;
    (starts <= SQUARES && graph.lookups() <= 48 && has_few_prices && (is_small || is_near))
        .then_some(SQUARES)
}

/// The most look-ups that a straight walk between two `ends` is worth: a few for each move, or a small part of what
/// tiles for the whole board would cost, and less once they were needed.
pub(super) fn straight_lookups(
    graph: &Graph,
    ends: [&Square; 2],
    is_in_place: bool,
    has_tiles: bool,
) -> u64 {
    let (squares, leg) = (graph.board().squares().unwrap_or(u64::MAX), graph.stride().longest_leg);
    if is_dense(graph) {
        // Only a king has so many shortest ways that it still gets through.
        return if leg == 1 { 128 } else { 0 };
    }
    let by_moves = (span(ends.map(|end| *end)) / u64::from(leg)).saturating_mul(4);
    match is_in_place {
        true => 512,
        false if is_a_strip(graph) => by_moves.max(128),
        // Floods are slow only for a king, whose shortest ways fill a wide area.
        false if has_tiles && leg > 1 => (squares / 4096).clamp(128, 1 << 14),
        false => by_moves.max(squares / 512).clamp(128, 1 << 14),
    }
}

/// What it may cost to read a way in one search, after the search for its length has cost `spent`.
/// Galloping would take about ten such searches.
pub(super) fn effort_before_galloping(spent: u64) -> u64 {
    spent.saturating_mul(4)
}

/// Whether a depth-first search suits a way of so many `moves`, whose heuristic gave this `bound`. It may
/// come to a square once for each move that is to spare.
pub(super) fn suits_depth_first(bound: u64, moves: u64) -> bool {
    moves <= (bound + 4).min(Limit::PathMoves.most())
}

/// Whether a listing of paths with so many `moves` sets out with a heuristic. It would run into dead ends where much is
/// in the way, and on a strip true distances cost no more.
pub(super) fn lists_by_heuristic(graph: &Graph, moves: u64) -> bool {
    moves <= NEAR / 2 || !(is_dense(graph) || is_a_strip(graph))
}

/// What a table of all the shortest paths may cost, where an `array` would cost so much. Where much is in the
/// way, its heuristic leaves too many squares in.
pub(super) fn effort_of_layers(graph: &Graph, array: u64) -> u64 {
    array / if is_dense(graph) { 64 } else { 16 }
}

/// Whether much is in the way.
fn is_dense(graph: &Graph) -> bool {
    graph.board().blocked().is_some_and(Blocked::are_dense)
}

/// Whether a way of so many moves spans enough of the board that Dijkstra's method costs more than tiles.
pub(super) fn is_far(graph: &Graph, moves: u64) -> bool {
    moves > NEAR
        && graph.board().squares().is_some_and(|all| moves.saturating_mul(moves) >= all / 128)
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
    effort_without: u64,
    failures: u32,
) -> Option<u64> {
    let flood = (whole::likely_effort(graph, tiles.layout()) / 2)
        .saturating_mul(2_u64.saturating_pow(failures));
    (effort_without / Landmarks::searches(tiles) >= flood).then(|| 4 * flood)
}

/// Landmarks for costs pay once searches without them have cost a quarter as much as they would, since
/// those searches come hundreds to a call. Each failure doubles that.
pub(super) fn cost_landmarks_pay(
    layout: &cost_tiles::Layout,
    effort_without: u64,
    failures: u32,
) -> bool {
    effort_without >> failures.min(63) >= layout.whole_effort() * CostLandmarks::SEARCHES / 4
}

/// How many squares Dijkstra's method may still look at on a map that has no tiles for costs yet, after
/// it has `spent` some effort there. A square in its table takes as long as 96 of the tiles do to set up.
pub(super) fn squares_before_cost_tiles(graph: &Graph, spent: u64) -> Option<usize> {
    let left = (graph.board().squares()? / 96).checked_sub(spent / 16)?;
    (left > 64).then_some(left as usize)
}

/// The same for a field, which seldom reaches so little of its board.
pub(super) fn squares_before_a_field(graph: &Graph) -> Option<usize> {
    // A piece that can't undo its moves may keep to a wedge.
    let share = if graph.is_reversible() { 1024 } else { 64 };
    graph.board().squares().map(|all| all as usize / share).filter(|&squares| squares > 1024)
}

/// What every move costs, if that is the same, and a search a square at a time then makes a cost field the soonest.
pub(super) fn price_for_levels(graph: &Graph) -> Option<u64> {
    let ([lightest, heaviest], board) = (graph.weights(), graph.board());
    let price = heaviest * u64::from(board.most_cost());
    let is_quicker = !graph.is_reversible() || cost_tiles::Layout::new(graph).is_none();
    let is_within_limit = price.saturating_mul(board.squares()?) <= Limit::RouteCost.most();
    (lightest == heaviest
        && board.least_cost() == board.most_cost()
        && is_quicker
        && is_within_limit)
        .then_some(price)
}

/// What other searches may still spend on a board that has no tiles yet, after `spent`. They get half of
/// what the tiles cost, since their effort takes longer than is counted.
pub(super) fn effort_before_tiles(layout: &Layout, spent: u64) -> Option<u64> {
    let left = (TiledBoard::effort(layout) / 2).checked_sub(spent)?;
    (left > HANDOVER).then_some(left)
}

/// What a bidirectional search may spend on a pair before a kernel for the whole board takes over. With long
/// legs, floods are cut to a poor bound or don't apply, while A* stays quick in the open.
pub(super) fn effort_before_whole_board(graph: &Graph, ends: [&Square; 2], has_tiles: bool) -> u64 {
    let leg = u64::from(graph.stride().longest_leg);
    if is_a_strip(graph) {
        // In the open, A* leaps along it.
        let along = if is_dense(graph) { 0 } else { span(ends.map(|end| *end)) / leg * 16 };
        let allowed = Levels::effort_to_begin(graph) + along;
        return if allowed > HANDOVER { allowed } else { 0 };
    }
    if has_tiles && leg < LONG_LEG.into() {
        return 0;
    }
    // Such a leaper takes about a leg's length of moves to get to the next square.
    let squares = squares_within(graph, span(ends.map(|end| *end)) + leg * leg);
    effort::of_plain_search(graph, squares.min(Layout::MOST_SQUARES) / 16)
}

/// How much of that goes to A*, where a search a square at a time is to have the rest. That is the quicker round a
/// wall, for ends that are `moves` apart or more.
pub(super) fn effort_before_levels(graph: &Graph, moves: u64) -> Option<u64> {
    let is_short = moves <= NEAR && graph.stride().longest_leg < LONG_LEG;
    (is_short && is_dense(graph) && has_arrays(graph) && !is_a_strip(graph))
        .then(|| Levels::effort_to_begin(graph))
}

/// What searches for each of some `units` may spend, before one from all their `targets` serves them all.
/// `None` where much is in the way, or where the bounds between them would take too much of it.
pub(super) fn effort_before_sharing(
    graph: &Graph,
    units: impl Squares,
    targets: impl Squares,
) -> Option<u64> {
    let board = graph.board();
    let extent = board.extent().filter(|_| !is_dense(graph) && !is_vast(graph))?;
    let (whole, all) = (ArrayCost::of(graph, extent).effort / 4, extent.squares()?);
    // A way is read by about eight questions about the nearest target.
    let count = targets.clone().count() as u64;
    if units.clone().count() as u64 * count * 8 * effort::LOOKUP > whole {
        return None;
    }
    let nearest = |unit| targets.clone().map(|target| span([unit, target])).min();
    let span = units.clone().filter_map(nearest).max()?;
    Some(match is_thin(extent) {
        true => Levels::effort_to_begin(graph) + whole.min(4 * span * units.count() as u64),
        false => whole / (all / (count * squares_within(graph, span))).max(1),
    })
}

/// At most how many squares of a finite board are within `span` of one on each axis.
fn squares_within(graph: &Graph, span: u64) -> u64 {
    let sides = graph.board().sides().into_iter().flatten();
    sides.map(|&side| span.saturating_mul(2).min(side as u64)).fold(1, u64::saturating_mul)
}

/// What a search a square at a time may spend on all the pairs of a hub, which have these `spans`. It suits a strip,
/// and near ends where much is in the way. Only on a strip is it tried again, once the `coming` effort of searches
/// apart is known.
pub(super) fn effort_around_hub(
    graph: &Graph,
    spans: impl Iterator<Item = u64>,
    coming: Option<u64>,
) -> u64 {
    let Some(extent) = array_box(graph) else { return 0 };
    if let Some(coming) = coming {
        return if is_thin(extent) { coming } else { 0 };
    }
    if !is_dense(graph) && !is_thin(extent) {
        return 0;
    }
    let (count, span) = spans.fold((0, 0), |(count, most), span| (count + 1, span.max(most)));
    // Searches apart would take about a handover each, on a board that has no tiles yet.
    let allowed = (ArrayCost::of(graph, extent).effort / 2).min(count * HANDOVER);
    let likely = effort::of_plain_search(graph, squares_within(graph, span));
    if is_thin(extent) || Levels::effort_to_begin(graph) + likely <= allowed { allowed } else { 0 }
}

/// What a bidirectional search may spend before a window of so many squares is cut from a vast board.
pub(super) fn effort_before_window(graph: &Graph, squares: u64) -> u64 {
    10 * HANDOVER + squares / 8 + 4 * effort::LOOKUP * graph.board().blocked_count()
}

/// How far a search between two squares has to go, at the least.
pub(super) fn span([start, target]: [impl Deref<Target = [i64]>; 2]) -> u64 {
    start.iter().zip(target.iter()).map(|(from, to)| from.abs_diff(*to)).fold(1, u64::max)
}

/// The kind of a job whose time depends on the graph, and on a further `size`.
pub(crate) fn kind(name: &'static str, graph: &Graph, size: u64) -> Kind {
    let board = graph.board();
    let moves = graph.most_lookups() as u64;
    Kind::new(name, [board.squares().unwrap_or(u64::MAX).saturating_mul(moves), size])
}

/// What names the array from a start, or back from a target, if the board may have arrays.
pub(super) fn array_key(graph: &Graph, end: End, square: &[i64]) -> Option<Key> {
    array_box(graph).map(|extent| Address::new(graph.leaving(end), extent, square).key)
}

pub(super) fn has_arrays(graph: &Graph) -> bool {
    array_box(graph).is_some()
}

/// The board's box, if it may have arrays.
#[inline]
fn array_box(graph: &Graph) -> Option<&Extent> {
    let has_arrays =
        |extent: &&Extent| extent.squares().is_some_and(|all| all <= MAX_ARRAY_SQUARES);
    graph.board().extent().filter(has_arrays)
}

/// Whether going over every square is quick enough for the caller's thread.
#[inline]
pub(crate) fn is_small(extent: &Extent) -> bool {
    extent.squares().is_some_and(|squares| squares <= SMALL_BOARD)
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
    fn routes_take_as_many_cores_as_their_work_and_the_memory_allow() {
        let graph = Puzzle::knight(&[1000, 1000]).graph();
        let costly = graph.on(graph.board().clone().with_costs(vec![2; 1_000_000]).unwrap());
        let cores = |graph, work_mib: usize, span, count| {
            let policy = Policy { largest_cached: MIB, work_bytes: work_mib * MIB };
            policy.cores_for_routes(graph, std::iter::repeat_n(span, count), 8)
        };
        assert_eq!(cores(&graph, 64, 20, 300), 1);
        assert_eq!(cores(&graph, 64, 20, 30_000), 8);
        assert_eq!(cores(&graph, 64, 500, 300), 8);
        assert_eq!([64, 128, 1024].map(|mib| cores(&costly, mib, 500, 300)), [1, 3, 8]);
    }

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
