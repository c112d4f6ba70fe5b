//! `DistanceField`: the summary and the distances, a bounded message at a time.

use futures_util::{StreamExt, stream};
use tokio::task::yield_now;

use super::{
    int_array::{MESSAGE_BYTES, in_width, width_of},
    proto::DistanceFieldResponse,
    wire::Replies,
};
use crate::{
    distance::{Field, ranges},
    error::Result,
    resources::CallMemory,
};

/// Distances in one message, unless they are raw.
const CHUNK: usize = 1 << 15;
/// Entries of the summary in one message, which may have distances too.
const SUMMARY_CHUNK: usize = 1 << 12;

pub(super) async fn replies(
    field: Field,
    summary_only: bool,
    raw: bool,
    memory: &CallMemory,
) -> Result<Replies<DistanceFieldResponse>> {
    let counts = squares_at_distance(&field, memory).await?;
    let width = width_of(counts.len() as i64 - 1);
    let mut summary = ranges(counts.len(), SUMMARY_CHUNK);
    let squares = if summary_only { 0 } else { field.squares() };
    let mut moves = ranges(squares, if raw { MESSAGE_BYTES / width } else { CHUNK });
    let messages = std::iter::from_fn(move || {
        let mut reply = match moves.next() {
            Some(range) if raw => {
                let array = in_width!(width, write => field.read(range, |own| write(own.into())));
                Some(DistanceFieldResponse { raw_moves: Some(array), ..Default::default() })
            }
            range => range.map(|range| DistanceFieldResponse {
                moves: field.moves_in(range),
                ..Default::default()
            }),
        };
        if let Some(range) = summary.next() {
            let counts = counts[range].iter().map(|&count| count.into());
            reply.get_or_insert_default().squares_at_distance = counts.collect();
        }
        reply.map(Ok)
    });
    Ok(stream::iter(messages).boxed())
}

/// Up to the farthest.
async fn squares_at_distance(field: &Field, memory: &CallMemory) -> Result<Vec<u32>> {
    let mut counts = Vec::new();
    for stretch in field.array.stretches() {
        if stretch.start > 0 {
            yield_now().await;
        }
        let needed = (field.array.bound(stretch.clone()) + 1).next_power_of_two();
        if needed > counts.len() {
            memory.hold(needed * size_of::<u32>()).await?;
            counts.resize(needed, 0);
        }
        field.array.tally(stretch, &mut counts);
    }
    counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |farthest| farthest + 1));
    Ok(counts)
}
