//! The two ends of a query.

use std::ops::Index;

/// Indexes anything that comes as `[start, target]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum End {
    #[default]
    Start,
    Target,
}

impl End {
    pub(crate) const BOTH: [Self; 2] = [Self::Start, Self::Target];

    #[inline]
    pub(crate) fn other(self) -> Self {
        if self == Self::Start { Self::Target } else { Self::Start }
    }
}

impl<T> Index<End> for [T; 2] {
    type Output = T;

    #[inline]
    fn index(&self, end: End) -> &T {
        &self[end as usize]
    }
}
