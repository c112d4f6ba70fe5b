//! The plain methods for any request: breadth-first search or Dijkstra's method from either end, and A*.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap, VecDeque},
    hint::black_box,
    time::{Duration, Instant},
};

use foldhash::{HashMap, HashSet};

use super::{
    request::{Call, Request, checksum, summary},
    world::{Move, Point, World, plus},
};

/// No method gets longer, which also keeps its memory within the solver's.
const PATIENCE: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    AStar,
    FromStarts,
    FromTargets,
}

/// The quickest method for a request, with its time and its answers. `None` if all are too slow.
pub(super) fn best(request: &Request) -> Option<(Method, Duration, Vec<i64>)> {
    let mut best = None::<(Method, Duration, Vec<i64>)>;
    for method in [Method::AStar, Method::FromStarts, Method::FromTargets] {
        let began = Instant::now();
        let deadline = began + best.as_ref().map_or(PATIENCE, |best| best.1);
        let answers = Search::new(request, method, deadline).answer(request);
        let answers = answers.filter(|_| Instant::now() < deadline);
        best = answers.map(|answers| (method, began.elapsed(), answers)).or(best);
    }
    best
}

/// It keeps its labels from one search to the next.
struct Search<'a> {
    world: &'a World,
    method: Method,
    /// Turned round for a search from the targets.
    moves: Vec<Move>,
    /// Empty where the call does not go by them.
    costs: &'a [u8],
    least_cost: u8,
    /// Whether every move costs the same, so that a queue will do.
    is_flat: bool,
    /// Each square's price plus one, in the one or the other.
    array: Vec<u32>,
    table: HashMap<Point, u32>,
    touched: Vec<u32>,
    deadline: Instant,
}

impl<'a> Search<'a> {
    fn new(Request { world, call, .. }: &'a Request, method: Method, deadline: Instant) -> Self {
        use Call::{CostField, Nearest, NextMoves, Reach, Routes};
        let by_costs = matches!(call, Routes | NextMoves | Nearest | Reach(_) | CostField);
        let mut moves = world.moves();
        for Move { offset, weight, over } in &mut moves {
            *weight = if by_costs { *weight } else { 1 };
            if method == Method::FromTargets {
                *offset = offset.map(|leg| -leg);
                *over = over.map(|over| plus(over, *offset));
            }
        }
        let (array, table, touched) =
            (vec![0; world.squares().unwrap_or(0)], <_>::default(), vec![]);
        let costs = if by_costs { &world.costs[..] } else { &[] };
        let least_cost =
            costs.iter().copied().fold(if costs.is_empty() { 1 } else { 255 }, u8::min);
        let is_flat = costs.iter().all(|&cost| cost == least_cost)
            && moves.iter().all(|step| step.weight == 1);
        Self { world, method, moves, costs, least_cost, is_flat, array, table, touched, deadline }
    }

    /// `None` if the method does not apply, or runs out of time.
    fn answer(&mut self, request: &Request) -> Option<Vec<i64>> {
        let Request { starts, targets, .. } = request;
        match (request.call, self.method) {
            (Call::Reach(most), Method::FromStarts) => self.reach(starts, most),
            (Call::Field, Method::FromStarts) => self.field(starts),
            (Call::CostField, Method::FromTargets) => self.field(targets),
            (Call::Reach(_) | Call::Field | Call::CostField, _) => None,
            (Call::Nearest, Method::FromTargets) => {
                self.run(targets, starts, starts.len(), None)?;
                Some(starts.iter().map(|&start| self.price(start)).collect())
            }
            (Call::Nearest, _) => {
                let nearest = |start: &Point| {
                    self.run(&[*start], targets, 1, None)?;
                    let prices = targets.iter().map(|&target| self.price(target));
                    Some(prices.filter(|&price| price >= 0).min().unwrap_or(-1))
                };
                starts.iter().map(nearest).collect()
            }
            _ => self.pairs(&request.pairs(), request.call == Call::Distances),
        }
    }

    /// Pairs that share the end that it begins on share a search, unless they come `one_by_one`.
    fn pairs(&mut self, pairs: &[[Point; 2]], one_by_one: bool) -> Option<Vec<i64>> {
        let from = usize::from(self.method == Method::FromTargets);
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (at, ends) in pairs.iter().enumerate() {
            let alone = (one_by_one || self.method == Method::AStar).then_some(at);
            groups.entry((alone, ends[from])).or_default().push(at);
        }
        let mut answers = vec![-1; pairs.len()];
        for ((_, source), group) in groups {
            let goals: Vec<_> = group.iter().map(|&at| pairs[at][1 - from]).collect();
            self.run(&[source], &goals, goals.len(), None)?;
            group.into_iter().zip(goals).for_each(|(at, goal)| answers[at] = self.price(goal));
        }
        Some(answers)
    }

    /// As the solver does, it gives a number for every square.
    fn field(&mut self, sources: &[Point]) -> Option<Vec<i64>> {
        self.run(sources, &[], 1, None)?;
        let field: Vec<_> = self.array.iter().map(|&label| label as i32 - 1).collect();
        Some(checksum(black_box(field).into_iter().map(i64::from)))
    }

    fn reach(&mut self, sources: &[Point], most: Option<u64>) -> Option<Vec<i64>> {
        self.run(sources, &[], 1, most)?;
        let labels = self.touched.iter().map(|&at| &self.array[at as usize]);
        Some(summary(labels.chain(self.table.values()).map(|&label| i64::from(label) - 1)))
    }

    fn price(&self, point: Point) -> i64 {
        i64::from(self.label(point)) - 1
    }

    #[inline]
    fn label(&self, point: Point) -> u32 {
        if self.array.is_empty() {
            return self.table.get(&point).copied().unwrap_or(0);
        }
        self.array[self.world.index(point)]
    }

    /// Returns whether the label is better than the square's own.
    #[inline]
    fn lower(&mut self, point: Point, label: u32) -> bool {
        let own = self.label(point);
        if own != 0 && own <= label {
            return false;
        }
        if self.array.is_empty() {
            self.table.insert(point, label);
        } else {
            let index = self.world.index(point);
            self.touched.extend((own == 0).then_some(index as u32));
            self.array[index] = label;
        }
        true
    }

    /// Labels squares within `most` of the `sources`, until so many of the `goals` are settled.
    fn run(
        &mut self,
        sources: &[Point],
        goals: &[Point],
        wanted: usize,
        most: Option<u64>,
    ) -> Option<()> {
        self.touched.drain(..).for_each(|index| self.array[index as usize] = 0);
        self.table.clear();
        let (world, moves, costs) = (self.world, self.moves.clone(), self.costs);
        let aims = if self.method == Method::AStar { goals } else { &[] };
        let bound = bound(&moves, self.least_cost.into(), aims);
        let mut goals: HashSet<_> = goals.iter().copied().collect();
        let left_over = goals.len().saturating_sub(wanted);
        let is_bfs = self.is_flat && self.method != Method::AStar;
        // Of two squares with one estimate, A* takes the one that has come farther.
        let (mut queue, mut heap) = (VecDeque::new(), BinaryHeap::new());
        queue.extend(sources.iter().filter(|&&at| self.lower(at, 1)).map(|&at| (1, at)));
        for step in 0_u64.. {
            let next = queue.pop_front().or_else(|| heap.pop().map(|(_, label, at)| (label, at)));
            let Some((label, here)) = next else { break };
            if step % 1024 == 0 && Instant::now() > self.deadline {
                return None;
            }
            if !is_bfs && self.label(here) < label {
                continue;
            }
            if !goals.is_empty() && goals.remove(&here) && goals.len() == left_over {
                break;
            }
            for &Move { offset, weight, over } in &moves {
                let there = plus(here, offset);
                if !world.is_free(there) || over.is_some_and(|at| !world.is_free(plus(here, at))) {
                    continue;
                }
                let landing = if self.method == Method::FromTargets { here } else { there };
                let cost = if costs.is_empty() { 1 } else { costs[world.index(landing)] };
                let label = label + weight * u32::from(cost);
                if most.is_none_or(|most| u64::from(label) <= most + 1) && self.lower(there, label)
                {
                    match is_bfs {
                        true => queue.push_back((label, there)),
                        false => {
                            heap.push((Reverse(u64::from(label) + bound(there)), label, there))
                        }
                    }
                }
            }
        }
        Some(())
    }
}

/// A lower bound on the price to the nearest of `goals`, from how far a move can go.
fn bound<'a>(moves: &[Move], least: u64, goals: &'a [Point]) -> impl Fn(Point) -> u64 + use<'a> {
    let sizes = |offset: Point| {
        let legs = offset.map(i64::unsigned_abs);
        [legs.into_iter().fold(0, u64::max), legs.into_iter().sum()]
    };
    let longest = [0, 1].map(|size| moves.iter().map(|step| sizes(step.offset)[size]).max());
    move |from| {
        let to = |goal: &Point| {
            let gaps = sizes(plus(*goal, from.map(|at| -at)));
            (0..2).map(|size| gaps[size].div_ceil(longest[size].unwrap_or(1))).fold(0, u64::max)
        };
        least * goals.iter().map(to).min().unwrap_or(0)
    }
}
