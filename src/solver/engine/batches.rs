//! Distances for any number of pairs, in flat memory and in order, a [`Band`] of rows at a time.
//!
//! A table's *lines* are its rows or its columns, whichever are longer. The pairs of a line share a hub, and
//! lines are worked on whole, so a band needs each array once.

use std::ops::Range;

use async_stream::try_stream;
use futures_util::{Stream, StreamExt, stream};
use tokio::task::yield_now;

use super::{
    band::{Band, BatchPart, PENDING, Sent},
    cached_arrays::CachedArrays,
    handle::Solver,
    one_to_all::SharedArray,
    pairs::Pairs,
    plan::Plan,
    policy::PER_PAIR,
    reader::Route,
    strategy::{Query, Step},
    wanted::Wanted,
};
use crate::{
    distance::{ranges, read_scattered},
    error::{ErrorKind, Result, unless_past_a_limit},
    model::{End, Graph},
    solver::store::{cache::Origin, key::Address},
};

/// Look-ups between two chances for the runtime's other tasks to run.
const LOOKUPS_PER_TURN: usize = 1 << 15;
/// What a miss needs: 8 bytes in each of two lists, 16 for the hubs that it may have, and 16 in its group.
const BYTES_PER_MISS: usize = 48;

/// A band's pairs, line after line.
#[derive(Clone, Copy)]
struct Lines {
    /// The end that a line's pairs share.
    hub: End,
    count: usize,
    len: usize,
}

impl Lines {
    /// Answers leave by rows, so only arrays make it worth going by columns.
    fn of(pairs: &Pairs<'_>, has_arrays: bool) -> Self {
        match pairs.shape() {
            [rows, cols] if has_arrays && pairs.is_table() && rows > cols => {
                Self { hub: End::Target, count: cols, len: rows }
            }
            [rows, cols] => Self { hub: End::Start, count: rows, len: cols },
        }
    }

    #[inline(always)]
    fn pair(self, line: usize, at: usize) -> usize {
        if self.hub == End::Start { line * self.len + at } else { at * self.count + line }
    }
}

impl Solver {
    /// Ends after an error, which is never that of a single pair.
    pub(crate) fn distances<'a>(
        &'a self,
        graph: &'a Graph,
        pairs: Pairs<'a>,
    ) -> impl Stream<Item = Result<BatchPart>> {
        try_stream! {
            let (policy, wanted) = (self.parts.policy, Wanted::Distance);
            let plan = policy.plan(graph, wanted, None)?;
            let [rows, cols] = if pairs.len == 0 { [0; 2] } else { pairs.shape() };
            let [height, width] = policy.band(graph, plan, &pairs, self.options().threads.get());
            let mut sent = Sent::none_of(pairs.len);
            for (down, across) in ranges(rows, height).flat_map(|down| {
                ranges(cols, width).map(move |across| (down.clone(), across))
            }) {
                let pairs = pairs.block(down, across);
                let _memory = self.borrow_unless_few(pairs.len * size_of::<i64>()).await?;
                let band = Band::new(graph.board(), pairs, &sent);
                let query = Query { solver: self, graph, wanted, plan, pairs };
                for await part in query.parts(band, &mut sent) {
                    yield part?;
                }
                if pairs.len > LOOKUPS_PER_TURN / 8 {
                    yield_now().await;
                }
            }
        }
    }
}

impl Query<'_> {
    fn parts(&self, mut band: Band<'_>, sent: &mut Sent) -> impl Stream<Item = Result<BatchPart>> {
        let Self { solver, graph, plan, pairs, .. } = *self;
        let lines = Lines::of(&pairs, solver.parts.policy.break_even(graph, plan).is_some());
        try_stream! {
            for await made in self.arrays_that_pay(lines) {
                if let Some((line, made)) = made? {
                    self.read_line(&mut band, (lines, line), made).await;
                }
                while let Some(part) = band.next_part(sent) {
                    yield part;
                }
            }

            let cost = if let Plan::Formula(formula) = plan { formula.cost() } else { 1 };
            for turn in ranges(pairs.len, LOOKUPS_PER_TURN / cost) {
                if band.is_all(sent) {
                    return;
                }
                if turn.start > 0 {
                    yield_now().await;
                }
                self.look_up(&mut band, turn);
                while let Some(part) = band.next_part(sent) {
                    yield part;
                }
            }

            let most = solver.parts.policy.misses_at_once();
            let whole_lines = if lines.len < most { most - most % lines.len } else { most };
            for window in ranges(pairs.len, whole_lines) {
                if band.is_all(sent) {
                    return;
                }
                let window = window.map(|at| lines.pair(at / lines.len, at % lines.len));
                let pending = window.filter(|&pair| band.answers[pair] == PENDING);
                let _memory = solver.borrow_unless_few(pending.clone().count() * BYTES_PER_MISS).await?;
                let pending = pending.collect();
                let keep = |pair, way: Option<Route>| band.answer(pair, way.map(|way| way.moves));
                let misses = self.misses(pending, keep).await?;
                let mut steps = self.steps(&misses, false);
                loop {
                    while let Some(part) = band.next_part(sent) {
                        yield part;
                    }
                    let Some(step) = steps.next().await else { break };
                    record(&mut band, step)?;
                }
            }
        }
    }

    /// Where a line has so many pairs that looking at each would cost more than its hub's array: each line's
    /// number with that array, made on all cores. A hub that is not free gets none, nor one past a limit.
    fn arrays_that_pay(
        &self,
        lines: Lines,
    ) -> impl Stream<Item = Result<Option<(usize, SharedArray)>>> {
        let Self { solver, graph, plan, pairs, .. } = *self;
        let rule = solver.parts.policy.break_even(graph, plan);
        let pays = rule.is_some_and(|rule| rule.pays(0, lines.len as u64 * PER_PAIR));
        let is_cached = move |end, square: &[i64]| {
            plan.arrays(graph).filter(|_| graph.board().admits(square)).is_some_and(|extent| {
                let Address { key, .. } = Address::new(graph.leaving(end), extent, square);
                solver.parts.cache.array(&key, 0, |_| ()).is_some()
            })
        };
        // A few of the other ends stand for all. With their arrays, a line needs no new one.
        let far = lines.hub.other();
        let mut sample = pairs.squares(far).step_by(lines.len.div_ceil(8).max(1));
        let is_covered = pays && sample.all(|square| is_cached(far, square));
        let array = move |line| async move {
            let hub = pairs.ends(lines.pair(line, 0))[lines.hub];
            let is_free = graph.board().admits(hub) && !graph.board().is_blocked(hub);
            if !is_free || (is_covered && !is_cached(lines.hub, hub)) {
                return Ok(None);
            }
            let made =
                solver.array(graph.leaving(lines.hub), hub, None, lines.len as u64, Origin::Batch);
            Ok(unless_past_a_limit(made.await)?.map(|made| (line, made)))
        };
        let arrays = stream::iter(0..if pays { lines.count } else { 0 }).map(array);
        arrays.buffer_unordered(solver.options().threads.get())
    }

    async fn read_line(
        &self,
        band: &mut Band<'_>,
        (lines, line): (Lines, usize),
        made: SharedArray,
    ) {
        let Self { graph, plan, pairs, .. } = *self;
        let Some(extent) = plan.arrays(graph) else { return };
        let hub = pairs.ends(lines.pair(line, 0))[lines.hub];
        let Address { mirror, .. } = Address::new(graph.leaving(lines.hub), extent, hub);
        let mut others = pairs.squares(lines.hub.other()).enumerate();
        while others.len() > 0 {
            let answers = std::cell::Cell::from_mut(&mut band.answers[..]).as_slice_of_cells();
            let turn = others.by_ref().take(LOOKUPS_PER_TURN);
            let turn = turn.map(|(at, far)| (lines.pair(line, at), far));
            let wanted = turn.filter(|&(pair, _)| answers[pair].get() == PENDING);
            let wanted = wanted.map(|(pair, far)| (pair, &*made.array, mirror.index(far)));
            read_scattered(wanted, |pair, moves| answers[pair].set(moves.into()));
            if lines.len > LOOKUPS_PER_TURN / 32 {
                yield_now().await;
            }
        }
    }

    /// Answers what a formula or the arrays in the cache can.
    fn look_up(&self, band: &mut Band<'_>, turn: Range<usize>) {
        let Self { solver, graph, plan, pairs, .. } = *self;
        if let Plan::Formula(formula) = plan {
            for pair in turn {
                if band.answers[pair] == PENDING {
                    let [start, target] = pairs.ends(pair);
                    band.answer(pair, formula.distance(start, target));
                }
            }
        } else if let Some(extent) = plan.arrays(graph) {
            let cache = &solver.parts.cache;
            let mut cached = CachedArrays::new(cache, graph, extent, turn.len());
            let hits = match pairs.on_a_plane() {
                Some(pairs) => cached.answer(pairs, turn, &mut band.answers),
                None => cached.answer(pairs, turn, &mut band.answers),
            };
            cache.count(|stats| stats.hits += hits as u64);
        }
    }
}

/// A pair that is past a limit fails alone. Any other error, such as a busy solver's, ends the batch.
fn record(band: &mut Band<'_>, step: Step<'_>) -> Result<()> {
    match step.done {
        Ok(done) => {
            for (miss, way) in step.misses.iter().zip(&done.answers.routes) {
                band.answer(miss.pair as usize, way.as_ref().map(|way| way.moves));
            }
        }
        Err(error) if error.kind() == ErrorKind::Limit => {
            band.fail(step.misses[0].pair as usize, error)
        }
        Err(error) => return Err(error),
    }
    Ok(())
}
