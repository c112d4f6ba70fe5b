//! Exact answers about a knight, or any other leaper, on boards of 2 to 8 dimensions.
//!
//! Ask a [`Solver`] about a [`Graph`], which is a [`Piece`] on a [`Board`]; or [`serve`] one over
//! gRPC, and call it through the client in [`proto`].
//!
//! ```
//! use knight_solver::{Board, Graph, Piece, Solver};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), knight_solver::Error> {
//! let solver = Solver::default();
//! let graph = Graph::new(Board::new(&[6, 6])?, Piece::knight());
//! let answer = solver.min_moves(&graph, [1, 1].into(), [4, 5].into(), None).await?;
//! assert_eq!(answer.moves, Some(3));
//! # Ok(())
//! # }
//! ```

mod bits;
mod board;
mod budget;
mod cache;
mod distance;
mod error;
mod graph;
mod limits;
mod memory;
mod network;
#[cfg(test)]
#[path = "../tests/oracle/mod.rs"]
mod oracle;
mod piece;
pub mod proto;
mod server;
mod service;
mod solver;
mod square;
mod square_set;
mod tour;
mod walk;

// The oracle is shared with the integration tests, which know the crate by its name.
#[cfg(test)]
extern crate self as knight_solver;

pub use crate::{
    board::Board,
    cache::CacheStats,
    distance::Field,
    error::{Error, ErrorKind, Result},
    graph::Graph,
    piece::Piece,
    server::{ServerOptions, TlsOptions, serve},
    service::service,
    solver::{Batch, DistanceMethod, Moves, ShortestPath, Solver, SolverOptions},
    square::Square,
    tour::{Tour, TourCheck, TourChecker, TourMethod, TourOptions, TourVerdict},
    walk::{ReturnTime, counting::WalkCount, simulation::Simulation},
};
