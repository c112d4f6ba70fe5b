//! Algebraic multigrid with Notay's K-cycle, whose time grows only with the number of rows.
//!
//! Each level takes steps of flexible conjugate gradients. A step's direction comes from a Gauss-Seidel
//! sweep, a correction by a few steps on the next coarser level, and a sweep back. Plain aggregates make
//! poor corrections, but cheap ones, and the steps give each its best length.

use super::{
    aggregation::coarsen,
    matrix::{Matrix, SparseMatrix, lanes},
};
use crate::{
    error::Result,
    resources::{Budget, Held, Reservation},
};

/// The five vectors of a level, and its aggregates.
pub(super) const BYTES_A_ROW: usize = 5 * size_of::<f64>() + size_of::<u32>();

/// On a coarser level, for each one on the level above. It has at most half the rows, and mostly a tenth.
const STEPS: usize = 2;

/// Solves `matrix * solution = residual`.
pub(super) struct Level<M, const W: usize> {
    pub(super) matrix: M,
    pub(super) solution: Vec<f64>,
    /// Set it to the right-hand side, which must be zero in rows that are no unknowns.
    pub(super) residual: Vec<f64>,
    /// What the preconditioner makes of the residual.
    guess: Vec<f64>,
    direction: Vec<f64>,
    /// The matrix times the direction.
    image: Vec<f64>,
    /// The direction times its image. Zero before the first step.
    curvature: f64,
    coarser: Option<Box<Coarser>>,
    _memory: Reservation,
}

struct Coarser {
    aggregates: Held<Vec<u32>>,
    level: Level<SparseMatrix, 1>,
}

impl<M: Matrix<W>, const W: usize> Level<M, W> {
    /// With all its coarser levels.
    pub(super) fn new(
        matrix: M,
        is_unknown: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Self> {
        let (aggregates, coarse) = coarsen(&matrix, is_unknown, budget)?;
        let mut level = Self::alone(matrix, budget)?;
        if coarse.rows() > 0 {
            level.coarser = Some(Box::new(Coarser {
                aggregates,
                level: Level::new(coarse, all_rows, budget)?,
            }));
        }
        Ok(level)
    }

    /// Preconditioned only by its diagonal. That takes more steps, but each is one pass and not four.
    pub(super) fn alone(matrix: M, budget: &Budget) -> Result<Self> {
        let _memory = budget.reserve(5 * size_of::<f64>() * matrix.rows())?;
        let [solution, residual, guess, direction, image] =
            [(); 5].map(|()| vec![0.0; matrix.rows()]);
        Ok(Self {
            matrix,
            solution,
            residual,
            guess,
            direction,
            image,
            curvature: 0.0,
            coarser: None,
            _memory,
        })
    }

    /// Forgets the last solution.
    pub(super) fn begin(&mut self) {
        self.solution.fill(0.0);
        self.curvature = 0.0;
    }

    /// Improves the solution, and returns the largest ratio of a residual to its diagonal.
    pub(super) fn step(&mut self, budget: &Budget) -> Result<f64> {
        let overlap = self.precondition(budget)?;
        let Self { matrix, solution, residual, guess, direction, image, curvature, .. } = self;
        let [solution, residual, guess, direction, image] =
            [solution, residual, guess, direction, image]
                .map(|vector| vector.as_chunks_mut::<W>().0);

        // The new direction is conjugate to the last.
        let kept = if *curvature > 0.0 { -overlap / *curvature } else { 0.0 };
        matrix.for_each_block(
            budget,
            #[inline(always)]
            |block| {
                direction[block] = plus_times(guess[block], kept, direction[block]);
            },
        )?;
        let [mut curvatures, mut slopes, mut largest] = [[0.0; W]; 3];
        matrix.for_each_block(
            budget,
            #[inline(always)]
            |block| {
                image[block] = matrix.product(block, direction.as_flattened());
                curvatures = plus_product(curvatures, direction[block], image[block]);
                slopes = plus_product(slopes, direction[block], residual[block]);
            },
        )?;
        *curvature = curvatures.iter().sum();
        let length = if *curvature > 0.0 { slopes.iter().sum::<f64>() / *curvature } else { 0.0 };
        matrix.for_each_block(
            budget,
            #[inline(always)]
            |block| {
                solution[block] = plus_times(solution[block], length, direction[block]);
                let (left, diagonal) =
                    (plus_times(residual[block], -length, image[block]), matrix.diagonal(block));
                residual[block] = left;
                largest = lanes(|lane| largest[lane].max(left[lane].abs() / diagonal[lane]));
            },
        )?;
        Ok(largest.into_iter().fold(0.0, f64::max))
    }

    /// Makes the guess, and returns its product with the last image.
    fn precondition(&mut self, budget: &Budget) -> Result<f64> {
        let Self { matrix, residual, guess, image, coarser, .. } = self;
        let [residual, guess, image] =
            [residual, guess, image].map(|vector| vector.as_chunks_mut::<W>().0);
        let mut overlaps = [0.0; W];
        let Some(Coarser { aggregates, level }) = coarser.as_deref_mut() else {
            matrix.for_each_block(
                budget,
                #[inline(always)]
                |block| {
                    let (residual, diagonal) = (residual[block], matrix.diagonal(block));
                    guess[block] = lanes(|lane| residual[lane] / diagonal[lane]);
                    overlaps = plus_product(overlaps, guess[block], image[block]);
                },
            )?;
            return Ok(overlaps.iter().sum());
        };
        let damping = matrix.damping();
        guess.fill([0.0; W]);
        matrix.for_each_block(
            budget,
            #[inline(always)]
            |block| relax(matrix, damping, block, residual, guess),
        )?;

        let aggregates = aggregates.value.as_chunks::<W>().0;
        level.residual.fill(0.0);
        matrix.for_each_block(
            budget,
            #[inline(always)]
            |block| {
                let left =
                    plus_times(residual[block], -1.0, matrix.product(block, guess.as_flattened()));
                for (&aggregate, left) in aggregates[block].iter().zip(left) {
                    if let Some(sum) = level.residual.get_mut(aggregate as usize) {
                        *sum += left;
                    }
                }
            },
        )?;
        level.begin();
        (0..STEPS).try_for_each(|_| level.step(budget).map(drop))?;
        matrix.for_each_block(
            budget,
            #[inline(always)]
            |block| {
                for (&aggregate, guess) in aggregates[block].iter().zip(&mut guess[block]) {
                    *guess += level.solution.get(aggregate as usize).unwrap_or(&0.0);
                }
            },
        )?;

        matrix.for_each_block(
            budget,
            #[inline(always)]
            |turn| {
                let block = guess.len() - 1 - turn;
                relax(matrix, damping, block, residual, guess);
                overlaps = plus_product(overlaps, guess[block], image[block]);
            },
        )?;
        Ok(overlaps.iter().sum())
    }
}

/// A function, since a closure would have a new type on each level.
fn all_rows(_: usize) -> bool {
    true
}

/// Solves one block's equations, with the other values as they stand.
#[inline(always)]
fn relax<const W: usize>(
    matrix: &impl Matrix<W>,
    damping: f64,
    block: usize,
    wanted: &[[f64; W]],
    values: &mut [[f64; W]],
) {
    let left = plus_times(wanted[block], -1.0, matrix.product(block, values.as_flattened()));
    let diagonal = matrix.diagonal(block);
    values[block] = plus_product(values[block], left, lanes(|lane| damping / diagonal[lane]));
}

#[inline(always)]
fn plus_times<const W: usize>(sum: [f64; W], factor: f64, values: [f64; W]) -> [f64; W] {
    plus_product(sum, [factor; W], values)
}

#[inline(always)]
fn plus_product<const W: usize>(sum: [f64; W], a: [f64; W], b: [f64; W]) -> [f64; W] {
    lanes(|lane| sum[lane] + a[lane] * b[lane])
}
