//! The ways to send many queries on one board.

use std::{ops::Range, sync::Arc};

use futures_util::{StreamExt, stream};
use knight_solver::proto::{self, stream_min_moves_response::Result::Answer};

use crate::common::{boards::query, process::Client};

/// Unary calls in flight at once.
const IN_FLIGHT: usize = 64;
/// Pairs in each batch of a stream.
const STREAMED_BATCH: usize = 10_000;

pub(crate) struct Load {
    pub(crate) board: Option<proto::Board>,
    pub(crate) pairs: Vec<[[i64; 2]; 2]>,
}

impl Load {
    /// Only the first has the board.
    fn batch(&self, pairs: Range<usize>) -> proto::BatchMinMovesRequest {
        let board = self.board.as_ref().filter(|_| pairs.start == 0).cloned();
        let packed =
            |end: usize| self.pairs[pairs.clone()].iter().flat_map(|pair| pair[end]).collect();
        proto::BatchMinMovesRequest {
            board,
            starts: packed(0),
            targets: packed(1),
            ..Default::default()
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Way {
    Unary,
    Streamed,
    Batched,
    StreamedInBatches,
}

pub(crate) async fn ask(way: Way, mut client: Client, load: Arc<Load>) -> Vec<i64> {
    match way {
        Way::Unary => {
            let ask = |pair: usize| {
                let mut client = client.clone();
                let [start, target] = load.pairs[pair];
                let query = query(load.board.clone(), start, target);
                async move { client.min_moves(query).await.expect("an answer").into_inner().moves }
            };
            stream::iter(0..load.pairs.len()).map(ask).buffered(IN_FLIGHT).collect().await
        }
        Way::Streamed => {
            let queries = stream::iter(0..load.pairs.len()).map(move |id| {
                let board = if id == 0 { load.board.clone() } else { None };
                let [start, target] = load.pairs[id];
                proto::StreamMinMovesRequest {
                    id: id as u64,
                    query: Some(query(board, start, target)),
                }
            });
            let replies = client.stream_min_moves(queries).await.expect("a stream").into_inner();
            let moves = |reply: Result<proto::StreamMinMovesResponse, _>| match reply
                .expect("a reply")
                .result
            {
                Some(Answer(answer)) => answer.moves,
                other => panic!("{other:?}"),
            };
            replies.map(moves).collect().await
        }
        Way::Batched => {
            let batch = load.batch(0..load.pairs.len());
            client.batch_min_moves(batch).await.expect("answers").into_inner().moves
        }
        Way::StreamedInBatches => {
            let (len, mut moves) = (load.pairs.len(), Vec::new());
            let batches = stream::iter((0..len).step_by(STREAMED_BATCH)).map(move |first| {
                let batch = Some(load.batch(first..len.min(first + STREAMED_BATCH)));
                proto::StreamBatchMinMovesRequest { id: first as u64, batch }
            });
            let mut replies =
                client.stream_batch_min_moves(batches).await.expect("a stream").into_inner();
            while let Some(reply) = replies.message().await.expect("a reply") {
                moves.extend(reply.moves.unwrap_or_default().numbers());
            }
            moves
        }
    }
}
