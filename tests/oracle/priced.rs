//! Costs and weights together, by Dijkstra's method on a list of every edge.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::HashMap;
use knight_solver::{Board, Move, Piece};
use rand::{RngExt, seq::IndexedRandom};

use super::{Point, Puzzle, Step, square, sum};

/// A puzzle whose squares have costs, and whose moves have weights.
#[derive(Clone, Debug)]
pub struct Priced {
    pub puzzle: Puzzle,
    /// In board order.
    pub costs: Vec<u8>,
    pub moves: Vec<(Step, u8)>,
}

impl Priced {
    /// Each way to move from `from`, to a square that may be blocked, with what it costs.
    pub fn edges(&self, from: &[i64]) -> impl Iterator<Item = (Point, u64)> {
        self.moves.iter().filter_map(move |(step, weight)| {
            let to = sum(from, &step.offset);
            let is_legal = self.puzzle.contains(&to) && self.puzzle.is_clear(step, from);
            is_legal.then(|| (to.clone(), u64::from(*weight) * self.puzzle.cost(&self.costs, &to)))
        })
    }

    /// The least cost, and then the fewest moves, from any of `ends` to each square; or from each square
    /// to any of them. A blocked square has the price of a route that ends, or begins, on it.
    pub fn prices(&self, ends: &[Point], is_forward: bool) -> HashMap<Point, (u64, u64)> {
        let mut edges = HashMap::<Point, Vec<(Point, u64)>>::default();
        for from in self.puzzle.squares() {
            for (to, price) in self.edges(&from) {
                let [near, far] = if is_forward { [from.clone(), to] } else { [to, from.clone()] };
                edges.entry(near).or_default().push((far, price));
            }
        }
        let mut prices = HashMap::default();
        let mut queue: BinaryHeap<_> = ends.iter().map(|end| Reverse((0, 0, end))).collect();
        while let Some(Reverse((cost, moves, near))) = queue.pop() {
            if !prices.contains_key(near) {
                prices.insert(near.clone(), (cost, moves));
                let onward = edges.get(near).filter(|_| moves == 0 || self.puzzle.is_free(near));
                queue.extend(
                    onward
                        .into_iter()
                        .flatten()
                        .map(|(far, price)| Reverse((cost + price, moves + 1, far))),
                );
            }
        }
        prices
    }

    pub fn piece(&self) -> Piece {
        let narrow = |legs: &[i64]| legs.iter().map(|&leg| leg as i32).collect::<Vec<_>>();
        let one = |(step, weight): &(Step, u8)| {
            Move::new(&narrow(&step.offset), &narrow(&step.over.concat()))?
                .with_weight((*weight).into())
        };
        Piece::from_moves(self.moves.iter().map(|own| one(own).unwrap())).unwrap()
    }

    /// `open`, which is finite, with random walls, costs and weights.
    pub fn draw(open: &Puzzle, random: &mut impl RngExt) -> Self {
        let percent = *[0, 10, 45].choose(random).unwrap();
        let squares = open.squares();
        let puzzle = open
            .clone()
            .without(squares.iter().filter(|_| random.random_ratio(percent, 100)).cloned());
        let choices: [&[u8]; 7] =
            [&[1], &[0, 1], &[0, 0, 7, 255], &[1, 2, 3, 9], &[3, 4], &[1, 1, 1, 200], &[250, 255]];
        let choices = choices.choose(random).unwrap();
        let mut costs: Vec<_> = squares.iter().map(|_| *choices.choose(random).unwrap()).collect();
        // A short road, which is cheaper than all else.
        let road = random.random_range(0..2 * costs.len());
        costs.iter_mut().skip(road).take(30).for_each(|cost| *cost = 0);
        let weights: [&[u8]; 7] =
            [&[1], &[1], &[4], &[1, 3], &[2, 3, 5], &[1, 2, 3, 4], &[200, 255]];
        let weights = weights.choose(random).unwrap();
        let mut moves: Vec<_> =
            open.steps().into_iter().map(|step| (step, *weights.choose(random).unwrap())).collect();
        // A second way to make a move, which nothing blocks.
        if random.random_ratio(1, 4) {
            moves.push((Step::new(&moves[0].0.offset, &[]), *weights.choose(random).unwrap()));
        }
        Self { puzzle, costs, moves }
    }

    /// The next tick: a few squares have another cost, or are blocked or freed. Returns its board too, as
    /// edits to `map`.
    pub fn edited(&self, map: &Board, random: &mut impl RngExt) -> (Self, Board) {
        let (mut next, squares) = (self.clone(), self.puzzle.squares());
        let (mut changes, mut blocked, mut freed) = (Vec::new(), Vec::new(), Vec::new());
        let [cheapens, frees] = [random.random(), random.random()];
        for _ in 0..*[0, 3, 40].choose(random).unwrap() {
            let at = random.random_range(0..squares.len());
            next.costs[at] = random.random_range(
                if cheapens { 0 } else { self.costs[at] }..=self.costs[at].saturating_add(9),
            );
            changes.push((square(&squares[at]), next.costs[at]));
            let other = squares.choose(random).unwrap();
            if self.puzzle.is_free(other) {
                next.puzzle.blocked.insert(other.clone());
                blocked.push(square(other));
            } else if frees {
                next.puzzle.blocked.remove(other);
                freed.push(square(other));
            }
        }
        (next, map.edited(&blocked, &freed).unwrap().with_changed_costs(&changes).unwrap())
    }

    pub fn board(&self) -> Board {
        self.puzzle.graph().board().clone().with_costs(self.costs.clone()).unwrap()
    }
}
