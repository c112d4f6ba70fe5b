//! Iterative deepening: depth-first searches of ever longer move sequences.
//!
//! Its search shares no code with the other methods, which makes it a cross-check. It remembers the
//! depth at which it first saw each square, to cut longer sequences there and to know when to stop.

use super::{heuristic::Heuristic, paths::unsettled};
use crate::{
    error::Result,
    model::{Graph, Square, SquareSet},
    resources::Budget,
};

struct Sighting {
    depth: usize,
    last_round: usize,
}

pub(crate) fn distance(
    graph: &Graph,
    start: &Square,
    target: &Square,
    budget: &Budget,
) -> Result<Option<u64>> {
    if start == target || !graph.board().is_free(target) {
        return Ok((start == target).then_some(0));
    }
    // There, only arithmetic can show that the search would go on for ever.
    if graph.board().sides().is_none()
        && Heuristic::new(graph).aimed(graph, [start, target], budget)?.is_none()
    {
        return Ok(None);
    }
    search(graph, start, target, budget).map_err(|error| unsettled(graph, error))
}

fn search(graph: &Graph, start: &Square, target: &Square, budget: &Budget) -> Result<Option<u64>> {
    let mut memory = budget.reserve(0)?;
    let mut seen = SquareSet::of_one(start);
    let mut sightings = vec![Sighting { depth: 0, last_round: 0 }];
    for depth_limit in 1.. {
        let seen_before = seen.len();
        let mut sequence = vec![graph.neighbours(*start)];
        while let Some(moves_left) = sequence.last_mut() {
            let Some(square) = moves_left.next() else {
                sequence.pop();
                budget.spend(graph.lookups())?;
                continue;
            };
            let depth = sequence.len();
            if square == *target {
                return Ok(Some(depth as u64));
            }
            let (position, is_new) = seen.insert(&square);
            if is_new {
                sightings.push(Sighting { depth, last_round: depth_limit });
                // Vectors may be half full: of 16-byte sightings, and of the sequence's iterators.
                budget.track(&mut memory, seen.bytes() + 32 * seen.len() + 256 * depth)?;
            }
            let sighting = &mut sightings[position];
            if sighting.depth == depth && sighting.last_round < depth_limit {
                sighting.last_round = depth_limit;
                sequence.push(graph.neighbours(square));
            }
        }
        if seen.len() == seen_before {
            break;
        }
    }
    Ok(None)
}
