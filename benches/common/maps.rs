//! Maps like those of games, and pairs of squares to ask about on them.

use std::{collections::VecDeque, io::Read, path::Path};

use rand::{RngExt, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::boards::{Maze, seeded};

/// Row and column, counting from 0.
pub(crate) type Pair = [[i32; 2]; 2];

impl Maze<2> {
    pub(crate) fn drawn(sides: [i32; 2], is_blocked: impl Fn(i32, i32) -> bool) -> Self {
        let blocked = (0..sides[0] * sides[1]).map(|at| is_blocked(at / sides[1], at % sides[1]));
        Self { sides, leap: (1, 2), blocked: blocked.collect(), start: [0; 2] }
    }

    /// Rooms of 32 x 32 with walls too thick to jump. Three walls in four have a door.
    pub(crate) fn rooms(side: i32) -> Self {
        let mut random = seeded(1759);
        let rooms = side / 32 + 1;
        let mut door = |_| random.random_ratio(3, 4).then(|| random.random_range(2..29));
        let doors: Vec<[Option<i32>; 2]> =
            (0..rooms * rooms).map(|_| [0, 1].map(&mut door)).collect();
        Self::drawn([side; 2], |row, col| {
            let [top, left] = doors[(row / 32 * rooms + col / 32) as usize];
            let is_door = |door: Option<i32>, at: i32| {
                door.is_some_and(|door| (door..door + 3).contains(&(at % 32)))
            };
            (row % 32 < 2 && !is_door(top, col)) || (col % 32 < 2 && !is_door(left, row))
        })
    }

    /// Passages six squares wide, between walls too thick to jump, with one way between any two.
    pub(crate) fn labyrinth(side: i32) -> Self {
        let mut random = seeded(1759);
        let cells = side / 8;
        let mut walls: Vec<_> =
            (0..cells * cells).flat_map(|cell| [(cell, 0), (cell, 1)]).collect();
        walls.retain(|&(cell, axis)| [cell / cells, cell % cells][axis] > 0);
        walls.shuffle(&mut random);
        // Kruskal's method: a wall comes down if it joins two groups of cells.
        let mut leaders: Vec<_> = (0..cells * cells).collect();
        let mut is_open = vec![[false; 2]; leaders.len()];
        for (cell, axis) in walls {
            let [a, b] = [cell, cell - [cells, 1][axis]].map(|mut cell| {
                while leaders[cell as usize] != cell {
                    cell = leaders[cell as usize];
                }
                cell
            });
            leaders[a as usize] = b;
            is_open[cell as usize][axis] = a != b;
        }
        Self::drawn([8 * cells; 2], |row, col| {
            let [top, left] = is_open[(row / 8 * cells + col / 8) as usize];
            (row % 8 < 2 && (!top || col % 8 < 2)) || (col % 8 < 2 && !left)
        })
    }

    /// A MovingAI map, perhaps in gzip.
    pub(crate) fn read(path: &Path) -> Self {
        let mut file: Box<dyn Read> = Box::new(std::fs::File::open(path).expect("the map opens"));
        if path.extension().is_some_and(|extension| extension == "gz") {
            file = Box::new(flate2::read::GzDecoder::new(file));
        }
        let text = std::io::read_to_string(file).expect("the map is text");
        let rows: Vec<_> =
            text.lines().skip_while(|line| *line != "map").skip(1).map(str::as_bytes).collect();
        let sides =
            [rows.len(), rows.first().expect("a MovingAI map").len()].map(|side| side as i32);
        Self::drawn(sides, |row, col| !b".GS".contains(&rows[row as usize][col as usize]))
    }

    /// For each free square, a number that it shares with those it can reach. 0 for blocked ones.
    pub(crate) fn parts(&self) -> Vec<u32> {
        let moves = self.moves();
        let mut parts = vec![0; self.blocked.len()];
        for first in 0..parts.len() {
            let mut to_visit = VecDeque::from([self.square_at(first as i32)]);
            while let Some(square) = to_visit.pop_front() {
                if let Some(at) =
                    self.index(square).filter(|&at| !self.blocked[at] && parts[at] == 0)
                {
                    parts[at] = first as u32 + 1;
                    to_visit.extend(
                        moves.iter().map(|step| [square[0] + step[0], square[1] + step[1]]),
                    );
                }
            }
        }
        parts
    }
}

#[derive(Clone, Copy)]
pub(crate) enum PairKind {
    Connected,
    /// Connected, and within 20 squares on each axis.
    Near,
    CutOff,
}

impl PairKind {
    pub(crate) fn draw(
        self,
        maze: &Maze<2>,
        parts: &[u32],
        random: &mut Xoshiro256PlusPlus,
    ) -> Pair {
        loop {
            let start = maze.sides.map(|side| random.random_range(0..side));
            let target = match self {
                Self::Near => start.map(|at| at + random.random_range(-20..=20)),
                _ => maze.sides.map(|side| random.random_range(0..side)),
            };
            let [a, b] = [start, target].map(|end| maze.index(end).map_or(0, |at| parts[at]));
            if a > 0 && b > 0 && (a != b) == matches!(self, Self::CutOff) {
                return [start, target];
            }
        }
    }
}
