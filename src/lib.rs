//! Exact answers about a knight, or any other piece that moves by fixed offsets, on boards of 2 to 8
//! dimensions.
//!
//! Ask a [`Solver`] about a [`Graph`], which is a [`Piece`] on a [`Board`].
//!
//! ```
//! use knight_solver::{Graph, Solver};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), knight_solver::Error> {
//! let solver = Solver::default();
//! let graph = Graph::new("6x6".parse()?, "knight".parse()?);
//! let answer = solver.min_moves(&graph, "a1".parse()?, [4, 5].into(), None).await?;
//! assert_eq!(answer.moves, Some(3));
//! # Ok(())
//! # }
//! ```
//!
//! # Features
//!
//! Both are on by default. With `default-features = false`, the solver builds alone, in pure Rust.
//!
//! - `server`: `serve`, `service`, and the generated client and messages in `proto`.
//! - `cli`: the `knight` binary, with the export of spans.

// The solver has a few crate-wide items that only the service calls.
#![cfg_attr(not(feature = "server"), allow(dead_code))]

mod distance;
mod error;
#[cfg(feature = "server")]
mod json;
mod limits;
mod model;
#[cfg(test)]
#[path = "../tests/oracle/mod.rs"]
mod oracle;
mod resources;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "server")]
mod service;
mod solver;
mod text;
mod tour;
mod walk;

// The oracle is shared with the integration tests, which know the crate by its name.
#[cfg(test)]
extern crate self as knight_solver;

#[doc(hidden)]
pub use crate::model::notation;
pub use crate::{
    distance::{CostField, Diameter, Field, Reach},
    error::{Error, ErrorKind, Result},
    limits::Limit,
    model::{Board, Graph, Move, Piece, Square},
    solver::{
        Batch, BatchPart, CacheStats, CostFieldOptions, DistanceMethod, HittingOptions,
        HittingTimes, Moves, Paths, ReachOptions, Route, RouteOptions, ShortestPath, Solver,
        SolverOptions, Via,
    },
    text::Sentence,
    tour::{
        CountOptions, Tour, TourCheck, TourChecker, TourMethod, TourOptions, TourSquares,
        TourVerdict,
    },
    walk::{counting::WalkCount, return_time::ReturnTime, simulation::Simulation},
};
#[cfg(feature = "server")]
#[doc(hidden)]
pub use crate::{
    json::UniqueKeys,
    server::{is_loopback, tokens_in},
};
#[cfg(feature = "server")]
pub use crate::{
    server::{Listener, ServerOptions, TlsOptions, serve, serve_with_admin},
    service::{proto, service},
};
