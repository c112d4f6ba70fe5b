//! Labels in a hash table, for short searches and for boards of any size.

use std::array;

use super::{label::Label, store::Store};
use crate::{
    limits::MAX_DIMENSIONS,
    model::{Graph, Square, SquareSet},
};

/// Room for a knight's first three moves.
const FIRST_SQUARES: usize = 112;

pub(super) struct Sparse<'a> {
    graph: &'a Graph,
    /// Blocked squares that may be reached all the same.
    captures: Option<&'a SquareSet>,
    /// Those that were looked at, blocked ones too. Their positions are the nodes.
    pub(super) squares: SquareSet,
    labels: Vec<Label>,
    costs: Vec<u8>,
    /// How many squares this search may look at. Earlier searches use it up too.
    allowance: usize,
}

impl<'a> Sparse<'a> {
    pub(super) fn new(graph: &'a Graph, captures: Option<&'a SquareSet>, allowance: usize) -> Self {
        let squares = SquareSet::with_capacity(graph.board().dimensions(), FIRST_SQUARES);
        let (labels, costs) =
            (Vec::with_capacity(FIRST_SQUARES), Vec::with_capacity(FIRST_SQUARES));
        Self { graph, captures, squares, labels, costs, allowance }
    }

    /// A label and a cost are in vectors that are there three times over while they double.
    pub(super) fn bytes_for(dimensions: usize, squares: usize) -> usize {
        squares
            .saturating_mul(SquareSet::most_bytes_each(dimensions) + 3 * (size_of::<Label>() + 1))
    }

    /// As [`Store::relax`], on a board of up to `AXES` dimensions.
    #[inline(always)]
    fn relax_on<const AXES: usize, const FORWARD: bool, const COUNTS: bool>(
        &mut self,
        node: u32,
        dimensions: usize,
        mut improved: impl FnMut(u32, u64, u8, &[i64]),
    ) {
        let board = self.graph.board();
        let (here, label, cost_here) = (self.square(node), self.label(node), self.cost(node));
        for step in self.graph.moves() {
            let (from, legs) = (here.padded(), &step.offset[..dimensions]);
            let square: [i64; AXES] =
                array::from_fn(|axis| from[axis] + legs.get(axis).unwrap_or(&0));
            let square = &square[..dimensions];
            if !board.contains(square) || !step.is_clear(board, &here) {
                continue;
            }
            let (node, is_new) = self.squares.insert(square);
            if is_new {
                let is_capture = || self.captures.is_some_and(|all| all.position(square).is_some());
                let is_shut = board.is_blocked(square) && !is_capture();
                self.labels.push(if is_shut { Label::BLOCKED } else { Label::UNREACHED });
                self.costs.push(board.cost_of(square));
            }
            let paid = if FORWARD { self.costs[node] } else { cost_here };
            let candidate = label.after::<COUNTS>(u64::from(step.weight) * u64::from(paid));
            if candidate < self.labels[node] {
                self.labels[node] = candidate;
                improved(node as u32, candidate.price().cost, self.costs[node], square);
            }
        }
    }
}

impl Store for Sparse<'_> {
    fn seed(&mut self, square: &[i64]) -> Option<u32> {
        let (node, true) = self.squares.insert(square) else { return None };
        self.labels.push(Label::SOURCE);
        self.costs.push(self.graph.board().cost_of(square));
        Some(node as u32)
    }

    #[inline]
    fn label_of(&self, square: &[i64]) -> Label {
        self.squares.position(square).map_or(Label::UNREACHED, |node| self.labels[node])
    }

    #[inline]
    fn label(&self, node: u32) -> Label {
        self.labels[node as usize]
    }

    #[inline]
    fn close(&mut self, node: u32) -> bool {
        self.labels[node as usize].close()
    }

    #[inline]
    fn cost(&self, node: u32) -> u8 {
        self.costs[node as usize]
    }

    fn least_cost(&self) -> u8 {
        self.graph.board().least_cost()
    }

    fn square(&self, node: u32) -> Square {
        self.squares.get(node as usize)
    }

    #[inline]
    fn relax<const FORWARD: bool, const COUNTS: bool>(
        &mut self,
        node: u32,
        improved: impl FnMut(u32, u64, u8, &[i64]),
    ) {
        match self.graph.board().dimensions() {
            2 => self.relax_on::<2, FORWARD, COUNTS>(node, 2, improved),
            3 => self.relax_on::<3, FORWARD, COUNTS>(node, 3, improved),
            axes => self.relax_on::<MAX_DIMENSIONS, FORWARD, COUNTS>(node, axes, improved),
        }
    }

    fn clear(&mut self) {
        self.allowance = self.allowance.saturating_sub(self.labels.len());
        // Emptying a table takes time for all of its room, so a large one is not kept.
        if self.squares.len() != self.labels.len() || self.labels.len() > 16 * FIRST_SQUARES {
            *self = Self::new(self.graph, self.captures, self.allowance);
        }
        self.squares.clear();
        self.labels.clear();
        self.costs.clear();
    }

    #[inline]
    fn is_outgrown(&self) -> bool {
        self.labels.len() > self.allowance
    }

    fn bytes(&self) -> usize {
        Self::bytes_for(self.graph.board().dimensions(), self.labels.len())
    }
}
