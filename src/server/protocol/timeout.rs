//! A call's own time limit.

use std::time::Duration;

use http::HeaderMap;
use tonic::Status;

/// Reads `grpc-timeout`, a number and a unit, or `connect-timeout-ms`.
pub(crate) fn timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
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
