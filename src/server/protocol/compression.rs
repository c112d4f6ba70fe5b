//! The encodings that a request may be compressed with.

use std::io::{self, Read};

use http::{HeaderMap, HeaderValue};
use tonic::Status;

use super::{content_type::Protocol, framing::HEADER};
use crate::limits::MAX_REQUEST_BYTES;

const ACCEPT: &str = "grpc-accept-encoding";

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    fn named(name: Option<&HeaderValue>) -> Result<Option<Self>, Status> {
        match name.map(HeaderValue::as_bytes) {
            None | Some(b"identity") => Ok(None),
            Some(b"gzip") => Ok(Some(Self::Gzip)),
            Some(b"zstd") => Ok(Some(Self::Zstd)),
            Some(_) => {
                let mut status =
                    Status::unimplemented("the request's compression is unknown; use gzip or zstd");
                status.metadata_mut().insert(
                    ACCEPT,
                    tonic::metadata::MetadataValue::from_static("gzip,zstd,identity"),
                );
                Err(status)
            }
        }
    }

    /// Up to `most` bytes of the message, after room for its header.
    pub(crate) fn expand(self, packed: &[u8], most: usize) -> io::Result<Vec<u8>> {
        let reader: Box<dyn Read> = match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(MAX_REQUEST_BYTES.ilog2())?;
                Box::new(decoder)
            }
        };
        let mut message = vec![0; HEADER];
        reader.take(most as u64).read_to_end(&mut message)?;
        Ok(message)
    }
}

/// Reads how a request is compressed, and leaves tonic only the headers that it is to act on.
pub(crate) fn negotiate(
    protocol: Protocol,
    headers: &mut HeaderMap,
) -> Result<Option<Compression>, Status> {
    let grpc_encoding = headers.remove("grpc-encoding");
    let connect_header = match protocol {
        Protocol::Grpc | Protocol::GrpcWeb => {
            let compression = Compression::named(grpc_encoding.as_ref())?;
            choose_for_reply(headers, compression);
            return Ok(compression);
        }
        Protocol::ConnectUnary(_) => "content-encoding",
        Protocol::ConnectStream(_) => "connect-content-encoding",
    };
    headers.remove(ACCEPT);
    Compression::named(headers.get(connect_header))
}

/// Narrows the encodings that a gRPC client accepts to the one that it asks for, if any.
///
/// Most libraries list gzip in every call, and compressing a small reply costs more than finding
/// it. So a client asks by compressing its request, or by listing zstd, which none does unasked.
fn choose_for_reply(headers: &mut HeaderMap, request: Option<Compression>) {
    let accepted = headers.remove(ACCEPT);
    let accepts = |name: &str| {
        accepted
            .iter()
            .filter_map(|list| list.to_str().ok())
            .flat_map(|list| list.split(','))
            .any(|listed| listed.trim() == name)
    };
    let chosen = match request {
        Some(Compression::Gzip) if accepts("gzip") => Some("gzip"),
        Some(_) if !accepts("zstd") => accepts("gzip").then_some("gzip"),
        _ => accepts("zstd").then_some("zstd"),
    };
    if let Some(name) = chosen {
        headers.insert(ACCEPT, HeaderValue::from_static(name));
    }
}
