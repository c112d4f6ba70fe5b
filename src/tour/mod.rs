//! Tours: one method a file, and the choice between them.

mod assembly;
mod blocks;
mod checker;
mod diamonds;
mod effort;
mod exact;
mod find;
mod links;
mod options;
mod plan;
mod problem;
mod route;
mod search;
#[cfg(test)]
mod tests;
mod theorems;
mod tiled;
mod vandermonde;
mod verdict;
mod warnsdorff;

pub use self::{
    checker::{TourCheck, TourChecker},
    options::{TourMethod, TourOptions},
    route::{Tour, TourSquares},
    verdict::TourVerdict,
};
pub(crate) use self::{
    find::find,
    plan::{TourPlan, plan},
    verdict::Finding,
};
