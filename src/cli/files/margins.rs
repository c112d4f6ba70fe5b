//! The wholly empty rows and columns at a grid's edges, which may be squares or no part of it.

use std::ops::Range;

use super::grid::Cell;

pub(super) const QUESTION: &str = "a row or column at the edge is empty; give --legend empty=free if it is squares, or empty=margin if it is no part of the grid";

#[derive(Clone, PartialEq)]
pub(super) struct Area {
    pub(super) rows: Range<usize>,
    pub(super) cols: Range<usize>,
}

/// The areas that may be the grid, with the tightest first and the whole last. `ends` are those of the
/// rows among the cells. Rows may differ in their empty ends, unless it `has_blanks` for
/// squares. The error is a row that is too short or too long.
pub(super) fn areas<T: Cell>(
    cells: &[T],
    ends: &[usize],
    has_blanks: bool,
) -> Result<Vec<Area>, (usize, String)> {
    let row = |at: usize| &cells[start(ends, at)..ends[at]];
    let is_filled = |cell: &T| *cell != T::default();
    let filled = |at: usize| {
        Some(Area {
            rows: at..at + 1,
            cols: row(at).iter().position(is_filled)?..row(at).iter().rposition(is_filled)? + 1,
        })
    };
    let tight = (0..ends.len()).filter_map(filled).reduce(|above, next| Area {
        rows: above.rows.start..next.rows.end,
        cols: above.cols.start.min(next.cols.start)..above.cols.end.max(next.cols.end),
    });
    let tight = tight.unwrap_or(Area { rows: 0..0, cols: 0..0 });
    let first = row(tight.rows.start).len();
    let odd = |mut rows: Range<usize>| rows.find(|&at| row(at).len() != first);
    let is_ragged = tight.rows.clone().any(|at| row(at).len() < tight.cols.end);
    let whole = match odd(if is_ragged { tight.rows.clone() } else { 0..ends.len() }) {
        Some(at) if is_ragged || has_blanks => {
            return Err((
                at,
                format!("this row has {} squares, and the first has {first}", row(at).len()),
            ));
        }
        Some(_) => tight.clone(),
        None => Area { rows: 0..ends.len(), cols: 0..first },
    };
    let mut areas = Vec::new();
    for (rows, cols) in [(&tight, &tight), (&tight, &whole), (&whole, &tight), (&whole, &whole)] {
        let area = Area { rows: rows.rows.clone(), cols: cols.cols.clone() };
        if !area.plane().contains(&0) && !areas.contains(&area) {
            areas.push(area);
        }
    }
    Ok(areas)
}

fn start(ends: &[usize], row: usize) -> usize {
    row.checked_sub(1).map_or(0, |above| ends[above])
}

impl Area {
    pub(super) fn plane(&self) -> [usize; 2] {
        [self.rows.len(), self.cols.len()]
    }

    /// Keeps only its own cells. Returns whether there were others.
    pub(super) fn crop<T: Copy>(&self, cells: &mut Vec<T>, ends: &[usize]) -> bool {
        let has_others = self.rows.len() * self.cols.len() < cells.len();
        if has_others {
            let own =
                self.rows.clone().flat_map(|row| &cells[start(ends, row)..][self.cols.clone()]);
            *cells = own.copied().collect();
        }
        has_others
    }
}
