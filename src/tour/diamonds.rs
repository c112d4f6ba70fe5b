//! Squares and diamonds, on 8 x 8.
//!
//! Each 4 x 4 quarter splits into four circuits of four moves: two squares and two diamonds. The
//! same circuit in all four quarters makes a network of 16 squares, and the tour finishes each
//! network before it enters the next.

use foldhash::HashSet;

use super::effort::{Attempt, Effort, Stop};
use crate::model::Adjacency;

/// `adjacency` is the knight's on 8 x 8, whose vertices are in board order.
pub(super) fn search(
    adjacency: &Adjacency,
    start: Option<u32>,
    closed: bool,
    effort: &mut Effort<'_>,
) -> Attempt<Vec<u32>> {
    // A circuit must begin where the last network can get back to, which no corner is.
    let first = if closed { 3 * 8 + 3 } else { start.unwrap_or(0) };
    let mut walk =
        Walk { adjacency, closed, path: vec![first], dead_ends: HashSet::default(), effort };
    if walk.extend(first, 1 << first)? { Ok(walk.path) } else { Err(Stop::GaveUp) }
}

pub(super) fn pattern(square: u32) -> u32 {
    (square % 4) ^ [0, 2, 1, 3][square as usize / 8 % 4]
}

struct Walk<'a, 'b> {
    adjacency: &'a Adjacency,
    closed: bool,
    path: Vec<u32>,
    dead_ends: HashSet<(u32, u64)>,
    effort: &'a mut Effort<'b>,
}

impl Walk<'_, '_> {
    fn extend(&mut self, here: u32, visited: u64) -> Attempt<bool> {
        if self.path.len() == 64 {
            return Ok(!self.closed || self.adjacency.move_between(here, self.path[0]).is_some());
        }
        self.effort.spend(16)?;
        let changes_network = self.path.len().is_multiple_of(16);
        for &next in self.adjacency.neighbours(here) {
            let with_next = visited | 1 << next;
            if with_next != visited
                && (changes_network || pattern(next) == pattern(here))
                && self.dead_ends.insert((next, with_next))
            {
                self.path.push(next);
                if self.extend(next, with_next)? {
                    return Ok(true);
                }
                self.path.pop();
            }
        }
        Ok(false)
    }
}
