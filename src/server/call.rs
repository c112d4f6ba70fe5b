//! One call, from its headers to its status: admission, deadline and containment of panics.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use http::{HeaderMap, Request, Response};
use hyper::body::Incoming;
use tokio::time::{Instant, sleep, sleep_until};
use tonic::{Code, Status, body::Body};
use tower::ServiceExt;
use tracing::{Instrument, Span};

use super::{
    Server,
    intake::{Compression, Intake},
    outflow::Outflow,
    routes::{Role, Route},
};
use crate::{limits::KIB, service::CallMemory, solver::fault};

/// What a call's own state, codec buffers and small messages are charged.
const CALL_BYTES: usize = 32 * KIB;
/// The same for a stream, with its flow-control window or its message under construction.
const STREAM_BYTES: usize = 1024 * KIB;

/// How long a health watch stays open at shutdown, so that it can deliver NOT_SERVING.
const WATCH_NOTICE: Duration = Duration::from_millis(100);

pub(super) async fn answer(server: Arc<Server>, request: Request<Incoming>) -> Response<Body> {
    let route = server.routes.get(request.uri().path()).cloned();
    let mut record = Record::new(request.uri().path());
    let span = record.span().clone();
    match begin(server, route, request.map(Body::new)).instrument(span).await {
        Ok((response, _, _)) if response.headers().contains_key(Status::GRPC_STATUS) => {
            record.ended(response.headers());
            response
        }
        Ok((response, interruption, memory)) => {
            response.map(|body| Body::new(Outflow::new(body, interruption, memory, record)))
        }
        Err(status) => {
            let response = status.into_http();
            record.ended(response.headers());
            response
        }
    }
}

type Begun = (Response<Body>, futures_util::future::BoxFuture<'static, Status>, CallMemory);

async fn begin(
    server: Arc<Server>,
    route: Option<Arc<Route>>,
    mut request: Request<Body>,
) -> Result<Begun, Status> {
    let route = route.ok_or_else(|| Status::unimplemented("this server has no such method"))?;
    let deadline =
        timeout(request.headers())?.and_then(|timeout| Instant::now().checked_add(timeout));
    let is_stream = route.method.is_client_streaming()
        || route.method.is_server_streaming() && route.role == Role::Solver;
    let entry = server.lender.lend_now(if is_stream { STREAM_BYTES } else { CALL_BYTES })?;
    let memory = CallMemory::new(Arc::clone(&server.lender), entry);
    let mut interruption = interruption(Arc::clone(&server), route.role, deadline).boxed();

    let encoding = request.headers().get("grpc-encoding");
    let compression = encoding.and_then(|name| Compression::named(name.as_bytes()));
    // Most clients list every encoding that they know, so only one that compresses is asking.
    if let Some(encoding) = encoding.filter(|_| compression.is_some()).cloned() {
        request.headers_mut().insert("grpc-accept-encoding", encoding);
    } else {
        request.headers_mut().remove("grpc-accept-encoding");
    }
    request.extensions_mut().insert(memory.clone());
    let service = route.service.clone();
    let request = request
        .map(|body| Intake::new(server, route, memory.clone(), compression, body).into_body());
    let response = tokio::select! {
        biased;
        status = &mut interruption => return Err(status),
        response = AssertUnwindSafe(service.oneshot(request)).catch_unwind() => response.map_err(|_| fault())?,
    };
    let Ok(response) = response;
    Ok((response, interruption, memory))
}

/// Completes with the status that ends a call early: at its deadline, or at shutdown.
async fn interruption(server: Arc<Server>, role: Role, deadline: Option<Instant>) -> Status {
    let expired = async {
        match deadline {
            Some(deadline) => sleep_until(deadline).await,
            None => std::future::pending().await,
        }
    };
    let shut_down = async {
        match role {
            Role::Solver => server.closing.cancelled().await,
            // These streams never end by themselves, so they get no time to.
            Role::Health | Role::Reflection => {
                server.draining.cancelled().then(|()| sleep(WATCH_NOTICE)).await
            }
        }
    };
    tokio::select! {
        biased;
        () = expired => Status::deadline_exceeded("the call's deadline passed"),
        () = shut_down => Status::unavailable("the server is shutting down; try again"),
    }
}

/// Reads `grpc-timeout`: up to eight digits and a unit.
fn timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
    let Some(header) = headers.get("grpc-timeout") else { return Ok(None) };
    let parse = || {
        let (unit, digits) =
            header.as_bytes().split_last().filter(|(_, digits)| digits.len() <= 8)?;
        let count: u64 = str::from_utf8(digits).ok()?.parse().ok()?;
        Some(match unit {
            b'H' => Duration::from_secs(count * 3600),
            b'M' => Duration::from_secs(count * 60),
            b'S' => Duration::from_secs(count),
            b'm' => Duration::from_millis(count),
            b'u' => Duration::from_micros(count),
            b'n' => Duration::from_nanos(count),
            _ => return None,
        })
    };
    parse()
        .map(Some)
        .ok_or_else(|| Status::invalid_argument("the grpc-timeout header is malformed"))
}

/// A call's span, which logs how the call ended.
pub(super) struct Record {
    span: Span,
    code: Code,
    sent: usize,
}

impl Record {
    fn new(path: &str) -> Self {
        Self { span: tracing::debug_span!("call", path), code: Code::Cancelled, sent: 0 }
    }

    pub(super) fn span(&self) -> &Span {
        &self.span
    }

    pub(super) fn sent(&mut self, bytes: usize) {
        self.sent += bytes;
    }

    pub(super) fn ended(&mut self, trailers: &HeaderMap) {
        self.code = trailers
            .get(Status::GRPC_STATUS)
            .map_or(Code::Unknown, |code| Code::from_bytes(code.as_bytes()));
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        tracing::debug!(parent: &self.span, code = ?self.code, sent = self.sent, "call ended");
    }
}
