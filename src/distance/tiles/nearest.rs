//! One flood from many targets, which serves any number of starts.

use super::{board::TiledBoard, flood::Flood, recorder::Recorder};
use crate::{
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
    for start in starts {
        budget.spend(graph.lookups())?;
        while !graph.landings(start).any(|square| levels.level_of(&square).is_some()) {
            let is_too_far = u64::from(flood.level()) + 1 >= most;
            if is_too_far || !flood.advance(board, |_| u32::MAX, budget)? {
                return Ok(levels);
            }
            levels.add(flood, budget)?;
        }
    }
    Ok(levels)
}
