//! Divide and conquer for narrow rectangles and for boxes: toured blocks, spliced in one by one.
//!
//! Unlike a tiled tour, the result is listed square by square, so it takes linear memory.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::{
    blocks::Blocks,
    links::Links,
    theorems::{Place, Rectangle},
};
use crate::{
    error::{Error, ErrorKind, Result},
    model::{Extent, FiniteGraph, NONE, Square},
    resources::{Budget, Reservation},
};

/// The knight on 3 x n or 4 x n, short side first, where theory says that the tour exists.
/// It is closed unless it has a `start`.
pub(super) fn narrow(
    graph: &FiniteGraph,
    rectangle: Rectangle,
    start: Option<Place>,
    blocks: Blocks<'_>,
) -> Result<Vec<u32>> {
    let Rectangle { axes, sides: [rows, cols] } = rectangle;
    let corner = graph.extent().first_square();
    let square = |[row, col]: Place| corner.with(axes[0], row + 1).with(axes[1], col + 1);
    // An open tour of 3 x 4 extends three rows, and the two circuits that cover 4 x 3 extend four.
    let (width, room) = if rows == 3 { (4, 8) } else { (3, 3) };
    let at = start.map_or(0, |[_, col]| col);
    let [before, after] = [at, cols - 1 - at]
        .map(|spare| (spare.min(cols - 1 - room / 2) - room).max(0) / width * width);
    let after = if start.is_none() { (cols - 10) / width * width } else { after };
    let core = cols - before - after;

    // An extension takes the place of moves from the corners at its end of the core.
    let port = [[rows - 1, 0], [rows - 3, 1]];
    let ports = [port, port.map(|[row, col]| [rows - 1 - row, col])];
    let ports = &ports[..rows as usize - 2];
    let far_ports = ports.iter().map(|port| port.map(|[row, col]| [row, core - 1 - col]));
    let required: Vec<_> = ports
        .iter()
        .copied()
        .filter(|_| before > 0)
        .chain(far_ports.filter(|_| after > 0))
        .collect();
    let tour =
        blocks.tour(&[rows, core], start.map(|[row, col]| [row, col - before]), &required)?;
    let tour: Vec<_> = tour
        .iter()
        .map(|&index| square([i64::from(index) / core, i64::from(index) % core + before]))
        .collect();

    let mut assembly = Assembly::new(graph, &tour, start.is_none(), blocks.budget)?;
    let extensions = extensions(rows, blocks)?;
    let leftward = (0..before / width).map(|block| (before - 1 - block * width, -1));
    let rightward = (0..after / width).map(|block| (before + core + block * width, 1));
    let mut squares = Vec::new();
    for (first_col, direction) in leftward.chain(rightward) {
        for extension in &extensions {
            squares.clear();
            squares.extend(
                extension.iter().map(|&[row, col]| square([row, first_col + direction * col])),
            );
            assembly.attach(&squares, 1)?;
        }
    }
    assembly.finish(&tour[0])
}

/// Routes that cover an extension, each from a square in its first column to one that is a move
/// from the other end of a port.
fn extensions(rows: i64, blocks: Blocks<'_>) -> Result<Vec<Vec<Place>>> {
    if rows == 4 {
        // The only two circuits there are: each outer square has just two moves.
        let circuit = [[0, 0], [1, 2], [3, 1], [1, 0], [0, 2], [2, 1]];
        return Ok(vec![
            circuit.to_vec(),
            circuit.iter().map(|&[row, col]| [3 - row, col]).collect(),
        ]);
    }
    // With these moves, the tour from one corner ends beside it and has the next port.
    let tour = blocks.tour(&[3, 4], Some([0, 0]), &[[[2, 3], [0, 2]], [[2, 3], [1, 1]]])?;
    Ok(vec![tour.iter().map(|&index| [i64::from(index) / 4, i64::from(index) % 4]).collect()])
}

/// A closed knight's tour of a box that has one. `axes` are its sides over 1, longest first.
pub(super) fn closed_box(
    graph: &FiniteGraph,
    axes: &[usize],
    blocks: Blocks<'_>,
) -> Result<Vec<u32>> {
    let sides = graph.extent().sides();
    // Blocks span the two longest axes and a third, with an even side among them.
    let is_even = |axis: &usize| sides[*axis] % 2 == 0;
    let third =
        if axes[..2].iter().any(is_even) { None } else { axes.iter().copied().find(is_even) };
    let spanned = [axes[0], axes[1], third.unwrap_or(axes[2])];
    // Those are cut into lengths of 4, and a last one of up to 7.
    let count =
        |axis: usize| if spanned.contains(&axis) { (sides[axis] / 4).max(1) } else { sides[axis] };
    let counts: Vec<_> = (0..sides.len()).map(count).collect();
    let grid = Extent::of(&counts);

    let mut assembly = None::<Assembly<'_>>;
    let mut tours = HashMap::default();
    let mut squares = Vec::new();
    for block in (0..grid.array_len("a tour")?).map(|index| grid.square_at(index)) {
        let origin = Square::from_fn(sides.len(), |axis| {
            if spanned.contains(&axis) { 4 * block[axis] - 3 } else { block[axis] }
        });
        let size = spanned.map(|axis| {
            if block[axis] < counts[axis] { 4 } else { sides[axis] - origin[axis] + 1 }
        });
        if let Entry::Vacant(slot) = tours.entry(size) {
            slot.insert(blocks.tour(&size, None, &[])?);
        }
        squares.clear();
        squares.extend(tours[&size].iter().map(|&index| {
            let index = i64::from(index);
            let offsets = [index / size[2] / size[1], index / size[2] % size[1], index % size[2]];
            spanned
                .iter()
                .zip(offsets)
                .fold(origin, |square, (&axis, offset)| square.with(axis, origin[axis] + offset))
        }));
        match &mut assembly {
            Some(assembly) => assembly.attach(&squares, squares.len())?,
            None => assembly = Some(Assembly::new(graph, &squares, true, blocks.budget)?),
        }
    }
    assembly.ok_or_else(|| no_splice(graph))?.finish(&graph.extent().first_square())
}

/// One route through the blocks so far.
struct Assembly<'a> {
    graph: &'a FiniteGraph,
    /// By place in board order.
    links: Links,
    budget: &'a Budget,
    _memory: Reservation,
}

impl<'a> Assembly<'a> {
    fn new(
        graph: &'a FiniteGraph,
        route: &[Square],
        closed: bool,
        budget: &'a Budget,
    ) -> Result<Self> {
        let squares = graph.extent().array_len("a tour")?;
        // The links, and the finished list.
        let _memory = budget.reserve(12 * squares)?;
        let mut assembly = Self { graph, links: Links::none(squares), budget, _memory };
        assembly.lay(route, closed);
        Ok(assembly)
    }

    fn index(&self, square: &Square) -> u32 {
        self.graph.extent().index(square) as u32
    }

    fn lay(&mut self, route: &[Square], closed: bool) {
        let extent = self.graph.extent();
        self.links.lay(route.iter().map(|square| extent.index(square) as u32), closed);
    }

    /// Splices in a circuit at one of its first `places` moves. The very first is the one from its
    /// last square back, which need not be a real move if it is the only one.
    fn attach(&mut self, circuit: &[Square], places: usize) -> Result<()> {
        let extent = self.graph.extent();
        let befores = circuit.iter().cycle().skip(circuit.len() - 1);
        for (a, b) in circuit.iter().zip(befores).take(places) {
            self.budget.spend(self.graph.moves().len() + circuit.len())?;
            let onward = |c: Square| {
                let c = self.index(&c);
                let is_beside =
                    |&d: &u32| d != NONE && self.graph.is_move(b, &extent.square_at(d as usize));
                self.links[c].into_iter().find(is_beside).map(|d| [c, d])
            };
            if let Some(theirs) = self.graph.neighbours(*a).find_map(onward) {
                let ours = [self.index(a), self.index(b)];
                self.lay(circuit, true);
                self.links.splice(ours, theirs);
                return Ok(());
            }
        }
        Err(no_splice(self.graph))
    }

    fn finish(self, first: &Square) -> Result<Vec<u32>> {
        let mut tour = Vec::with_capacity(self.links.vertices());
        for index in self.links.along(NONE, self.index(first)).take(self.links.vertices()) {
            self.budget.spend(1)?;
            tour.push(index);
        }
        Ok(tour)
    }
}

fn no_splice(graph: &FiniteGraph) -> Error {
    Error::new(ErrorKind::Internal, format!("the blocks of {} don't join", graph.board()))
}
