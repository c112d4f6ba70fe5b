//! One flood from many targets, which serves any number of starts.

use super::{board::TiledBoard, flood::Flood, recorder::Recorder};
use crate::{
    distance::pocket::PocketWatch,
    error::Result,
    model::{End, Graph, Square},
    resources::Budget,
};

/// Distances to the nearest of `targets`, which may be blocked. They reach a move short of each
/// of `starts` that is within `most` moves, and may go no further. `board` is that of the reversed graph.
pub(crate) fn levels(
    graph: &Graph,
    board: &TiledBoard,
    starts: impl Iterator<Item = Square>,
    targets: impl Iterator<Item = Square>,
    most: u64,
    flood: &mut Flood,
    budget: &Budget,
) -> Result<Recorder> {
    let mut levels = Recorder::readable(board, budget)?;
    flood.begin(targets.map(|target| board.layout.place(&target)), End::Start);
    levels.add(flood, budget)?;
    let mut pockets = PocketWatch::new();
    for start in starts {
        budget.spend(graph.lookups())?;
        loop {
            let reached = |square: &Square| levels.level_of(square).is_some();
            if graph.landings(start).any(|square| reached(&square))
                || pockets.finds(flood.effort(), (graph, || start), &reached)
            {
                break;
            }
            let is_too_far = u64::from(flood.level()) + 1 >= most;
            if is_too_far || !flood.advance(board, |_| u32::MAX, budget)? {
                return Ok(levels);
            }
            levels.add(flood, budget)?;
        }
    }
    Ok(levels)
}
