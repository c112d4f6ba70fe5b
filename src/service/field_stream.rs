//! `DistanceField`: the summary and the distances, a bounded message at a time.

use std::ops::Range;

use futures_util::{StreamExt, stream};
use tokio::task::yield_now;

use super::{proto::DistanceFieldResponse, wire::Replies};
use crate::{distance::Field, error::Result, resources::CallMemory};

/// Numbers in one message.
const CHUNK: usize = 1 << 15;
/// Chunks summed up between two chances for the runtime's other tasks to run.
const CHUNKS_PER_TURN: usize = 8;

pub(super) async fn replies(
    field: Field,
    summary_only: bool,
    memory: &CallMemory,
) -> Result<Replies<DistanceFieldResponse>> {
    // The first count is of the squares out of reach.
    let mut counts = Vec::<u32>::new();
    for (turn, range) in chunks(field.squares(), CHUNK).enumerate() {
        let moves = field.unordered(range);
        let needed = (moves.iter().copied().fold(0, i32::max) + 2) as usize;
        if needed > counts.len() {
            memory.hold(needed.next_power_of_two() * size_of::<u32>()).await?;
            counts.resize(needed.next_power_of_two(), 0);
        }
        moves.iter().for_each(|&moves| counts[(moves + 1) as usize] += 1);
        if turn % CHUNKS_PER_TURN == CHUNKS_PER_TURN - 1 {
            yield_now().await;
        }
    }
    let distances = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
    let summary = chunks(distances, CHUNK).map(move |range| DistanceFieldResponse {
        squares_at_distance: counts[1..][range].iter().map(|&count| count.into()).collect(),
        ..Default::default()
    });
    let moves = chunks(if summary_only { 0 } else { field.squares() }, CHUNK).map(move |range| {
        DistanceFieldResponse { moves: field.moves_in(range), ..Default::default() }
    });
    Ok(stream::iter(summary.chain(moves).map(Ok)).boxed())
}

fn chunks(len: usize, chunk: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(chunk).map(move |first| first..len.min(first + chunk))
}
