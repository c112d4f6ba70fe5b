//! Every move on a finite board, as runs of squares, so that sums over moves need no stored matrix.

use crate::{budget::Budget, error::Result, graph::Graph};

/// Calls `visit(from, to, len)` for runs in board order where square `from + i` is one move from
/// square `to + i`. It covers each move between squares of the board once, blocked or not.
#[inline(always)]
pub(super) fn for_each_run(
    graph: &Graph,
    squares: usize,
    budget: &Budget,
    mut visit: impl FnMut(usize, usize, usize),
) -> Result<()> {
    let (board, last) = (graph.board(), graph.board().dimensions() - 1);
    let (line_len, strides) = (board.sides().unwrap_or_default()[last] as usize, board.strides());
    let offset = |step: &[i64]| {
        step.iter().zip(strides).map(|(leg, stride)| leg * stride).sum::<i64>() as isize
    };
    let steps: Vec<_> =
        graph.moves().iter().map(|step| (step.with(last, 0), step[last], offset(step))).collect();
    for line in (0..squares).step_by(line_len) {
        let first = board.square_at(line);
        for (across, along, offset) in &steps {
            budget.spend(1 + line_len / 8)?;
            if board.contains(&first.plus(across)) {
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
