//! What a query wants to know of each pair. A distance, a path and a route are one search, read three ways.
//!
//! The engine searches outwards from a pair's start, and reads a way back from its target. So routes,
//! which are read from where the unit stands, mostly have their ends swapped. See `routes`.

use crate::{
    distance::route::Pays,
    error::Error,
    limits::Limit,
    model::{End, Graph, Square},
    text::byte_size,
};

/// Ways of up to so many moves may be read on the caller's thread, and are not charged for.
pub(super) const SHORT_PATH: u64 = 128;

/// How routes are chosen, and how much of each is returned.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RouteOptions {
    /// Take each start to whichever target has the best route, instead of pairing them.
    pub nearest: bool,
    /// A route may end on a blocked target, though it lands on no other blocked square.
    pub capture: bool,
    /// A dearer route counts as none, and is not searched for.
    pub max_cost: Option<u64>,
    /// Return only this many squares of each route: 1 for the next move.
    pub steps: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted {
    Distance,
    Path {
        count: bool,
    },
    /// With the end that the unit stands on.
    Route(RouteOptions, End),
}

impl Wanted {
    pub(super) fn is_distance(self) -> bool {
        matches!(self, Self::Distance)
    }

    pub(super) fn is_route(self) -> bool {
        matches!(self, Self::Route(..))
    }

    pub(super) fn counts_paths(self) -> bool {
        matches!(self, Self::Path { count: true })
    }

    pub(super) fn goes_by_costs(self, graph: &Graph) -> bool {
        self.is_route() && graph.has_costs()
    }

    /// The end at which a blocked square means that there is no way.
    pub(super) fn landing_end(self) -> Option<End> {
        let Self::Route(options, unit) = self else { return Some(End::Target) };
        (!options.capture).then_some(unit.other())
    }

    /// Whether the squares that are wanted are those at the far end of the way that is read.
    pub(super) fn is_backwards(self) -> bool {
        matches!(self, Self::Route(_, End::Start))
    }

    /// What each move of a way pays for, as it is read. A route that is read backwards passes for the
    /// route back where it can, since that has quicker kernels.
    pub(super) fn pays(self, graph: &Graph) -> Pays {
        if self.is_backwards() && !has_same_route_back(graph) {
            Pays::Leaving
        } else {
            Pays::Landing
        }
    }

    /// How many squares of each way are kept.
    pub(super) fn kept_steps(self) -> u64 {
        match self {
            Self::Distance => 0,
            Self::Route(RouteOptions { steps: Some(steps), .. }, _) => steps.into(),
            _ => u64::MAX,
        }
    }

    /// How many must be read for that.
    pub(super) fn steps(self) -> u64 {
        if self.is_backwards() && self.kept_steps() > 0 { u64::MAX } else { self.kept_steps() }
    }

    pub(super) fn most_cost(self) -> u64 {
        if let Self::Route(options, _) = self { options.max_cost } else { None }.unwrap_or(u64::MAX)
    }

    /// No way within the cost has more moves than this.
    pub(super) fn most_moves(self, graph: &Graph) -> u64 {
        let Self::Route(RouteOptions { max_cost: Some(most), .. }, _) = self else {
            return u64::MAX;
        };
        most.checked_div(graph.weights()[0] * u64::from(graph.board().least_cost()))
            .unwrap_or(u64::MAX)
    }
}

/// Whether a best route, turned round, is a best route back. It need not be where both costs and weights differ.
pub(super) fn has_same_route_back(graph: &Graph) -> bool {
    let ([lightest, heaviest], board) = (graph.weights(), graph.board());
    lightest == heaviest || board.least_cost() == board.most_cost()
}

/// Room for a path, and for a reply made of it: there a square takes 40 bytes, and up to 64 for its
/// further coordinates. A short path's is not counted.
pub(crate) fn path_bytes(moves: u64) -> Option<usize> {
    (moves > SHORT_PATH).then(|| moves as usize * 3 * size_of::<Square>())
}

/// For routes that would take at least `bytes` in a reply.
pub(crate) fn too_many_squares(bytes: u64) -> Error {
    let limit = Limit::ReplyBytes;
    let message = format!(
        "the routes would take at least {}; the limit is {limit} for a reply (set steps to get only the first squares of each)",
        byte_size(bytes as usize)
    );
    Error::past_in_words(limit, Some(bytes), message)
}
