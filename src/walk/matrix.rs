//! The matrices of a walk's linear system: a graph's Laplacian, with more on its diagonal where walks end.

use fearless_simd::{Level, dispatch};

use crate::{
    error::Result,
    model::stencil::{BLOCK, Stencil},
    resources::{Budget, Reservation},
};

/// A symmetric matrix: a diagonal, less the weights of the links between rows. Its rows come in blocks of `W`.
pub(super) trait Matrix<const W: usize> {
    /// A multiple of `W`.
    fn rows(&self) -> usize;

    /// About how many links a row has.
    fn links_each(&self) -> usize;

    /// The other end and the weight of each link.
    fn links(&self, row: usize) -> impl Iterator<Item = (usize, f64)>;

    fn diagonal(&self, block: usize) -> [f64; W];

    /// For each row of the block, the weighted sum of the `values` at the other ends of its links.
    fn pull(&self, block: usize, values: &[f64]) -> [f64; W];

    /// What share of its correction a row takes when its whole block is relaxed at once.
    fn damping(&self) -> f64;

    /// The block's rows of this matrix times `values`.
    #[inline(always)]
    fn product(&self, block: usize, values: &[f64]) -> [f64; W] {
        let (diagonal, pulled) = (self.diagonal(block), self.pull(block, values));
        let own = values.as_chunks::<W>().0[block];
        lanes(|lane| diagonal[lane] * own[lane] - pulled[lane])
    }

    /// Visits the blocks in rising order, with the processor's best vector instructions.
    #[inline(always)]
    fn for_each_block(&self, budget: &Budget, mut visit: impl FnMut(usize)) -> Result<()> {
        const BLOCKS_PER_CHECK: usize = 256;
        let blocks = self.rows() / W;
        for first in (0..blocks).step_by(BLOCKS_PER_CHECK) {
            let part = first..blocks.min(first + BLOCKS_PER_CHECK);
            budget.spend(part.len() * (1 + self.links_each()))?;
            dispatch!(Level::new(), _simd => for block in part {
                visit(block);
            });
        }
        Ok(())
    }
}

/// As `array::from_fn`, but sure to be compiled with its caller's vector instructions.
#[inline(always)]
pub(super) fn lanes<const W: usize>(value: impl Fn(usize) -> f64) -> [f64; W] {
    let mut lanes = [0.0; W];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}

/// The board's own matrix, with a row for each square.
pub(super) struct BoardMatrix {
    pub(super) stencil: Stencil,
    /// At least 1, also for squares that are no unknowns.
    pub(super) diagonal: Vec<[u16; BLOCK]>,
}

/// Each byte's bits, as numbers.
static BITS: [[f64; 8]; 256] = {
    let mut table = [[0.0; 8]; 256];
    let mut at = 0;
    while at < 256 * 8 {
        table[at / 8][at % 8] = (((at / 8) >> (at % 8)) & 1) as f64;
        at += 1;
    }
    table
};

impl Matrix<BLOCK> for BoardMatrix {
    fn rows(&self) -> usize {
        self.diagonal.len() * BLOCK
    }

    fn links_each(&self) -> usize {
        self.stencil.offsets().len()
    }

    #[inline(always)]
    fn links(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.stencil.neighbours(row).map(|neighbour| (neighbour, 1.0))
    }

    #[inline(always)]
    fn diagonal(&self, block: usize) -> [f64; BLOCK] {
        let diagonal = self.diagonal[block];
        lanes(|lane| diagonal[lane].into())
    }

    #[inline(always)]
    fn pull(&self, block: usize, values: &[f64]) -> [f64; BLOCK] {
        let mut sums = [0.0; BLOCK];
        for (offset, legal) in self.stencil.moves_of(block) {
            let first = (block * BLOCK).wrapping_add_signed(offset);
            let landings = match values.get(first..).and_then(<[f64]>::first_chunk) {
                _ if legal == 0 => continue,
                Some(landings) => landings,
                None => &across_the_end(values, first),
            };
            let legal = [&BITS[usize::from(legal & 0xff)], &BITS[usize::from(legal >> 8)]];
            sums = lanes(|lane| sums[lane] + legal[lane / 8][lane % 8] * landings[lane]);
        }
        sums
    }

    /// Rows that are linked within a block would overshoot together, as in Jacobi's method.
    fn damping(&self) -> f64 {
        let offsets = self.stencil.offsets();
        let within: usize =
            offsets.iter().map(|offset| BLOCK.saturating_sub(offset.unsigned_abs())).sum();
        1.0 / (1.0 + 0.5 * within as f64 / (BLOCK * offsets.len().max(1)) as f64)
    }
}

#[cold]
fn across_the_end(values: &[f64], first: usize) -> [f64; BLOCK] {
    lanes(|lane| values.get(first.wrapping_add(lane)).copied().unwrap_or(0.0))
}

/// A coarser matrix, in compressed sparse rows. Its entries are whole numbers, and so exact.
pub(super) struct SparseMatrix {
    pub(super) diagonal: Vec<f64>,
    /// Where each row's links begin, and where the last row's end.
    pub(super) starts: Vec<usize>,
    pub(super) columns: Vec<u32>,
    pub(super) weights: Vec<f64>,
    pub(super) memory: Reservation,
}

impl Matrix<1> for SparseMatrix {
    fn rows(&self) -> usize {
        self.diagonal.len()
    }

    fn links_each(&self) -> usize {
        self.columns.len() / self.rows().max(1)
    }

    #[inline(always)]
    fn links(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let links = self.starts[row]..self.starts[row + 1];
        let columns = self.columns[links.clone()].iter().map(|&column| column as usize);
        columns.zip(self.weights[links].iter().copied())
    }

    #[inline(always)]
    fn diagonal(&self, row: usize) -> [f64; 1] {
        [self.diagonal[row]]
    }

    #[inline(always)]
    fn pull(&self, row: usize, values: &[f64]) -> [f64; 1] {
        let mut sum = 0.0;
        for (column, weight) in self.links(row) {
            sum += weight * values[column];
        }
        [sum]
    }

    fn damping(&self) -> f64 {
        1.0
    }
}
