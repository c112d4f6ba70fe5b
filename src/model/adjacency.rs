//! A graph's moves, listed for each square, for algorithms that go over them many times.

use super::{graph::FiniteGraph, step::Step, two_way::TwoWayGraph};
use crate::{
    error::{Result, check_limit},
    limits::Limit,
    resources::{Budget, Reservation},
};

/// A vertex number that stands for none.
pub(crate) const NONE: u32 = u32::MAX;

/// Squares numbered from 0 in board order, each with its list of neighbours.
pub(crate) struct Adjacency {
    /// Each vertex's place in board order. Vertices added later stand for no square.
    squares: Vec<u32>,
    list_starts: Vec<u32>,
    lists: Vec<u32>,
    _memory: Reservation,
}

impl Adjacency {
    /// The free squares for which `includes` holds, by their place in board order.
    pub(crate) fn new(
        graph: &TwoWayGraph,
        squares: usize,
        includes: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Self> {
        let extent = graph.extent();
        // 4 bytes a square for the table, and the mask rounded up to 1.
        let _table_memory = budget.reserve(5 * squares)?;
        let blocked = graph.mask(squares);
        let mut vertex_of = vec![NONE; squares];
        let mut count = 0;
        for (index, vertex) in vertex_of.iter_mut().enumerate() {
            budget.spend(1)?;
            if !blocked.get(index) && includes(index) {
                *vertex = count as u32;
                count += 1;
            }
        }

        let steps: Vec<_> =
            graph.moves().iter().map(|step| (step, extent.index_offset(&step.offset))).collect();
        let [least, most] = Self::moves_between(graph, count);
        check_listed(least)?;
        // Where the number of moves is known well enough, their list never has to grow.
        let capacity = if most <= least + least / 2 { most } else { 0 };
        let mut memory = budget.reserve(Self::bytes(count, capacity.max(least)))?;
        let mut vertices = Vec::with_capacity(count);
        let mut list_starts = Vec::with_capacity(count + 1);
        let mut lists = Vec::with_capacity(capacity);
        for index in (0..squares).filter(|&index| vertex_of[index] != NONE) {
            budget.spend(graph.lookups())?;
            if capacity == 0 {
                // The vector has on average half as much again to spare.
                budget
                    .track(&mut memory, Self::bytes(count, (lists.len() + steps.len()) * 3 / 2))?;
            }
            vertices.push(index as u32);
            list_starts.push(lists.len() as u32);
            let square = extent.square_at(index);
            let possible = steps.iter().filter(|(step, _)| {
                extent.contains(&square.plus(&step.offset)) && step.is_clear(graph.board(), &square)
            });
            let landings =
                possible.map(|&(_, offset)| vertex_of[index.wrapping_add_signed(offset)]);
            lists.extend(landings.filter(|&vertex| vertex != NONE));
            check_listed(lists.len())?;
        }
        list_starts.push(lists.len() as u32);
        Ok(Self { squares: vertices, list_starts, lists, _memory: memory })
    }

    /// Each vertex has its square and the start of its list, and each move a vertex.
    pub(crate) fn bytes(vertices: usize, moves: usize) -> usize {
        8 * vertices + 4 * moves
    }

    /// The least and the most moves that join so many of a board's squares, if it may have arrays.
    pub(crate) fn moves_between(graph: &FiniteGraph, vertices: usize) -> [usize; 2] {
        let sides = graph.extent().sides();
        let places = |step: &Step| -> i64 {
            sides.iter().zip(step.offset.iter()).map(|(side, leg)| side - leg.abs()).product()
        };
        let on_empty_board = graph.moves().iter().map(places).sum::<i64>() as usize;
        let left_out = sides.iter().product::<i64>() as usize - vertices;
        let each = graph.moves().len();
        let least = on_empty_board.saturating_sub(2 * each * left_out);
        [if graph.is_blockable() { 0 } else { least }, on_empty_board.min(each * vertices)]
    }

    /// These lists with more vertices and edges.
    pub(crate) fn extended(
        &self,
        vertices: usize,
        edges: &[[u32; 2]],
        budget: &Budget,
    ) -> Result<Self> {
        let count = self.len() + vertices;
        let moves = self.lists.len() + 2 * edges.len();
        // The new lists, of exact size, and the added edges both ways round.
        let _memory = budget.reserve(Self::bytes(count, moves) + 16 * edges.len())?;
        let mut added: Vec<_> = edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
        added.sort_unstable();
        let mut added = added.into_iter().peekable();
        let mut list_starts = Vec::with_capacity(count + 1);
        let mut lists = Vec::with_capacity(moves);
        for vertex in 0..count as u32 {
            budget.spend(8)?;
            list_starts.push(lists.len() as u32);
            if (vertex as usize) < self.len() {
                lists.extend_from_slice(self.neighbours(vertex));
            }
            lists.extend(
                std::iter::from_fn(|| added.next_if(|edge| edge[0] == vertex)).map(|edge| edge[1]),
            );
        }
        list_starts.push(lists.len() as u32);
        Ok(Self { squares: self.squares.clone(), list_starts, lists, _memory })
    }

    pub(crate) fn len(&self) -> usize {
        self.list_starts.len() - 1
    }

    pub(crate) fn vertices(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    /// Twice the number of edges.
    pub(crate) fn moves(&self) -> usize {
        self.lists.len()
    }

    /// In rising order.
    #[inline]
    pub(crate) fn neighbours(&self, vertex: u32) -> &[u32] {
        &self.lists[self.list_of(vertex)]
    }

    /// Numbers for the moves from a vertex, in the order of [`Self::neighbours`].
    #[inline]
    pub(crate) fn list_of(&self, vertex: u32) -> std::ops::Range<usize> {
        self.list_starts[vertex as usize] as usize..self.list_starts[vertex as usize + 1] as usize
    }

    /// The number of the move between two vertices, if they are joined.
    #[inline]
    pub(crate) fn move_between(&self, from: u32, to: u32) -> Option<usize> {
        Some(self.list_of(from).start + self.neighbours(from).binary_search(&to).ok()?)
    }

    /// A vertex's place in board order.
    #[inline]
    pub(crate) fn index(&self, vertex: u32) -> usize {
        self.squares[vertex as usize] as usize
    }

    /// The vertex for a place in board order.
    pub(crate) fn vertex(&self, index: usize) -> Option<u32> {
        self.squares.binary_search(&(index as u32)).ok().map(|vertex| vertex as u32)
    }
}

fn check_listed(moves: usize) -> Result<()> {
    check_limit(Limit::ListedMoves, moves as u64, |_| "the board has too many moves to list".into())
}
