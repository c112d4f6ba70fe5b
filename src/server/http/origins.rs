//! Which pages may call from a browser.

use std::{net::IpAddr, time::Duration};

use http::{
    HeaderMap, HeaderName, HeaderValue, Method, Request, Uri,
    header::{ACCEPT_LANGUAGE, HOST, ORIGIN, USER_AGENT},
    uri::Authority,
};
use tower_http::cors::{AllowHeaders, CorsLayer};

pub(crate) struct Origins {
    origins: Vec<HeaderValue>,
    /// `None` where no origin is allowed.
    pub(super) cors: Option<CorsLayer>,
    is_on_loopback: bool,
}

impl Origins {
    pub(crate) fn allowing(origins: &[String], is_on_loopback: bool) -> Result<Self, String> {
        let origins: Vec<_> =
            origins.iter().map(|origin| parse(origin)).collect::<Result<_, _>>()?;
        let layer = CorsLayer::new()
            .allow_origin(origins.clone())
            .allow_methods([Method::GET, Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(
                [
                    "grpc-status",
                    "grpc-message",
                    "grpc-status-details-bin",
                    "grpc-retry-pushback-ms",
                ]
                .map(HeaderName::from_static),
            )
            .max_age(Duration::from_secs(3600));
        Ok(Self { cors: (!origins.is_empty()).then_some(layer), origins, is_on_loopback })
    }

    pub(crate) fn without_cors(self) -> Self {
        Self { cors: None, ..self }
    }

    /// Whether a page that may not call has sent this. A browser asks no leave before a GET.
    pub(super) fn is_from_stranger(&self, headers: &HeaderMap) -> bool {
        headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none")
            && !self.lists_sender(headers)
    }

    /// Whether this may be DNS rebinding: a page whose own name now resolves to loopback, so that
    /// its browser takes this server for the page's own.
    pub(super) fn is_rebound<B>(&self, request: &Request<B>) -> bool {
        let headers = request.headers();
        if !self.is_on_loopback || !is_from_browser(headers) || self.lists_sender(headers) {
            return false;
        }
        let in_header = || headers.get(HOST)?.to_str().ok()?.parse::<Authority>().ok();
        let Some(named) = request.uri().authority().cloned().or_else(in_header) else {
            return true;
        };
        // Without its port, which a proxy may have dropped or changed.
        let host = named.host().to_ascii_lowercase();
        let has_host = |origin: &HeaderValue| {
            Uri::try_from(origin.as_bytes()).is_ok_and(|origin| origin.host() == Some(&host))
        };
        !(is_loopback(&host) || host.ends_with(".localhost") || self.origins.iter().any(has_host))
    }

    fn lists_sender(&self, headers: &HeaderMap) -> bool {
        headers.get(ORIGIN).is_some_and(|origin| self.origins.contains(origin))
    }
}

/// Whether a connection to `host`, as a URL writes it, stays on this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// Over plain HTTP, a page's GET to its own origin has neither `origin` nor any `sec-` header. The
/// page can change `user-agent` and `accept-language`, but can't remove the latter.
fn is_from_browser(headers: &HeaderMap) -> bool {
    let agent = headers.get(USER_AGENT).and_then(|agent| agent.to_str().ok());
    headers.contains_key(ORIGIN)
        || headers.contains_key("sec-fetch-site")
        // Node.js sends these two without the one above, which no page can do.
        || (headers.contains_key(ACCEPT_LANGUAGE) && !headers.contains_key("sec-fetch-mode"))
        || agent.is_some_and(|agent| agent.contains("Gecko"))
}

fn parse(origin: &str) -> Result<HeaderValue, String> {
    let uri = origin.parse::<Uri>().ok().filter(|uri| uri.path() == "/" && uri.query().is_none());
    let header = uri.and_then(|uri| {
        format!("{}://{}", uri.scheme()?, uri.authority()?).to_lowercase().parse().ok()
    });
    header.ok_or_else(|| format!("{origin:?} is not an origin, such as https://example.com"))
}
