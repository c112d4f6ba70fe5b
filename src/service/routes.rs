//! `FindRoutes`, `Reach` and `CostField`.

use futures_util::{StreamExt, stream};
use prost::Message;

use super::{
    boards,
    int_array::{MESSAGE_BYTES, int_array},
    proto,
    wire::Replies,
};
use crate::{
    distance::ranges,
    error::{Error, Result},
    limits::Limit,
    solver::{Route, RouteOptions, Solver, too_many_squares},
};

/// Numbers in one message.
const CHUNK: usize = 1 << 14;

pub(super) async fn find(
    solver: &Solver,
    query: proto::FindRoutesRequest,
) -> Result<proto::FindRoutesResponse> {
    let proto::FindRoutesRequest { nearest, capture, max_cost, steps, .. } = query;
    let graph =
        boards::packed_graph(solver, query.board, query.piece.as_ref(), query.dimensions).await?;
    let options = RouteOptions { nearest, capture, max_cost, steps };
    let found = solver.packed_routes(&graph, query.starts, query.targets, options).await?;
    let reply = proto::FindRoutesResponse { routes: found.routes.into_iter().map(route).collect() };
    let bytes = reply.encoded_len();
    if bytes as u64 > Limit::ReplyBytes.most() {
        return Err(too_many_squares(bytes as u64));
    }
    // The encoded reply, and its compressed copy.
    solver.caller().memory.hold(2 * bytes).await?;
    Ok(reply)
}

fn route(route: Option<Route>) -> proto::Route {
    match route {
        Some(route) => proto::Route {
            cost: route.cost as i64,
            moves: route.moves as i64,
            target: route.target as u32,
            squares: route.packed,
        },
        None => proto::Route { cost: -1, moves: -1, ..Default::default() },
    }
}

pub(super) async fn reach(
    solver: &Solver,
    query: proto::ReachRequest,
) -> Result<Replies<proto::ReachResponse>> {
    let graph =
        boards::packed_graph(solver, query.board, query.piece.as_ref(), query.dimensions).await?;
    let reach = solver
        .packed_reach(&graph, [query.starts, query.captures], query.max_cost, query.each_start)
        .await?;
    let dimensions = graph.board().dimensions();
    let chunk = CHUNK / (dimensions + 2);
    let messages = ranges(reach.len(), chunk).map(move |places| {
        let mut squares = Vec::with_capacity(places.len() * dimensions);
        let mut costs = Vec::with_capacity(places.len());
        let mut start_indexes = Vec::new();
        for (start, square, cost) in reach.part(places) {
            start_indexes.extend(query.each_start.then_some(start as u32));
            squares.extend(square.iter().copied());
            costs.push(cost);
        }
        Ok(proto::ReachResponse { squares, costs, start_indexes })
    });
    Ok(stream::iter(messages).boxed())
}

pub(super) async fn cost_field(
    solver: &Solver,
    query: proto::CostFieldRequest,
) -> Result<Replies<proto::CostFieldResponse>> {
    let proto::CostFieldRequest { starts, targets, max_cost, next_moves, .. } = query;
    let graph = boards::graph(solver, query.board, query.piece.as_ref(), None).await?;
    graph.finite("a cost field")?;
    if next_moves && !starts.is_empty() {
        return Err(Error::invalid(
            "next_moves",
            "next moves lead to targets, and this field has starts",
        ));
    }
    let field = solver.packed_cost_field(&graph, [starts, targets], max_cost).await?;
    // Next moves take a while to find.
    let chunk = if next_moves { CHUNK } else { MESSAGE_BYTES / size_of::<i64>() };
    let messages = ranges(field.squares(), chunk).map(move |range| {
        let (first, moves) = (range.start, graph.plain().moves());
        let offsets =
            moves.iter().filter(|_| next_moves && first == 0).flat_map(|step| step.offset.iter());
        Ok(proto::CostFieldResponse {
            costs: Some(int_array(&field.costs_in(range.clone()))),
            next_moves: next_moves.then(|| int_array(&field.next_moves_in(range))),
            offsets: offsets.map(|&leg| leg as i32).collect(),
        })
    });
    Ok(stream::iter(messages).boxed())
}
