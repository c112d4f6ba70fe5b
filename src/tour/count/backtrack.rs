//! Counts circuits one by one, by taking or dropping an edge at a time.

use crate::{
    error::Result,
    model::Adjacency,
    resources::{Budget, Reservation},
    tour::{
        choices::{self, Choices},
        effort::Effort,
    },
};

/// Random ways down the tree of choices, from which its size is estimated.
const PROBES: u32 = 64;
/// An estimate need go no higher.
const ENDLESS: f64 = 1e24;
const STEPS_AT_A_TIME: u64 = 1 << 16;

pub(super) struct Backtrack<'a> {
    choices: Choices<'a>,
    is_feasible: bool,
    /// The edges that were taken by choice, with the decisions and the choices made before each.
    taken: Vec<(usize, [u32; 2], i32)>,
    depth: i32,
    circuits: u64,
    /// The share of the tree that is done, if every choice halves it.
    pub(super) progress: f64,
    pub(super) spent: u64,
    _memory: Reservation,
}

impl<'a> Backtrack<'a> {
    pub(super) fn new(adjacency: &'a Adjacency, budget: &Budget) -> Result<Self> {
        let _memory = budget.reserve(choices::bytes(adjacency.len(), adjacency.moves()))?;
        let mut choices = Choices::new(adjacency);
        let is_feasible = choices.settle();
        Ok(Self {
            choices,
            is_feasible,
            taken: Vec::new(),
            depth: 0,
            circuits: 0,
            progress: 0.0,
            spent: 0,
            _memory,
        })
    }

    /// Knuth's estimate of the steps that it will take, before it has begun. It is right on average,
    /// so it is seldom far too high, but often far too low.
    pub(super) fn estimate(&mut self, budget: &Budget) -> Result<f64> {
        let mut effort = Effort::new(u64::MAX, budget);
        let settled = self.choices.decided();
        let mut steps = 0.0;
        for _ in 0..PROBES {
            let mut branches = 1.0;
            let mut is_feasible = self.is_feasible;
            while is_feasible
                && steps < ENDLESS
                && let Some(edge) = self.next_edge()
            {
                // Both ways are tried, so that a probe ends only where the tree does.
                let mark = self.choices.decided();
                let [can_take, can_drop] = [true, false].map(|is_taken| {
                    let is_feasible = self.decide(edge, is_taken);
                    self.choices.undo_to(mark);
                    is_feasible
                });
                let cost = self.choices.take_steps();
                budget.spend(cost)?;
                steps += branches * cost as f64 / f64::from(PROBES);
                branches *= if can_take && can_drop { 2.0 } else { 1.0 };
                is_feasible = self.decide(edge, can_take && (!can_drop || effort.below(2) == 0));
                self.choices.take_steps();
            }
            self.choices.undo_to(settled);
            budget.spend(self.choices.take_steps())?;
        }
        Ok(steps)
    }

    /// Works for a moment. Gives the count once it is done.
    pub(super) fn advance(&mut self, budget: &Budget) -> Result<Option<u64>> {
        let until = self.spent + STEPS_AT_A_TIME;
        while self.spent < until {
            if let Some(edge) = self.is_feasible.then(|| self.next_edge()).flatten() {
                self.depth += 1;
                self.taken.push((self.choices.decided(), edge, self.depth));
                self.is_feasible = self.decide(edge, true);
            } else {
                self.circuits += u64::from(self.is_feasible);
                self.progress += 0.5_f64.powi(self.depth);
                let Some((mark, edge, depth)) = self.taken.pop() else {
                    return Ok(Some(self.circuits));
                };
                self.choices.undo_to(mark);
                self.depth = depth;
                self.is_feasible = self.decide(edge, false);
            }
            let steps = self.choices.take_steps();
            self.spent += steps as u64;
            budget.spend(steps)?;
        }
        Ok(None)
    }

    fn next_edge(&mut self) -> Option<[u32; 2]> {
        let vertex = self.choices.tightest(0)?;
        Some([vertex, self.choices.undecided_neighbours(vertex).next()?])
    }

    /// Returns whether the conclusions hold together.
    fn decide(&mut self, [a, b]: [u32; 2], is_taken: bool) -> bool {
        if !is_taken {
            self.choices.drop_edge(a, b);
        }
        (!is_taken || self.choices.take(a, b)) && self.choices.settle()
    }
}
