//! Every fixed limit, and the defaults of those that are options. `docs/limits.md` lists them.

use std::{fmt, time::Duration};

use crate::text::{byte_size, grouped};

pub(crate) const KIB: usize = 1 << 10;
pub(crate) const MIB: usize = 1 << 20;

pub(crate) const MAX_COORDINATE: i64 = 1_000_000_000_000_000_000;
pub(crate) const MAX_DIMENSIONS: usize = 8;
pub(crate) const MAX_LEAPS: usize = 16;
pub(crate) const MAX_LEG: u32 = 1_000;
pub(crate) const MAX_MOVES: usize = 1_024;
/// Squares that one move passes over.
pub(crate) const MAX_OVER: usize = 16;
/// Room for any sum of names and leaps.
pub(crate) const MAX_PIECE_NAME_BYTES: usize = KIB;

/// Beside its board's mask and costs.
pub(crate) const MAX_REQUEST_BYTES: usize = 16 * MIB;
/// A byte and a bit for each square of the largest board that may have costs.
pub(crate) const MAX_MAP_BYTES: usize = MAX_ARRAY_SQUARES as usize / 8 * 9;
/// The default limit of most gRPC clients.
const MAX_REPLY_BYTES: usize = 4 * MIB;
pub(crate) const MAX_LISTED_BLOCKED: usize = 250_000;
pub(crate) const MAX_ARRAY_SQUARES: u64 = 100_000_000;
const MAX_BATCH_ANSWERS: usize = 250_000;
const MAX_PATH_MOVES: u64 = 100_000;
const MAX_WAYPOINTS: u64 = 10_000;
/// Each one more doubles the work of ordering them.
const MAX_UNORDERED_WAYPOINTS: u64 = 16;
/// Distances travel as signed numbers.
const MAX_DISTANCE: u64 = i64::MAX as u64;
/// A search keeps it in 35 bits. Only weights can take a route past it.
const MAX_ROUTE_COST: u64 = 30_000_000_000;
/// Moves that are listed one by one are numbered in 32 bits.
const MAX_LISTED_MOVES: u64 = 1 << 31;
const MAX_TOUR_SQUARES: u64 = 1_000_000_000_000_000_000;
/// For a tour that is kept square by square, which is any but a tiled one.
const MAX_LISTED_TOUR_SQUARES: u64 = 10_000_000;
const MAX_SIMULATED_MOVES: u64 = 10_000_000_000;
/// Writing a number in decimal can't be interrupted, so it must be quick.
const MAX_COUNT_DIGITS: u64 = 300_000;
pub(crate) const DEFAULT_WALKS: u64 = 10_000;

pub(crate) const DEFAULT_CACHE_BYTES: usize = 512 * MIB;
pub(crate) const DEFAULT_WORK_BYTES: usize = 1024 * MIB;
/// What a server may take beyond its cache and work memory.
pub(crate) const BEYOND_POOLS: usize = 128 * MIB;
pub(crate) const DEFAULT_QUERY_TIME: Duration = Duration::from_secs(30);
pub(crate) const DEFAULT_QUEUE_SIZE: usize = 256;
pub(crate) const DEFAULT_QUEUE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) const DEFAULT_MAX_CONNECTIONS: usize = 1024;
pub(crate) const DEFAULT_MAX_STREAMS: u32 = 128;
pub(crate) const DEFAULT_HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
pub(crate) const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(60);
pub(crate) const DEFAULT_KEEPALIVE_INTERVAL: Duration = Duration::from_secs(30);
/// So that the process ends by itself before `docker stop` kills it, at 10 s.
pub(crate) const DEFAULT_DRAIN_TIMEOUT: Duration = Duration::from_secs(8);

/// A limit that a query can be past. See [`Error::limit`](crate::Error::limit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Bytes in a request message, beside a mask and costs of up to 112,500,000.
    RequestBytes,
    /// Bytes in a reply message.
    ReplyBytes,
    /// Blocked squares that are listed, not in a mask; freed ones; and those whose cost is changed.
    ListedBlocked,
    /// Squares of a board that needs an entry for each.
    ArraySquares,
    /// Answers in a batch, and routes in one request.
    BatchAnswers,
    /// Moves between two squares.
    Distance,
    /// Moves in a path that is returned.
    PathMoves,
    /// Squares in any tour.
    TourSquares,
    /// Squares in a tour that is kept square by square.
    ListedTourSquares,
    /// Moves on a board whose moves must all be listed, for a tour or a simulation.
    ListedMoves,
    /// Expected moves in a simulation.
    SimulatedMoves,
    /// Digits in a count of walks or tours.
    CountDigits,
    /// The solver's [`max_query_time`](crate::SolverOptions::max_query_time), in nanoseconds.
    QueryTime(Duration),
    /// The solver's [`work_bytes`](crate::SolverOptions::work_bytes).
    WorkMemory(usize),
    /// The size of a coordinate in a path, a route or a reach that is returned.
    Coordinate,
    /// Squares that a search by costs looks at.
    ReachedSquares,
    /// Squares that a path must land on along the way.
    Waypoints,
    /// The same, where their order is to be found.
    UnorderedWaypoints,
    /// The cost of a route.
    RouteCost,
}

impl Limit {
    /// Its name in the manual and on the wire, such as `batch_answers`.
    pub fn name(self) -> &'static str {
        self.name_and_most().0
    }

    /// The most that is allowed.
    #[inline]
    pub fn most(self) -> u64 {
        self.name_and_most().1
    }

    #[inline]
    fn name_and_most(self) -> (&'static str, u64) {
        match self {
            Self::RequestBytes => ("request_bytes", MAX_REQUEST_BYTES as u64),
            Self::ReplyBytes => ("reply_bytes", MAX_REPLY_BYTES as u64),
            Self::ListedBlocked => ("listed_blocked", MAX_LISTED_BLOCKED as u64),
            Self::ArraySquares => ("array_squares", MAX_ARRAY_SQUARES),
            Self::BatchAnswers => ("batch_answers", MAX_BATCH_ANSWERS as u64),
            Self::Distance => ("distance", MAX_DISTANCE),
            Self::PathMoves => ("path_moves", MAX_PATH_MOVES),
            Self::TourSquares => ("tour_squares", MAX_TOUR_SQUARES),
            Self::ListedTourSquares => ("listed_tour_squares", MAX_LISTED_TOUR_SQUARES),
            Self::ListedMoves => ("listed_moves", MAX_LISTED_MOVES),
            Self::SimulatedMoves => ("simulated_moves", MAX_SIMULATED_MOVES),
            Self::CountDigits => ("count_digits", MAX_COUNT_DIGITS),
            Self::QueryTime(time) => ("query_time", time.as_nanos().try_into().unwrap_or(u64::MAX)),
            Self::WorkMemory(bytes) => ("work_memory", bytes as u64),
            Self::Coordinate => ("coordinate", MAX_COORDINATE as u64),
            Self::ReachedSquares => ("reached_squares", MAX_ARRAY_SQUARES),
            Self::Waypoints => ("waypoints", MAX_WAYPOINTS),
            Self::UnorderedWaypoints => ("unordered_waypoints", MAX_UNORDERED_WAYPOINTS),
            Self::RouteCost => ("route_cost", MAX_ROUTE_COST),
        }
    }
}

/// The most that is allowed, with a way round it where there is one.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let most = self.most();
        match *self {
            Self::QueryTime(time) => humantime::format_duration(time).fmt(f),
            Self::RequestBytes => {
                let [rest, map] = [MAX_REQUEST_BYTES, MAX_MAP_BYTES].map(byte_size);
                write!(f, "{rest}, and {map} more for a board's mask and costs")
            }
            Self::ReplyBytes | Self::WorkMemory(_) => byte_size(most as usize).fmt(f),
            Self::ListedBlocked => write!(f, "{} (send a mask for more)", grouped(most)),
            Self::PathMoves => write!(f, "{} (ask for the distance alone)", grouped(most)),
            Self::Coordinate => f.write_str("10^18"),
            _ => f.write_str(&grouped(most)),
        }
    }
}
