//! The routes that are no calls: health, the metrics and the page.

use std::sync::Arc;

use http::{HeaderMap, HeaderValue, Response, StatusCode, header};
use tonic::body::Body;

use super::page;
use crate::{
    resources::Quota,
    server::{memory::holding, observe::Metrics, shutdown::Shutdown},
};

const TEXT: &str = "text/plain; charset=utf-8";
const CONTENT_POLICY: &str = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Main { has_page: bool },
    Admin,
}

#[derive(Clone)]
pub(crate) struct PlainRoutes {
    pub(crate) metrics: Arc<Metrics>,
    /// The main port's.
    pub(crate) shutdown: Arc<Shutdown>,
    pub(crate) purpose: Purpose,
}

impl PlainRoutes {
    pub(super) fn get(
        &self,
        path: &str,
        headers: &HeaderMap,
        quota: &Quota,
    ) -> Option<Response<Body>> {
        Some(match path {
            "/metrics" => {
                let (content_type, page) = self.metrics.page(headers);
                match quota.lend_to_health(page.capacity()) {
                    Ok(loan) => response(StatusCode::OK, content_type, holding(page.into(), loan)),
                    Err(error) => text(StatusCode::SERVICE_UNAVAILABLE, format!("{error}\n")),
                }
            }
            // Liveness. On the main port, which proxies check, it is readiness.
            "/healthz" if self.purpose == Purpose::Admin => text(StatusCode::OK, "alive\n"),
            "/healthz" | "/readyz" if self.shutdown.leaving.is_cancelled() => {
                text(StatusCode::SERVICE_UNAVAILABLE, "draining\n")
            }
            "/healthz" | "/readyz" => text(StatusCode::OK, "serving\n"),
            _ if self.purpose == (Purpose::Main { has_page: true }) => {
                let (content_type, file) = page::file(path)?;
                response(StatusCode::OK, content_type, file)
            }
            _ => return None,
        })
    }

    pub(super) fn not_found(&self) -> Response<Body> {
        let hint = match self.purpose {
            Purpose::Main { .. } => "methods are like /knight.v1.KnightSolver/MinMoves",
            Purpose::Admin => "this port has /healthz, /readyz, /metrics and gRPC health",
        };
        text(StatusCode::NOT_FOUND, format!("nothing is here; {hint}\n"))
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
