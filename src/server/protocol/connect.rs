//! The Connect protocol's forms of messages and errors (<https://connectrpc.com/docs/protocol>).

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use bytes::Bytes;
use http::{
    HeaderValue, Response, StatusCode,
    header::{CONTENT_TYPE, WWW_AUTHENTICATE},
};
use http_body_util::Full;
use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, SerializeOptions};
use serde::de::DeserializeSeed;
use serde_json::{Value, json};
use tonic::{Code, Status, body::Body};

use super::{
    content_type::{Codec, Protocol},
    framing::{END_OF_STREAM, HEADER, framed, read_header},
    status_name::status_name,
};
use crate::{error::fault, json::UniqueKeys, service::schema::CONTRACT};

pub(crate) fn response(protocol: Protocol, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(protocol.content_type()));
    response
}

/// The whole response to a stream that failed before its first reply.
pub(crate) fn stream_failure(protocol: Protocol, status: &Status) -> Response<Body> {
    response(protocol, Body::new(Full::new(end_of_stream(Some(status)))))
}

/// The response to a unary call that failed, which is JSON whatever the call's codec.
pub(crate) fn unary_failure(status: &Status) -> Response<Body> {
    let body = Body::new(error(status).to_string());
    let mut response = response(Protocol::ConnectUnary(Codec::Json), body);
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
    if status.code() == Code::Unauthenticated {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// The binary message, after room for its header. A misspelled or repeated field is an error.
pub(crate) fn from_json(json: &[u8], input: MessageDescriptor) -> Result<Vec<u8>, Status> {
    let reader = || serde_json::Deserializer::from_slice(json);
    let mut rest = reader();
    let message = DynamicMessage::deserialize(input.clone(), &mut rest).and_then(|message| {
        rest.end()?;
        // Last, so that an object has only its few known keys.
        UniqueKeys::CheckProtobuf.deserialize(&mut reader()).map(|_| message)
    });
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
pub(crate) fn to_json(binary: &[u8], output: MessageDescriptor) -> Result<Vec<u8>, Status> {
    let message = DynamicMessage::decode(output, binary).map_err(|_| fault())?;
    let mut writer = serde_json::Serializer::new(Vec::new());
    message
        .serialize_with_options(&mut writer, &SerializeOptions::new().skip_default_fields(false))
        .map_err(|_| fault())?;
    Ok(writer.into_inner())
}

/// Converts a stream's messages, which are whole and uncompressed, as tonic writes them.
pub(crate) fn messages_to_json(
    mut messages: &[u8],
    output: &MessageDescriptor,
) -> Result<Bytes, Status> {
    let mut converted = Vec::new();
    while !messages.is_empty() {
        let (_, len) = read_header(messages);
        let (message, rest) = messages[HEADER..].split_at(len);
        converted.extend(framed(0, &to_json(message, output.clone())?));
        messages = rest;
    }
    Ok(converted.into())
}

pub(crate) fn end_of_stream(status: Option<&Status>) -> Bytes {
    let failure = status.filter(|status| status.code() != Code::Ok);
    let ending = failure.map_or(json!({}), |status| json!({ "error": error(status) }));
    framed(END_OF_STREAM, ending.to_string().as_bytes()).into()
}

fn error(status: &Status) -> Value {
    let code = status_name(status.code()).to_lowercase().replace("cancelled", "canceled");
    let mut error = json!({ "code": code, "message": status.message() });
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    if !details.is_empty() {
        let detail = |any: &prost_types::Any| {
            let value = BASE64_STANDARD_NO_PAD.encode(&any.value);
            let name = any.type_url.rsplit('/').next().unwrap_or_default();
            let mut detail = json!({ "type": name, "value": value });
            // So that a caller who has only JSON can read the contract's own details.
            let text = CONTRACT.get_message_by_name(name).map(|own| to_json(&any.value, own));
            if let Some(Ok(text)) = text {
                detail["debug"] = serde_json::from_slice(&text).unwrap_or_default();
            }
            detail
        };
        error["details"] = details.iter().map(detail).collect();
    }
    error
}
