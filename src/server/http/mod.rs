//! Plain routes, CORS, the page, and telling protocols apart.

mod caching;
mod origins;
mod page;
mod plain;
mod router;

pub use self::origins::is_loopback;
pub(super) use self::{
    origins::Origins,
    plain::{PlainRoutes, Purpose},
    router::Router,
};
