//! The routes that are no calls: health, the metrics and the page.

use std::sync::Arc;

use http::{HeaderValue, Response, StatusCode, header};
use tonic::body::Body;

use crate::server::{observe::Metrics, shutdown::Shutdown};

const TEXT: &str = "text/plain; charset=utf-8";
const PAGE: [(&str, &str, &str); 3] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/page.js", "text/javascript; charset=utf-8", include_str!("page/page.js")),
];
const CONTENT_POLICY: &str = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(crate) struct PlainRoutes {
    pub(crate) metrics: Metrics,
    pub(crate) shutdown: Arc<Shutdown>,
    pub(crate) has_page: bool,
}

impl PlainRoutes {
    pub(super) fn get(&self, path: &str) -> Option<Response<Body>> {
        Some(match path {
            "/metrics" => response(StatusCode::OK, Metrics::CONTENT_TYPE, self.metrics.text()),
            "/healthz" if self.shutdown.draining.is_cancelled() => {
                text(StatusCode::SERVICE_UNAVAILABLE, "draining\n")
            }
            "/healthz" => text(StatusCode::OK, "serving\n"),
            _ => {
                let (_, content_type, file) =
                    PAGE.iter().find(|(own, ..)| *own == path && self.has_page)?;
                response(StatusCode::OK, content_type, *file)
            }
        })
    }
}

pub(super) fn text(status: StatusCode, text: impl Into<bytes::Bytes>) -> Response<Body> {
    response(status, TEXT, text)
}

fn response(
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
