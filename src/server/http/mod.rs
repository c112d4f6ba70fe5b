//! Plain routes, CORS, the page, and telling protocols apart.

mod cors;
mod plain;
mod router;

pub(super) use self::{cors::cors, plain::PlainRoutes, router::Router};
