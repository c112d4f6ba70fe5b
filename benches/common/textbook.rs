//! The baselines: what a competent programmer would write first.

use std::collections::VecDeque;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::boards::Maze;

pub(crate) const KNIGHT_MOVES: [(i32, i32); 8] =
    [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

/// The free squares a knight's move away.
#[inline]
pub(crate) fn onward(maze: &Maze<2>, [row, col]: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    let landings = KNIGHT_MOVES.iter().map(move |(down, across)| [row + down, col + across]);
    landings.filter(|&to| maze.index(to).is_some_and(|index| !maze.blocked[index]))
}

/// Breadth-first search with a queue of coordinates and an `i32` array.
pub(crate) fn field<const D: usize>(maze: &Maze<D>) -> Vec<i32> {
    field_from(maze, &[maze.start])
}

/// The same from several squares at once.
pub(crate) fn field_from<const D: usize>(maze: &Maze<D>, starts: &[[i32; D]]) -> Vec<i32> {
    let moves = maze.moves();
    // On a plane, anyone would write the eight moves as an array, and the loop over them unrolls.
    match <[[i32; D]; 8]>::try_from(&moves[..]) {
        Ok(eight) => search(maze, starts, eight),
        Err(_) => search(maze, starts, moves),
    }
}

/// The knight's cost from each square to the nearest of `goals`, or -1, by Dijkstra's method on a ring of
/// buckets. Costs are up to 15. Every move to a square costs the same, so its first label is its best.
pub(crate) fn costs_to(maze: &Maze<2>, costs: &[u8], goals: &[[i32; 2]]) -> Vec<i32> {
    let index = |[row, col]: [i32; 2]| (row * maze.sides[1] + col) as usize;
    let mut field = vec![-1; costs.len()];
    let mut ring: [Vec<[i32; 2]>; 16] = Default::default();
    for &goal in goals {
        field[index(goal)] = 0;
        ring[usize::from(costs[index(goal)])].push(goal);
    }
    let mut price = 0;
    while ring.iter().any(|bucket| !bucket.is_empty()) {
        while let Some(square) = ring[price % 16].pop() {
            for from in onward(maze, square) {
                if field[index(from)] < 0 {
                    field[index(from)] = price as i32;
                    ring[(price + usize::from(costs[index(from)])) % 16].push(from);
                }
            }
        }
        price += 1;
    }
    field
}

fn search<const D: usize>(
    maze: &Maze<D>,
    starts: &[[i32; D]],
    moves: impl AsRef<[[i32; D]]>,
) -> Vec<i32> {
    let sides = maze.sides;
    let blocked = &maze.blocked[..];
    let index = |square: [i32; D]| {
        (0..D).fold(0, |index, axis| index * sides[axis] + square[axis]) as usize
    };
    let mut distances = vec![-1; blocked.len()];
    let mut queue = VecDeque::from(starts.to_vec());
    starts.iter().for_each(|&start| distances[index(start)] = 0);
    while let Some(from) = queue.pop_front() {
        let distance = distances[index(from)];
        for step in moves.as_ref() {
            let to: [i32; D] = std::array::from_fn(|axis| from[axis] + step[axis]);
            let is_on_board = (0..D).all(|axis| 0 <= to[axis] && to[axis] < sides[axis]);
            if is_on_board && distances[index(to)] < 0 && !blocked[index(to)] {
                distances[index(to)] = distance + 1;
                queue.push_back(to);
            }
        }
    }
    distances
}

/// The knight's search between two squares. It stops at the target, and reuses its queue and array.
pub(crate) struct PairSearch<'a> {
    maze: &'a Maze<2>,
    /// The last search that reached each square. Blocked squares count as always reached.
    seen_by: Vec<u32>,
    searches: u32,
    queue: VecDeque<(i32, i32, i32)>,
}

impl<'a> PairSearch<'a> {
    pub(crate) fn new(maze: &'a Maze<2>) -> Self {
        let seen_by = maze.blocked.iter().map(|&is_blocked| if is_blocked { u32::MAX } else { 0 });
        Self { maze, seen_by: seen_by.collect(), searches: 0, queue: VecDeque::new() }
    }

    pub(crate) fn moves(&mut self, [start, target]: [[i32; 2]; 2]) -> i64 {
        self.moves_until(start, |square| square == target)
    }

    /// To the nearest of any number of targets.
    #[inline]
    pub(crate) fn moves_until(
        &mut self,
        start: [i32; 2],
        is_target: impl Fn([i32; 2]) -> bool,
    ) -> i64 {
        if is_target(start) {
            return 0;
        }
        let [rows, cols] = self.maze.sides;
        self.searches += 1;
        self.queue.clear();
        self.queue.push_back((start[0], start[1], 0));
        let own = &mut self.seen_by[(start[0] * cols + start[1]) as usize];
        *own = self.searches.max(*own);
        while let Some((row, col, moves)) = self.queue.pop_front() {
            for (down, across) in KNIGHT_MOVES {
                let row = row + down;
                let col = col + across;
                if (0..rows).contains(&row)
                    && (0..cols).contains(&col)
                    && self.seen_by[(row * cols + col) as usize] < self.searches
                {
                    if is_target([row, col]) {
                        return i64::from(moves) + 1;
                    }
                    self.seen_by[(row * cols + col) as usize] = self.searches;
                    self.queue.push_back((row, col, moves + 1));
                }
            }
        }
        -1
    }
}

fn knight_moves(side: i32, (row, col): (i32, i32)) -> impl Iterator<Item = (i32, i32)> {
    let landings = KNIGHT_MOVES.iter().map(move |(down, across)| (row + down, col + across));
    landings.filter(move |(row, col)| (0..side).contains(row) && (0..side).contains(col))
}

/// Warnsdorff's rule from a corner, with ties going outward so that it gets to the end.
pub(crate) fn warnsdorff(side: i32) -> Vec<(i32, i32)> {
    let index = |(row, col): (i32, i32)| (row * side + col) as usize;
    let mut visited = vec![false; (side * side) as usize];
    let mut tour = Vec::new();
    let mut next = Some((0, 0));
    while let Some(here) = next {
        visited[index(here)] = true;
        tour.push(here);
        let open = |from| knight_moves(side, from).filter(|&to| !visited[index(to)]);
        let remoteness =
            |(row, col): (i32, i32)| (2 * row - side + 1).pow(2) + (2 * col - side + 1).pow(2);
        next = open(here).min_by_key(|&to| (open(to).count(), -remoteness(to)));
    }
    tour
}

/// The moves of so many walks from a corner and back, listing the legal moves at each step.
pub(crate) fn round_trips(side: i32, mut walks: u64, random: &mut Xoshiro256PlusPlus) -> u64 {
    let mut here = (0, 0);
    let mut moves = 0;
    let mut legal = Vec::new();
    while walks > 0 {
        legal.clear();
        legal.extend(knight_moves(side, here));
        here = legal[random.random_range(0..legal.len())];
        moves += 1;
        walks -= u64::from(here == (0, 0));
    }
    moves
}
