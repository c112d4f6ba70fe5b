//! One call, from its headers to its status: token, admission, deadline and containment of panics.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::{HeaderMap, Request, Response, header::CONTENT_ENCODING};
use http_body_util::{BodyExt, Full};
use tokio::time::{Instant, sleep, sleep_until};
use tonic::{Code, Status, body::Body};
use tower::ServiceExt;
use tracing::Instrument;

use super::{
    Server,
    compression::{self, Compression},
    connect::{self, Form},
    intake::{Encoding, HEADER, Intake, QUICK, aside},
    outflow::Outflow,
    record::Record,
    routes::{Role, Route},
};
use crate::{
    limits::{KIB, MIB},
    service::CallMemory,
    solver::fault,
};

/// What a call's own state, codec buffers and small messages are charged.
const CALL_BYTES: usize = 32 * KIB;
/// The same for a stream of requests while it is idle.
const IDLE_STREAM_BYTES: usize = 128 * KIB;
/// The same for a stream of large replies, with the one being made and those being sent.
const REPLY_STREAM_BYTES: usize = MIB;

/// How long a health watch stays open at shutdown, so that it can deliver NOT_SERVING.
const WATCH_NOTICE: Duration = Duration::from_millis(100);

/// Answers a gRPC call or, with a `connect` form, a call in that protocol.
pub(super) async fn answer(
    server: Arc<Server>,
    request: Request<Body>,
    connect: Option<Form>,
) -> Response<Body> {
    let route = server.routes.get(request.uri().path()).cloned();
    let name = route.as_ref().map_or_else(|| "other".into(), |route| Arc::clone(&route.name));
    let mut record = Record::new(Arc::clone(&server), name, request.headers());
    let begun = match route {
        Some(route) => {
            Call { server, route, connect }
                .begin(request, &record)
                .instrument(record.span().clone())
                .await
        }
        None => Err(Status::unimplemented("this server has no such method")),
    };
    match (begun, connect) {
        (Ok(Begun { response, interruption, replies, memory }), _) => {
            if connect.is_some_and(|form| !form.is_stream) {
                record.ended(Code::Ok);
            }
            response
                .map(|body| Body::new(Outflow::new(body, interruption, replies, memory, record)))
        }
        (Err(status), connect) => {
            record.ended(status.code());
            connect.map(|form| form.failure(&status)).unwrap_or_else(|| status.into_http())
        }
    }
}

struct Call {
    server: Arc<Server>,
    route: Arc<Route>,
    connect: Option<Form>,
}

/// A call whose reply has begun.
struct Begun {
    response: Response<Body>,
    interruption: BoxFuture<'static, Status>,
    replies: Option<connect::Replies>,
    memory: CallMemory,
}

impl Call {
    async fn begin(self, mut request: Request<Body>, record: &Record) -> Result<Begun, Status> {
        let Self { server, route, connect } = &self;
        if route.role == Role::Solver {
            server.credentials.authenticate(request.headers())?;
        }
        let deadline =
            timeout(request.headers())?.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut interruption = interruption(Arc::clone(server), route.role, deadline).boxed();
        let (encoding, memory) = (self.negotiate(request.headers_mut())?, self.admit()?);
        request.extensions_mut().insert(memory.clone());
        let request = request.map(|body| {
            Intake::wrap(
                body,
                Arc::clone(server),
                Arc::clone(route),
                memory.clone(),
                encoding,
                record.received(),
            )
        });

        let respond = async {
            let Ok(response) = route.service.clone().oneshot(request).await;
            if let Some(status) = Status::from_header_map(response.headers()) {
                return Err(status);
            }
            Ok(match connect {
                None => response,
                Some(form) if form.is_stream => form.response(response.into_body()),
                Some(form) => form.response(Body::new(Full::new(
                    Box::pin(self.bare_reply(response.into_body(), *form, &memory)).await?,
                ))),
            })
        };
        let response = tokio::select! {
            biased;
            status = &mut interruption => return Err(status),
            response = AssertUnwindSafe(respond).catch_unwind() => response.map_err(|_| fault())??,
        };
        if connect.is_some_and(|form| !form.is_stream) {
            // The reply is whole, and this form has no way to take it back.
            interruption = std::future::pending().boxed();
        }
        let replies = connect
            .filter(|form| form.is_stream)
            .map(|form| connect::Replies { json: form.is_json.then(|| route.method.output()) });
        Ok(Begun { response, interruption, replies, memory })
    }

    fn admit(&self) -> Result<CallMemory, Status> {
        let (lender, method) = (&self.server.lender, &self.route.method);
        let entry = match self.route.role {
            Role::Health => lender.lend_to_health(CALL_BYTES),
            _ if method.is_client_streaming() => lender.lend_now(IDLE_STREAM_BYTES),
            _ if method.is_server_streaming() => lender.lend_now(REPLY_STREAM_BYTES),
            _ => lender.lend_now(CALL_BYTES),
        };
        Ok(CallMemory::new(Arc::clone(lender), entry?))
    }

    /// Reads how the request is encoded, and leaves tonic only the headers that it is to act on.
    fn negotiate(&self, headers: &mut HeaderMap) -> Result<Encoding, Status> {
        let grpc_encoding = headers.remove("grpc-encoding");
        let Some(Form { is_stream, is_json }) = self.connect else {
            let compression = Compression::named(grpc_encoding.as_ref())?;
            compression::choose_for_reply(headers, compression);
            return Ok(Encoding { compression, is_json: false, is_bare: false });
        };
        headers.remove("grpc-accept-encoding");
        let name = if is_stream {
            headers.get("connect-content-encoding")
        } else {
            headers.get(CONTENT_ENCODING)
        };
        Ok(Encoding { compression: Compression::named(name)?, is_json, is_bare: !is_stream })
    }

    /// The one message of a unary reply, without its header.
    async fn bare_reply(
        &self,
        body: Body,
        form: Form,
        memory: &CallMemory,
    ) -> Result<Bytes, Status> {
        let collected = body.collect().await?;
        if let Some(status) = collected
            .trailers()
            .and_then(Status::from_header_map)
            .filter(|status| status.code() != Code::Ok)
        {
            return Err(status);
        }
        let (binary, output) = (collected.to_bytes().slice(HEADER..), self.route.method.output());
        if !form.is_json || binary.len() <= QUICK / 16 {
            return if form.is_json {
                connect::to_json(&binary, output).map(Bytes::from)
            } else {
                Ok(binary)
            };
        }
        let mut loans = vec![self.server.lender.lend((128 * binary.len()).min(160 * MIB)).await?];
        let json = aside(&mut loans, move || connect::to_json(&binary, output)).await??;
        for mut loan in loans {
            loan.shrink_to(json.capacity());
            memory.keep(loan);
        }
        Ok(json.into())
    }
}

/// Completes with the status that ends a call early: at its deadline, or at shutdown.
async fn interruption(server: Arc<Server>, role: Role, deadline: Option<Instant>) -> Status {
    let expired = async {
        match deadline {
            // The timer would round this up to its next tick.
            Some(deadline) if deadline <= Instant::now() => {}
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

/// Reads `grpc-timeout`, a number and a unit, or `connect-timeout-ms`.
fn timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
    let (name, parts) = match (headers.get("grpc-timeout"), headers.get("connect-timeout-ms")) {
        (Some(header), _) => ("grpc-timeout", header.as_bytes().split_last()),
        (None, Some(header)) => ("connect-timeout-ms", Some((&b'm', header.as_bytes()))),
        (None, None) => return Ok(None),
    };
    let parse = || {
        let (unit, digits) = parts.filter(|(_, digits)| digits.len() <= 10)?;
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
        .ok_or_else(|| Status::invalid_argument(format!("the {name} header is malformed")))
}
