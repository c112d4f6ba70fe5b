//! Why a query got no answer.

use std::{fmt, sync::Arc};

/// The result of a query.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a query got no answer. "No path" and "no tour" are answers, not errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Arc<Details>);

#[derive(Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    field: Option<String>,
    message: String,
}

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query is wrong; [`Error::field`] says where.
    Invalid,
    /// The query or its answer is past a limit, which the message states.
    Limit,
    /// The solver has too much other work. Try again.
    Busy,
    /// Nobody was waiting for the answer any more.
    Cancelled,
    /// A fault in the solver, confined to this query.
    Internal,
}

impl Error {
    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The request field at fault, such as `start.row`.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { kind, field: None, message: message.into() }))
    }

    #[cold]
    pub(crate) fn invalid(field: impl Into<String>, message: impl Into<String>) -> Self {
        let (field, message) = (Some(field.into()), message.into());
        Self(Arc::new(Details { kind: ErrorKind::Invalid, field, message }))
    }

    /// `asked` says what the query needs, as in "the path has 200,000 moves".
    #[cold]
    pub(crate) fn limit(asked: impl fmt::Display, limit: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Limit, format!("{asked}; the limit is {limit}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// A whole number with its thousands set apart, for messages.
pub(crate) fn grouped(number: impl fmt::Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A count with its noun, as in "1 move" and "1,000 moves".
pub(crate) fn counted(number: impl fmt::Display, noun: &str) -> String {
    let number = grouped(number);
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// A size in bytes, in the units that the flags take.
pub(crate) fn byte_size(bytes: usize) -> impl fmt::Display {
    bytesize::ByteSize(bytes as u64)
}
