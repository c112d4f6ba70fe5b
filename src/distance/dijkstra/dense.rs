//! Labels in an array over the board.

use std::{array, borrow::Cow};

use super::{label::Label, store::Store};
use crate::{
    error::Result,
    model::{Bits, Extent, FiniteGraph, Graph, Square, SquareSet},
    resources::Budget,
};

/// Moves whose landings are compared without a branch between them.
const GROUP: usize = 8;

/// For boards of up to `AXES` dimensions. A square's node is its place in board order.
pub(super) struct Dense<'a, const AXES: usize> {
    pub(super) extent: Extent,
    /// Set where a move may be blocked on its way.
    blockable: Option<&'a Graph>,
    /// 1 for each axis that the board lacks.
    sides: [u32; AXES],
    /// On each axis, the longest leg of a move.
    margins: [i64; AXES],
    /// The last group is filled up with moves that go nowhere.
    groups: Vec<Moves<AXES>>,
    /// A blocked square gets its label when a search first comes to it.
    cells: Vec<u64>,
    blocked: Bits,
    /// Empty where every square costs 1.
    costs: Cow<'a, [u8]>,
    least_cost: u8,
    /// The squares whose labels are to be reset, some more than once.
    pub(super) touched: Vec<u32>,
}

struct Moves<const AXES: usize> {
    /// In board order.
    offsets: [isize; GROUP],
    weights: [u64; GROUP],
    legs: [[i64; AXES]; GROUP],
}

impl<'a, const AXES: usize> Dense<'a, AXES> {
    pub(super) fn new(
        graph: &'a Graph,
        finite: &FiniteGraph,
        captures: Option<&SquareSet>,
        budget: &Budget,
    ) -> Result<Self> {
        let extent = *finite.extent();
        let squares = extent.array_len("a search by costs")?;
        let mut costs =
            Cow::Borrowed(graph.board().costs().map_or(&[][..], |costs| &costs.by_square));
        if let Some(changes) = graph.board().cost_changes() {
            costs.to_mut().resize(squares, 1);
            for (square, &cost) in changes.squares.iter().zip(&changes.costs.by_square) {
                costs.to_mut()[extent.index(&square)] = cost;
            }
        }
        let mut blocked = finite.mask(squares).into_owned();
        captures
            .into_iter()
            .flat_map(SquareSet::iter)
            .for_each(|at| blocked.flip(extent.index(&at)));
        // Maps often give their walls a cost of zero, which would blind the heuristic.
        let (floor, mut least_cost) =
            (graph.board().least_cost(), if costs.is_empty() { 1 } else { u8::MAX });
        for (chunk, first) in costs.chunks(4096).zip((0..).step_by(4096)) {
            if least_cost == floor {
                break;
            }
            budget.spend(chunk.len())?;
            if chunk.iter().copied().fold(u8::MAX, u8::min) < least_cost {
                let free = chunk.iter().zip(first..).filter(|&(_, index)| !blocked.get(index));
                least_cost = free.map(|(&cost, _)| cost).fold(least_cost, u8::min);
            }
        }
        let on_axis = |numbers: &[i64], axis: usize| numbers.get(axis).copied();
        let moves = graph.moves();
        let longest = |axis| {
            moves
                .iter()
                .filter_map(|step| on_axis(&step.offset, axis))
                .map(i64::abs)
                .fold(0, i64::max)
        };
        let groups = moves.chunks(GROUP).map(|group| Moves {
            offsets: array::from_fn(|at| {
                group.get(at).map_or(0, |step| extent.index_offset(&step.offset))
            }),
            weights: array::from_fn(|at| group.get(at).map_or(0, |step| step.weight.into())),
            legs: array::from_fn(|at| {
                array::from_fn(|axis| {
                    group.get(at).and_then(|step| on_axis(&step.offset, axis)).unwrap_or(0)
                })
            }),
        });
        Ok(Self {
            extent,
            blockable: graph.is_blockable().then_some(graph),
            sides: array::from_fn(|axis| on_axis(extent.sides(), axis).unwrap_or(1) as u32),
            margins: array::from_fn(longest),
            groups: groups.collect(),
            cells: vec![0; squares],
            blocked,
            costs,
            least_cost,
            touched: Vec::new(),
        })
    }

    #[inline(always)]
    fn coordinates(&self, mut node: u32) -> [i64; AXES] {
        let mut square = [0; AXES];
        for axis in (1..AXES).rev() {
            square[axis] = i64::from(node % self.sides[axis]) + 1;
            node /= self.sides[axis];
        }
        square[0] = i64::from(node) + 1;
        square
    }

    /// Whether a square is on the board, and at least `margins` from its edges.
    #[inline(always)]
    fn is_inside(&self, square: &[i64; AXES], margins: &[i64; AXES]) -> bool {
        (0..AXES).fold(true, |is_inside, axis| {
            let last = i64::from(self.sides[axis]) - margins[axis];
            is_inside & (square[axis] > margins[axis]) & (square[axis] <= last)
        })
    }
}

impl<const AXES: usize> Store for Dense<'_, AXES> {
    fn seed(&mut self, square: &[i64]) -> Option<u32> {
        let node = self.extent.index(square) as u32;
        (self.label(node) != Label::SOURCE).then(|| {
            self.cells[node as usize] = Label::SOURCE.to_cell();
            self.touched.push(node);
            node
        })
    }

    #[inline]
    fn label_of(&self, square: &[i64]) -> Label {
        Label::of_cell(self.cells[self.extent.index(square)])
    }

    #[inline(always)]
    fn label(&self, node: u32) -> Label {
        Label::of_cell(self.cells[node as usize])
    }

    #[inline(always)]
    fn close(&mut self, node: u32) -> bool {
        let mut label = self.label(node);
        let was_open = label.close();
        self.cells[node as usize] = label.to_cell();
        was_open
    }

    #[inline(always)]
    fn cost(&self, node: u32) -> u8 {
        self.costs.get(node as usize).copied().unwrap_or(1)
    }

    fn least_cost(&self) -> u8 {
        self.least_cost
    }

    fn square(&self, node: u32) -> Square {
        self.extent.square_at(node as usize)
    }

    #[inline(always)]
    fn relax<const FORWARD: bool, const COUNTS: bool>(
        &mut self,
        node: u32,
        mut improved: impl FnMut(u32, u64, u8, &[i64]),
    ) {
        let (here, label, cost_here) = (self.coordinates(node), self.label(node), self.cost(node));
        let is_clear_of_edges = self.is_inside(&here, &self.margins);
        let costs = &self.costs[..];
        for (group, Moves { offsets, weights, legs }) in self.groups.iter().enumerate() {
            let landing = |step: usize| array::from_fn(|axis| here[axis] + legs[step][axis]);
            let index = |step: usize| (node as usize).wrapping_add_signed(offsets[step]);
            let cost = |step: usize| costs.get(index(step)).copied().unwrap_or(1);
            let candidate = |step: usize| {
                label.after::<COUNTS>(
                    weights[step] * u64::from(if FORWARD { cost(step) } else { cost_here }),
                )
            };
            let takes = |step: usize| candidate(step) < Label::of_cell(self.cells[index(step)]);
            let mut takers = if is_clear_of_edges {
                bits(takes)
            } else {
                bits(|step| self.is_inside(&landing(step), &[0; AXES]) && takes(step))
            };
            if let Some(graph) = self.blockable {
                takers = with_clear_ways(graph, &here, group, takers);
            }
            while takers != 0 {
                let step = takers.trailing_zeros() as usize % GROUP;
                takers &= takers - 1;
                if self.blocked.get(index(step)) {
                    self.cells[index(step)] = Label::BLOCKED.to_cell();
                    continue;
                }
                // One offset may come with two weights, and then the lighter came first.
                let label = candidate(step).min(Label::of_cell(self.cells[index(step)]));
                self.cells[index(step)] = label.to_cell();
                self.touched.push(index(step) as u32);
                let landing: [i64; AXES] = landing(step);
                let landing =
                    if AXES <= 3 { &landing } else { &landing[..self.extent.dimensions()] };
                improved(index(step) as u32, label.price().cost, cost(step), landing);
            }
        }
    }

    fn clear(&mut self) {
        self.touched.drain(..).for_each(|node| self.cells[node as usize] = 0);
    }

    #[inline(always)]
    fn is_outgrown(&self) -> bool {
        false
    }

    fn bytes(&self) -> usize {
        // A list that doubles is there three times over for a moment.
        let listed = 3 * self.touched.capacity();
        let copied = if let Cow::Owned(costs) = &self.costs { costs.len() } else { 0 };
        size_of_val(&self.cells[..])
            + self.blocked.as_bytes().len()
            + copied
            + size_of_val(&self.groups[..])
            + listed * size_of::<u32>()
    }
}

/// Those of a group's `takers` that nothing stops on their way from `here`.
#[inline(never)]
fn with_clear_ways(graph: &Graph, here: &[i64], group: usize, takers: u32) -> u32 {
    let here = Square::of(&here[..graph.board().dimensions()]);
    // A move that only pads a group relaxes a square from itself, which changes nothing.
    let is_clear = |step: usize| graph.moves()[group * GROUP + step].is_clear(graph.board(), &here);
    bits(|step| takers >> step & 1 == 1 && is_clear(step))
}

#[inline(always)]
fn bits(is_set: impl Fn(usize) -> bool) -> u32 {
    (0..GROUP).fold(0, |bits, bit| bits | u32::from(is_set(bit)) << bit)
}
