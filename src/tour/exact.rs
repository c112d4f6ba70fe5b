//! Exact search for a circuit through every vertex, by deciding edges.
//!
//! First come the forced conclusions, and the [`two_factor_filter`]. Then it backtracks, and
//! restarts with new random ties and a longer leash, so a run that ends within its leash is a proof.
//! What a few such runs don't settle goes to a [SAT solver](sat), unless it is too large for that.

use super::{
    choices::{self, Choices},
    effort::{Attempt, Effort, Stop},
    links::Links,
    problem::Network,
    sat,
    two_factor_filter::{self, TwoFactorFilter},
};
use crate::text::{Sentence, sentence};

pub(super) const EXHAUSTED: &str = "a search of all routes found none through every square";

/// The SAT solver forgets all between turns, so it is not begun in a shorter one.
const SHORTEST_TURN_FOR_SAT: u64 = 1 << 25;
const MOST_MOVES_FOR_SAT: usize = 50_000;

/// The SAT solver's comes on top.
pub(super) fn bytes(vertices: usize, moves: usize) -> usize {
    choices::bytes(vertices, moves) + two_factor_filter::bytes(vertices)
}

/// A circuit through all vertices that has the `required` edges. With those, an open tour needs an end.
pub(super) fn search(
    network: &Network<'_>,
    required: &[[u32; 2]],
    effort: &mut Effort<'_>,
) -> Attempt<Links> {
    let adjacency = network.adjacency();
    let _memory = effort.budget.reserve(bytes(adjacency.len(), adjacency.moves()))?;
    let mut choices = Choices::new(adjacency);
    if !(required.iter().all(|&[a, b]| choices.take(a, b)) && choices.settle()) {
        let words = "a square with just one way in and one way out must use both, and those forced moves leave ";
        let square = network.square(choices.last_settled);
        let place = square.map_or_else(|| "an end".into(), Sentence::from);
        return Err(Stop::Proved(sentence![words, place, " no way to be part of a tour"]));
    }
    let mut filter = TwoFactorFilter::new(network, effort)?;
    if let Some(filter) = &mut filter
        && !filter.sift(&mut choices, effort)?
    {
        return Err(Stop::Proved(two_factor_filter::PROOF.into()));
    }
    let settled = choices.decided();
    let suits_sat =
        adjacency.moves() <= MOST_MOVES_FOR_SAT && effort.left_in_turn() > SHORTEST_TURN_FOR_SAT;
    let mut left_for_sat = suits_sat.then(|| effort.left_in_turn() / 64 * 63);
    for run in 1_u32.. {
        // Mostly short runs, which find tours; and ever longer ones, which can finish a proof.
        let leash = 64_u64 << (2 * run.trailing_zeros()).min(50);
        match backtrack(&mut choices, leash, effort)? {
            Some(true) => return Ok(choices.links),
            Some(false) => return Err(Stop::Proved(EXHAUSTED.into())),
            None => choices.undo_to(settled),
        }
        if left_for_sat.take_if(|left| effort.left_in_turn() < *left).is_some() {
            match prove(network, &mut choices, filter.take(), effort) {
                Err(Stop::Failed(error)) if error.is_past_work_memory() => choices.undo_to(settled),
                outcome => return outcome,
            }
        }
    }
    Err(Stop::GaveUp)
}

/// Narrows down the ends of an open tour, and leaves the rest to the SAT solver.
pub(super) fn prove(
    network: &Network<'_>,
    choices: &mut Choices<'_>,
    filter: Option<TwoFactorFilter<'_>>,
    effort: &mut Effort<'_>,
) -> Attempt<Links> {
    if let Some((mut filter, chain)) = filter.zip(network.chain()) {
        for start in network.mirrored_starts() {
            if choices.is_undecided(chain[0], start) {
                choices.drop_edge(chain[0], start);
            }
        }
        if !(choices.settle() && filter.sift_ends(choices, chain, effort)?) {
            return Err(Stop::Proved(
                format!("wherever its ends are, {}", two_factor_filter::PROOF).into(),
            ));
        }
    }
    sat::search(choices, effort)?.ok_or_else(|| Stop::Proved(sat::PROOF.into()))
}

/// Whether there is a circuit, or `None` after `leash` dead ends.
fn backtrack(
    choices: &mut Choices<'_>,
    mut leash: u64,
    effort: &mut Effort<'_>,
) -> Attempt<Option<bool>> {
    let mut made = Vec::new();
    while let Some([a, b]) = choose(choices, effort)? {
        made.push((choices.decided(), a, b));
        let mut is_feasible = choices.take(a, b) && choices.settle();
        while !is_feasible {
            effort.spend(choices.take_steps())?;
            let Some((mark, a, b)) = made.pop() else { return Ok(Some(false)) };
            let Some(shorter) = leash.checked_sub(1) else { return Ok(None) };
            leash = shorter;
            choices.undo_to(mark);
            choices.drop_edge(a, b);
            is_feasible = choices.settle();
        }
    }
    Ok(Some(true))
}

/// An edge at the vertex with the fewest ways left, towards the neighbour with the fewest.
fn choose(choices: &mut Choices<'_>, effort: &mut Effort<'_>) -> Attempt<Option<[u32; 2]>> {
    let adjacency = choices.adjacency;
    let Some(vertex) = choices.tightest(effort.below(adjacency.len()) as u32) else {
        return Ok(None);
    };
    effort.spend(choices.take_steps() + 2 * adjacency.neighbours(vertex).len())?;
    let ways = |&neighbour: &u32| (choices.undecided_at(neighbour), effort.below(1 << 16));
    Ok(choices.undecided_neighbours(vertex).min_by_key(ways).map(|neighbour| [vertex, neighbour]))
}
