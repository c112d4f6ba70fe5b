//! Servers on free loopback ports, and short ways to ask them.

use std::{net::SocketAddr, sync::LazyLock, time::Duration};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use knight_solver::{
    ServerOptions, Solver, SolverOptions,
    proto::{self, knight_solver_client::KnightSolverClient},
};
use tokio::{
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    sync::oneshot,
    task::JoinHandle,
};
use tokio_stream::StreamExt;
use tonic::{Code, Status, transport::Channel};
use tonic_types::StatusExt;

use crate::oracle::{Puzzle, wire};

pub(crate) type Client = KnightSolverClient<Channel>;

pub(crate) const MIB: usize = 1 << 20;
pub(crate) const WORK_MEMORY: &str = "knight_work_memory_bytes";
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

    /// With long time limits, since other tests take the cores from its low-priority threads.
    pub(crate) async fn patient(configure: impl FnOnce(&mut SolverOptions)) -> Self {
        Self::with(|solver, _| {
            solver.max_query_time = Duration::from_secs(600);
            solver.queue_timeout = Duration::from_secs(600);
            configure(solver);
        })
        .await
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

    pub(crate) async fn routes(
        &self,
        request: proto::FindRoutesRequest,
    ) -> Result<Vec<proto::Route>, Status> {
        Ok(self.client().find_routes(request).await?.into_inner().routes)
    }

    /// The messages of the stream, joined.
    pub(crate) async fn reach(
        &self,
        request: proto::ReachRequest,
    ) -> Result<proto::ReachResponse, Status> {
        let mut parts = self.client().reach(request).await?.into_inner();
        let mut whole = proto::ReachResponse::default();
        while let Some(part) = parts.message().await? {
            whole.squares.extend(part.squares);
            whole.costs.extend(part.costs);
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
    let starts = starts.to_vec();
    let targets = targets.to_vec();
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
        ..Default::default()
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
        ..Default::default()
    }
}

pub(crate) fn routes(puzzle: &Puzzle, starts: &[i64], targets: &[i64]) -> proto::FindRoutesRequest {
    proto::FindRoutesRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        starts: starts.to_vec(),
        targets: targets.to_vec(),
        dimensions: puzzle.sides.len() as u32,
        ..Default::default()
    }
}

pub(crate) fn reach(puzzle: &Puzzle, starts: &[i64], max_cost: Option<u64>) -> proto::ReachRequest {
    proto::ReachRequest {
        board: puzzle.board(),
        piece: puzzle.piece(),
        starts: starts.to_vec(),
        max_cost,
        dimensions: puzzle.sides.len() as u32,
        ..Default::default()
    }
}

pub(crate) fn all_paths(puzzle: &Puzzle, start: &[i64], target: &[i64]) -> proto::ListPathsRequest {
    let proto::ShortestPathRequest { board, piece, start, target, .. } =
        path(puzzle, start, target, false);
    proto::ListPathsRequest { board, piece, start, target, limit: None }
}

pub(crate) fn sha256(bytes: &[u8]) -> Vec<u8> {
    ring::digest::digest(&ring::digest::SHA256, bytes).as_ref().to_vec()
}

/// The board with its mask and costs, and their hashes.
pub(crate) fn hashed(board: proto::Board) -> proto::Board {
    let hash = |bytes: &[u8]| if bytes.is_empty() { Vec::new() } else { sha256(bytes) };
    proto::Board {
        blocked_mask_sha256: hash(&board.blocked_mask),
        costs_sha256: hash(&board.costs),
        ..board
    }
}

/// The same with the hashes alone.
pub(crate) fn by_hash(board: proto::Board) -> proto::Board {
    proto::Board { blocked_mask: Vec::new(), costs: Vec::new(), ..hashed(board) }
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

/// One HTTP/1.1 request. `target` is as in `GET /metrics`.
pub(crate) async fn http(
    address: SocketAddr,
    target: &str,
    headers: &[(&str, &str)],
    body: impl Into<Bytes>,
) -> http::Response<Bytes> {
    let socket = hyper_util::rt::TokioIo::new(TcpStream::connect(address).await.unwrap());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let (method, path) = target.split_once(' ').unwrap();
    let mut request = http::Request::builder().method(method).uri(path);
    if headers.iter().all(|(name, _)| *name != "host") {
        request = request.header("host", "localhost");
    }
    let request =
        headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
    let (parts, body) = soon(sender.send_request(request.body(Full::new(body.into())).unwrap()))
        .await
        .unwrap()
        .into_parts();
    http::Response::from_parts(parts, soon(body.collect()).await.unwrap().to_bytes())
}

/// The value of one series, as in `knight_queue_running`.
pub(crate) async fn metric(address: SocketAddr, series: &str) -> f64 {
    let page = http(address, "GET /metrics", &[], "").await.into_body();
    let mut lines = str::from_utf8(&page).unwrap().lines();
    lines
        .find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
        .unwrap_or(f64::NAN)
}

pub(crate) async fn until_metric(address: SocketAddr, series: &str, value: f64) {
    until(async || metric(address, series).await == value).await;
}

/// A message after its flag byte and length.
pub(crate) fn enveloped(flags: u8, message: &[u8]) -> Vec<u8> {
    [&[flags][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

/// A gRPC client with no deadlines, retries or limits of its own.
pub(crate) struct Bare(pub(crate) h2::client::SendRequest<Bytes>);

impl Bare {
    /// The task ends with the connection.
    pub(crate) async fn connect(address: SocketAddr) -> (Self, JoinHandle<Result<(), h2::Error>>) {
        Self::with_window(address, 65_535).await
    }

    /// `window` is how much of each reply it takes before that is read.
    pub(crate) async fn with_window(
        address: SocketAddr,
        window: u32,
    ) -> (Self, JoinHandle<Result<(), h2::Error>>) {
        let handshake = h2::client::Builder::new()
            .initial_window_size(window)
            .initial_connection_window_size(1 << 30)
            .handshake(TcpStream::connect(address).await.unwrap());
        let (sender, connection) = handshake.await.unwrap();
        (Self(sender), tokio::spawn(connection))
    }

    /// Sends `body`, and leaves the request open unless `ends`.
    pub(crate) async fn send(
        &self,
        method: &str,
        headers: &[(&str, &str)],
        body: Vec<u8>,
        ends: bool,
    ) -> Result<BareCall, h2::Error> {
        let request =
            http::Request::post(format!("http://localhost/knight.v1.KnightSolver/{method}"))
                .header("content-type", "application/grpc");
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let (response, mut stream) =
            self.0.clone().ready().await?.send_request(request.body(()).unwrap(), false)?;
        stream.send_data(body.into(), ends)?;
        Ok(BareCall { response, stream })
    }

    pub(crate) async fn call(
        &self,
        method: &str,
        headers: &[(&str, &str)],
        message: &impl prost::Message,
    ) -> BareCall {
        self.send(method, headers, enveloped(0, &message.encode_to_vec()), true).await.unwrap()
    }
}

pub(crate) struct BareCall {
    response: h2::client::ResponseFuture,
    pub(crate) stream: h2::SendStream<Bytes>,
}

impl BareCall {
    /// Reads the reply to its end.
    pub(crate) async fn read(&mut self) -> Result<(Vec<u8>, Status), h2::Error> {
        soon(async {
            let (head, mut body) = (&mut self.response).await?.into_parts();
            let mut bytes = Vec::new();
            while let Some(data) = body.data().await.transpose()? {
                body.flow_control().release_capacity(data.len())?;
                bytes.extend(data);
            }
            let ending = body.trailers().await?.unwrap_or(head.headers);
            Ok((bytes, Status::from_header_map(&ending).unwrap()))
        })
        .await
    }

    pub(crate) async fn status(mut self) -> Result<Status, h2::Error> {
        Ok(self.read().await?.1)
    }

    pub(crate) async fn assert_ends(self, code: Code, words: &str) {
        assert_fails::<()>(Err(self.status().await.unwrap()), code, words);
    }
}
