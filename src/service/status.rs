//! The one place where errors become gRPC statuses.

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{
    error::{Error, ErrorKind},
    proto::QueryError,
};

fn code(error: &Error) -> Code {
    match error.kind() {
        ErrorKind::Invalid => Code::InvalidArgument,
        ErrorKind::Limit => Code::ResourceExhausted,
        ErrorKind::Busy => Code::Unavailable,
        ErrorKind::Cancelled => Code::Cancelled,
        ErrorKind::Internal => Code::Internal,
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error.field() {
            Some(field) => {
                let details = ErrorDetails::with_bad_request_violation(field, &message);
                Self::with_error_details(code(&error), message, details)
            }
            None => Self::new(code(&error), message),
        }
    }
}

impl From<Error> for QueryError {
    fn from(error: Error) -> Self {
        let field = error.field().unwrap_or_default().to_owned();
        Self { code: code(&error).into(), message: error.to_string(), field }
    }
}
