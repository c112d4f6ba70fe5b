//! The RPCs about walks.

use futures_util::{StreamExt, stream};

use super::{
    boards, proto,
    wire::{self, Replies},
};
use crate::{
    distance::ranges,
    error::{Error, Result},
    limits::DEFAULT_WALKS,
    solver::Solver,
    walk::{counting::WalkCount, return_time::ReturnTime, simulation::Simulation},
};

/// Times in one message.
const CHUNK: usize = 1 << 14;

pub(super) async fn return_time(
    solver: &Solver,
    query: proto::ReturnTimeRequest,
) -> Result<proto::ReturnTimeResponse> {
    let graph =
        boards::graph(solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
    let start = wire::square("start", query.start.as_ref())?;
    let ReturnTime { mean_moves, exact, edges, degree } = solver.return_time(&graph, start).await?;
    Ok(proto::ReturnTimeResponse { mean_moves, exact: exact.unwrap_or_default(), edges, degree })
}

pub(super) async fn hitting_time(
    solver: &Solver,
    query: proto::HittingTimeRequest,
) -> Result<proto::HittingTimeResponse> {
    let graph =
        boards::graph(solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
    let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
    Ok(proto::HittingTimeResponse { mean_moves: solver.hitting_time(&graph, start, target).await? })
}

pub(super) async fn hitting_time_field(
    solver: &Solver,
    query: proto::HittingTimeFieldRequest,
) -> Result<Replies<proto::HittingTimeFieldResponse>> {
    let graph = boards::graph(solver, query.board, query.piece.as_ref(), None).await?;
    let times = solver.packed_hitting_times(&graph, &query.targets, query.until_illegal).await?;
    let messages = ranges(times.as_slice().len(), CHUNK).map(move |squares| {
        Ok(proto::HittingTimeFieldResponse { mean_moves: times.as_slice()[squares].to_vec() })
    });
    Ok(stream::iter(messages).boxed())
}

pub(super) async fn simulate_walks(
    solver: &Solver,
    query: proto::SimulateWalksRequest,
) -> Result<proto::SimulateWalksResponse> {
    let graph =
        boards::graph(solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
    let start = wire::square("start", query.start.as_ref())?;
    let target = wire::optional_square("target", query.target.as_ref())?;
    let walks = if query.walks == 0 { DEFAULT_WALKS } else { query.walks };
    let Simulation { mean_moves, standard_error, walks } = match (query.cover, target) {
        (true, Some(_)) => {
            return Err(Error::invalid("target", "a walk that covers the board has no target"));
        }
        (true, None) => solver.simulate_cover(&graph, start, walks, query.seed).await?,
        (false, _) => solver.simulate_walks(&graph, start, target, walks, query.seed).await?,
    };
    Ok(proto::SimulateWalksResponse { mean_moves, standard_error, walks })
}

pub(super) async fn count_walks(
    solver: &Solver,
    query: proto::CountWalksRequest,
) -> Result<proto::CountWalksResponse> {
    let graph =
        boards::graph(solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
    let start = wire::optional_square("start", query.start.as_ref())?;
    let target = wire::optional_square("target", query.target.as_ref())?;
    let WalkCount { walks, probability } =
        solver.count_walks(&graph, start, target, query.moves).await?;
    // The digits, and the encoded reply.
    solver.caller().memory.hold(2 * walks.len()).await?;
    Ok(proto::CountWalksResponse { walks, probability })
}
