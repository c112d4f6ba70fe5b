//! The Connect protocol's forms of messages and errors (<https://connectrpc.com/docs/protocol>).

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use bytes::{Buf, BufMut, Bytes};
use http::{HeaderValue, Response, StatusCode, header::CONTENT_TYPE};
use http_body_util::Full;
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, SerializeOptions};
use serde_json::{Value, json};
use tonic::{Code, Status, body::Body};

use super::{intake::HEADER, metrics::status_name};
use crate::solver::fault;

const END_OF_STREAM: u8 = 2;

/// Which of the protocol's four content types a call has.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) is_stream: bool,
    pub(super) is_json: bool,
}

impl Form {
    pub(super) fn named(content_type: &str) -> Option<Self> {
        let mut forms = [false, true]
            .into_iter()
            .flat_map(|is_stream| [false, true].map(|is_json| Self { is_stream, is_json }));
        forms.find(|form| form.content_type().eq_ignore_ascii_case(content_type))
    }

    pub(super) fn content_type(self) -> &'static str {
        match (self.is_stream, self.is_json) {
            (false, true) => "application/json",
            (false, false) => "application/proto",
            (true, true) => "application/connect+json",
            (true, false) => "application/connect+proto",
        }
    }

    pub(super) fn response(self, body: Body) -> Response<Body> {
        let mut response = Response::new(body);
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(self.content_type()));
        response
    }

    /// The whole response to a call that failed before its first reply.
    pub(super) fn failure(self, status: &Status) -> Response<Body> {
        if self.is_stream {
            return self.response(Body::new(Full::new(end_of_stream(Some(status)))));
        }
        let mut response =
            Self { is_json: true, ..self }.response(Body::new(error(status).to_string()));
        *response.status_mut() = match status.code() {
            Code::InvalidArgument => StatusCode::BAD_REQUEST,
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
            Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        response
    }
}

/// An upper bound on the memory that converting this JSON takes.
pub(super) fn weigh_json(json: &[u8]) -> usize {
    let cost = |byte: &u8| match byte {
        b'{' => 768,
        b',' | b'[' => 160,
        _ => 6,
    };
    json.iter().map(cost).sum()
}

/// The binary message, after room for its header. A misspelled field is an error, not a default.
pub(super) fn from_json(json: &[u8], input: MessageDescriptor) -> Result<Vec<u8>, Status> {
    let mut reader = serde_json::Deserializer::from_slice(json);
    let message = DynamicMessage::deserialize(input.clone(), &mut reader)
        .and_then(|message| reader.end().map(|()| message));
    let message = message.map_err(|error| {
        // The error may quote the request, at any length.
        let cause: String = error.to_string().chars().take(300).collect();
        Status::invalid_argument(format!("the JSON is not a {}: {cause}", input.name()))
    })?;
    let mut binary = vec![0; HEADER];
    message.encode(&mut binary).map_err(|_| fault())?;
    Ok(binary)
}

/// Fields at their defaults are written too, so that zero moves does not look like no answer.
pub(super) fn to_json(binary: &[u8], output: MessageDescriptor) -> Result<Vec<u8>, Status> {
    let message = DynamicMessage::decode(output, binary).map_err(|_| fault())?;
    let mut writer = serde_json::Serializer::new(Vec::new());
    message
        .serialize_with_options(&mut writer, &SerializeOptions::new().skip_default_fields(false))
        .map_err(|_| fault())?;
    Ok(writer.into_inner())
}

/// Converts a stream's replies.
pub(super) struct Replies {
    /// `None` if they stay binary.
    pub(super) json: Option<MessageDescriptor>,
}

impl Replies {
    /// `messages` are whole and uncompressed, as tonic writes them.
    pub(super) fn messages(&self, mut messages: Bytes) -> Result<Bytes, Status> {
        let Some(output) = &self.json else { return Ok(messages) };
        let mut converted = Vec::new();
        while messages.has_remaining() {
            let len = messages.get_uint(HEADER) as usize;
            envelope(&mut converted, 0, &to_json(&messages.split_to(len), output.clone())?);
        }
        Ok(converted.into())
    }
}

pub(super) fn end_of_stream(status: Option<&Status>) -> Bytes {
    let failure = status.filter(|status| status.code() != Code::Ok);
    let mut message = Vec::new();
    envelope(
        &mut message,
        END_OF_STREAM,
        failure
            .map_or(json!({}), |status| json!({ "error": error(status) }))
            .to_string()
            .as_bytes(),
    );
    message.into()
}

fn envelope(out: &mut Vec<u8>, flags: u8, message: &[u8]) {
    out.put_u8(flags);
    out.put_u32(message.len() as u32);
    out.put_slice(message);
}

fn error(status: &Status) -> Value {
    let code = status_name(status.code()).to_lowercase().replace("cancelled", "canceled");
    let mut error = json!({ "code": code, "message": status.message() });
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    if !details.is_empty() {
        let details = details.iter().map(|any| json!({ "type": any.type_url.rsplit('/').next(), "value": BASE64_STANDARD_NO_PAD.encode(&any.value) }));
        error["details"] = details.collect();
    }
    error
}
