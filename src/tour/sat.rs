//! Exact search by a SAT solver, which learns from each dead end.
//!
//! Each undecided edge is a variable, and each vertex takes two edges. That allows several circuits, so
//! whenever the solver comes up with those, it is told that some edge must leave each of them.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use super::{
    choices::Choices,
    effort::{Attempt, Effort, Stop},
    links::Links,
};
use crate::{model::NONE, resources::Reservation};

pub(super) const PROOF: &str =
    "a search of all routes, by a SAT solver, found none through every square";

/// A variable and a clause take under 100 bytes each, mostly in lists of watchers. A literal takes 4,
/// in an arena that may be half full, and is copied to be compacted.
const BYTES_AN_ITEM: usize = 100;
const BYTES_A_LITERAL: usize = 16;
/// What it takes to learn a clause.
const STEPS_A_CONFLICT: usize = 4000;

/// A circuit through all vertices that keeps to settled `choices`. `None` if there is none.
pub(super) fn search(choices: &Choices<'_>, effort: &mut Effort<'_>) -> Attempt<Option<Links>> {
    let adjacency = choices.adjacency;
    // For each move, its literal and up to three variables; for each vertex, links and a circuit.
    let bytes = (4 + 3 * BYTES_AN_ITEM) * adjacency.moves() + 16 * adjacency.len();
    let mut options = SolverOpts::default();
    if effort.seed != 0 {
        // Its own seed must be positive, and below 2^31 - 1.
        (options.rnd_init_act, options.random_seed) = (true, 1.0 + effort.below(1 << 30) as f64);
    }
    let meter = Meter { memory: effort.budget.reserve(bytes)?, bytes, effort, stop: None };
    let mut formula = Formula(Solver::new(options, meter));
    let mut literals = vec![Lit::UNDEF; adjacency.moves()];
    let open_edges = |vertex: u32| {
        let edges = adjacency.list_of(vertex).zip(adjacency.neighbours(vertex).iter().copied());
        edges.filter(|&(number, _)| choices.is_open(number))
    };
    for vertex in adjacency.vertices() {
        for (number, next) in open_edges(vertex) {
            let back = adjacency.move_between(next, vertex).filter(|_| next < vertex);
            literals[number] = back.map_or_else(|| formula.variable(), |back| literals[back]);
        }
        let own: Vec<_> = open_edges(vertex).map(|(number, _)| literals[number]).collect();
        formula.exactly(choices.links.missing(vertex) as usize, &own);
        formula.check()?;
    }
    loop {
        let is_satisfied = formula.0.solve_limited(&[]) == lbool::TRUE;
        formula.check()?;
        if !is_satisfied {
            return Ok(None);
        }
        formula.0.cb_mut().effort.spend(16 * adjacency.moves())?;
        let mut links = choices.links.clone();
        for vertex in adjacency.vertices() {
            for (number, next) in open_edges(vertex) {
                if vertex < next && formula.0.value_lit(literals[number]) == lbool::TRUE {
                    links.link(vertex, next);
                }
            }
        }
        let mut circuit_of = vec![NONE; adjacency.len()];
        for first in adjacency.vertices() {
            let is_new = |&vertex: &u32| {
                let is_new = circuit_of[vertex as usize] == NONE;
                circuit_of[vertex as usize] = circuit_of[vertex as usize].min(first);
                is_new
            };
            let circuit: Vec<_> = links.along(NONE, first).take_while(is_new).collect();
            if circuit.len() == adjacency.len() {
                return Ok(Some(links));
            }
            let edges = circuit.iter().flat_map(|&vertex| open_edges(vertex));
            let leaving = edges.filter(|&(_, next)| circuit_of[next as usize] != first);
            if !circuit.is_empty() {
                formula.any(leaving.map(|(number, _)| literals[number]));
            }
        }
    }
}

struct Formula<'a, 'b>(Solver<Meter<'a, 'b>>);

impl Formula<'_, '_> {
    fn variable(&mut self) -> Lit {
        Lit::new(self.0.new_var_default(), true)
    }

    fn any(&mut self, literals: impl IntoIterator<Item = Lit>) {
        let mut clause: Vec<_> = literals.into_iter().collect();
        self.0.cb_mut().on_new_clause(&clause, ClauseKind::Axiom);
        self.0.add_clause_reuse(&mut clause);
    }

    /// `count` is 1 or 2.
    fn exactly(&mut self, count: usize, literals: &[Lit]) {
        if literals.is_empty() {
            return;
        }
        if count == 1 {
            self.any(literals.iter().copied());
        } else {
            for left_out in 0..literals.len() {
                self.any([&literals[..left_out], &literals[left_out + 1..]].concat());
            }
        }
        if literals.len() <= 8 {
            for (a, &first) in literals.iter().enumerate() {
                for (b, &second) in literals.iter().enumerate().skip(a + 1) {
                    if count == 1 {
                        self.any([!first, !second]);
                    } else {
                        literals[b + 1..]
                            .iter()
                            .for_each(|&third| self.any([!first, !second, !third]));
                    }
                }
            }
            return;
        }
        // Sinz's counter: for each number up to `count`, whether at least so many have held so far.
        let mut so_far = Vec::<Lit>::new();
        for &literal in literals {
            let now: Vec<_> = (0..count.min(so_far.len() + 1)).map(|_| self.variable()).collect();
            self.any([!literal, now[0]]);
            for (number, &before) in so_far.iter().enumerate() {
                self.any([!before, now[number]]);
                self.any([!before, !literal].into_iter().chain(now.get(number + 1).copied()));
            }
            so_far = now;
        }
    }

    /// Fails if the solver was stopped.
    fn check(&mut self) -> Attempt<()> {
        self.0.cb_mut().stop.take().map_or(Ok(()), Err)
    }
}

/// Charges the solver's effort and memory, and stops it when either runs out.
struct Meter<'a, 'b> {
    effort: &'a mut Effort<'b>,
    memory: Reservation,
    bytes: usize,
    stop: Option<Stop>,
}

impl Callbacks for Meter<'_, '_> {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        self.bytes += BYTES_AN_ITEM + BYTES_A_LITERAL * clause.len();
        let steps = if matches!(kind, ClauseKind::Learnt) { STEPS_A_CONFLICT } else { 16 };
        let charged = self.effort.budget.track(&mut self.memory, self.bytes).map_err(Stop::Failed);
        if let Err(stop) = charged.and_then(|()| self.effort.spend(steps + 16 * clause.len())) {
            self.stop.get_or_insert(stop);
        }
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.bytes = self.bytes.saturating_sub(BYTES_AN_ITEM + BYTES_A_LITERAL * clause.len());
    }

    fn stop(&self) -> bool {
        self.stop.is_some()
    }
}
