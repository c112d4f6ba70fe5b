//! The steps of a call: token, deadline, admission, the handler, and the start of its reply.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use tokio::time::Instant;
use tonic::{Code, Status, body::Body};
use tower::ServiceExt;
use tracing::Instrument;

use super::{
    interruption::interruption,
    methods::{Method, Methods, Role},
    request_body::{Admission, RequestBody, Tenure},
    response_body::ResponseBody,
};
use crate::{
    error::fault,
    resources::{CallMemory, Caller, Quota, Term},
    server::{
        auth::Tokens,
        memory::{Loans, charges},
        observe::{CallMetrics, CallReport},
        protocol::{self, Codec, Protocol, compression, connect, framing::HEADER},
        shutdown::Shutdown,
    },
};

/// What all calls share.
pub(crate) struct Calls {
    pub(crate) methods: Methods,
    pub(crate) tokens: Option<Tokens>,
    pub(crate) quota: Arc<Quota>,
    pub(crate) metrics: Arc<CallMetrics>,
    pub(crate) shutdown: Arc<Shutdown>,
    /// How long a client may take to send one message.
    pub(crate) stall_timeout: Duration,
}

/// A call whose reply has begun.
struct Begun {
    response: Response<Body>,
    interruption: BoxFuture<'static, Status>,
    memory: CallMemory,
}

impl Calls {
    pub(crate) async fn answer(
        &self,
        request: Request<Body>,
        protocol: Protocol,
    ) -> Response<Body> {
        let method = self.methods.get(request.uri().path());
        let name = method.map(|method| Arc::clone(&method.name));
        let mut report = CallReport::new(Arc::clone(&self.metrics), name, protocol, &request);
        let Some(method) = method else {
            return failure(
                protocol,
                Status::unimplemented("this server has no such method"),
                report,
            );
        };
        let begun =
            self.begin(method, protocol, request, &report).instrument(report.span().clone());
        let Begun { response, mut interruption, memory } = match begun.await {
            Ok(begun) => begun,
            Err(status) => return failure(protocol, status, report),
        };
        if let Protocol::ConnectUnary(_) = protocol {
            // The reply is whole, and this protocol has no way to take it back.
            interruption = std::future::pending().boxed();
            report.ended(Code::Ok);
        }
        response.map(|body| {
            Body::new(ResponseBody::new(
                body,
                protocol,
                &method.descriptor,
                interruption,
                memory,
                report,
            ))
        })
    }

    async fn begin(
        &self,
        method: &Method,
        protocol: Protocol,
        mut request: Request<Body>,
        report: &CallReport,
    ) -> Result<Begun, Status> {
        let tokens = self.tokens.as_ref().filter(|_| method.role == Role::Solver);
        let revoked = tokens.map(|tokens| tokens.authenticate(request.headers())).transpose()?;
        // A unary call soon ends by itself.
        let revoked =
            revoked.filter(|_| method.request.tenure != Tenure::Unary).map(FutureExt::boxed);
        let timeout = protocol::timeout(request.headers())?;
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let compression = compression::negotiate(protocol, request.headers_mut())?;
        // HTTP/2 has charged it already for what has arrived.
        let memory = request.extensions_mut().remove::<CallMemory>();
        let memory = memory.unwrap_or_else(|| CallMemory::new(Arc::clone(&self.quota)));
        self.admit(method, protocol, &memory)?;
        request
            .extensions_mut()
            .insert(Caller::new(deadline.map(Instant::into_std), memory.clone()));
        let admission = Admission {
            request_type: Arc::clone(&method.request),
            protocol,
            compression,
            quota: Arc::clone(&self.quota),
            memory: memory.clone(),
            shutdown: Arc::clone(&self.shutdown),
            stall_timeout: self.stall_timeout,
            received: report.received(),
        };
        let request = request.map(|body| RequestBody::wrap(body, admission));

        let mut interruption =
            interruption(Arc::clone(&self.shutdown), method.role, deadline, revoked).boxed();
        let responding = AssertUnwindSafe(self.respond(method, protocol, request, &memory));
        let response = tokio::select! {
            biased;
            status = &mut interruption => return Err(status),
            response = responding.catch_unwind() => response.map_err(|_| fault())??,
        };
        Ok(Begun { response, interruption, memory })
    }

    fn admit(
        &self,
        method: &Method,
        protocol: Protocol,
        memory: &CallMemory,
    ) -> Result<(), Status> {
        let has_lists = || charges::listed_messages(&method.descriptor.output()).count() > 0;
        memory.keep(match method.role {
            Role::Health => Some(self.quota.lend_to_health(charges::CALL)?),
            _ if method.request.tenure == Tenure::MayIdle
                && (protocol.codec() == Codec::Json || has_lists()) =>
            {
                memory.lend_now(charges::REPLY_STREAM, Term::Lasting)?
            }
            _ if method.descriptor.is_client_streaming() => {
                memory.lend_now(charges::REQUEST_STREAM, Term::Lasting)?
            }
            _ if method.descriptor.is_server_streaming() => {
                memory.lend_now(charges::REPLY_STREAM, Term::Lasting)?
            }
            _ => memory.lend_now(charges::CALL, Term::Brief)?,
        });
        Ok(())
    }

    async fn respond(
        &self,
        method: &Method,
        protocol: Protocol,
        request: Request<Body>,
        memory: &CallMemory,
    ) -> Result<Response<Body>, Status> {
        let Ok(response) = method.service.clone().oneshot(request).await;
        if let Some(status) = Status::from_header_map(response.headers()) {
            return Err(status);
        }
        let body = match protocol {
            Protocol::Grpc | Protocol::GrpcWeb => return Ok(response),
            Protocol::ConnectStream(_) => response.into_body(),
            Protocol::ConnectUnary(codec) => {
                let reply = Box::pin(self.bare_reply(method, codec, response.into_body(), memory));
                Body::new(Full::new(reply.await?))
            }
        };
        Ok(connect::response(protocol, body))
    }

    /// The one message of a unary reply, without its header.
    async fn bare_reply(
        &self,
        method: &Method,
        codec: Codec,
        body: Body,
        memory: &CallMemory,
    ) -> Result<Bytes, Status> {
        let collected = body.collect().await?;
        let status = collected.trailers().and_then(Status::from_header_map);
        if let Some(status) = status.filter(|status| status.code() != Code::Ok) {
            return Err(status);
        }
        let binary = collected.to_bytes().slice(HEADER..);
        let output = method.descriptor.output();
        match codec {
            Codec::Proto => Ok(binary),
            Codec::Json if binary.len() <= charges::QUICK_REPLY => {
                connect::to_json(&binary, output).map(Bytes::from)
            }
            Codec::Json => {
                let bytes = charges::writing_json(binary.len(), &output);
                let mut loans = Loans::lasting(memory, bytes).await?;
                let convert = move || connect::to_json(&binary, output);
                let json = loans.run_off_network_threads(convert).await??;
                memory.keep(loans.split_off(json.capacity()));
                Ok(json.into())
            }
        }
    }
}

/// The whole response to a call that failed before its first reply.
fn failure(protocol: Protocol, status: Status, mut report: CallReport) -> Response<Body> {
    report.ended(status.code());
    match protocol {
        Protocol::Grpc | Protocol::GrpcWeb => status.into_http(),
        Protocol::ConnectUnary(_) => connect::unary_failure(&status),
        Protocol::ConnectStream(_) => connect::stream_failure(protocol, &status),
    }
}
