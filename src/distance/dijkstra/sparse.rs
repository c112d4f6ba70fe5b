//! Labels in a hash table, for short searches and for boards of any size.

use super::{label::Label, store::Store};
use crate::{
    distance::heuristic::CostHeuristic,
    model::{Graph, SquareSet},
};

/// Room for a knight's first three moves.
const FIRST_SQUARES: usize = 112;

pub(super) struct Sparse<'a> {
    graph: &'a Graph,
    /// Those that were looked at, blocked ones too. Their positions are the nodes.
    pub(super) squares: SquareSet,
    labels: Vec<Label>,
    /// How many squares this search may look at. Earlier searches use it up too.
    allowance: usize,
}

impl<'a> Sparse<'a> {
    pub(super) fn new(graph: &'a Graph, allowance: usize) -> Self {
        let squares = SquareSet::with_capacity(graph.board().dimensions(), FIRST_SQUARES);
        Self { graph, squares, labels: Vec::with_capacity(FIRST_SQUARES), allowance }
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
    fn label(&mut self, node: u32) -> &mut Label {
        &mut self.labels[node as usize]
    }

    #[inline]
    fn cost(&self, node: u32) -> u8 {
        self.graph.board().cost_of(&self.squares.get(node as usize))
    }

    fn least_cost(&self) -> u8 {
        self.graph.board().least_cost()
    }

    #[inline]
    fn relax(
        &mut self,
        node: u32,
        candidate: Label,
        heuristic: &CostHeuristic,
        mut taken: impl FnMut(u32, u64),
    ) {
        let board = self.graph.board();
        for square in self.graph.landings(self.squares.get(node as usize)) {
            let (node, is_new) = self.squares.insert(&square);
            if is_new {
                let is_blocked = board.is_blocked(&square);
                self.labels.push(if is_blocked { Label::BLOCKED } else { Label::UNREACHED });
            }
            if candidate < self.labels[node] {
                self.labels[node] = candidate;
                taken(node as u32, u64::from(board.cost_of(&square)) + heuristic.from(&square));
            }
        }
    }

    fn clear(&mut self) {
        if !self.labels.is_empty() {
            *self = Self::new(self.graph, self.allowance.saturating_sub(self.labels.len()));
        }
    }

    #[inline]
    fn is_outgrown(&self) -> bool {
        self.labels.len() > self.allowance
    }

    fn bytes(&self) -> usize {
        Self::bytes_for(self.graph.board().dimensions(), self.labels.len())
    }
}
