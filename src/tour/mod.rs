//! Tours: one method a file, and the choice between them.

mod assembly;
mod blocks;
mod checker;
mod choices;
mod count;
mod diamonds;
mod effort;
mod exact;
mod find;
mod links;
mod options;
mod plan;
mod problem;
mod route;
mod sat;
mod search;
#[cfg(test)]
mod tests;
mod theorems;
mod tiled;
mod two_factor;
mod two_factor_filter;
mod vandermonde;
mod verdict;
mod warnsdorff;

pub use self::{
    checker::{TourCheck, TourChecker},
    count::CountOptions,
    options::{TourMethod, TourOptions},
    route::{Tour, TourSquares},
    verdict::TourVerdict,
};
pub(crate) use self::{
    count::count,
    find::find,
    plan::{TourPlan, plan},
    verdict::Finding,
};
