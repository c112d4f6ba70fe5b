//! Servers on free loopback ports, and short ways to ask them.

use std::{net::SocketAddr, sync::LazyLock, time::Duration};

use knight_solver::{
    ServerOptions, Solver, SolverOptions,
    proto::{self, knight_solver_client::KnightSolverClient},
};
use tokio::{net::TcpListener, runtime::Runtime, sync::oneshot};
use tokio_stream::StreamExt;
use tonic::{Code, Status, transport::Channel};
use tonic_types::StatusExt;

use crate::oracle::{Puzzle, wire};

pub(crate) type Client = KnightSolverClient<Channel>;

pub(crate) const MIB: usize = 1 << 20;
pub(crate) const FAR: i64 = 1_000_000_000_000_000_000;

/// For property tests, which are not async.
pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A server in this process, which shuts down when this is dropped.
pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    pub(crate) channel: Channel,
    _shutdown: oneshot::Sender<()>,
}

impl Server {
    pub(crate) async fn start() -> Self {
        Self::with(|_, _| {}).await
    }

    pub(crate) async fn with_cache(bytes: usize) -> Self {
        Self::with(|solver, _| solver.cache_bytes = bytes).await
    }

    pub(crate) async fn with(
        configure: impl FnOnce(&mut SolverOptions, &mut ServerOptions),
    ) -> Self {
        let (mut solver, mut options) = Default::default();
        configure(&mut solver, &mut options);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (_shutdown, dropped) = oneshot::channel();
        tokio::spawn(knight_solver::serve(listener, Solver::new(solver), options, async {
            _ = dropped.await
        }));
        Self { address, channel: channel(address), _shutdown }
    }

    pub(crate) fn client(&self) -> Client {
        Client::new(self.channel.clone())
    }

    pub(crate) async fn moves(
        &self,
        puzzle: &Puzzle,
        start: &[i64],
        target: &[i64],
    ) -> proto::MinMovesResponse {
        self.client().min_moves(query(puzzle, start, target)).await.unwrap().into_inner()
    }

    pub(crate) async fn batch(
        &self,
        request: proto::BatchMinMovesRequest,
    ) -> Result<Vec<i64>, Status> {
        Ok(self.client().batch_min_moves(request).await?.into_inner().moves)
    }

    /// The messages of the stream, joined.
    pub(crate) async fn field(
        &self,
        request: proto::DistanceFieldRequest,
    ) -> Result<proto::DistanceFieldResponse, Status> {
        let mut parts = self.client().distance_field(request).await?.into_inner();
        let mut whole = proto::DistanceFieldResponse::default();
        while let Some(part) = parts.message().await? {
            whole.moves.extend(part.moves);
            whole.squares_at_distance.extend(part.squares_at_distance);
        }
        Ok(whole)
    }

    pub(crate) async fn stream(
        &self,
        queries: Vec<proto::MinMovesRequest>,
    ) -> Vec<Result<proto::MinMovesResponse, proto::QueryError>> {
        let requests = (1..)
            .zip(queries)
            .map(|(id, query)| proto::StreamMinMovesRequest { id, query: Some(query) });
        let replies = self
            .client()
            .stream_min_moves(tokio_stream::iter(requests))
            .await
            .unwrap()
            .into_inner();
        let replies: Vec<_> = replies.map(Result::unwrap).collect().await;
        assert!((1..).zip(&replies).all(|(id, reply)| reply.id == id));
        let result = |reply: proto::StreamMinMovesResponse| match reply.result.unwrap() {
            proto::stream_min_moves_response::Result::Answer(answer) => Ok(answer),
            proto::stream_min_moves_response::Result::Error(error) => Err(error),
        };
        replies.into_iter().map(result).collect()
    }

    pub(crate) async fn stats(&self) -> proto::GetCacheStatsResponse {
        self.client().get_cache_stats(proto::GetCacheStatsRequest {}).await.unwrap().into_inner()
    }
}

pub(crate) fn channel(address: SocketAddr) -> Channel {
    Channel::from_shared(format!("http://{address}")).unwrap().connect_lazy()
}

pub(crate) fn query(puzzle: &Puzzle, start: &[i64], target: &[i64]) -> proto::MinMovesRequest {
    proto::MinMovesRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        ..bare_query(start, target)
    }
}

pub(crate) fn bare_query(start: &[i64], target: &[i64]) -> proto::MinMovesRequest {
    proto::MinMovesRequest { start: wire(start), target: wire(target), ..Default::default() }
}

/// Computes until it is stopped, in little memory.
pub(crate) fn endless_query() -> proto::MinMovesRequest {
    let method = proto::DistanceMethod::IterativeDeepening.into();
    proto::MinMovesRequest { method, ..query(&Puzzle::knight(&[4, FAR]), &[1, 1], &[1, FAR]) }
}

pub(crate) fn batch(
    puzzle: &Puzzle,
    starts: &[i64],
    targets: &[i64],
) -> proto::BatchMinMovesRequest {
    let (starts, targets) = (starts.to_vec(), targets.to_vec());
    proto::BatchMinMovesRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        starts,
        targets,
        ..Default::default()
    }
}

pub(crate) fn field(puzzle: &Puzzle, start: &[i64]) -> proto::DistanceFieldRequest {
    proto::DistanceFieldRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        start: wire(start),
        summary_only: false,
    }
}

pub(crate) fn path(
    puzzle: &Puzzle,
    start: &[i64],
    target: &[i64],
    count_paths: bool,
) -> proto::ShortestPathRequest {
    proto::ShortestPathRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        start: wire(start),
        target: wire(target),
        count_paths,
    }
}

#[track_caller]
pub(crate) fn assert_fails<T>(result: Result<T, Status>, code: Code, words: &str) -> Status {
    let Err(status) = result else { panic!("expected {code:?} with {words:?}") };
    assert!(
        status.code() == code && status.message().contains(words),
        "expected {code:?} with {words:?}: {status}"
    );
    status
}

#[track_caller]
pub(crate) fn assert_invalid<T>(result: Result<T, Status>, field: &str, words: &str) {
    let status = assert_fails(result, Code::InvalidArgument, words);
    assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
}

/// Fails a test that would hang. The time is far more than any of them needs.
pub(crate) async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(25), future).await.expect("it hangs")
}

pub(crate) async fn until(mut holds: impl AsyncFnMut() -> bool) {
    soon(async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}
