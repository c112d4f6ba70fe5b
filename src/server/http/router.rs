//! Sorts the HTTP requests on the one port into calls, of each protocol, and plain routes.

use std::{convert::Infallible, sync::Arc};

use futures_util::FutureExt;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use tonic::body::Body;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::CorsLayer;

use super::plain::{PlainRoutes, text};
use crate::server::{
    protocol::{Codec, Protocol},
    rpc::Calls,
};

pub(crate) struct Router {
    pub(crate) calls: Calls,
    pub(crate) routes: PlainRoutes,
    pub(crate) cors: Option<CorsLayer>,
}

impl Router {
    pub(crate) async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response<Body> {
        let request = request.map(Body::new);
        if request.method() == Method::POST && protocol(&request) == Some(Protocol::Grpc) {
            return self.calls.answer(request, Protocol::Grpc).await;
        }
        // Boxed, so that gRPC calls don't carry the other protocols' state.
        self.answer_with_cors(request).boxed().await
    }

    async fn answer_with_cors(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        let service =
            service_fn(|request| Arc::clone(&self).answer_other(request).map(Ok::<_, Infallible>));
        let Ok(response) = match &self.cors {
            Some(cors) => cors.layer(service).oneshot(request).await,
            None => service.oneshot(request).await,
        };
        response
    }

    async fn answer_other(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        let protocol = protocol(&request);
        if protocol == Some(Protocol::GrpcWeb) {
            let grpc = service_fn(|request| {
                self.calls.answer(request, Protocol::GrpcWeb).map(Ok::<_, Infallible>)
            });
            let Ok(response) = tonic_web::GrpcWebLayer::new().layer(grpc).oneshot(request).await;
            return response;
        }
        let path = request.uri().path();
        let Some(method) = self.calls.methods.get(path) else {
            let is_read = [Method::GET, Method::HEAD].contains(request.method());
            return is_read.then(|| self.routes.get(path)).flatten().unwrap_or_else(not_found);
        };
        if request.method() != Method::POST {
            let mut response = text(StatusCode::METHOD_NOT_ALLOWED, "call this method with POST\n");
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
            return response;
        }
        match protocol {
            Some(protocol) if protocol == method.connect_protocol(protocol.codec()) => {
                self.calls.answer(request, protocol).await
            }
            _ => {
                let wanted = method.connect_protocol(Codec::Json).content_type();
                let hint = format!(
                    "for JSON, call this method with the header `content-type: {wanted}`\n"
                );
                text(StatusCode::UNSUPPORTED_MEDIA_TYPE, hint)
            }
        }
    }
}

fn protocol(request: &Request<Body>) -> Option<Protocol> {
    let header = request.headers().get(header::CONTENT_TYPE)?.to_str().ok()?;
    Protocol::named(header.split(';').next()?.trim())
}

fn not_found() -> Response<Body> {
    text(
        StatusCode::NOT_FOUND,
        "nothing is here; methods are like /knight.v1.KnightSolver/MinMoves\n",
    )
}
