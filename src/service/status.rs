//! The one place where errors become gRPC statuses.

use prost::Message;
use prost_types::Any;
use tonic::{Code, Status};
use tonic_types::pb::{self, bad_request::FieldViolation};

use super::{
    proto::{ExceededLimit, QueryError},
    wire,
};
use crate::{
    error::{Error, ErrorKind},
    limits::Limit,
};

fn code(error: &Error) -> Code {
    match error.kind() {
        ErrorKind::Invalid => Code::InvalidArgument,
        ErrorKind::Limit => Code::ResourceExhausted,
        ErrorKind::Busy => Code::Unavailable,
        ErrorKind::Cancelled => Code::Cancelled,
        ErrorKind::Internal => Code::Internal,
        ErrorKind::NotFound => Code::NotFound,
    }
}

/// The error's text, with the flag that sets its limit if there is one.
fn message(error: &Error) -> String {
    match error.limit() {
        Some(Limit::QueryTime(_)) => format!("{error} (--max-query-time)"),
        Some(Limit::WorkMemory(_)) => format!("{error} (--work-memory)"),
        _ => error.to_string(),
    }
}

fn exceeded_limit(error: &Error) -> Option<ExceededLimit> {
    let limit = error.limit()?;
    Some(ExceededLimit { name: limit.name().into(), most: limit.most(), asked: error.asked() })
}

fn retry_after_ms(error: &Error) -> Option<u32> {
    error.retry_after().map(|delay| delay.as_millis() as u32)
}

fn detail(type_name: &str, message: &impl Message) -> Any {
    Any { type_url: format!("type.googleapis.com/{type_name}"), value: message.encode_to_vec() }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let code = code(&error);
        let message = message(&error);
        let bad_request = error.field().map(|field| {
            let violation = FieldViolation {
                field: field.into(),
                description: message.clone(),
                ..Default::default()
            };
            pb::BadRequest { field_violations: vec![violation] }
        });
        let retry_info =
            error.retry_after().map(|delay| pb::RetryInfo { retry_delay: delay.try_into().ok() });
        let details = [
            bad_request.map(|bad_request| detail("google.rpc.BadRequest", &bad_request)),
            wire::sentence(error.sentence())
                .map(|sentence| detail("knight.v1.Sentence", &sentence)),
            exceeded_limit(&error).map(|limit| detail("knight.v1.ExceededLimit", &limit)),
            retry_info.map(|info| detail("google.rpc.RetryInfo", &info)),
        ];
        let mut details: Vec<_> = details.into_iter().flatten().collect();
        if details.is_empty() {
            return Self::new(code, message);
        }
        details.push(detail("knight.v1.QueryError", &without_words(&error)));
        let status = pb::Status { code: code.into(), message: message.clone(), details };
        let mut status = Self::with_details(code, message, status.encode_to_vec().into());
        if let Some(delay) = retry_after_ms(&error) {
            status.metadata_mut().insert("grpc-retry-pushback-ms", delay.into());
        }
        status
    }
}

/// A status already has the words twice over, and its details must fit a trailer.
fn without_words(error: &Error) -> QueryError {
    QueryError {
        code: code(error).into(),
        field: error.field().unwrap_or_default().to_owned(),
        exceeded_limit: exceeded_limit(error).map(Box::new),
        retry_after_ms: retry_after_ms(error).unwrap_or(0),
        ..Default::default()
    }
}

impl From<Error> for QueryError {
    fn from(error: Error) -> Self {
        let sentence = wire::sentence(error.sentence()).map(Box::new);
        Self { message: message(&error), sentence, ..without_words(&error) }
    }
}
