//! The mean time for a random walk to reach a target, with a proved bound on its error.
//!
//! The times `h` solve `L h = d`, where `d` holds the degrees and `L` is the graph's Laplacian
//! without the target. No entry of `L`'s inverse is negative, so if every residual is within
//! `tolerance * d`, every time is within `tolerance * h`. Floating point can't show so small a
//! residual for times in the millions. So the times are kept in fixed point, their residual is
//! computed exactly, and conjugate gradients, preconditioned by the degrees, only supply corrections.

use fearless_simd::{Level, dispatch};

use super::stencil::for_each_run;
use crate::{
    error::{Error, ErrorKind, Result},
    model::TwoWayGraph,
    resources::Budget,
};

/// One move, in fixed point.
const UNIT: f64 = (1_u64 << 48) as f64;
/// Each round gains many digits, so more than these would mean that it is not converging.
const MOST_ROUNDS: usize = 12;
/// Independent sums, which lets a dot product use vector instructions.
const LANES: usize = 8;

/// Degrees, weights and the four vectors of `solve`; the times, and their exact residual.
pub(crate) fn bytes(squares: usize) -> usize {
    squares.next_multiple_of(LANES) * (6 * size_of::<f64>() + 2 * size_of::<i128>())
}

/// `is_reached` marks the start's component, in board order, which has the target too.
pub(crate) fn mean_moves(
    graph: &TwoWayGraph,
    is_reached: impl Fn(usize) -> bool,
    [start, target]: [usize; 2],
    tolerance: f64,
    budget: &Budget,
) -> Result<f64> {
    let squares = graph.extent().array_len("a hitting time")?;
    let len = squares.next_multiple_of(LANES);
    let _memory = budget.reserve(bytes(squares))?;
    let mut reached = vec![0.0; len];
    for (index, slot) in reached[..squares].iter_mut().enumerate() {
        budget.spend(1)?;
        *slot = f64::from(is_reached(index));
    }
    let mut system = System { graph, squares, budget, degrees: Vec::new(), weights: Vec::new() };
    let mut degrees = vec![0.0; len];
    system.subtract_neighbours(&reached, &mut degrees)?;
    system.degrees =
        degrees.into_iter().zip(reached).map(|(negated, reached)| -negated * reached).collect();
    budget.spend(len)?;
    system.weights = system
        .degrees
        .iter()
        .map(|&degree| if degree > 0.0 { 1.0 / degree } else { 0.0 })
        .collect();
    system.weights[target] = 0.0;

    budget.spend(len)?;

    let mut times = vec![0_i128; len];
    for _ in 0..MOST_ROUNDS {
        let residual = system.exact_residual(&times)?;
        budget.spend(len)?;
        if system.largest_weighted(&residual) <= tolerance {
            return Ok(times[start] as f64 / UNIT);
        }
        let correction = dispatch!(Level::new(), _simd => system.solve(residual, tolerance / 2.0))?;
        times
            .iter_mut()
            .zip(correction)
            .for_each(|(time, change)| *time += (change * UNIT) as i128);
    }
    Err(Error::new(
        ErrorKind::Limit,
        format!("the hitting time did not converge to a relative error of {tolerance:e}"),
    ))
}

struct System<'a> {
    graph: &'a TwoWayGraph,
    squares: usize,
    budget: &'a Budget,
    degrees: Vec<f64>,
    /// One over the degree for the unknowns. Zero for the target and for squares out of reach,
    /// which keeps every vector's entry there at zero.
    weights: Vec<f64>,
}

impl System<'_> {
    #[inline(always)]
    fn subtract_neighbours<T: Copy + std::ops::SubAssign>(
        &self,
        values: &[T],
        sums: &mut [T],
    ) -> Result<()> {
        for_each_run(
            self.graph,
            self.squares,
            self.budget,
            #[inline(always)]
            |from, to, len| {
                sums[from..from + len]
                    .iter_mut()
                    .zip(&values[to..to + len])
                    .for_each(|(sum, &value)| *sum -= value);
            },
        )
    }

    fn exact_residual(&self, times: &[i128]) -> Result<Vec<f64>> {
        let own = |(time, degree): (&i128, &f64)| (time - UNIT as i128) * *degree as i128;
        let mut excess: Vec<_> = times.iter().zip(&self.degrees).map(own).collect();
        self.subtract_neighbours(times, &mut excess)?;
        Ok(excess.into_iter().map(|excess| -excess as f64 / UNIT).collect())
    }

    fn largest_weighted(&self, residual: &[f64]) -> f64 {
        residual
            .iter()
            .zip(&self.weights)
            .map(|(residual, weight)| (residual * weight).abs())
            .fold(0.0, f64::max)
    }

    /// Conjugate gradients, until the residual seems to be within `tolerance`.
    #[inline(always)]
    fn solve(&self, mut residual: Vec<f64>, tolerance: f64) -> Result<Vec<f64>> {
        let [mut solution, mut direction, mut image] = [(); 3].map(|()| vec![0.0; residual.len()]);
        let mut last_size = f64::INFINITY;
        for iteration in 0_u64.. {
            self.budget.spend(residual.len())?;
            image
                .iter_mut()
                .zip(&residual)
                .zip(&self.weights)
                .for_each(|((slot, residual), weight)| *slot = residual * weight);
            let size = dot(&residual, &image);
            if size <= tolerance * tolerance
                || (iteration % 32 == 31 && self.largest_weighted(&residual) <= tolerance)
            {
                break;
            }
            let kept = size / std::mem::replace(&mut last_size, size);
            for ((direction, image), degree) in
                direction.iter_mut().zip(&mut image).zip(&self.degrees)
            {
                *direction = *image + kept * *direction;
                *image = degree * *direction;
            }
            self.subtract_neighbours(&direction, &mut image)?;
            let step = size / dot(&direction, &image);
            solution
                .iter_mut()
                .zip(&direction)
                .for_each(|(solution, direction)| *solution += step * direction);
            residual.iter_mut().zip(&image).for_each(|(residual, image)| *residual -= step * image);
        }
        Ok(solution)
    }
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}
