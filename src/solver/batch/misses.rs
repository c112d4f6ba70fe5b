//! The pairs of a batch that must be computed: by a search each, or by an array for many.
//!
//! Each pair belongs to whichever of its ends the batch names more often, its hub. The first searches
//! from a hub show what the rest would cost, and so whether its array pays.

use std::sync::Arc;

use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::task::yield_now;

use super::pairs::{Pairs, hub, signed};
use crate::{
    distance::{
        Guide,
        effort::{Effort, Outcome},
        tiles::Layout,
    },
    error::Result,
    model::{Extent, Graph, Square},
    resources::{Budget, Kind},
    solver::{
        between::Between,
        cache::Origin,
        handle::Solver,
        key::{Address, Key},
        plan::{self, ArraySource, Glance, Offer},
        records::Records,
    },
};

/// Pairs that no array answers are looked at so many at a time, before other tasks get to run.
pub(super) const MISSES_PER_TURN: usize = 4096;
/// The most pairs that a compute thread is handed at once.
const MOST_IN_A_JOB: usize = 256;
/// The effort after which a job gives its thread back, so that other callers get their turn.
const JOB_EFFORT: u64 = 5_000_000;

/// When a hub gets its array.
#[derive(Clone, Copy)]
pub(super) enum Arrays {
    Always(Extent),
    IfTheyPay(Offer),
    Never,
}

impl Arrays {
    fn extent(&self) -> Option<&Extent> {
        match self {
            Self::Always(extent) | Self::IfTheyPay(Offer { extent, .. }) => Some(extent),
            Self::Never => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Miss {
    /// The [`hub`] of its simplest mirror image or, without arrays, the pair's own number.
    hub: u32,
    pair: u32,
    /// Whether the hub is the start (0) or the target (1).
    end: u8,
    /// How many pairs of the same hub there are from this one on.
    left: u32,
}

pub(super) struct Misses<'a> {
    pub(super) solver: &'a Solver,
    pub(super) graph: &'a Graph,
    pub(super) pairs: Pairs<'a>,
    pub(super) arrays: Arrays,
}

impl Misses<'_> {
    /// Fills in the answers of the `missing` pairs, whose targets are free.
    pub(super) async fn answer(&self, missing: Vec<usize>, answers: &mut [i64]) -> Result<()> {
        let misses = self.by_hub(missing).await?;
        let threads = self.solver.options().threads.get();
        let least = (misses.len() / threads.saturating_mul(4)).clamp(1, MOST_IN_A_JOB);
        let mut rest = &misses[..];
        let parcels = std::iter::from_fn(|| {
            let last = least.min(rest.len()).checked_sub(1)?;
            rest.split_off(..last + rest[last].left as usize)
        });
        let parcels: Vec<_> = parcels.collect();
        let answered =
            stream::iter(0..parcels.len()).map(|index| self.answer_parcel(parcels[index]));
        let mut answered = answered.buffer_unordered(threads);
        while let Some(found) = answered.try_next().await? {
            found.into_iter().for_each(|(pair, moves)| answers[pair as usize] = moves);
        }
        Ok(())
    }

    async fn by_hub(&self, missing: Vec<usize>) -> Result<Vec<Miss>> {
        let Some(extent) = self.arrays.extent() else {
            let alone = |pair: usize| Miss { hub: pair as u32, pair: pair as u32, end: 0, left: 1 };
            return Ok(missing.into_iter().map(alone).collect());
        };
        let hubs = |ends: [&[i64]; 2]| {
            [0, 1].map(|end| {
                let address = Address::new(self.graph.leaving(end), extent, ends[end]);
                hub(self.graph, end, address.origin)
            })
        };
        let mut origins = Vec::with_capacity(missing.len());
        for turn in missing.chunks(MISSES_PER_TURN) {
            if !origins.is_empty() {
                yield_now().await;
            }
            origins.extend(turn.iter().map(|&pair| (pair as u32, hubs(self.pairs.ends(pair)))));
        }
        let is_quick = origins.len() <= MISSES_PER_TURN;
        let kind = Kind::new("sort", [origins.len() as u64, 0]);
        self.solver.run_unless(is_quick, kind, move |budget| sorted_by_hub(&origins, budget)).await
    }

    fn ends(&self, miss: &Miss) -> [&[i64]; 2] {
        self.pairs.ends(miss.pair as usize)
    }

    /// For whole groups of pairs with one hub each.
    async fn answer_parcel(&self, parcel: &[Miss]) -> Result<Vec<(u32, i64)>> {
        let searches = &self.solver.0.searches;
        let mut arrays = self.arrays;
        let mut answers = Vec::with_capacity(parcel.len());
        let mut wants_array = false;
        while let rest @ [next, ..] = &parcel[answers.len()..] {
            let group = &rest[..next.left as usize];
            // An array that pays is waited for, or a busy server would make a short batch long.
            match arrays {
                Arrays::Always(extent) => answers.extend(self.by_array(&extent, group).await?),
                Arrays::IfTheyPay(offer)
                    if std::mem::take(&mut wants_array)
                        || offer.pays(0, group.len() as u64 * plan::PER_PAIR) =>
                {
                    match self.by_array(&offer.extent, group).await {
                        Err(error) if error.is_past_work_memory() => arrays = Arrays::Never,
                        found => answers.extend(found?),
                    }
                }
                _ => {
                    let job = self.job(rest, arrays);
                    let kind = plan::kind("pairs", self.graph, job.pairs.len() as u64);
                    let done = self.solver.run(kind, move |budget| job.run(budget)).await?;
                    searches.count_answer_misses(done.answers.len());
                    answers.extend(done.answers);
                    wants_array = done.wants_array;
                }
            }
        }
        Ok(parcel.iter().map(|miss| miss.pair).zip(answers).collect())
    }

    async fn by_array(&self, extent: &Extent, group: &[Miss]) -> Result<Vec<i64>> {
        let searches = &self.solver.0.searches;
        let leaving = self.graph.leaving(group[0].end.into());
        let address =
            |miss: &Miss| Address::new(leaving, extent, self.ends(miss)[usize::from(miss.end)]);
        let misses = group.len() as u64;
        let made = searches
            .array(
                self.solver.caller(),
                leaving,
                &address(&group[0]),
                ArraySource::Search,
                misses,
                Origin::Batch,
            )
            .await?;
        let answer = |miss: &Miss| {
            let ends = self.ends(miss);
            let moves = made.array.get(address(miss).mirror.index(ends[usize::from(1 - miss.end)]));
            searches.keep_answer(self.graph, &made, ends, moves, Origin::Batch);
            signed(moves)
        };
        Ok(group.iter().map(answer).collect())
    }

    fn job(&self, misses: &[Miss], arrays: Arrays) -> Job {
        let owned = |miss: &Miss| (self.ends(miss).map(Square::of), *miss);
        Job {
            graph: self.graph.clone(),
            records: Arc::clone(&self.solver.0.records),
            layout: self.solver.0.planner.layout(self.graph),
            offer: if let Arrays::IfTheyPay(offer) = arrays { Some(offer) } else { None },
            pairs: misses.iter().take(MOST_IN_A_JOB).map(owned).collect(),
        }
    }
}

/// From each pair's number, and the simplest mirror images of its ends.
fn sorted_by_hub(origins: &[(u32, [u32; 2])], budget: &Budget) -> Result<Vec<Miss>> {
    // Two 9-byte slots, in a table that is 7/8 full when it is copied to one of twice the size.
    let _memory = budget.reserve(64 * origins.len())?;
    let mut mentions = HashMap::<u32, u32>::default();
    for origin in origins.iter().flat_map(|(_, ends)| ends) {
        budget.spend(1)?;
        *mentions.entry(*origin).or_default() += 1;
    }
    let with_hub = |&(pair, ends): &(u32, [u32; 2])| {
        let end = u8::from(mentions[&ends[1]] > mentions[&ends[0]]);
        Miss { hub: ends[usize::from(end)], pair, end, left: 1 }
    };
    let mut misses: Vec<_> = origins.iter().map(with_hub).collect();
    misses.sort_unstable();
    for group in misses.chunk_by_mut(|a, b| a.hub == b.hub) {
        group.iter_mut().rev().zip(1..).for_each(|(miss, left)| miss.left = left);
    }
    Ok(misses)
}

/// Searches for one compute thread.
struct Job {
    graph: Graph,
    records: Arc<Records>,
    layout: Option<Layout>,
    offer: Option<Offer>,
    pairs: Vec<([Square; 2], Miss)>,
}

struct Done {
    /// For the first so many pairs.
    answers: Vec<i64>,
    /// Whether the next pair's hub should get its array.
    wants_array: bool,
}

impl Job {
    fn run(&self, budget: &Budget) -> Result<Done> {
        let Self { graph, records, offer, .. } = self;
        let guide = Guide::quick(graph);
        let mut between = Between::new(graph, self.layout, records, budget);
        let mut done = Done { answers: Vec::with_capacity(self.pairs.len()), wants_array: false };
        let mut total = 0;
        // The searches from the present hub, and their effort.
        let mut searched = 0;
        let mut spent = 0;
        for (ends @ [start, target], Miss { end, left, .. }) in &self.pairs {
            let (leaving, hub) = (graph.leaving(usize::from(*end)), &ends[usize::from(*end)]);
            let coming = u64::from(*left) * (plan::PER_PAIR + spent / u64::max(searched, 1));
            done.wants_array = offer.is_some_and(|offer| {
                offer.pays(records.spent(leaving, &offer.extent, hub), coming)
            });
            if done.wants_array || total > JOB_EFFORT {
                break;
            }
            let mut effort = Effort::up_to(offer.map_or(u64::MAX, |offer| offer.patience));
            // The batch may have asked for the same pair before.
            let known = records.cache.answer(&Key::answer(graph, [start, target]), 0);
            let moves = match (known, plan::glance(graph, &guide, [start, target])) {
                (Some(moves), _) | (_, Glance::Answer(moves)) => moves,
                (_, Glance::AtLeast(at_least)) => {
                    let Outcome::Moves(moves) =
                        between.distance([start, target], at_least, &mut effort)?
                    else {
                        return Ok(Done { wants_array: true, ..done });
                    };
                    records.searched(graph, [start, target], moves, effort.spent(), Origin::Batch);
                    moves
                }
            };
            done.answers.push(signed(moves));
            total += effort.spent();
            (searched, spent) =
                if *left > 1 { (searched + 1, spent + effort.spent()) } else { (0, 0) };
        }
        Ok(done)
    }
}
