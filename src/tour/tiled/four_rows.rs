//! The knight's tour of four rows, with both ends given.
//!
//! The outer squares of one colour and the inner squares of the other make a ladder, with one of each
//! in every column. A tour finishes one ladder, crosses between two inner squares, and does the other.

use super::between::{Between, Terrain};
use crate::tour::{blocks::Blocks, effort::Attempt, theorems::Place};

/// The first columns, where a crossing is looked for.
const COLUMNS: i64 = 8;
/// Places that are read at a time.
const STRETCH: u64 = 1 << 12;

/// Gives `visit` the places in order, and returns whether it found a tour. The ends are in outer rows,
/// and of different colours.
pub(crate) fn tour(
    cols: i64,
    ends: [Place; 2],
    blocks: Blocks<'_>,
    mut visit: impl FnMut(Place),
) -> Attempt<bool> {
    let mut between = Between::new(Terrain::Ladder, blocks);
    let [start, end] = ends.map(|[_, col]| [0, col]);
    let crossings = (2..cols.min(COLUMNS)).flat_map(|col| [[col - 2, col], [col, col - 2]]);
    for [from, to] in crossings {
        if let Some(first) = between.tour([2, cols], [start, [1, from]])?
            && let Some(second) = between.tour([2, cols], [[1, to], end])?
        {
            for (ladder, [end_row, end_col]) in [first, second].into_iter().zip(ends) {
                for from in (0..ladder.len()).step_by(STRETCH as usize) {
                    blocks.budget.spend(STRETCH as usize)?;
                    let mut places = Vec::new();
                    ladder.read([0, 0], from, ladder.len().min(from + STRETCH), false, &mut places);
                    for [depth, col] in places {
                        let is_at_top = (end_row == 0) == ((col - end_col) % 2 == 0);
                        visit([if is_at_top { depth } else { 3 - depth }, col]);
                    }
                }
            }
            return Ok(true);
        }
    }
    Ok(false)
}
