//! One handler for each RPC.

use tonic::{Request, Response, Status, Streaming};

use super::{
    field_stream,
    moves_stream::MovesStream,
    proto::{
        self,
        knight_solver_server::{KnightSolver, KnightSolverServer},
    },
    tours,
    wire::{self, Replies},
};
use crate::{
    error::Error,
    limits::{DEFAULT_WALKS, MAX_REQUEST_BYTES},
    model::{Graph, check_dimensions},
    resources::CallMemory,
    solver::{Batch, Solver},
    walk::{counting::WalkCount, return_time::ReturnTime, simulation::Simulation},
};

type Reply<T> = Result<Response<T>, Status>;

/// What a batch needs for each pair: 8 bytes for its answer and 10 for that encoded, 8 in each of
/// two lists of misses, 16 in its hub's group, and two 9-byte slots in a table of squares that may be
/// under half full.
const BATCH_BYTES_PER_PAIR: usize = 96;

#[derive(Clone, Debug)]
struct Service {
    solver: Solver,
}

/// The bare gRPC service, to call in process or to mount in a server of your own.
///
/// Deadlines, the bound on the memory of messages, and all else that [`serve`](crate::serve) adds
/// around it are then up to you.
pub fn service(solver: Solver) -> KnightSolverServer<impl KnightSolver> {
    KnightSolverServer::new(Service { solver }).max_decoding_message_size(MAX_REQUEST_BYTES)
}

#[tonic::async_trait]
impl KnightSolver for Service {
    async fn min_moves(
        &self,
        request: Request<proto::MinMovesRequest>,
    ) -> Reply<proto::MinMovesResponse> {
        let query = request.into_inner();
        let graph = wire::graph(query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
        let method = wire::distance_method(query.method)?;
        Ok(Response::new(self.solver.min_moves(&graph, start, target, method).await?.into()))
    }

    async fn stream_min_moves(
        &self,
        request: Request<Streaming<proto::StreamMinMovesRequest>>,
    ) -> Reply<Replies<proto::StreamMinMovesResponse>> {
        Ok(Response::new(Box::pin(MovesStream::new(self.solver.clone(), request.into_inner()))))
    }

    async fn batch_min_moves(
        &self,
        request: Request<proto::BatchMinMovesRequest>,
    ) -> Reply<proto::BatchMinMovesResponse> {
        let memory = memory_of(&request);
        let query = request.into_inner();
        let dimensions = match query.dimensions {
            0 => None,
            count => Some(check_dimensions(count as usize, "dimensions")?),
        };
        let board =
            wire::any_board(wire::required("board", query.board)?, dimensions.unwrap_or(2)).await?;
        if let Some(count) = dimensions.filter(|&count| count != board.dimensions()) {
            let message =
                format!("dimensions is {count}, and the {board} board has {}", board.dimensions());
            return Err(Error::invalid("dimensions", message).into());
        }
        let graph = Graph::new(board, wire::piece(query.piece.as_ref())?);
        let pair_up = if query.all_pairs { Batch::all_pairs } else { Batch::paired };
        let batch = pair_up(&query.starts, &query.targets);
        memory.hold(batch.count(graph.board().dimensions())? * BATCH_BYTES_PER_PAIR).await?;
        let moves = self.solver.batch_min_moves(&graph, batch).await?;
        Ok(Response::new(proto::BatchMinMovesResponse { moves }))
    }

    async fn shortest_path(
        &self,
        request: Request<proto::ShortestPathRequest>,
    ) -> Reply<proto::ShortestPathResponse> {
        let memory = memory_of(&request);
        let query = request.into_inner();
        let graph = wire::graph(query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
        let mut found = self.solver.shortest_path(&graph, start, target, query.count_paths).await?;
        let reply = proto::ShortestPathResponse {
            moves: found.squares.len() as i64 - 1,
            path: found.squares.iter().map(|&square| square.into()).collect(),
            number_of_paths: found.number_of_paths.take().unwrap_or_default(),
        };
        // The encoded reply, and its compressed copy.
        memory.hold(2 * wire::reply_bytes(&reply)?).await?;
        Ok(Response::new(reply))
    }

    async fn distance_field(
        &self,
        request: Request<proto::DistanceFieldRequest>,
    ) -> Reply<Replies<proto::DistanceFieldResponse>> {
        let memory = memory_of(&request);
        let query = request.into_inner();
        let graph = wire::graph(query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let start = wire::square("start", query.start.as_ref())?;
        let field = self.solver.distance_field(&graph, start, None).await?;
        Ok(Response::new(field_stream::replies(field, query.summary_only, &memory).await?))
    }

    async fn find_tour(
        &self,
        request: Request<proto::FindTourRequest>,
    ) -> Reply<Replies<proto::FindTourResponse>> {
        Ok(Response::new(tours::find(&self.solver, request.into_inner()).await?))
    }

    async fn verify_tour(
        &self,
        request: Request<Streaming<proto::VerifyTourRequest>>,
    ) -> Reply<proto::VerifyTourResponse> {
        tours::verify(&self.solver, request.into_inner()).await.map(Response::new)
    }

    async fn return_time(
        &self,
        request: Request<proto::ReturnTimeRequest>,
    ) -> Reply<proto::ReturnTimeResponse> {
        let query = request.into_inner();
        let graph = wire::graph(query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let start = wire::square("start", query.start.as_ref())?;
        let ReturnTime { mean_moves, exact, edges, degree } =
            self.solver.return_time(&graph, start).await?;
        Ok(Response::new(proto::ReturnTimeResponse {
            mean_moves,
            exact: exact.unwrap_or_default(),
            edges,
            degree,
        }))
    }

    async fn hitting_time(
        &self,
        request: Request<proto::HittingTimeRequest>,
    ) -> Reply<proto::HittingTimeResponse> {
        let query = request.into_inner();
        let graph = wire::graph(query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
        let mean_moves = self.solver.hitting_time(&graph, start, target).await?;
        Ok(Response::new(proto::HittingTimeResponse { mean_moves }))
    }

    async fn simulate_walks(
        &self,
        request: Request<proto::SimulateWalksRequest>,
    ) -> Reply<proto::SimulateWalksResponse> {
        let query = request.into_inner();
        let graph = wire::graph(query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let start = wire::square("start", query.start.as_ref())?;
        let target = wire::optional_square("target", query.target.as_ref())?;
        let walks = if query.walks == 0 { DEFAULT_WALKS } else { query.walks };
        let Simulation { mean_moves, standard_error, walks } =
            self.solver.simulate_walks(&graph, start, target, walks, query.seed).await?;
        Ok(Response::new(proto::SimulateWalksResponse { mean_moves, standard_error, walks }))
    }

    async fn count_walks(
        &self,
        request: Request<proto::CountWalksRequest>,
    ) -> Reply<proto::CountWalksResponse> {
        let memory = memory_of(&request);
        let query = request.into_inner();
        let graph = wire::graph(query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let start = wire::optional_square("start", query.start.as_ref())?;
        let target = wire::optional_square("target", query.target.as_ref())?;
        let WalkCount { walks, probability } =
            self.solver.count_walks(&graph, start, target, query.moves).await?;
        // The digits, and the encoded reply.
        memory.hold(2 * walks.len()).await?;
        Ok(Response::new(proto::CountWalksResponse { walks, probability }))
    }

    async fn get_cache_stats(
        &self,
        _: Request<proto::GetCacheStatsRequest>,
    ) -> Reply<proto::GetCacheStatsResponse> {
        Ok(Response::new(self.solver.cache_stats().into()))
    }
}

/// What the server charges this call's memory to. In process, that is nothing.
fn memory_of<T>(request: &Request<T>) -> CallMemory {
    request.extensions().get().cloned().unwrap_or_default()
}
