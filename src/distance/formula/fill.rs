//! A whole distance array from the knight's formula, in loops that vectorise.

use fearless_simd::{Level, dispatch};

use super::knight::{KnightFormula, Offsets};
use crate::{
    distance::array::{Cell, DistanceArray, cell_bytes},
    error::Result,
    model::{Extent, Square},
    resources::{Budget, Held},
};

/// Squares of a line that share one set of tables, which then stay in the processor's cache.
const BLOCK: usize = 4096;

/// The most by which a distance exceeds that of the farthest corner, or an exception the bound.
const SLACK: u64 = 5;

/// A formula that follows its bound, and so can fill an array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Filler(pub(super) KnightFormula);

impl Filler {
    pub(crate) fn fill(
        self,
        extent: &Extent,
        start: &Square,
        budget: &Budget,
    ) -> Result<Held<DistanceArray>> {
        let squares = extent.array_len("a distance array")?;
        let sides = extent.sides();
        let reaches = start.iter().zip(sides).map(|(&at, &side)| (at - 1).max(side - at) as u64);
        let farthest =
            reaches.fold(Offsets::default(), Offsets::with).bound().max(sides.len() as u64);
        let width = cell_bytes(farthest + SLACK);
        let memory = budget.reserve(squares * width)?;
        let value = match width {
            1 => cells::<u8>(self.0, extent, start, squares, budget)?,
            2 => cells::<u16>(self.0, extent, start, squares, budget)?,
            _ => cells::<u32>(self.0, extent, start, squares, budget)?,
        };
        Ok(Held { value, memory })
    }
}

fn cells<C: Cell>(
    formula: KnightFormula,
    extent: &Extent,
    start: &Square,
    squares: usize,
    budget: &Budget,
) -> Result<DistanceArray> {
    let mut cells = vec![C::default(); squares];
    dispatch!(Level::new(), _simd => fill_with_bound(&mut cells, extent, start, budget))?;
    // The exceptions lie within three squares of the start, on at most two axes.
    for first in 0..start.len() {
        for second in 0..first {
            for (across, along) in
                (-3..=3).flat_map(|across| (-3..=3).map(move |along| (across, along)))
            {
                let square =
                    start.with(first, start[first] + across).with(second, start[second] + along);
                if extent.contains(&square) {
                    let cell = formula.distance(start, &square).map_or(0, |moves| moves + 1);
                    cells[extent.index(&square)] = C::narrow(cell as u32);
                }
            }
        }
    }
    Ok(C::into_array(cells))
}

#[inline(always)]
fn fill_with_bound<C: Cell>(
    cells: &mut [C],
    extent: &Extent,
    start: &Square,
    budget: &Budget,
) -> Result<()> {
    let last = start.len() - 1;
    let line_len = extent.line_len();
    let cell = |value: u64| C::narrow(value as u32);
    let one = cell(1);
    for first in (0..line_len).step_by(BLOCK) {
        let columns = first..line_len.min(first + BLOCK);
        let table = |entry: &dyn Fn(u64) -> u64| -> Vec<C> {
            columns
                .clone()
                .map(|column| cell(entry((column as i64 + 1).abs_diff(start[last]))))
                .collect()
        };
        let halves = table(&|offset| offset.div_ceil(2));
        let odds = table(&|offset| offset % 2);
        // One table for each remainder of the other offsets' sum, so that no division is left.
        let thirds = [0, 1, 2].map(|remainder| table(&|offset| (offset + remainder).div_ceil(3)));
        for (line, cells) in cells.chunks_exact_mut(line_len).enumerate() {
            budget.spend(columns.len() / 16 + 1)?;
            let square = extent.square_at(line * line_len);
            let offsets = (0..last).map(|axis| square[axis].abs_diff(start[axis]));
            let offsets = offsets.fold(Offsets::default(), Offsets::with);
            let line_half = cell(offsets.max.div_ceil(2));
            let line_third = cell(offsets.sum / 3);
            let line_odd = cell(offsets.odd);
            let tables = halves.iter().zip(&thirds[(offsets.sum % 3) as usize]).zip(&odds);
            for (slot, ((&half, &third), &odd)) in cells[columns.clone()].iter_mut().zip(tables) {
                let odd = odd + line_odd;
                let moves = half.max(line_half).max(third + line_third).max(odd);
                *slot = moves + (((moves & one) + odd) & one) + one;
            }
        }
    }
    Ok(())
}
