//! The cost of searching, in units of roughly a nanosecond.
//!
//! It is counted and not timed, so that the same queries lead to the same choices on any machine.

use crate::{
    error::{Error, fault},
    model::Graph,
};

/// Of one look-up in a hash table of squares, with the arithmetic around it.
pub(crate) const LOOKUP: u64 = 16;

/// Of a search that takes so many squares one at a time.
pub(crate) fn of_plain_search(graph: &Graph, squares: u64) -> u64 {
    squares * graph.lookups().max(1) as u64
}

/// What a search has cost so far, and the most that it may cost.
pub(crate) struct Effort {
    spent: u64,
    allowed: u64,
}

impl Effort {
    pub(crate) fn up_to(allowed: u64) -> Self {
        Self { spent: 0, allowed }
    }

    pub(crate) fn unlimited() -> Self {
        Self::up_to(u64::MAX)
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent
    }

    pub(crate) fn left(&self) -> u64 {
        self.allowed.saturating_sub(self.spent)
    }

    #[inline]
    pub(crate) fn add(&mut self, effort: u64) {
        self.spent += effort;
    }

    /// Gives up once more has been spent than is allowed.
    #[inline]
    pub(crate) fn check(&self) -> Attempt<()> {
        if self.spent > self.allowed { Err(Stop::GaveUp) } else { Ok(()) }
    }
}

/// The result of a search that may give up.
pub(crate) type Attempt<T> = Result<T, Stop>;

#[derive(Debug, PartialEq)]
pub(crate) enum Stop {
    /// Its effort was used up, so another method should take over.
    GaveUp,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// For a search whose effort has no limit, and which so never gives up.
impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        if let Stop::Failed(error) = stop { error } else { fault() }
    }
}

/// `None` if the search gave up.
pub(crate) fn unless_given_up<T>(attempt: Attempt<T>) -> Result<Option<T>, Error> {
    match attempt {
        Ok(found) => Ok(Some(found)),
        Err(Stop::GaveUp) => Ok(None),
        Err(Stop::Failed(error)) => Err(error),
    }
}

/// The one fallback for short memory. `None` if a method needs more than all the work memory, so that
/// the caller goes on to one that needs less.
pub(crate) fn if_it_fits<T>(attempt: Result<T, impl Into<Stop>>) -> Attempt<Option<T>> {
    match attempt.map_err(Into::into) {
        Err(Stop::Failed(error)) if error.is_past_work_memory() => Ok(None),
        attempt => attempt.map(Some),
    }
}
