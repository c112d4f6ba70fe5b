//! The ways to send many queries on one board.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use knight_solver::proto::{self, stream_min_moves_response::Result::Answer};

use crate::common::{boards::query, process::Client};

/// Unary calls in flight at once.
const IN_FLIGHT: usize = 64;

pub(crate) struct Load {
    pub(crate) board: Option<proto::Board>,
    pub(crate) pairs: Vec<[[i64; 2]; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Way {
    Unary,
    Streamed,
    Batched,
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
            let [starts, targets] =
                [0, 1].map(|end| load.pairs.iter().flat_map(|pair| pair[end]).collect());
            let batch = proto::BatchMinMovesRequest {
                board: load.board.clone(),
                starts,
                targets,
                ..Default::default()
            };
            client.batch_min_moves(batch).await.expect("answers").into_inner().moves
        }
    }
}
