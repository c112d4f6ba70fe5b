//! Every move on a finite board, as runs of squares, so that sums over moves need no stored matrix.

use crate::{
    error::Result,
    model::{FiniteGraph, Offset},
    resources::Budget,
};

/// Calls `visit(from, to, len)` for runs in board order where square `from + i` is one move from
/// square `to + i`. It covers each move between squares of the board once, blocked or not.
#[inline(always)]
pub(super) fn for_each_run(
    graph: &FiniteGraph,
    squares: usize,
    budget: &Budget,
    mut visit: impl FnMut(usize, usize, usize),
) -> Result<()> {
    let extent = graph.extent();
    let last = extent.dimensions() - 1;
    let line_len = extent.line_len();
    let split = |step: &Offset| (step.with(last, 0), step[last], extent.index_offset(step));
    let steps: Vec<_> = graph.moves().iter().map(split).collect();
    for line in (0..squares).step_by(line_len) {
        let first = extent.square_at(line);
        for (across, along, offset) in &steps {
            budget.spend(1 + line_len / 8)?;
            if extent.contains(&first.plus(across)) {
                let from = line + (-along).max(0) as usize;
                visit(
                    from,
                    from.wrapping_add_signed(*offset),
                    line_len - along.unsigned_abs() as usize,
                );
            }
        }
    }
    Ok(())
}
