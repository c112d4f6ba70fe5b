//! Sorts the HTTP requests on a port into calls, of each protocol, and plain routes.

use std::{convert::Infallible, sync::Arc};

use futures_util::FutureExt;
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, header};
use prost_reflect::MessageDescriptor;
use tonic::{Status, body::Body};
use tower::{Layer, ServiceExt, service_fn};

use super::{
    caching::cache_control,
    origins::Origins,
    plain::{PlainRoutes, text},
};
use crate::server::{
    protocol::{
        Codec, Protocol, connect,
        connect_get::{self, Refusal},
    },
    rpc::Calls,
};

pub(crate) struct Router {
    pub(crate) calls: Calls,
    pub(crate) routes: PlainRoutes,
    pub(crate) origins: Origins,
}

impl Router {
    pub(crate) async fn answer(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        if self.origins.is_rebound(&request) {
            let hint =
                "a browser must call this server localhost, unless --allow-origin lists its name\n";
            return text(StatusCode::FORBIDDEN, hint);
        }
        if request.method() == Method::POST && protocol(&request) == Some(Protocol::Grpc) {
            return self.calls.answer(request, Protocol::Grpc).await;
        }
        // Boxed, so that gRPC calls don't carry the other protocols' state.
        self.answer_with_cors(request).boxed().await
    }

    async fn answer_with_cors(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        let service =
            service_fn(|request| Arc::clone(&self).answer_other(request).map(Ok::<_, Infallible>));
        let Ok(response) = match &self.origins.cors {
            Some(cors) => cors.layer(service).oneshot(request).await,
            None => service.oneshot(request).await,
        };
        response
    }

    async fn answer_other(self: Arc<Self>, request: Request<Body>) -> Response<Body> {
        let protocol = protocol(&request);
        if protocol == Some(Protocol::GrpcWeb) {
            return self.answer_grpc_web(request).await;
        }
        let path = request.uri().path();
        let Some(method) = self.calls.methods.get(path) else {
            let is_read = [Method::GET, Method::HEAD].contains(request.method());
            let found = is_read
                .then(|| self.routes.get(path, request.headers(), &self.calls.quota))
                .flatten();
            return found.unwrap_or_else(|| self.routes.not_found());
        };
        if request.method() == Method::GET && request.uri().query().is_some() && method.takes_get()
        {
            return self.answer_get(request, &method.descriptor.input()).await;
        }
        if request.method() != Method::POST {
            let (allowed, or_get) = match method.takes_get() {
                true => ("GET, POST", ", or with GET and ?encoding=json&message=JSON"),
                false => ("POST", ""),
            };
            let hint = format!("call this method with POST{or_get}\n");
            let mut response = text(StatusCode::METHOD_NOT_ALLOWED, hint);
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static(allowed));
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

    async fn answer_grpc_web(&self, mut request: Request<Body>) -> Response<Body> {
        // tonic-web knows its types only in lower case, and without parameters.
        for name in [header::CONTENT_TYPE, header::ACCEPT] {
            let bare = media_type(&request, &name).map(str::to_ascii_lowercase);
            if let Some(bare) = bare.and_then(|bare| HeaderValue::try_from(bare).ok()) {
                request.headers_mut().insert(name, bare);
            }
        }
        let grpc = service_fn(|request| {
            self.calls.answer(request, Protocol::GrpcWeb).map(Ok::<_, Infallible>)
        });
        let Ok(response) = tonic_web::GrpcWebLayer::new().layer(grpc).oneshot(request).await;
        response
    }

    async fn answer_get(
        &self,
        request: Request<Body>,
        message: &MessageDescriptor,
    ) -> Response<Body> {
        let mut response = if self.origins.is_from_stranger(request.headers()) {
            text(StatusCode::FORBIDDEN, "this page's origin may not call (--allow-origin)\n")
        } else {
            self.answer_as_post(request).await
        };
        let policy = cache_control(message, response.status(), self.calls.tokens.is_some());
        response.headers_mut().insert(header::CACHE_CONTROL, policy);
        response
    }

    async fn answer_as_post(&self, get: Request<Body>) -> Response<Body> {
        match connect_get::as_post(get) {
            Ok((request, codec)) => self.calls.answer(request, Protocol::ConnectUnary(codec)).await,
            Err(Refusal::Encoding) => {
                text(StatusCode::UNSUPPORTED_MEDIA_TYPE, "add encoding=json or encoding=proto\n")
            }
            Err(Refusal::Invalid(fault)) => {
                connect::unary_failure(&Status::invalid_argument(fault))
            }
        }
    }
}

fn protocol(request: &Request<Body>) -> Option<Protocol> {
    Protocol::named(media_type(request, &header::CONTENT_TYPE)?)
}

/// A header's value without its parameters.
fn media_type<'a>(request: &'a Request<Body>, name: &HeaderName) -> Option<&'a str> {
    Some(request.headers().get(name)?.to_str().ok()?.split(';').next()?.trim())
}
