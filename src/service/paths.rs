//! `ShortestPath` and `ListPaths`.

use futures_util::{StreamExt, stream};

use super::{
    boards, proto,
    wire::{self, Replies},
};
use crate::{
    error::Result,
    model::Square,
    solver::{Solver, Via, check_waypoints},
};

pub(super) async fn shortest(
    solver: &Solver,
    query: proto::ShortestPathRequest,
) -> Result<proto::ShortestPathResponse> {
    let graph =
        boards::graph(solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
    let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
    check_waypoints(query.via.len())?;
    let waypoint = |(index, square)| wire::square(&format!("via[{index}]"), Some(square));
    let waypoints = query.via.iter().enumerate().map(waypoint).collect::<Result<Vec<_>>>()?;
    let via = if query.any_order { Via::AnyOrder(&waypoints) } else { Via::InOrder(&waypoints) };
    let mut found = solver.shortest_path_via(&graph, start, via, target, query.count_paths).await?;
    let reply = proto::ShortestPathResponse {
        moves: found.squares.len() as i64 - 1,
        path: on_the_wire(&found.squares),
        number_of_paths: found.number_of_paths.take().unwrap_or_default(),
    };
    // The encoded reply, and its compressed copy.
    solver.caller().memory.hold(2 * wire::reply_bytes(&reply)?).await?;
    Ok(reply)
}

pub(super) async fn list(
    solver: &Solver,
    query: proto::ListPathsRequest,
) -> Result<Replies<proto::ListPathsResponse>> {
    let graph =
        boards::graph(solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
    let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
    let paths = solver.list_paths(&graph, start, target).await?;
    let replies = stream::try_unfold(paths, |mut paths| async move {
        let Some(path) = paths.next_path().await? else { return Ok(None) };
        let reply = proto::ListPathsResponse { path: on_the_wire(&path) };
        wire::reply_bytes(&reply)?;
        Ok(Some((reply, paths)))
    });
    Ok(replies.take(query.limit.map_or(usize::MAX, |limit| limit as usize)).boxed())
}

fn on_the_wire(path: &[Square]) -> Vec<proto::Square> {
    path.iter().map(|&square| square.into()).collect()
}
