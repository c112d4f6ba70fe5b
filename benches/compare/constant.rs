//! The baseline for the wire: a tonic server that decodes each query and replies with a constant.

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use knight_solver::proto::{
    knight_solver_server::{KnightSolver, KnightSolverServer},
    *,
};
use tonic::{Request, Response, Status, Streaming, transport::server::TcpIncoming};

/// Makes the benchmark's own program be this server.
pub(crate) const FLAG: &str = "--be-the-constant-server";

const ANSWER: MinMovesResponse =
    MinMovesResponse { moves: 3, method: DistanceMethod::Bfs as i32, cached: true };

struct Constant;

#[tonic::async_trait]
impl KnightSolver for Constant {
    async fn min_moves(
        &self,
        _: Request<MinMovesRequest>,
    ) -> Result<Response<MinMovesResponse>, Status> {
        Ok(Response::new(ANSWER))
    }

    async fn stream_min_moves(
        &self,
        queries: Request<Streaming<StreamMinMovesRequest>>,
    ) -> Result<Response<BoxStream<'static, Result<StreamMinMovesResponse, Status>>>, Status> {
        let reply = |query: StreamMinMovesRequest| StreamMinMovesResponse {
            id: query.id,
            result: Some(stream_min_moves_response::Result::Answer(ANSWER)),
        };
        Ok(Response::new(queries.into_inner().map_ok(reply).boxed()))
    }

    async fn stream_batch_min_moves(
        &self,
        batches: Request<Streaming<StreamBatchMinMovesRequest>>,
    ) -> Result<Response<BoxStream<'static, Result<StreamBatchMinMovesResponse, Status>>>, Status>
    {
        let reply = |StreamBatchMinMovesRequest { id, batch }| {
            let data = vec![ANSWER.moves as u8; batch.unwrap_or_default().targets.len() / 2];
            let moves = Some(IntArray { width: 1, data });
            StreamBatchMinMovesResponse { id, moves, last: true, ..Default::default() }
        };
        Ok(Response::new(batches.into_inner().map_ok(reply).boxed()))
    }

    async fn batch_min_moves(
        &self,
        batch: Request<BatchMinMovesRequest>,
    ) -> Result<Response<BatchMinMovesResponse>, Status> {
        Ok(Response::new(BatchMinMovesResponse {
            moves: vec![ANSWER.moves; batch.get_ref().targets.len() / 2],
        }))
    }
}

pub(crate) async fn serve() {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())
        .expect("a free port")
        .with_nodelay(Some(true));
    eprintln!("{}", incoming.local_addr().expect("an address"));
    let service = KnightSolverServer::new(Constant);
    tonic::transport::Server::builder()
        .serve_with_incoming(service, incoming)
        .await
        .expect("it serves");
}
