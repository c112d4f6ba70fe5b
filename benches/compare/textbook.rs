//! The baselines: what a competent programmer would write first.

use std::collections::VecDeque;

use crate::boards::Maze;

/// Breadth-first search with a queue of coordinates and an `i32` array.
pub(crate) fn field<const D: usize>(maze: &Maze<D>) -> Vec<i32> {
    let moves = maze.moves();
    let mut distances = vec![-1; maze.blocked.len()];
    let mut queue = VecDeque::from([maze.start]);
    distances[maze.index(maze.start).expect("the start is on the board")] = 0;
    while let Some(from) = queue.pop_front() {
        let distance = distances[maze.index(from).expect("queued squares are on the board")];
        for step in &moves {
            let to = std::array::from_fn(|axis| from[axis] + step[axis]);
            if let Some(index) = maze.index(to)
                && distances[index] < 0
                && !maze.blocked[index]
            {
                distances[index] = distance + 1;
                queue.push_back(to);
            }
        }
    }
    distances
}
