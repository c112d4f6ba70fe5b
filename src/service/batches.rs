//! `BatchMinMoves`, and `StreamBatchMinMoves`, which takes a batch only once the last one's answers have left.

use std::future::poll_fn;

use async_stream::try_stream;
use futures_util::{Stream, StreamExt};
use prost::Message;
use tokio::task::coop::consume_budget;
use tonic::{Status, Streaming};

use super::{
    boards, codec,
    context::{BoardContext, from_within, no_board},
    int_array::int_array,
    proto::{self, BatchMinMovesRequest, StreamBatchMinMovesRequest, StreamBatchMinMovesResponse},
    wire,
};
use crate::{
    error::{Error, Result},
    model::Graph,
    solver::{Batch, BatchPart, Solver, check_answers},
};

/// What a distance of up to 8,191 takes in the encoded reply. Room for longer ones is borrowed once they are known.
const USUALLY_ENCODED: usize = 2;

pub(super) async fn whole(
    solver: &Solver,
    mut query: BatchMinMovesRequest,
) -> Result<proto::BatchMinMovesResponse> {
    let graph =
        boards::packed_graph(solver, query.board.take(), query.piece.as_ref(), query.dimensions)
            .await?;
    let answers = pairs(&query).count(graph.board().dimensions(), "all_pairs")?;
    check_answers(answers)?;
    let memory = &solver.caller().memory;
    memory.hold(answers * (size_of::<i64>() + USUALLY_ENCODED)).await?;
    let moves = solver.batch_min_moves(&graph, pairs(&query)).await?;
    let reply = proto::BatchMinMovesResponse { moves };
    memory.hold(reply.encoded_len().saturating_sub(answers * USUALLY_ENCODED)).await?;
    Ok(reply)
}

pub(super) fn streamed(
    solver: Solver,
    mut requests: Streaming<StreamBatchMinMovesRequest>,
) -> impl Stream<Item = Result<StreamBatchMinMovesResponse, Status>> {
    try_stream! {
        let mut context = None;
        while let Some((request, refusal)) = next_request(&mut requests).await? {
            let StreamBatchMinMovesRequest { id, mut batch } = request;
            let graph = graph(&solver, &mut context, batch.as_mut(), refusal).await;
            let batch = batch.unwrap_or_default();
            let graph = graph.as_ref().map_err(Error::clone);
            let mut parts = graph.and_then(|graph| solver.stream_batch_min_moves(graph, pairs(&batch)));
            let mut is_over = false;
            while !is_over {
                let part = match &mut parts {
                    Ok(parts) => parts.next().await,
                    Err(error) => Some(Err(error.clone())),
                };
                let reply = StreamBatchMinMovesResponse { id, ..reply(part) };
                is_over = reply.last;
                yield reply;
            }
            context.iter_mut().for_each(BoardContext::rest);
            consume_budget().await;
        }
    }
}

/// With the error for an unknown field, if it has one.
async fn next_request(
    requests: &mut Streaming<StreamBatchMinMovesRequest>,
) -> Result<Option<(StreamBatchMinMovesRequest, Option<Error>)>, Status> {
    poll_fn(|cx| {
        let (polled, refusal) = codec::with_refusal(|| requests.poll_next_unpin(cx));
        polled.map(|request| Ok(request.transpose()?.map(|request| (request, refusal))))
    })
    .await
}

/// A board that comes with the `batch` takes the place of the last one, even if it is refused.
async fn graph(
    solver: &Solver,
    context: &mut Option<BoardContext>,
    batch: Option<&mut BatchMinMovesRequest>,
    refusal: Option<Error>,
) -> Result<Graph> {
    let refusal = refusal.map(|error| from_within("batch.", &error));
    let batch =
        wire::required("batch", batch).map_err(|missing| refusal.clone().unwrap_or(missing))?;
    let stated = refusal.map_or_else(|| boards::stated_dimensions(batch.dimensions), Err);
    if let Some(board) = batch.board.take() {
        *context = None;
        let board = async { boards::any_board(solver, board, stated.clone()?.unwrap_or(2)).await };
        *context = Some(BoardContext::new(board.await, batch.piece.take(), None));
    }
    let (stated, context) = (stated?, context.as_mut().ok_or_else(no_board)?);
    let graph = context.graph(&mut batch.piece, || stated.unwrap_or(2), &solver.caller().memory)?;
    boards::check_stated(graph.board(), stated).map(|()| graph.clone())
}

fn pairs(query: &BatchMinMovesRequest) -> Batch<'_> {
    let pair_up = if query.all_pairs { Batch::all_pairs } else { Batch::paired };
    pair_up(&query.starts, &query.targets)
}

/// A batch with no pairs has no part.
fn reply(part: Option<Result<BatchPart>>) -> StreamBatchMinMovesResponse {
    let failure =
        |(index, error): (u64, Error)| proto::PairError { index, error: Some(error.into()) };
    let ending = BatchPart { is_last: true, ..Default::default() };
    let (BatchPart { moves, failed, is_last }, error) = match part.transpose() {
        Ok(part) => (part.unwrap_or(ending), None),
        Err(error) => (ending, Some(error.into())),
    };
    StreamBatchMinMovesResponse {
        moves: Some(int_array(&moves)),
        failed: failed.into_iter().map(failure).collect(),
        error,
        last: is_last,
        ..Default::default()
    }
}
