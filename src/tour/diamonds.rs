//! Squares and diamonds, on 8 x 8.
//!
//! Each 4 x 4 quarter splits into four circuits of four moves: two squares and two diamonds. The
//! same circuit in all four quarters makes a network of 16 squares. The tour walks a whole circuit,
//! then the same one in another quarter, and after four of those enters the next network. Where its
//! ends don't allow that, it leaves a circuit or a network early as seldom as it can.

use foldhash::HashMap;

use super::effort::{Attempt, Effort, Stop};
use crate::{model::Adjacency, resources::Reservation};

/// A dead end's 24 bytes, in a table that may be growing.
const BYTES_EACH: usize = 88;

/// `adjacency` is the knight's on 8 x 8, whose vertices are in board order. Only with a first square
/// may `ends` have a last.
pub(super) fn search(
    adjacency: &Adjacency,
    [start, end]: [Option<u32>; 2],
    closed: bool,
    effort: &mut Effort<'_>,
) -> Attempt<Vec<u32>> {
    // A circuit must begin where the last network can get back to, which no corner is.
    let firsts: Vec<_> =
        (27..64).chain(0..27).filter(|&own| adjacency.neighbours(own).len() > 2).collect();
    let first = if closed { effort.vary(&firsts).next() } else { start }.unwrap_or(0);
    let last = match end {
        Some(end) => 1 << end,
        None if closed => adjacency.neighbours(first).iter().map(|last| 1 << last).sum(),
        None => u64::MAX,
    };
    let networks: [u64; 4] = std::array::from_fn(|own| {
        (0..64).filter(|&square| pattern(square) == own).map(|square| 1 << square).sum()
    });
    let memory = effort.budget.reserve(0)?;
    let mut walk = Walk {
        adjacency,
        networks,
        last,
        path: vec![first],
        dead_ends: HashMap::default(),
        memory,
    };
    for breaks in 0..64 {
        if walk.extend(first, 1 << first, breaks, effort)? {
            return Ok(walk.path);
        }
    }
    Err(Stop::GaveUp)
}

fn pattern(square: u32) -> usize {
    (square as usize % 4) ^ [0, 2, 1, 3][square as usize / 8 % 4]
}

/// Sets of squares have a bit for each.
struct Walk<'a> {
    adjacency: &'a Adjacency,
    networks: [u64; 4],
    /// The squares that it may end on.
    last: u64,
    path: Vec<u32>,
    /// By square and the squares visited, the most breaks with which there was no way on.
    dead_ends: HashMap<(u32, u64), u8>,
    memory: Reservation,
}

impl Walk<'_> {
    /// Whether the path can be finished, leaving a circuit or network early at most `breaks` times.
    fn extend(
        &mut self,
        here: u32,
        visited: u64,
        breaks: u8,
        effort: &mut Effort<'_>,
    ) -> Attempt<bool> {
        if visited == u64::MAX {
            return Ok(self.last >> here & 1 == 1);
        }
        let has_failed = self.dead_ends.get(&(here, visited)).is_some_and(|&most| most >= breaks);
        if has_failed || self.last & !visited == 0 {
            return Ok(false);
        }
        effort.spend(32)?;
        let network = self.networks[pattern(here)] & !visited;
        let circuit = network & 0x0f0f_0f0f << (here & 0b100_100);
        let due = [circuit, network].into_iter().find(|&rest| rest != 0).unwrap_or(!visited);
        for next in
            effort.vary(self.adjacency.neighbours(here)).filter(|next| visited >> next & 1 == 0)
        {
            let Some(breaks) = breaks.checked_sub(u8::from(due >> next & 1 == 0)) else { continue };
            self.path.push(next);
            if self.extend(next, visited | 1 << next, breaks, effort)? {
                return Ok(true);
            }
            self.path.pop();
        }
        effort.budget.track(&mut self.memory, BYTES_EACH * self.dead_ends.len())?;
        self.dead_ends.insert((here, visited), breaks);
        Ok(false)
    }
}
