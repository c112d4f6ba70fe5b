//! `DistanceField`: the distances and then their summary, a bounded message at a time.

use std::ops::Range;

use async_stream::try_stream;
use tokio::task::yield_now;

use super::{
    proto::DistanceFieldResponse,
    wire::{Replies, int_array},
};
use crate::{distance::Field, resources::CallMemory};

/// Numbers in one message.
const CHUNK: usize = 1 << 15;
/// Chunks summed up between two chances for the runtime's other tasks to run.
const CHUNKS_PER_TURN: usize = 8;

pub(super) fn replies(
    field: Field,
    summary_only: bool,
    raw: bool,
    memory: CallMemory,
) -> Replies<DistanceFieldResponse> {
    Box::pin(try_stream! {
        // The first count is of the squares out of reach.
        let mut counts = Vec::<u32>::new();
        let mut last = DistanceFieldResponse::default();
        for (turn, range) in chunks(field.squares(), CHUNK).enumerate() {
            let read = if summary_only { Field::unordered } else { Field::moves_in };
            let moves = read(&field, range.clone());
            let needed = (moves.iter().copied().fold(0, i32::max) + 2) as usize;
            if needed > counts.len() {
                memory.hold(needed.next_power_of_two() * size_of::<u32>()).await?;
                counts.resize(needed.next_power_of_two(), 0);
            }
            moves.iter().for_each(|&moves| counts[(moves + 1) as usize] += 1);
            let reply = match (summary_only, raw) {
                (true, _) => DistanceFieldResponse::default(),
                (_, true) => DistanceFieldResponse { raw_moves: Some(int_array(&moves)), ..Default::default() },
                _ => DistanceFieldResponse { moves, ..Default::default() },
            };
            if range.end == field.squares() {
                last = reply;
            } else if !summary_only {
                yield reply;
            } else if turn % CHUNKS_PER_TURN == CHUNKS_PER_TURN - 1 {
                yield_now().await;
            }
        }
        let distances = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
        for range in chunks(distances, CHUNK / 4) {
            let squares_at_distance = counts[1..][range].iter().map(|&count| count.into()).collect();
            yield DistanceFieldResponse { squares_at_distance, ..std::mem::take(&mut last) };
        }
    })
}

fn chunks(len: usize, chunk: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(chunk).map(move |first| first..len.min(first + chunk))
}
