//! A file of queries: a table, JSON, bare squares, or a MovingAI scenario.

mod bare;
mod columns;
pub(crate) mod file;
mod objects;
pub(crate) mod query;
mod scenario;
