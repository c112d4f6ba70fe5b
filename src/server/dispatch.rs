//! Sorts the HTTP requests on the one port: gRPC, gRPC-Web, Connect, the page and the metrics.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::FutureExt;
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, Uri, header};
use hyper::body::Incoming;
use tonic::body::Body;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::{AllowHeaders, CorsLayer};

use super::{Server, call, connect::Form, metrics};

const TEXT: &str = "text/plain; charset=utf-8";
const PAGE: [(&str, &str, &str); 3] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/page.js", "text/javascript; charset=utf-8", include_str!("page/page.js")),
];
const CONTENT_POLICY: &str = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) fn cors(origins: &[String]) -> Result<Option<CorsLayer>, String> {
    let parse = |origin: &String| {
        let uri =
            origin.parse::<Uri>().ok().filter(|uri| uri.path() == "/" && uri.query().is_none());
        let header = uri.and_then(|uri| {
            format!("{}://{}", uri.scheme()?, uri.authority()?)
                .to_lowercase()
                .parse::<HeaderValue>()
                .ok()
        });
        header.ok_or_else(|| format!("{origin:?} is not an origin, such as https://example.com"))
    };
    let layer = CorsLayer::new()
        .allow_origin(origins.iter().map(parse).collect::<Result<Vec<_>, _>>()?)
        .allow_methods([Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(
            ["grpc-status", "grpc-message", "grpc-status-details-bin"].map(HeaderName::from_static),
        )
        .max_age(Duration::from_secs(3600));
    Ok((!origins.is_empty()).then_some(layer))
}

pub(super) async fn answer(server: Arc<Server>, request: Request<Incoming>) -> Response<Body> {
    let request = request.map(Body::new);
    if request.method() == Method::POST
        && matches!(content_type(&request), "application/grpc" | "application/grpc+proto")
    {
        return call::answer(server, request, None).await;
    }
    // Boxed, so that gRPC calls don't carry the other protocols' state.
    async move {
        let service = service_fn(|request| {
            other_protocols(Arc::clone(&server), request).map(Ok::<_, Infallible>)
        });
        let Ok(response) = match &server.cors {
            Some(cors) => cors.layer(service).oneshot(request).await,
            None => service.oneshot(request).await,
        };
        response
    }
    .boxed()
    .await
}

fn content_type(request: &Request<Body>) -> &str {
    let header =
        request.headers().get(header::CONTENT_TYPE).and_then(|header| header.to_str().ok());
    header.and_then(|header| header.split(';').next()).unwrap_or_default().trim()
}

async fn other_protocols(server: Arc<Server>, request: Request<Body>) -> Response<Body> {
    let (content_type, method) = (content_type(&request), request.method());
    let is_web = content_type
        .strip_prefix("application/grpc-web")
        .is_some_and(|rest| ["", "+proto", "-text", "-text+proto"].contains(&rest));
    if is_web {
        let grpc = service_fn(|request| {
            call::answer(Arc::clone(&server), request, None).map(Ok::<_, Infallible>)
        });
        let Ok(response) = tonic_web::GrpcWebLayer::new().layer(grpc).oneshot(request).await;
        return response;
    }
    let Some(route) = server.routes.get(request.uri().path()) else {
        return match [Method::GET, Method::HEAD]
            .contains(method)
            .then(|| resource(&server, request.uri().path()))
        {
            Some(Some(response)) => response,
            _ => plain(
                StatusCode::NOT_FOUND,
                TEXT,
                "nothing is here; methods are like /knight.v1.KnightSolver/MinMoves\n",
            ),
        };
    };
    let is_stream = route.method.is_client_streaming() || route.method.is_server_streaming();
    if method != Method::POST {
        let mut response =
            plain(StatusCode::METHOD_NOT_ALLOWED, TEXT, "call this method with POST\n");
        response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
        return response;
    }
    match Form::named(content_type).filter(|form| form.is_stream == is_stream) {
        Some(form) => call::answer(server, request, Some(form)).await,
        None => {
            let wanted = Form { is_stream, is_json: true }.content_type();
            plain(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                TEXT,
                format!("for JSON, call this method with the header `content-type: {wanted}`\n"),
            )
        }
    }
}

fn resource(server: &Server, path: &str) -> Option<Response<Body>> {
    Some(match path {
        "/metrics" => plain(StatusCode::OK, metrics::CONTENT_TYPE, server.metrics.text()),
        "/healthz" if server.draining.is_cancelled() => {
            plain(StatusCode::SERVICE_UNAVAILABLE, TEXT, "draining\n")
        }
        "/healthz" => plain(StatusCode::OK, TEXT, "serving\n"),
        _ => {
            let (_, content_type, text) =
                PAGE.iter().find(|(own, ..)| *own == path && server.options.page)?;
            plain(StatusCode::OK, content_type, *text)
        }
    })
}

fn plain(
    status: StatusCode,
    content_type: &'static str,
    text: impl Into<bytes::Bytes>,
) -> Response<Body> {
    let mut response = Response::new(Body::new(http_body_util::Full::new(text.into())));
    *response.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
