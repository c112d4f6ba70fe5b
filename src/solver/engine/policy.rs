//! When each kernel pays and what it may spend, as pure functions.
//!
//! Only [`fewest_to_share`] and [`longest_unordered_way`] affect a result: they decide between equally good ways.
//!
//! Tiles, arrays and landmarks are each made once the searches without them have cost as much as they
//! would. This is the ski-rental rule: it costs at most twice the best choice in hindsight.

use std::ops::Deref;

use crate::{
    distance::{
        ArrayCost,
        cost_tiles::{self, CostLandmarks},
        dijkstra::LabelStorage,
        effort, is_thin,
        levels::Levels,
        tiles::{Landmarks, Layout, TiledBoard, whole},
    },
    limits::{Limit, MAX_ARRAY_SQUARES},
    model::{Blocked, End, Extent, Graph, Square, Squares},
    resources::Kind,
    solver::store::key::{Address, Key},
};

/// Up to this many squares, an array is made at once, even where a formula would do.
const SMALL_BOARD: u64 = 4096;

/// The effort of handing work to a compute thread, and its result back.
pub(super) const HANDOVER: u64 = 20_000;
/// The least effort for a pair that no array answers: looking for its answer, and keeping it.
pub(super) const PER_PAIR: u64 = 500;
/// The most effort that a search may take on the caller's thread.
pub(super) const IN_PLACE: u64 = HANDOVER / 2;
/// Where each distance gets an array, it is the target's once queries for that target have cost so much.
pub(super) const SOUGHT: u64 = 4 * HANDOVER;
/// Ends that may be up to so many moves apart count as near.
pub(super) const NEAR: u64 = 32;

/// A leg of so many squares or more counts as long.
const LONG_LEG: u32 = 16;
/// The most look-ups that one square's moves may take, for a search on the caller's thread.
const LOOKUPS_IN_PLACE: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Policy {
    /// The bytes of the largest array that the cache keeps.
    pub(super) largest_cached: usize,
    pub(super) work_bytes: usize,
}

impl Policy {
    /// Whether an array is quicker to make than to hand over. No work memory is charged for it, so the cache must be
    /// large enough for it, even with four bytes a square.
    pub(super) fn is_quick_array(&self, graph: &Graph) -> bool {
        array_box(graph).and_then(Extent::squares).is_some_and(|all| {
            effort::of_plain_search(graph, all) <= HANDOVER
                && 4 * all as usize <= self.largest_cached
        })
    }

    /// For Dijkstra's method. Its array must leave as much again for its lists.
    pub(super) fn label_storage(&self, graph: &Graph) -> LabelStorage {
        let fits = |extent: &&Extent| 2 * LabelStorage::array_bytes(extent) <= self.work_bytes;
        array_box(graph)
            .filter(fits)
            .map_or(LabelStorage::Table, |extent| LabelStorage::Array(*extent))
    }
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
    let to_clear = extent.squares()? / 16;
    // Two such searches earn the array, and more are needed where clearing its cells costs more than one.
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
        && graph.lookups() <= LOOKUPS_IN_PLACE
        && graph.board().flipped().len() <= 1024
}

/// The largest pocket that is quicker to find than a search is to hand over.
pub(super) fn pocket_in_place(graph: &Graph) -> Option<usize> {
    (graph.lookups() <= LOOKUPS_IN_PLACE).then_some(24)
}

/// Whether the lattice and the cone of the moves take less than a handover. That is microseconds on a plane, and
/// far longer in many dimensions.
pub(super) fn rules_out_in_place(graph: &Graph) -> bool {
    graph.board().dimensions() == 2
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
    (starts <= SQUARES
        && graph.lookups() <= LOOKUPS_IN_PLACE
        && has_few_prices
        && (is_small || is_near))
        .then_some(SQUARES)
}

/// The most look-ups that a straight walk between two `ends` is worth: a few for each move, or a small part of what
/// tiles for the whole board would cost.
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
        // Once there are tiles, a flood is quick, unless short steps spread the shortest ways over a wide area.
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

/// How many squares Dijkstra's method may look at for a cost field before tiles take over. Few fields end so soon.
pub(super) fn squares_before_a_field(graph: &Graph) -> Option<usize> {
    // A piece that can't undo its moves may keep to a wedge.
    let share = if graph.is_reversible() { 1024 } else { 64 };
    graph.board().squares().map(|all| all as usize / share).filter(|&squares| squares > 1024)
}

/// The one price of every move, where a cost field is to be made by breadth-first search. That beats Dijkstra's
/// method, and beats the tiles for a piece that can't undo its moves.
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

/// What A* may spend on near ends, `moves` apart or more, before breadth-first search takes over. That is the
/// quicker round a wall, so it is `None` where little is in the way.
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

/// What a search a square at a time may spend on the rest of a hub's pairs, which would otherwise cost the `coming`
/// effort. Off a strip, an array takes over from costly searches.
pub(super) fn effort_for_rest_of_hub(graph: &Graph, coming: u64) -> u64 {
    if is_a_strip(graph) { coming } else { 0 }
}

/// At most how many squares of a finite board are within `span` of one on each axis.
fn squares_within(graph: &Graph, span: u64) -> u64 {
    let sides = graph.board().sides().into_iter().flatten();
    sides.map(|&side| span.saturating_mul(2).min(side as u64)).fold(1, u64::saturating_mul)
}

/// What a search a square at a time may spend on all the pairs of a hub, which have these `spans`. It suits a strip,
/// and near ends where much is in the way.
pub(super) fn effort_around_hub(graph: &Graph, spans: impl Iterator<Item = u64>) -> u64 {
    let Some(extent) = array_box(graph).filter(|all| is_dense(graph) || is_thin(all)) else {
        return 0;
    };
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
pub(super) fn array_box(graph: &Graph) -> Option<&Extent> {
    let has_arrays =
        |extent: &&Extent| extent.squares().is_some_and(|all| all <= MAX_ARRAY_SQUARES);
    graph.board().extent().filter(has_arrays)
}

/// Whether going over every square is quick enough for the caller's thread.
#[inline]
pub(crate) fn is_small(extent: &Extent) -> bool {
    extent.squares().is_some_and(|squares| squares <= SMALL_BOARD)
}
