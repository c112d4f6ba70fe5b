//! Plain routes, CORS, the page, and telling protocols apart.

mod caching;
mod cors;
mod page;
mod plain;
mod router;

pub(super) use self::{
    cors::Cors,
    plain::{PlainRoutes, Port},
    router::Router,
};
