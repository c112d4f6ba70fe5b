//! What came of looking for a tour.

use super::route::Tour;
use crate::text::Sentence;

/// A tour, or the reason why there is none to show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TourVerdict {
    /// Here is one.
    Found(Tour),
    /// There is none, by this argument.
    Impossible(String),
    /// These methods gave up; a tour may still exist.
    Undecided(String),
}

/// A [`TourVerdict`] whose proof still has its squares as values.
pub(crate) enum Finding {
    Found(Tour),
    Impossible(Sentence),
    Undecided(String),
}

impl From<Finding> for TourVerdict {
    fn from(finding: Finding) -> Self {
        match finding {
            Finding::Found(tour) => Self::Found(tour),
            Finding::Impossible(reason) => Self::Impossible(reason.to_string()),
            Finding::Undecided(reason) => Self::Undecided(reason),
        }
    }
}
