//! Labels in a hash table, for short searches and for boards of any size.

use super::{label::Label, store::Store};
use crate::model::{Graph, Square, SquareSet};

/// Room for a knight's first three moves.
const FIRST_SQUARES: usize = 112;

pub(super) struct Sparse<'a> {
    graph: &'a Graph,
    /// Blocked squares that may be reached all the same.
    captures: Option<&'a SquareSet>,
    /// Those that were looked at, blocked ones too. Their positions are the nodes.
    pub(super) squares: SquareSet,
    labels: Vec<Label>,
    /// How many squares this search may look at. Earlier searches use it up too.
    allowance: usize,
}

impl<'a> Sparse<'a> {
    pub(super) fn new(graph: &'a Graph, captures: Option<&'a SquareSet>, allowance: usize) -> Self {
        let squares = SquareSet::with_capacity(graph.board().dimensions(), FIRST_SQUARES);
        Self { graph, captures, squares, labels: Vec::with_capacity(FIRST_SQUARES), allowance }
    }

    /// A label takes 8 bytes, in a vector that is there three times over while it doubles.
    pub(super) fn bytes_for(dimensions: usize, squares: usize) -> usize {
        squares.saturating_mul(SquareSet::most_bytes_each(dimensions) + 3 * size_of::<Label>())
    }
}

impl Store for Sparse<'_> {
    fn seed(&mut self, square: &[i64]) -> Option<u32> {
        let (node, true) = self.squares.insert(square) else { return None };
        self.labels.push(Label::SOURCE);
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
        self.graph.board().cost_of(&self.squares.get(node as usize))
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
        mut improved: impl FnMut(u32, u64, u8, &[i64]),
    ) {
        let board = self.graph.board();
        let (here, label) = (self.square(node), self.labels[node as usize]);
        let cost_here = if FORWARD { 0 } else { board.cost_of(&here) };
        for step in self.graph.moves() {
            let Some(square) = step.landing(board, &here) else { continue };
            let (node, is_new) = self.squares.insert(&square);
            if is_new {
                let is_capture =
                    || self.captures.is_some_and(|all| all.position(&square).is_some());
                let is_shut = board.is_blocked(&square) && !is_capture();
                self.labels.push(if is_shut { Label::BLOCKED } else { Label::UNREACHED });
            }
            let paid = if FORWARD { board.cost_of(&square) } else { cost_here };
            let candidate = label.after::<COUNTS>(u64::from(step.weight) * u64::from(paid));
            if candidate < self.labels[node] {
                self.labels[node] = candidate;
                let own = if FORWARD { paid } else { board.cost_of(&square) };
                improved(node as u32, candidate.price().cost, own, &square);
            }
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
    }

    #[inline]
    fn is_outgrown(&self) -> bool {
        self.labels.len() > self.allowance
    }

    fn bytes(&self) -> usize {
        Self::bytes_for(self.graph.board().dimensions(), self.labels.len())
    }
}
