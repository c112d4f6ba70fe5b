//! The pairs that one thread answers in a row, each from an array at hand or by a search.

use std::{hash::Hash, iter::once, mem::discriminant, sync::Arc};

use super::{
    handle::Parts,
    hubs::Miss,
    one_to_all::SharedArray,
    plan::Plan,
    policy::{self, HANDOVER, PER_PAIR},
    precheck::Prechecker,
    reader::{Answers, Found, Reader, Route},
    scheduling::{JOB_EFFORT, MOST_DELAY},
    searcher::Searcher,
    sources::Sources,
    wanted::Wanted,
};
use crate::{
    distance::{
        effort::{Attempt, Effort, Stop, unless_given_up},
        levels::Scope,
    },
    error::{ErrorKind, Result},
    model::{End, Graph, Square},
    resources::{Budget, Kind},
    solver::store::{
        cache::{Entry, Origin},
        key::{Address, Key},
    },
};

pub(super) struct Job {
    pub(super) parts: Arc<Parts>,
    pub(super) graph: Graph,
    pub(super) wanted: Wanted,
    pub(super) plan: Plan,
    pub(super) origin: Origin,
    /// Set where all the pairs have one hub, and this is its array.
    pub(super) array: Option<SharedArray>,
    pub(super) misses: Vec<Miss>,
    /// Each one's start and target, packed.
    pub(super) ends: Vec<i64>,
}

#[derive(Clone)]
pub(super) struct Done {
    /// For the job's first pairs, since it may stop early.
    pub(super) answers: Answers,
    /// Whether the next pair's hub should get its array.
    pub(super) wants_array: bool,
}

impl Job {
    /// The same for jobs that would do the same.
    pub(super) fn key(&self) -> Key {
        Self::key_of(
            &self.graph,
            self.wanted,
            (discriminant(&self.plan), self.array.is_some(), &self.ends),
        )
    }

    pub(super) fn key_of(graph: &Graph, wanted: Wanted, squares: impl Hash) -> Key {
        let costs = wanted.is_route().then(|| graph.board().costs_digest());
        Key::hashed("job", (graph.digest(), costs, format!("{wanted:?}"), squares))
    }

    /// Its time mostly depends on how many pairs it has, and how far each has to go.
    pub(super) fn kind(&self) -> Kind {
        let name = match self.wanted {
            Wanted::Path { count: true } => "counted path",
            _ if self.array.is_some() || matches!(self.plan, Plan::Formula(_)) => "trace",
            Wanted::Distance => "pairs",
            _ if self.wanted.goes_by_costs(&self.graph) => "routes by costs",
            _ => "routes",
        };
        // The first pairs stand for all.
        let samples = self.misses.len().min(16);
        let mean = (0..samples).map(|at| policy::span(self.ends(at)) / samples as u64).sum::<u64>();
        policy::kind(name, &self.graph, mean.max(1).saturating_mul(self.misses.len() as u64))
    }

    fn ends(&self, at: usize) -> [Square; 2] {
        let dimensions = self.graph.board().dimensions();
        [0, 1].map(|end| Square::of(&self.ends[(2 * at + end) * dimensions..][..dimensions]))
    }

    pub(super) fn run(&self, budget: &Budget, is_in_place: bool) -> Result<Done> {
        let reader = Reader::new(&self.graph, self.wanted, budget, is_in_place);
        let mut searcher = Searcher::new(&self.parts, reader);
        searcher.reader.answers.routes.reserve_exact(self.misses.len());
        let outcome = unless_given_up(self.answer_all(&mut searcher));
        let has_distances = self.wanted.is_distance() && !searcher.reader.answers.routes.is_empty();
        let wants_array = match outcome {
            // A distance is past a limit only if it is so at the start of a job, with a budget of its own.
            Err(error) if has_distances && error.kind() == ErrorKind::Limit => false,
            outcome => outcome?.unwrap_or(!is_in_place),
        };
        Ok(Done { answers: searcher.reader.finish(), wants_array })
    }

    /// Returns whether it stopped because an array now pays.
    fn answer_all(&self, searcher: &mut Searcher<'_>) -> Attempt<bool> {
        let Self { parts, graph, wanted, .. } = self;
        let mut prechecker = Prechecker::new(parts, graph, *wanted, self.plan);
        let break_even = parts.policy.break_even(graph, self.plan);
        let mut total = 0;
        // The searches from the present hub, and their effort. They show what the rest would cost.
        let (mut searched, mut spent) = (0_u64, 0);
        while let at = searcher.reader.answers.routes.len()
            && let Some(&Miss { end, left, .. }) = self.misses.get(at)
            && (total <= JOB_EFFORT || wanted.is_route())
        {
            let ends @ [start, target] = &self.ends(at);
            if let Some(found) = self.read_array(&mut searcher.reader, ends, end) {
                searcher.reader.answers.routes.push(found?);
                continue;
            }
            // A blocked square has no array.
            let break_even = break_even.filter(|_| !graph.board().is_blocked(&ends[end]));
            let coming = u64::from(left) * (PER_PAIR + spent / u64::max(searched, 1));
            if at > 0
                && break_even
                    .is_some_and(|rule| rule.pays(parts.spent(graph, end, &ends[end]), coming))
            {
                return Ok(true);
            }
            // With no array to take over, a search could hold up the answers before it for its whole time limit.
            let gives_way = break_even.is_none() && at > 0 && wanted.is_distance();
            if !searcher.reader.is_in_place {
                let most = if gives_way { MOST_DELAY } else { u64::MAX };
                searcher.effort = Effort::up_to(break_even.map_or(most, |rule| rule.patience));
                searcher.effort.add(if self.origin == Origin::Query { HANDOVER } else { 0 });
            }
            if searcher.shares(left as usize) {
                let source = Sources::new(start, start.len(), searcher.reader.budget)?;
                searcher
                    .many_to_one(&source, (at..at + left as usize).map(|at| self.ends(at)[1]))?;
                searcher.record(&[start]);
                continue;
            }
            let before = searcher.effort.spent();
            // The searches so far are a better guide each time that their number has doubled.
            if searched.count_ones() <= 1
                && self.around_hub(searcher, at, (searched > 0).then_some(coming))?
            {
                total += searcher.effort.spent();
                (searched, spent) = (0, 0);
                continue;
            }
            let in_vain = searcher.effort.spent() - before;
            // An earlier pair of this job may have put this answer in the cache.
            let precheck = prechecker.check([start, target], 0);
            let found = match searcher.answer([start, target], precheck, self.origin) {
                Err(Stop::GaveUp) if gives_way => break,
                found => found?,
            };
            searcher.reader.answers.routes.push(found);
            let effort = searcher.effort.spent();
            total += effort;
            // Searches that make do without tiles say little about those to come.
            let effort = if searcher.awaits_tiles() { 0 } else { effort - in_vain };
            (searched, spent) = if left > 1 { (searched + 1, spent + effort) } else { (0, 0) };
        }
        Ok(false)
    }

    /// Whether one short search around their hub has answered the rest of a group of distances, which would
    /// otherwise cost the `coming` effort, if that is known.
    fn around_hub(
        &self,
        searcher: &mut Searcher<'_>,
        first: usize,
        coming: Option<u64>,
    ) -> Result<bool> {
        let Self { parts, graph, wanted, .. } = self;
        let Miss { end, left, .. } = self.misses[first];
        let hub = self.ends(first)[end];
        // Mirror images are in one group. So are pairs that need no search, if an array did not fit.
        let pairs = (first..self.misses.len()).take(left as usize).map(|at| self.ends(at));
        let pairs = pairs.take_while(move |ends| {
            ends[end] == hub && ends[0] != ends[1] && !graph.board().is_blocked(&ends[1])
        });
        if !wanted.is_distance()
            || pairs.clone().nth(policy::fewest_around_hub(graph) - 1).is_none()
        {
            return Ok(false);
        }
        let allowed = match coming {
            None => policy::effort_around_hub(graph, pairs.clone().map(policy::span)),
            Some(coming) => policy::effort_for_rest_of_hub(graph, coming),
        };
        let found = searcher.try_within(allowed, |own| {
            let scope = Scope { graph: graph.leaving(end), ..own.scope(u64::MAX) };
            let others = pairs.clone().map(|ends| ends[end.other()]);
            let levels = scope.towards(once(hub), others, &mut own.effort)?;
            for ends in pairs {
                let moves = levels.moves_to(scope.graph, ends[end.other()]);
                let answer = Entry::Answer { moves, is_from_array: false };
                parts.cache.insert(Key::answer(graph, [&ends[0], &ends[1]]), answer, self.origin);
                own.reader.answers.routes.push(Route::bare(moves, graph));
            }
            Ok(())
        })?;
        if found.is_some() {
            searcher.record(&self.ends(first).each_ref());
        }
        Ok(found.is_some())
    }

    /// The answer, if the job has its hub's array or, for a way, the cache has the start's. Distances
    /// that the cache's arrays answer never get to a job.
    fn read_array(&self, reader: &mut Reader<'_>, ends: &[Square; 2], end: End) -> Option<Found> {
        let Self { parts, graph, wanted, .. } = self;
        let extent =
            self.plan.arrays(graph).filter(|_| self.array.is_some() || !wanted.is_distance())?;
        let Address { key, mirror, .. } = Address::new(graph.leaving(end), extent, &ends[end]);
        let cached;
        let array = match &self.array {
            Some(made) => &made.array,
            None => {
                cached = parts.cache.array(&key, 0, Arc::clone)?;
                &cached
            }
        };
        let from_hub = |at: &Square| array.get(mirror.index(at));
        let far = &ends[end.other()];
        let moves = match wanted {
            // A unit may stand on a blocked square.
            Wanted::Route(..) if graph.board().is_blocked(far) => {
                graph.reversed().landings(*far).filter_map(|at| Some(from_hub(&at)? + 1)).min()
            }
            _ => from_hub(far),
        };
        let found = moves.map_or(Ok(None), |moves| reader.trace(far, moves, &from_hub));
        match &self.array {
            None if found.is_ok() => parts.cache.count(|stats| stats.hits += 1),
            // The cache had no room for the array, so it keeps the answer.
            Some(SharedArray { memory: Some(_), .. }) if wanted.is_distance() => {
                let answer = Entry::Answer { moves, is_from_array: true };
                parts.cache.insert(Key::answer(graph, [&ends[0], &ends[1]]), answer, self.origin);
            }
            _ => {}
        }
        Some(found)
    }
}
