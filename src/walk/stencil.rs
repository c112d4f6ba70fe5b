//! Every move on a finite board, as runs of squares, so that sums over moves need no stored matrix.

use crate::{
    error::Result,
    model::{FiniteGraph, Step},
    resources::Budget,
};

/// Calls `visit(from, to, len)` for runs in board order where square `from + i` is one move from
/// square `to + i`. It covers once each move whose way is clear, whether its ends are blocked or not.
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
    let split = |step: &Step| (step.offset.with(last, 0), extent.index_offset(&step.offset));
    let steps: Vec<_> = graph.moves().iter().map(|step| (step, split(step))).collect();
    for line in (0..squares).step_by(line_len) {
        let first = extent.square_at(line);
        for &(step, (across, offset)) in &steps {
            budget.spend(1 + line_len / 8)?;
            if !extent.contains(&first.plus(&across)) {
                continue;
            }
            let along = step.offset[last];
            let skipped = (-along).max(0) as usize;
            let len = line_len - along.unsigned_abs() as usize;
            if step.ways.is_empty() {
                visit(line + skipped, (line + skipped).wrapping_add_signed(offset), len);
                continue;
            }
            let lookups = step.over().count();
            for at in skipped..skipped + len {
                budget.spend(lookups)?;
                if step.is_clear(graph.board(), &first.with(last, at as i64 + 1)) {
                    visit(line + at, (line + at).wrapping_add_signed(offset), 1);
                }
            }
        }
    }
    Ok(())
}
