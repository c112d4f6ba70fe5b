//! Moves in one direction, and the pieces that are made of them.

use super::{Point, Puzzle, sum};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub offset: Point,
    pub over: Vec<Point>,
}

impl Step {
    pub fn new(offset: &[i64], over: &[&[i64]]) -> Self {
        Self { offset: offset.to_vec(), over: over.iter().map(|over| over.to_vec()).collect() }
    }

    pub fn mapped(&self, map: impl Fn(&Point) -> Point) -> Self {
        Self { offset: map(&self.offset), over: self.over.iter().map(&map).collect() }
    }

    /// The way back, over the same squares.
    pub fn undone(&self) -> Self {
        let back: Point = self.offset.iter().map(|leg| -leg).collect();
        Self { over: self.over.iter().map(|over| sum(over, &back)).collect(), offset: back }
    }

    /// Its first two legs along every two axes, with every sign.
    pub fn in_every_plane(&self, dimensions: usize) -> Vec<Self> {
        let mut steps = Vec::new();
        for (first, second) in
            (0..dimensions * dimensions).map(|pair| (pair / dimensions, pair % dimensions))
        {
            for signs in (0..4).filter(|_| first != second) {
                steps.push(self.mapped(|legs| {
                    let mut turned = vec![0; dimensions];
                    turned[first] = legs[0] * (1 - signs % 2 * 2);
                    turned[second] = legs[1] * (1 - signs / 2 * 2);
                    turned
                }));
            }
        }
        steps
    }
}

impl Puzzle {
    pub fn moving(sides: &[i64], moves: impl IntoIterator<Item = Step>) -> Self {
        Self { moves: moves.into_iter().collect(), ..Self::new(sides, &[]) }
    }

    /// A piece with these moves, none of which can be blocked.
    pub fn jumping<const N: usize>(sides: &[i64; N], offsets: &[[i64; N]]) -> Self {
        Self::moving(sides, offsets.iter().map(|offset| Step::new(offset, &[])))
    }

    /// With each move turned round, so that its distances from a square are this one's to it.
    pub fn reversed(&self) -> Self {
        Self { moves: self.moves.iter().map(Step::undone).collect(), name: "", ..self.clone() }
    }

    pub fn named(sides: &[i64], name: &'static str) -> Self {
        let dimensions = sides.len();
        let forward = |aside| Step::new(&[2, aside, 0, 0, 0, 0, 0, 0][..dimensions], &[]);
        let moves = match name {
            "xiangqi-horse" => Step::new(&[2, 1], &[&[1, 0]]).in_every_plane(dimensions),
            "janggi-elephant" => Step::new(&[3, 2], &[&[1, 0], &[2, 1]]).in_every_plane(dimensions),
            "shogi-knight" => vec![forward(-1), forward(1)],
            _ => panic!("{name}"),
        };
        Self { name, ..Self::moving(sides, moves) }
    }
}
