//! How many edges join the squares that a piece can reach from its start.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use crate::{
    distance,
    distance::{DistanceArray, ranges},
    error::Result,
    model::{FiniteGraph, Leaper, Piece, Square, TwoWayGraph, stencil::for_each_run},
    resources::{Budget, Held},
};

/// By counting, in an array of distances from the start. A mirror image has the same count.
pub(crate) fn by_counting(
    graph: &TwoWayGraph,
    array: &DistanceArray,
    budget: &Budget,
) -> Result<BigUint> {
    let reached = reached(array, budget)?;
    let mut moves = 0_u64;
    for_each_run(graph, array.len(), budget, |_, from, to, len| {
        let pairs = reached.value[from..][..len].iter().zip(&reached.value[to..][..len]);
        moves += pairs.filter(|&(&from, &to)| from & to).count() as u64;
    })?;
    Ok((moves / 2).into())
}

/// Whether each square can be reached.
fn reached(array: &DistanceArray, budget: &Budget) -> Result<Held<Vec<bool>>> {
    const CHUNK: usize = 4096;
    let memory = budget.reserve(array.len())?;
    let mut value = Vec::with_capacity(array.len());
    let mut distances = Vec::new();
    for range in ranges(array.len(), CHUNK) {
        budget.spend(CHUNK)?;
        array.read(range, |moves| moves, &mut distances);
        value.extend(distances.drain(..).map(|moves| moves >= 0));
    }
    Ok(Held { value, memory })
}

/// By arithmetic, for an empty board on which the start has a move. `None` where the piece is not
/// a leaper that is known to connect the board, or its colour of it.
///
/// What is known comes from a search of one small window on the two longest sides. If the piece
/// connects that, overlapping copies of it connect the whole plane; and the planes that it can then
/// get to are found one axis at a time.
pub(crate) fn by_arithmetic(
    graph: &TwoWayGraph,
    start: &Square,
    budget: &Budget,
) -> Result<Option<BigUint>> {
    let Some(leaper) = graph.leaper() else { return Ok(None) };
    let (graph, start) = without_common_factor(graph, leaper, start)?;
    let sides = graph.extent().sides();
    let keeps_colour = graph.moves().iter().all(|step| step.offset.keeps_colour());
    let window = 2 * i64::from(graph.stride().longest_leg) + 4;
    let mut axes: Vec<_> = (0..sides.len()).collect();
    axes.sort_by_key(|&axis| -sides[axis]);
    let plane = [axes[0], axes[1]];
    if !connects(graph.piece(), plane.map(|axis| sides[axis].min(window)), keeps_colour, budget)? {
        return Ok(None);
    }

    let mut reaches = Vec::new();
    for (axis, &side) in sides.iter().enumerate() {
        let legs: std::collections::BTreeSet<_> =
            graph.moves().iter().map(|step| step.offset[axis]).collect();
        let reach = |from: i64, side: i64| {
            reach_along(from, side, &legs.iter().copied().collect::<Vec<_>>())
        };
        reaches.push(match side {
            _ if plane.contains(&axis) => Reach::All(side),
            _ if side <= window => Reach::Some(reach(start[axis], side)),
            _ if reach(1, window).iter().all(|&is_reached| is_reached) => Reach::All(side),
            _ => return Ok(None),
        });
    }

    let mut moves = BigInt::ZERO;
    for step in graph.moves() {
        budget.spend(window as usize)?;
        let origins: Vec<_> = reaches
            .iter()
            .zip(step.offset.iter())
            .map(|(reach, &leg)| reach.origins(leg))
            .collect();
        let count: BigInt = origins.iter().map(|origins| origins.count).product();
        let balance: BigInt = origins.iter().map(|origins| origins.balance).product();
        moves += match (keeps_colour, start.is_even()) {
            (false, _) => count,
            (true, true) => (count + balance) / 2,
            (true, false) => (count - balance) / 2,
        };
    }
    Ok(Some(moves.into_parts().1 / 2_u8))
}

/// The same walk by a smaller piece on the squares that it could land on, and with only the leaps
/// that fit the board.
fn without_common_factor(
    graph: &FiniteGraph,
    leaper: &Leaper,
    start: &Square,
) -> Result<(FiniteGraph, Square)> {
    let origin = Square::from_fn(start.len(), |_| 0);
    let fits = |leap: &&(u32, u32)| {
        let leap = Leaper::new([**leap]);
        graph.moves().iter().any(|step| leap.is_move(&origin, &step.offset))
    };
    let leaps: Vec<_> = leaper.leaps().iter().filter(fits).collect();
    let factor = leaps.iter().fold(0, |factor, (a, b)| factor.gcd(a).gcd(b)).max(1);
    let piece = Piece::leaping(Leaper::new(leaps.iter().map(|(a, b)| (a / factor, b / factor))));
    let sides = graph.extent().sides();
    let factor = i64::from(factor);
    let shrunk = Square::from_fn(start.len(), |axis| (start[axis] - 1) / factor + 1);
    let side = |axis: usize| shrunk[axis] + (sides[axis] - start[axis]) / factor;
    let sides: Vec<_> = (0..start.len()).map(side).collect();
    Ok((FiniteGraph::open(&sides, piece)?, shrunk))
}

/// Whether the piece connects a rectangle or, if it keeps to a colour, each colour of it.
/// The first side is the longer.
fn connects(piece: &Piece, sides: [i64; 2], keeps_colour: bool, budget: &Budget) -> Result<bool> {
    let window = FiniteGraph::open(&sides, piece.clone())?;
    let mut count = 0;
    for row in 1..=1 + i64::from(keeps_colour) {
        let array = distance::search_array(&window, &[row, 1].into(), budget)?.value;
        count += reached(&array, budget)?.value.iter().filter(|&&is_reached| is_reached).count();
    }
    Ok(count as i64 == sides[0] * sides[1])
}

/// Which coordinates from 1 to `side` these legs lead to.
fn reach_along(from: i64, side: i64, legs: &[i64]) -> Vec<bool> {
    let mut reached = vec![false; side as usize];
    let mut to_visit = vec![from];
    while let Some(at) = to_visit.pop() {
        if (1..=side).contains(&at) && !std::mem::replace(&mut reached[at as usize - 1], true) {
            to_visit.extend(legs.iter().map(|leg| at + leg));
        }
    }
    reached
}

/// The coordinates that the piece can get to on one axis.
enum Reach {
    All(i64),
    Some(Vec<bool>),
}

/// The coordinates from which a leg stays on the board.
struct Origins {
    count: i64,
    /// The even ones less the odd ones.
    balance: i64,
}

impl Reach {
    fn origins(&self, leg: i64) -> Origins {
        let sign = |at: i64| 1 - at % 2 * 2;
        match self {
            Self::All(side) => {
                let count = (side - leg.abs()).max(0);
                Origins { count, balance: count % 2 * sign(1 + (-leg).max(0)) }
            }
            Self::Some(reached) => {
                let on_board = 1..=reached.len() as i64;
                let origins = on_board
                    .clone()
                    .filter(|at| reached[*at as usize - 1] && on_board.contains(&(at + leg)));
                Origins { count: origins.clone().count() as i64, balance: origins.map(sign).sum() }
            }
        }
    }
}
