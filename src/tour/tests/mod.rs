//! Verdicts and tours, checked by the oracle.

mod built;
mod holed;
mod searched;
mod seeded;

use super::*;
use crate::{
    model::TwoWayGraph,
    oracle::{Puzzle, square},
    resources::Budget,
};

pub(super) fn finite(puzzle: &Puzzle) -> TwoWayGraph {
    let graph = puzzle.graph().finite("a test").unwrap();
    let tried = || TwoWayGraph::by_trial(&graph, "a test", &Budget::ample()).unwrap();
    TwoWayGraph::by_moves(&graph).unwrap_or_else(tried)
}

fn verdict(graph: &TwoWayGraph, options: TourOptions) -> TourVerdict {
    find(graph, &options, &plan(graph, &options).unwrap(), &Budget::ample()).unwrap().into()
}

fn wanted(start: Option<&[i64]>, closed: bool) -> TourOptions {
    TourOptions { start: start.map(square), closed, ..Default::default() }
}

/// Whether there is a tour; it is checked if there is.
fn has_tour(puzzle: &Puzzle, options: TourOptions) -> bool {
    match verdict(&finite(puzzle), options) {
        TourVerdict::Found(tour) => {
            let start = options.start.as_deref();
            puzzle.assert_is_tour(
                &tour.squares(0..u64::MAX),
                start,
                options.closed,
                options.reachable_only,
            );
            assert!(
                options
                    .end
                    .is_none_or(|end| tour.iter().nth(tour.length() as usize - 1) == Some(end))
            );
            assert!(options.method.is_none_or(|method| method == tour.method()));
            true
        }
        TourVerdict::Impossible(_) => false,
        TourVerdict::Undecided(_) => panic!("undecided: {puzzle:?}, {options:?}"),
    }
}

#[track_caller]
fn assert_tour(puzzle: &Puzzle, options: TourOptions) {
    assert!(has_tour(puzzle, options), "{puzzle:?}, {options:?}");
}

fn between(start: &[i64], end: &[i64]) -> TourOptions {
    TourOptions { end: Some(square(end)), ..wanted(Some(start), false) }
}
