//! The mean time for a random walk to end, from every square, with a proved bound on its error.
//!
//! The times `h` solve `L h = d`. Here `d` holds the number of moves that the walk picks from, and `L` is
//! `d` on the diagonal, less one for each legal move that does not end the walk. No entry of `L`'s inverse is
//! negative, so if every residual is within `TOLERANCE * d`, every time is within `TOLERANCE * h`. Floating
//! point can't show so small a residual for times in the millions. So the times are kept in fixed point,
//! their residual is computed exactly, and multigrid only supplies corrections.

use super::{
    matrix::{BoardMatrix, Matrix},
    multigrid::{self, Level},
};
use crate::{
    error::{Error, ErrorKind, Result},
    model::{
        Bits, TwoWayGraph,
        stencil::{BLOCK, Stencil},
    },
    resources::{Budget, Held},
};

/// The contract's 10^-9, less room for rounding the result to a double.
const TOLERANCE: f64 = 0.9e-9;
/// One move, in fixed point.
const UNIT: f64 = (1_u64 << 48) as f64;
/// Each round gains many digits, so more than these would mean that it is not converging.
const MOST_ROUNDS: usize = 12;

/// Where no square is more moves than this from where walks end, coarser levels cost more than they save.
const SHALLOW: u32 = 32;

/// What ends a walk.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Ending {
    /// Any of these places in board order, which are sorted and free.
    Targets(Vec<u32>),
    IllegalMove,
}

/// Of a square: its time, its diagonal, and two bits rounded up.
const OWN_BYTES: usize = size_of::<i128>() + size_of::<u16>() + 1;

/// In board order, with infinity where there is no walk or it never ends.
pub(crate) fn mean_moves(
    graph: &TwoWayGraph,
    ending: &Ending,
    budget: &Budget,
) -> Result<Held<Vec<f64>>> {
    let squares = graph.extent().array_len("a hitting time")?;
    let least = squares * (graph.moves().len() / 8 + multigrid::BYTES_A_ROW + OWN_BYTES);
    budget.check_room(least)?;
    // The coarser levels mostly add less than half.
    budget.expect(least / 2 * 3)?;
    let _memory = budget.reserve(squares * OWN_BYTES)?;
    let (matrix, unknowns, depth) = system(graph, squares, ending, budget)?;
    let mut level = match depth {
        ..=SHALLOW => Level::alone(matrix, budget)?,
        _ => Level::new(matrix, |row| unknowns.get(row), budget)?,
    };
    let mut times = vec![0_i128; squares];
    for index in unknowns.ones() {
        budget.spend(1)?;
        level.residual[index] = level.matrix.diagonal.as_flattened()[index].into();
    }
    for round in 1.. {
        level.begin();
        while level.step(budget)? > TOLERANCE / 2.0 {}
        for (time, change) in times.iter_mut().zip(&level.solution) {
            budget.spend(1)?;
            *time += (change * UNIT) as i128;
        }
        if exact_residual(&mut level, &unknowns, &times, budget)? <= TOLERANCE {
            break;
        }
        if round == MOST_ROUNDS {
            let message =
                format!("the hitting time did not converge to a relative error of {TOLERANCE:e}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
    }
    drop(level);

    let memory = budget.reserve(squares * size_of::<f64>())?;
    let mut value = vec![f64::INFINITY; squares];
    for index in unknowns.ones() {
        budget.spend(1)?;
        value[index] = times[index] as f64 / UNIT;
    }
    if let Ending::Targets(targets) = ending {
        targets.iter().for_each(|&target| value[target as usize] = 0.0);
    }
    Ok(Held { value, memory })
}

/// The matrix; the squares whose times are unknown; and how far the farthest is from one where walks end.
fn system(
    graph: &TwoWayGraph,
    squares: usize,
    ending: &Ending,
    budget: &Budget,
) -> Result<(BoardMatrix, Bits, u32)> {
    let mut stencil = Stencil::new(graph, squares, budget)?;
    let _memory = budget.reserve(2 * size_of::<u32>() * squares)?;
    let mut diagonal = Vec::with_capacity(squares.div_ceil(BLOCK));
    for block in 0..squares.div_ceil(BLOCK) {
        budget.spend(1 + stencil.offsets().len())?;
        diagonal.push(stencil.degrees(block).map(|degree| degree.max(1)));
    }
    let mut order = Vec::with_capacity(squares);
    let targets = match ending {
        Ending::Targets(targets) => &targets[..],
        Ending::IllegalMove => {
            let (blocked, choices) = (graph.mask(squares), graph.choices());
            for index in (0..squares).filter(|&index| !blocked.get(index)) {
                budget.spend(1 + stencil.offsets().len())?;
                if stencil.neighbours(index).count() < choices {
                    order.push(index as u32);
                }
            }
            diagonal.fill([choices as u16; BLOCK]);
            &[]
        }
    };
    order.extend(targets);
    let mut levels = vec![0; squares];
    stencil.flood(&mut order, &mut levels, squares, budget)?;
    targets.iter().for_each(|&target| stencil.stop_at(target as usize));
    let mut unknowns = Bits::zeros(squares);
    for &index in &order[targets.len()..] {
        budget.spend(1)?;
        unknowns.set(index as usize);
    }
    let depth = order.last().map_or(0, |&farthest| levels[farthest as usize] - 1);
    Ok((BoardMatrix { stencil, diagonal }, unknowns, depth))
}

/// Sets the level's residual, and returns the largest ratio of one to its diagonal.
fn exact_residual(
    level: &mut Level<BoardMatrix, BLOCK>,
    unknowns: &Bits,
    times: &[i128],
    budget: &Budget,
) -> Result<f64> {
    let Level { matrix, residual, .. } = level;
    let mut largest = 0.0_f64;
    for index in unknowns.ones() {
        budget.spend(1 + matrix.links_each())?;
        let choices = matrix.diagonal.as_flattened()[index];
        let onward: i128 = matrix.stencil.neighbours(index).map(|next| times[next]).sum();
        residual[index] =
            (onward - (times[index] - UNIT as i128) * i128::from(choices)) as f64 / UNIT;
        largest = largest.max(residual[index].abs() / f64::from(choices));
    }
    Ok(largest)
}
