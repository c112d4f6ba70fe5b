//! How a command ends.

use std::{error::Error, fmt, io, path::Path};

use knight_solver::ErrorKind;
use tonic::{Code, Status};

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Answered = 0,
    /// There is no tour, or the one given is invalid.
    NoTour = 1,
    BadInput = 2,
    /// Undecided, past a limit, or a failure of the server.
    NoAnswer = 3,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Failure {
    pub(crate) exit: Exit,
    pub(crate) message: String,
}

impl Failure {
    pub(crate) fn bad_input(message: impl Into<String>) -> Self {
        Self { exit: Exit::BadInput, message: message.into() }
    }

    pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::bad_input(format!("can't read {}: {error}", path.display()))
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { message: format!("{}: {self}", path.display()), ..self }
    }

    pub(crate) fn no_answer(message: impl Into<String>) -> Self {
        Self { exit: Exit::NoAnswer, message: message.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for Failure {}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        match (status.code(), status.source()) {
            (Code::InvalidArgument, _) => Self::bad_input(status.message()),
            (_, Some(source)) => {
                Self::no_answer(format!("the call failed: {}", root_cause(source)))
            }
            (code, None) if status.message().is_empty() => Self::no_answer(code.description()),
            (_, None) => Self::no_answer(status.message()),
        }
    }
}

impl From<knight_solver::Error> for Failure {
    fn from(error: knight_solver::Error) -> Self {
        let exit = if error.kind() == ErrorKind::Invalid { Exit::BadInput } else { Exit::NoAnswer };
        Self { exit, message: error.to_string() }
    }
}

/// An error in writing the results.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::no_answer(format!("can't write the results: {error}"))
    }
}

/// The innermost error, since the outer ones say little more than "transport error".
pub(crate) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}
