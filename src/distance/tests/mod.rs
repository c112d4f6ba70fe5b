//! Every kernel, formula and search against the oracle.

mod arrays;
mod formulas;
mod heuristics;
mod searches;

use proptest::prelude::*;

use self::{
    arrays::assert_arrays_match, formulas::assert_formula_matches, searches::assert_searches_match,
};
use super::*;
use crate::{
    model::{FiniteGraph, Graph, Square},
    oracle::{KNIGHT, Point, Puzzle, Step, any_piece, any_query, cases, square, sum, wrapped},
    resources::Budget,
};

const FAR: i64 = 1_000_000_000_000_000_000;

fn signed(moves: Option<u64>) -> i64 {
    moves.map_or(-1, |moves| moves as i64)
}

fn finite(puzzle: &Puzzle) -> FiniteGraph {
    puzzle.graph().finite("a test").unwrap()
}

#[test]
fn every_method_matches_for_all_pairs_up_to_twelve_by_twelve() {
    for (rows, cols) in (1..=12).flat_map(|rows| (1..=12).map(move |cols| (rows, cols))) {
        let puzzle = Puzzle::knight(&[rows, cols]);
        let graph = puzzle.graph();
        let squares = puzzle.squares();
        assert_formula_matches(&puzzle, squares.clone());
        for start in &squares {
            assert_arrays_match(&puzzle, start);
            for (target, expected) in squares.iter().zip(puzzle.field(start)) {
                assert_searches_match(&puzzle, &graph, start, target, expected);
            }
        }
    }
}
