//! `DistanceField`: the summary and the distances, a bounded message at a time.

use std::ops::Range;

use futures_util::{StreamExt, stream};
use tokio::task::yield_now;

use super::{proto::DistanceFieldResponse, wire::Replies};
use crate::{distance::Field, error::Result, resources::CallMemory};

/// Numbers in one message.
const CHUNK: usize = 1 << 15;
/// Squares summed up between two chances for the runtime's other tasks to run.
const TURN: usize = 1 << 18;

pub(super) async fn replies(
    field: Field,
    summary_only: bool,
    memory: &CallMemory,
) -> Result<Replies<DistanceFieldResponse>> {
    let mut farthest = 0;
    for range in chunks(field.squares(), TURN) {
        farthest = farthest.max(field.farthest_in(range));
        yield_now().await;
    }
    memory.hold((farthest + 2) * size_of::<u32>()).await?;
    let mut counts = vec![0; farthest + 2];
    for range in chunks(field.squares(), TURN) {
        field.tally(range, &mut counts);
        yield_now().await;
    }
    let summary = chunks(farthest + 1, CHUNK).map(move |range| DistanceFieldResponse {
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
