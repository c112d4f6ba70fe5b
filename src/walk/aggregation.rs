//! Coarsening for multigrid: rows that are strongly linked become one, as in Vaněk, Mandel and Brezina's
//! aggregation. It looks only at links, so it follows walls, and suits any piece in any dimension.

use super::matrix::{Matrix, SparseMatrix};
use crate::{
    error::Result,
    model::NONE,
    resources::{Budget, Held},
};

/// A link is strong if it has this share of the weight of the heaviest at either of its ends.
const STRONG: f32 = 0.25;

/// For each row, its row in the coarser matrix, or [`NONE`]; and that matrix. It leaves out the rows that are
/// no unknowns, and those with no link to one, which their diagonal solves.
pub(super) fn coarsen<const W: usize>(
    matrix: &impl Matrix<W>,
    is_unknown: impl Fn(usize) -> bool,
    budget: &Budget,
) -> Result<(Held<Vec<u32>>, SparseMatrix)> {
    let memory = budget.reserve(matrix.rows() * size_of::<u32>())?;
    // Each step has at most one number of 4 bytes for a row, and 20 bytes for an aggregate of two or more.
    let _scratch = budget.reserve(matrix.rows() * 14)?;
    let (aggregates, count) = aggregate(matrix, is_unknown, budget)?;
    let coarse = galerkin(matrix, &aggregates, count, budget)?;
    Ok((Held { value: aggregates, memory }, coarse))
}

fn aggregate<const W: usize>(
    matrix: &impl Matrix<W>,
    is_unknown: impl Fn(usize) -> bool,
    budget: &Budget,
) -> Result<(Vec<u32>, usize)> {
    let mut heaviest = Vec::with_capacity(matrix.rows());
    for row in 0..matrix.rows() {
        budget.spend(1 + matrix.links_each())?;
        let links = matrix.links(row).filter(|&(other, _)| is_unknown(other));
        heaviest.push(links.fold(0.0, |most, (_, weight)| f32::max(most, weight as f32)));
    }
    let linked = (0..matrix.rows()).filter(|&row| heaviest[row] > 0.0);

    // A root takes all its strong neighbours, if none of them is taken.
    let mut aggregates = vec![NONE; matrix.rows()];
    let mut count = 0;
    for root in linked.clone() {
        budget.spend(1 + matrix.links_each())?;
        let is_strong = |&(other, weight): &(usize, f64)| {
            heaviest[other] > 0.0 && weight as f32 >= STRONG * heaviest[root].max(heaviest[other])
        };
        let strong = || matrix.links(root).filter(is_strong).map(|(other, _)| other);
        if aggregates[root] == NONE
            && strong().all(|other| aggregates[other] == NONE)
            && strong().next().is_some()
        {
            strong().chain([root]).for_each(|member| aggregates[member] = count);
            count += 1;
        }
    }

    // The rest join by their heaviest link, and are marked so that few others join through them.
    const JOINED: u32 = 1 << 31;
    for row in linked {
        budget.spend(1 + matrix.links_each())?;
        if aggregates[row] != NONE {
            continue;
        }
        let rank = |&(other, weight): &(usize, f64)| {
            weight as u64 * if aggregates[other] < JOINED { 4 } else { 1 }
        };
        let links = matrix.links(row).filter(|&(other, _)| heaviest[other] > 0.0);
        let Some((other, _)) = links.max_by_key(rank) else { continue };
        if aggregates[other] == NONE {
            aggregates[other] = count;
            count += 1;
        }
        aggregates[row] = aggregates[other] | JOINED;
    }
    aggregates.iter_mut().filter(|own| **own != NONE).for_each(|own| *own &= !JOINED);
    Ok((aggregates, count as usize))
}

/// Galerkin's coarse matrix: each entry is the sum of those between two aggregates.
fn galerkin<const W: usize>(
    matrix: &impl Matrix<W>,
    aggregates: &[u32],
    count: usize,
    budget: &Budget,
) -> Result<SparseMatrix> {
    // Each aggregate's members, as a linked list.
    let (mut first, mut next) = (vec![NONE; count], vec![NONE; aggregates.len()]);
    for (row, &own) in aggregates.iter().enumerate().rev().filter(|(_, own)| **own != NONE) {
        budget.spend(1)?;
        next[row] = std::mem::replace(&mut first[own as usize], row as u32);
    }
    let mut coarse = SparseMatrix {
        memory: budget.reserve(16 * count)?,
        diagonal: Vec::with_capacity(count),
        starts: Vec::with_capacity(count + 1),
        columns: Vec::new(),
        weights: Vec::new(),
    };
    coarse.starts.push(0);
    let (mut sums, mut touched) = (vec![0.0; count], Vec::new());
    for (own, &(mut member)) in first.iter().enumerate() {
        let mut diagonal = 0.0;
        while member != NONE {
            budget.spend(1 + matrix.links_each())?;
            let row = member as usize;
            diagonal += matrix.diagonal(row / W)[row % W];
            for (other, weight) in matrix.links(row) {
                let column = aggregates[other];
                let Some(sum) = sums.get_mut(column as usize) else { continue };
                if *sum == 0.0 {
                    touched.push(column);
                }
                *sum += weight;
            }
            member = next[row];
        }
        coarse.diagonal.push(diagonal - std::mem::take(&mut sums[own]));
        // A link has 12 bytes, in vectors that have on average half as much again to spare.
        budget
            .track(&mut coarse.memory, 16 * count + 18 * (coarse.columns.len() + touched.len()))?;
        for column in touched.drain(..).filter(|&column| column as usize != own) {
            coarse.columns.push(column);
            coarse.weights.push(std::mem::take(&mut sums[column as usize]));
        }
        coarse.starts.push(coarse.columns.len());
    }
    Ok(coarse)
}
