//! One handler for each RPC.

use tonic::{Request, Response, Status, Streaming};

use super::{
    batches, boards, field_stream,
    moves_stream::MovesStream,
    paths,
    proto::{
        self,
        knight_solver_server::{KnightSolver, KnightSolverServer},
    },
    routes, tour_counts, tours, walks,
    wire::{self, Replies},
};
use crate::{
    distance::Diameter,
    limits::{MAX_MAP_BYTES, MAX_REQUEST_BYTES},
    solver::Solver,
};

type Reply<T> = Result<Response<T>, Status>;

#[derive(Clone, Debug)]
struct Service {
    solver: Solver,
}

impl Service {
    /// A solver that knows the call's deadline and memory, if a server has said what they are.
    fn open<T>(&self, mut request: Request<T>) -> (Solver, T) {
        let caller = request.extensions_mut().remove().unwrap_or_default();
        (self.solver.serving(caller), request.into_inner())
    }
}

/// The bare gRPC service, to call in process or to mount in a server of your own.
///
/// Deadlines, the bound on the memory of messages, and all else that [`serve`](crate::serve) adds
/// around it are then up to you. It takes any request that is no larger than one with the largest map.
pub fn service(solver: Solver) -> KnightSolverServer<impl KnightSolver> {
    super::schema::load();
    KnightSolverServer::new(Service { solver })
        .max_decoding_message_size(MAX_REQUEST_BYTES + MAX_MAP_BYTES)
}

#[tonic::async_trait]
impl KnightSolver for Service {
    async fn min_moves(
        &self,
        request: Request<proto::MinMovesRequest>,
    ) -> Reply<proto::MinMovesResponse> {
        let (solver, query) = self.open(request);
        let graph =
            boards::graph(&solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let [start, target] = wire::ends(query.start.as_ref(), query.target.as_ref())?;
        let method = wire::distance_method(query.method)?;
        Ok(Response::new(solver.min_moves(&graph, start, target, method).await?.into()))
    }

    async fn stream_min_moves(
        &self,
        request: Request<Streaming<proto::StreamMinMovesRequest>>,
    ) -> Reply<Replies<proto::StreamMinMovesResponse>> {
        let (solver, queries) = self.open(request);
        Ok(Response::new(Box::pin(MovesStream::new(solver, queries))))
    }

    async fn batch_min_moves(
        &self,
        request: Request<proto::BatchMinMovesRequest>,
    ) -> Reply<proto::BatchMinMovesResponse> {
        let (solver, query) = self.open(request);
        Ok(Response::new(batches::whole(&solver, query).await?))
    }

    async fn stream_batch_min_moves(
        &self,
        request: Request<Streaming<proto::StreamBatchMinMovesRequest>>,
    ) -> Reply<Replies<proto::StreamBatchMinMovesResponse>> {
        let (solver, requests) = self.open(request);
        Ok(Response::new(Box::pin(batches::streamed(solver, requests))))
    }

    async fn shortest_path(
        &self,
        request: Request<proto::ShortestPathRequest>,
    ) -> Reply<proto::ShortestPathResponse> {
        let (solver, query) = self.open(request);
        Ok(Response::new(paths::shortest(&solver, query).await?))
    }

    async fn list_paths(
        &self,
        request: Request<proto::ListPathsRequest>,
    ) -> Reply<Replies<proto::ListPathsResponse>> {
        let (solver, query) = self.open(request);
        Ok(Response::new(paths::list(&solver, query).await?))
    }

    async fn distance_field(
        &self,
        request: Request<proto::DistanceFieldRequest>,
    ) -> Reply<Replies<proto::DistanceFieldResponse>> {
        let (solver, query) = self.open(request);
        let graph =
            boards::graph(&solver, query.board, query.piece.as_ref(), query.start.as_ref()).await?;
        let start = wire::square("start", query.start.as_ref())?;
        let field = solver.distance_field(&graph, start, None).await?;
        let memory = &solver.caller().memory;
        Ok(Response::new(
            field_stream::replies(field, query.summary_only, query.raw, memory).await?,
        ))
    }

    async fn diameter(
        &self,
        request: Request<proto::DiameterRequest>,
    ) -> Reply<proto::DiameterResponse> {
        let (solver, query) = self.open(request);
        let graph = boards::graph(&solver, query.board, query.piece.as_ref(), None).await?;
        let Diameter { moves, start, target, connected } = solver.diameter(&graph).await?;
        let [start, target] = [start, target].map(|end| Some(end.into()));
        Ok(Response::new(proto::DiameterResponse { moves, start, target, connected }))
    }

    async fn find_routes(
        &self,
        request: Request<proto::FindRoutesRequest>,
    ) -> Reply<proto::FindRoutesResponse> {
        let (solver, query) = self.open(request);
        Ok(Response::new(routes::find(&solver, query).await?))
    }

    async fn reach(
        &self,
        request: Request<proto::ReachRequest>,
    ) -> Reply<Replies<proto::ReachResponse>> {
        let (solver, query) = self.open(request);
        Ok(Response::new(routes::reach(&solver, query).await?))
    }

    async fn cost_field(
        &self,
        request: Request<proto::CostFieldRequest>,
    ) -> Reply<Replies<proto::CostFieldResponse>> {
        let (solver, query) = self.open(request);
        Ok(Response::new(routes::cost_field(&solver, query).await?))
    }

    async fn find_tour(
        &self,
        request: Request<proto::FindTourRequest>,
    ) -> Reply<Replies<proto::FindTourResponse>> {
        let (solver, query) = self.open(request);
        Ok(Response::new(tours::find(&solver, query).await?))
    }

    async fn verify_tour(
        &self,
        request: Request<Streaming<proto::VerifyTourRequest>>,
    ) -> Reply<proto::VerifyTourResponse> {
        let (solver, parts) = self.open(request);
        tours::verify(&solver, parts).await.map(Response::new)
    }

    async fn count_tours(
        &self,
        request: Request<proto::CountToursRequest>,
    ) -> Reply<Replies<proto::CountToursResponse>> {
        let (solver, query) = self.open(request);
        Ok(Response::new(tour_counts::count(solver, query).await?))
    }

    async fn return_time(
        &self,
        request: Request<proto::ReturnTimeRequest>,
    ) -> Reply<proto::ReturnTimeResponse> {
        let (solver, query) = self.open(request);
        Ok(Response::new(walks::return_time(&solver, query).await?))
    }

    async fn hitting_time(
        &self,
        request: Request<proto::HittingTimeRequest>,
    ) -> Reply<proto::HittingTimeResponse> {
        let (solver, query) = self.open(request);
        Ok(Response::new(walks::hitting_time(&solver, query).await?))
    }

    async fn hitting_time_field(
        &self,
        request: Request<proto::HittingTimeFieldRequest>,
    ) -> Reply<Replies<proto::HittingTimeFieldResponse>> {
        let (solver, query) = self.open(request);
        Ok(Response::new(walks::hitting_time_field(&solver, query).await?))
    }

    async fn simulate_walks(
        &self,
        request: Request<proto::SimulateWalksRequest>,
    ) -> Reply<proto::SimulateWalksResponse> {
        let (solver, query) = self.open(request);
        Ok(Response::new(walks::simulate_walks(&solver, query).await?))
    }

    async fn count_walks(
        &self,
        request: Request<proto::CountWalksRequest>,
    ) -> Reply<proto::CountWalksResponse> {
        let (solver, query) = self.open(request);
        Ok(Response::new(walks::count_walks(&solver, query).await?))
    }

    async fn get_cache_stats(
        &self,
        _: Request<proto::GetCacheStatsRequest>,
    ) -> Reply<proto::GetCacheStatsResponse> {
        Ok(Response::new(self.solver.cache_stats().into()))
    }
}
