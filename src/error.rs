//! Why a query got no answer.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use crate::{
    limits::Limit,
    text::{Sentence, sentence},
};

const SOONEST_RETRY: Duration = Duration::from_millis(100);
/// A retry may well reach another replica, so it is not put off for long.
const LATEST_RETRY: Duration = Duration::from_secs(1);

/// The result of a query.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a query got no answer. "No path" and "no tour" are answers, not errors.
///
/// ```
/// use knight_solver::{ErrorKind, Graph, Limit, Piece, Solver};
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), knight_solver::Error> {
/// let graph = Graph::new("20000x20000".parse()?, Piece::knight());
/// let error = Solver::default().distance_field(&graph, "a1".parse()?, None).await.unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Limit);
/// assert_eq!(error.limit().map(Limit::most), Some(100_000_000));
/// assert_eq!(error.asked(), Some(400_000_000));
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Arc<Details>);

#[derive(Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    field: Option<String>,
    sentence: Sentence,
    limit: Option<Limit>,
    asked: Option<u64>,
    retry_after: Option<Duration>,
}

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query is wrong; [`Error::field`] says where.
    Invalid,
    /// The query or its answer is past a limit; [`Error::limit`] says which.
    Limit,
    /// The solver has too much other work. Try again after [`Error::retry_after`].
    Busy,
    /// Nobody was waiting for the answer any more.
    Cancelled,
    /// A fault in the solver, confined to this query.
    Internal,
    /// A request names a map by its hash, and the server does not have that map.
    NotFound,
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

    /// The message, with the squares in it as values.
    pub fn sentence(&self) -> &Sentence {
        &self.0.sentence
    }

    /// The limit that the query is past, if that is a number.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    /// The least that the query needs of [`Self::limit`], where that is known and fits 64 bits.
    pub fn asked(&self) -> Option<u64> {
        self.0.asked
    }

    /// How long to wait before trying again, for an error of kind [`ErrorKind::Busy`].
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// Whether the query needs more than all the work memory, so that only another method can help.
    pub(crate) fn is_past_work_memory(&self) -> bool {
        matches!(self.limit(), Some(Limit::WorkMemory(_)))
    }

    /// This error, with its message after some words.
    #[cold]
    pub(crate) fn after(&self, words: &str) -> Self {
        let Details { field, sentence, .. } = &*self.0;
        Self(Arc::new(Details {
            field: field.clone(),
            sentence: sentence![words, sentence.clone()],
            ..*self.0
        }))
    }

    /// This error, whose field is part of `parent`.
    #[cold]
    pub(crate) fn within(&self, parent: &str) -> Self {
        self.about(self.field().map_or(parent.into(), |field| format!("{parent}.{field}")))
    }

    /// This error, about another field of a request.
    #[cold]
    pub(crate) fn about(&self, field: String) -> Self {
        Self(Arc::new(Details { field: Some(field), sentence: self.sentence().clone(), ..*self.0 }))
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, sentence: impl Into<Sentence>) -> Self {
        Self(Arc::new(Details::new(kind, sentence.into())))
    }

    #[cold]
    pub(crate) fn invalid(field: impl Into<String>, sentence: impl Into<Sentence>) -> Self {
        let details = Details::new(ErrorKind::Invalid, sentence.into());
        Self(Arc::new(Details { field: Some(field.into()), ..details }))
    }

    #[cold]
    pub(crate) fn not_found(field: String, message: String) -> Self {
        let details = Details::new(ErrorKind::NotFound, message.into());
        Self(Arc::new(Details { field: Some(field), ..details }))
    }

    /// `backlog` is about how long the work that is in the way will take, or zero if that is unknown.
    #[cold]
    pub(crate) fn busy(cause: &str, backlog: Duration) -> Self {
        let details = Details::new(ErrorKind::Busy, format!("{cause}; try again").into());
        let retry_after = Some(backlog.clamp(SOONEST_RETRY, LATEST_RETRY));
        Self(Arc::new(Details { retry_after, ..details }))
    }

    /// `need` puts what was asked in words, as in "the path has 200,000 moves".
    #[cold]
    pub(crate) fn past(limit: Limit, asked: Option<u64>, need: impl fmt::Display) -> Self {
        Self::past_in_words(limit, asked, format!("{need}; the limit is {limit}"))
    }

    /// The same, where `message` states the limit itself.
    #[cold]
    pub(crate) fn past_in_words(limit: Limit, asked: Option<u64>, message: String) -> Self {
        let details = Details::new(ErrorKind::Limit, message.into());
        Self(Arc::new(Details { limit: Some(limit), asked, ..details }))
    }
}

impl Details {
    fn new(kind: ErrorKind, sentence: Sentence) -> Self {
        Self { kind, field: None, sentence, limit: None, asked: None, retry_after: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.sentence.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Fails if `asked` is past `limit`. `need` puts that number in words.
#[inline]
pub(crate) fn check_limit(
    limit: Limit,
    asked: u64,
    need: impl FnOnce(u64) -> String,
) -> Result<()> {
    if asked <= limit.most() { Ok(()) } else { Err(Error::past(limit, Some(asked), need(asked))) }
}

/// `None` for work that is past a limit, where other work may go on without it.
pub(crate) fn unless_past_a_limit<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Limit => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// What a caller sees of a panic. The panic hook has already logged the details.
pub(crate) fn fault() -> Error {
    Error::new(ErrorKind::Internal, "the server failed on this query; its log says why")
}

pub(crate) fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(fault()))
}
