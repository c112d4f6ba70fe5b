//! How a query's pairs are shared out among turns, jobs and cores.

use super::{
    pairs::Pairs,
    plan::Plan,
    policy::{HANDOVER, PER_PAIR, Policy, array_box},
    wanted::Wanted,
};
use crate::{
    distance::{dijkstra::LabelStorage, tiles::Layout},
    model::Graph,
    solver::store::prepared::PreparedMap,
};

/// The effort after which a job of distances gives its thread back, so that other callers get their turn.
pub(super) const JOB_EFFORT: u64 = 5_000_000;
/// The effort after which a search stops delaying the distances that its job has found, and starts again in the next job.
pub(super) const MOST_DELAY: u64 = 10 * JOB_EFFORT;
/// The least effort for which one more core joins in on routes.
const LEAST_SHARE: u64 = 100 * HANDOVER;
/// Pairs that need no search are looked at so many at a time, before other tasks get to run.
pub(super) const PAIRS_PER_TURN: usize = 4096;

impl Policy {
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

#[cfg(test)]
mod tests {
    use super::Policy;
    use crate::{limits::MIB, oracle::Puzzle};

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
}
