//! Every fixed limit, and the defaults of those that are flags. `docs/limits.md` lists them.

use std::time::Duration;

pub(crate) const KIB: usize = 1 << 10;
pub(crate) const MIB: usize = 1 << 20;

pub(crate) const MAX_COORDINATE: i64 = 1_000_000_000_000_000_000;
pub(crate) const MAX_DIMENSIONS: usize = 8;
pub(crate) const MAX_LEAPS: usize = 16;
pub(crate) const MAX_LEG: u32 = 1_000;

pub(crate) const MAX_REQUEST_BYTES: usize = 16 * MIB;
/// The default limit of most gRPC clients.
pub(crate) const MAX_REPLY_BYTES: usize = 4 * MIB;
pub(crate) const MAX_LISTED_BLOCKED: usize = 250_000;
pub(crate) const MAX_ARRAY_SQUARES: u64 = 100_000_000;
pub(crate) const MAX_BATCH_ANSWERS: usize = 250_000;
pub(crate) const MAX_PATH_MOVES: u64 = 100_000;
pub(crate) const MAX_TOUR_SQUARES: u64 = 1_000_000_000_000_000_000;
/// For a tour that is kept square by square, which is any but a tiled one.
pub(crate) const MAX_LISTED_TOUR_SQUARES: u64 = 10_000_000;
pub(crate) const MAX_SIMULATED_MOVES: u64 = 10_000_000_000;
/// Writing a number in decimal can't be interrupted, so it must be quick.
pub(crate) const MAX_COUNT_DIGITS: u64 = 300_000;
pub(crate) const DEFAULT_WALKS: u64 = 10_000;

pub(crate) const DEFAULT_CACHE_BYTES: usize = 512 * MIB;
pub(crate) const DEFAULT_WORK_BYTES: usize = 1024 * MIB;
pub(crate) const DEFAULT_QUERY_TIME: Duration = Duration::from_secs(30);
pub(crate) const DEFAULT_QUEUE_SIZE: usize = 256;
pub(crate) const DEFAULT_QUEUE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) const DEFAULT_MAX_CONNECTIONS: usize = 1024;
pub(crate) const DEFAULT_MAX_STREAMS: u32 = 128;
pub(crate) const DEFAULT_HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
pub(crate) const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(60);
pub(crate) const DEFAULT_KEEPALIVE_INTERVAL: Duration = Duration::from_secs(30);
pub(crate) const DEFAULT_DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
