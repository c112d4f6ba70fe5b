//! One flood from many targets, which serves any number of starts.

use super::{board::TiledBoard, flood::Flood, recorder::Recorder};
use crate::{
    distance::{gaps::Gaps, pocket::PocketWatch},
    error::Result,
    model::{End, Graph, Square, Squares},
    resources::Budget,
};

/// For a single start, each flood in turn is cut to so many moves over the least there can be.
const SLACKS: [u64; 3] = [8, 48, u64::MAX];

/// Distances to the nearest of `targets`, which may be blocked. They are exact on the shortest ways from each
/// of `starts` that is within `most` moves, and elsewhere may be too large, or missing. `board` is that of
/// the reversed graph.
pub(crate) fn levels(
    graph: &Graph,
    board: &TiledBoard,
    starts: impl Squares,
    targets: impl Squares,
    most: u64,
    flood: &mut Flood,
    budget: &Budget,
) -> Result<Recorder> {
    let mut levels = Recorder::readable(board, budget)?;
    let mut run = |most: u64, last_level: &dyn Fn(usize) -> u32| -> Result<bool> {
        levels.clear(flood);
        flood.begin(targets.clone().map(|target| board.layout.place(&target)), End::Start);
        levels.add(flood, budget)?;
        let mut pockets = PocketWatch::new();
        for start in starts.clone() {
            budget.spend(graph.lookups())?;
            loop {
                let reached = |square: &Square| levels.level_of(square).is_some();
                if graph.landings(start).any(|square| reached(&square))
                    || pockets.finds(flood.effort(), (graph, || start), &reached)
                {
                    break;
                }
                let is_too_far = u64::from(flood.level()) + 1 >= most;
                if is_too_far || !flood.advance(board, last_level, budget)? {
                    return Ok(false);
                }
                levels.add(flood, budget)?;
            }
        }
        Ok(true)
    };
    let Some(start) = starts.clone().only() else {
        return run(most, &|_| u32::MAX).map(|_| levels);
    };
    let gaps = targets.clone().map(|target| Gaps::between(&target, &start));
    let least = gaps.map(|gaps| gaps.fewest_moves(&board.stride)).min().unwrap_or(0);
    let ahead = |tile| board.layout.gaps(tile, &start).fewest_moves(&board.stride);
    for bound in SLACKS.map(|slack| least.saturating_add(slack).min(most)) {
        let last_level = |tile| bound.saturating_sub(ahead(tile)).try_into().unwrap_or(u32::MAX);
        if run(bound, &last_level)? || bound == most {
            break;
        }
    }
    Ok(levels)
}
