//! The one sequence, for a distance, a batch, a path and routes alike.
//!
//! 1. **Cache.** An array from either end, or this very answer. `lookup` reads those without waiting.
//! 2. **Precheck.** What arithmetic settles.
//! 3. **Array,** if it pays for the pairs that share a hub.
//! 4. **Search:** on the caller's thread if it is very short, and otherwise in jobs on all cores, each
//!    a single flight. One that proves slower than an array goes back to step 3.
//! 5. **Fall back:** where an array does not fit the memory, the search goes on without one.

use std::{
    mem::take,
    sync::Arc,
    task::{Poll, ready},
};

use futures_util::{
    Stream, StreamExt,
    stream::{FuturesUnordered, poll_fn},
};
use tokio::task::yield_now;

use super::{
    handle::Solver,
    hubs::Miss,
    job::{Done, Job},
    one_to_all::SharedArray,
    pairs::Pairs,
    plan::{DistanceMethod, Plan},
    policy::{self, PER_PAIR},
    precheck::Prechecker,
    reader::{Answers, Reader, Route},
    scheduling::{self, PAIRS_PER_TURN},
    searcher::Searcher,
    sources::Sources,
    wanted::{RouteOptions, Wanted},
};
use crate::{
    distance::effort::if_it_fits,
    error::{Result, unless_past_a_limit},
    model::{End, Graph, Square},
    resources::Budget,
    solver::store::cache::Origin,
};

/// The pairs of one call.
pub(super) struct Query<'a> {
    pub(super) solver: &'a Solver,
    pub(super) graph: &'a Graph,
    pub(super) wanted: Wanted,
    pub(super) plan: Plan,
    pub(super) pairs: Pairs<'a>,
}

/// One core's share of a query: whole groups of pairs with one hub each, answered a job at a time.
struct Parcel<'a> {
    misses: &'a [Miss],
    plan: Plan,
    /// Whether the first group is to get its array, and that array once it has.
    wants_array: bool,
    array: Option<SharedArray>,
}

/// What one job has found for the first pairs of its parcel. An error is that of the first alone.
pub(super) struct Step<'a> {
    pub(super) misses: &'a [Miss],
    method: DistanceMethod,
    pub(super) done: Result<Arc<Done>>,
}

impl Solver {
    /// The way of each pair.
    pub(crate) async fn ways(
        &self,
        graph: &Graph,
        pairs: Pairs<'_>,
        wanted: Wanted,
    ) -> Result<Answers> {
        let plan = self.parts.policy.plan(graph, wanted, None)?;
        let mut routes = vec![None; pairs.len];
        let keep = |pair, route| routes[pair] = route;
        let query = Query { solver: self, graph, wanted, plan, pairs };
        let answers = match pairs.len {
            1 => query.solve_one(keep).await?.0,
            _ => query.solve(keep).await?,
        };
        Ok(Answers { routes, ..answers })
    }

    /// The way of each of `targets` from the best of `starts`. One search serves them all, and no
    /// array could, so this goes straight to step 4.
    pub(super) async fn ways_from_nearest(
        &self,
        graph: &Graph,
        [starts, targets]: [Vec<i64>; 2],
        options: RouteOptions,
    ) -> Result<Answers> {
        let wanted = Wanted::Route(options, End::Target);
        let key = Job::key_of(graph, wanted, (&starts, &targets));
        let name = if wanted.goes_by_costs(graph) { "nearest by costs" } else { "nearest" };
        let dimensions = graph.board().dimensions();
        let kind = policy::kind(name, graph, (targets.len() / dimensions) as u64);
        let (parts, graph) = (Arc::clone(&self.parts), graph.clone());
        let work = move |budget: &Budget| {
            let sources = Sources::new(&starts, dimensions, budget)?;
            let mut searcher = Searcher::new(&parts, Reader::new(&graph, wanted, budget, false));
            searcher.many_to_one(&sources, Square::unpack(&targets, dimensions))?;
            searcher.record(&[]);
            Ok(Done { answers: searcher.reader.finish(), wants_array: false })
        };
        let mut all = Answers::default();
        let routes = self.absorb(self.share(key, kind, work).await?, &mut all)?;
        Ok(Answers { routes, ..all })
    }

    /// This caller's copy of a job's routes. Their charge passes from the job to the call, with no wait.
    fn absorb(&self, done: Arc<Done>, all: &mut Answers) -> Result<Vec<Option<Route>>> {
        let Answers { routes, count, bytes, .. } = Arc::unwrap_or_clone(done).answers;
        (all.count, all.bytes) = (count, all.bytes + bytes);
        let owed = all.bytes - all.memory.iter().map(|loan| loan.bytes()).sum::<usize>();
        if bytes > 0 {
            self.parts.pool.check_room(self.caller(), owed)?;
            all.memory.extend(self.caller().memory.charge(owed)?.map(Arc::new));
        }
        Ok(routes)
    }
}

impl Query<'_> {
    /// For a single pair, whose hub is whichever end has earned an array. Says which method answered.
    pub(super) async fn solve_one(
        &self,
        keep: impl FnMut(usize, Option<Route>),
    ) -> Result<(Answers, DistanceMethod)> {
        let Self { solver, graph, wanted, plan, pairs } = *self;
        let earned = solver.parts.earned_array(graph, wanted, plan, pairs.ends(0));
        self.compute(&[Miss::alone(0, earned.unwrap_or(End::Start))], earned.is_some(), keep).await
    }

    /// Gives `keep` the answer to each pair, in no particular order.
    async fn solve(&self, mut keep: impl FnMut(usize, Option<Route>)) -> Result<Answers> {
        let work = async |solver: Solver| {
            let query = Query { solver: &solver, ..*self };
            let misses = query.misses((0..self.pairs.len).collect(), &mut keep).await?;
            Ok(query.compute(&misses, false, keep).await?.0)
        };
        self.solver.as_one_query(work).await
    }

    /// Gives `keep` what the precheck settles of the `unanswered` pairs, and groups the rest by hub.
    pub(super) async fn misses(
        &self,
        unanswered: Vec<usize>,
        mut keep: impl FnMut(usize, Option<Route>),
    ) -> Result<Vec<Miss>> {
        let Self { solver, graph, wanted, plan, pairs } = *self;
        let mut prechecker = Prechecker::new(&solver.parts, graph, wanted, plan);
        let mut missing = Vec::new();
        for (done, pair) in unanswered.into_iter().enumerate() {
            if (done + 1) % PAIRS_PER_TURN == 0 {
                yield_now().await;
            }
            match prechecker.check(pairs.ends(pair), wanted.is_distance().into()).settles(wanted) {
                Some(moves) => keep(pair, Route::bare(moves, graph)),
                None => missing.push(pair),
            }
        }
        solver.by_hub(graph, (wanted, plan), pairs, missing).await
    }

    /// Takes all the [`Self::steps`], unless one fails.
    async fn compute(
        &self,
        misses: &[Miss],
        wants_array: bool,
        mut keep: impl FnMut(usize, Option<Route>),
    ) -> Result<(Answers, DistanceMethod)> {
        let (mut all, mut method) = (Answers::default(), self.plan.method());
        let mut steps = self.steps(misses, wants_array);
        while let Some(step) = steps.next().await {
            method = step.method;
            let routes = self.solver.absorb(step.done?, &mut all)?;
            if self.wanted.is_route() {
                all.check_room(0)?;
            }
            step.misses.iter().zip(routes).for_each(|(miss, way)| keep(miss.pair as usize, way));
        }
        Ok((all, method))
    }

    /// Takes the misses through steps 3 to 5 of the sequence, a parcel on each core.
    pub(super) fn steps<'a>(
        &'a self,
        mut misses: &'a [Miss],
        wants_array: bool,
    ) -> impl Stream<Item = Step<'a>> {
        let mut threads = self.solver.options().threads.get();
        if self.wanted.is_route() && misses.len() > 1 {
            let spans = misses.iter().map(|miss| policy::span(self.pairs.ends(miss.pair as usize)));
            threads = self.solver.parts.policy.cores_for_routes(self.graph, spans, threads);
        }
        let least = scheduling::parcel_len(self.wanted, misses.len(), threads);
        let start = move |mut parcel: Parcel<'a>| async move {
            let done = self.step(&mut parcel).await;
            (parcel, done)
        };
        let mut running = FuturesUnordered::new();
        poll_fn(move |cx| {
            while running.len() < threads && !misses.is_empty() {
                let own;
                (own, misses) = misses.split_at(whole_groups(misses, least));
                running.push(start(Parcel {
                    misses: own,
                    plan: self.plan,
                    wants_array,
                    array: None,
                }));
            }
            let Some((mut parcel, done)) = ready!(running.poll_next_unpin(cx)) else {
                return Poll::Ready(None);
            };
            let method =
                if parcel.array.is_some() { DistanceMethod::Bfs } else { parcel.plan.method() };
            parcel.wants_array = done.as_ref().is_ok_and(|done| done.wants_array);
            let answered;
            (answered, parcel.misses) =
                parcel.misses.split_at(done.as_ref().map_or(1, |done| done.answers.routes.len()));
            parcel.array.take_if(|_| answered.last().is_some_and(|miss| miss.left == 1));
            if !parcel.misses.is_empty() {
                running.push(start(parcel));
            }
            Poll::Ready(Some(Step { misses: answered, method, done }))
        })
    }

    /// Answers the first pairs of a parcel: from their hub's array if that pays, or else by searches.
    async fn step(&self, parcel: &mut Parcel<'_>) -> Result<Arc<Done>> {
        let Self { solver, graph, wanted, pairs, .. } = *self;
        let parts = &solver.parts;
        let is_alone = pairs.len == 1;
        let origin = if is_alone { Origin::Query } else { Origin::Batch };
        let Miss { pair, end, left, .. } = parcel.misses[0];
        let hub = pairs.ends(pair as usize)[end];
        let coming = u64::from(left) * PER_PAIR;
        let pays = take(&mut parcel.wants_array)
            || matches!(parcel.plan, Plan::Array { .. })
            || parts
                .policy
                .break_even(graph, parcel.plan)
                .is_some_and(|rule| !is_alone && rule.pays(parts.spent(graph, end, hub), coming));
        if pays && parcel.array.is_none() && !graph.board().is_blocked(hub) {
            // An array that pays is waited for, or a busy server would make a short batch long.
            let made = solver.array(graph.leaving(end), hub, None, left.into(), origin).await;
            parcel.array = match parcel.plan {
                Plan::Array { insists: true } => Some(made?),
                _ if wanted.is_distance() && !is_alone => unless_past_a_limit(made)?,
                _ => if_it_fits(made)?,
            };
            parcel.plan = if parcel.array.is_some() { parcel.plan } else { Plan::Search };
        }

        let Parcel { misses, plan, ref array, .. } = *parcel;
        let len = match (array, scheduling::job_len(wanted)) {
            (Some(_), _) => PAIRS_PER_TURN.min(left as usize),
            (None, len) if wanted.is_route() => whole_groups(misses, len),
            (None, len) => len.min(misses.len()),
        };
        let misses = misses[..len].to_vec();
        let mut ends = Vec::with_capacity(2 * len * hub.len());
        for end in misses.iter().flat_map(|miss| pairs.ends(miss.pair as usize)) {
            ends.extend_from_slice(end);
        }
        let (parts, graph, array) = (Arc::clone(parts), graph.clone(), array.clone());
        let job = Job { parts, graph, wanted, plan, origin, array, misses, ends };
        // A single distance has had its try on this thread in `lookup`.
        let may_be_quick = if wanted.is_distance() { job.array.is_some() } else { is_alone };
        if may_be_quick {
            let done = job.run(&solver.parts.pool.budget_in_place(), true)?;
            if len == PAIRS_PER_TURN {
                yield_now().await;
            }
            if done.answers.routes.len() == len {
                return Ok(Arc::new(done));
            }
        }
        let solver = solver.holding(job.array.as_ref().and_then(|array| array.memory.as_deref()));
        let done =
            solver.share(job.key(), job.kind(), move |budget| job.run(budget, false)).await?;
        if wanted.is_distance() {
            solver
                .parts
                .cache
                .count(|stats| stats.answer_misses += done.answers.routes.len() as u64);
        }
        Ok(done)
    }
}

/// How many misses the first `least` come to, with the rest of the last one's group.
fn whole_groups(misses: &[Miss], least: usize) -> usize {
    let last = least.min(misses.len()) - 1;
    last + misses[last].left as usize
}
