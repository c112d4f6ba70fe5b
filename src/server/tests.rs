//! What can't be provoked from outside: a panic.

use ::http::Response;
use http_body_util::StreamBody;
use tonic::{Code, Status, body::Body, transport::Channel};

use super::{rpc::GrpcService, *};
use crate::service::proto::{self, knight_solver_client::KnightSolverClient};

#[tokio::test]
async fn a_panic_is_internal_for_its_call_alone() {
    let solver = Solver::default();
    let mut methods = Methods::new(&solver).await.unwrap();
    let in_handler = tower::service_fn(async |_| panic!("on purpose"));
    let in_stream = tower::service_fn(async |_| {
        let frames = futures_util::stream::repeat_with(
            || -> Result<http_body::Frame<bytes::Bytes>, Status> { panic!("on purpose") },
        );
        Ok(Response::new(Body::new(StreamBody::new(frames))))
    });
    methods.replace("/knight.v1.KnightSolver/MinMoves", GrpcService::new(in_handler));
    methods.replace("/knight.v1.KnightSolver/DistanceField", GrpcService::new(in_stream));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let server = Server::new(methods, solver, &Default::default(), &Address::Tcp(address), None)
        .await
        .unwrap();
    let url = format!("http://{address}");
    tokio::spawn(server.run(listener.into(), None, std::future::pending()));

    let mut client =
        KnightSolverClient::new(Channel::from_shared(url).unwrap().connect().await.unwrap());
    assert_eq!(
        client.min_moves(proto::MinMovesRequest::default()).await.unwrap_err().code(),
        Code::Internal
    );
    let mut replies =
        client.distance_field(proto::DistanceFieldRequest::default()).await.unwrap().into_inner();
    assert_eq!(replies.message().await.unwrap_err().code(), Code::Internal);
    assert_eq!(
        client.get_cache_stats(proto::GetCacheStatsRequest {}).await.unwrap().into_inner().hits,
        0
    );
}
