//! A tour of a rectangle, kept as the tours of two parts and the way that they are spliced.
//!
//! Equal parts are shared, so a rope's size and depth grow with the logarithm of the sides, and
//! any position is found by arithmetic on the way down.

use std::sync::Arc;

use crate::tour::theorems::Place;

#[derive(Debug)]
pub(super) struct Rope {
    pub(super) sides: [i64; 2],
    len: u64,
    is_open: bool,
    shape: Shape,
}

#[derive(Debug)]
enum Shape {
    Block {
        places: Vec<[u8; 2]>,
        /// By place in board order.
        positions: Vec<u16>,
    },
    /// The second part follows the first along `axis`.
    Joined { parts: [Arc<Rope>; 2], axis: usize, strands: [Strand; 4] },
}

/// A run of consecutive positions in one part.
#[derive(Clone, Copy, Debug)]
struct Strand {
    part: usize,
    first: u64,
    len: u64,
    backwards: bool,
}

/// The move that a part gives up to be joined to the next along `axis`. It lies beside the corner
/// at the far end of that axis.
pub(super) fn far_port(sides: [i64; 2], axis: usize) -> [Place; 2] {
    [(sides[axis] - 2, 1), (sides[axis] - 1, 3)].map(|(along, across)| place(axis, along, across))
}

/// The move that the next part gives up: from its first corner. Each of its ends is a move away
/// from the same end of the [`far_port`].
pub(super) fn near_port(axis: usize) -> [Place; 2] {
    [place(axis, 0, 0), place(axis, 1, 2)]
}

pub(super) fn place(axis: usize, along: i64, across: i64) -> Place {
    if axis == 0 { [along, across] } else { [across, along] }
}

impl Rope {
    /// What a part takes with the counts of its `Arc`, and what each square of a block adds.
    pub(super) const NODE_BYTES: usize = size_of::<Self>() + 16;
    pub(super) const SQUARE_BYTES: usize = 4;

    /// `tour` lists places in board order.
    pub(super) fn block(sides: [i64; 2], tour: &[u32], is_open: bool) -> Arc<Self> {
        let mut positions = vec![0; (sides[0] * sides[1]) as usize];
        tour.iter()
            .enumerate()
            .for_each(|(position, &index)| positions[index as usize] = position as u16);
        let places = tour
            .iter()
            .map(|&index| [index / sides[1] as u32, index % sides[1] as u32].map(|at| at as u8))
            .collect();
        let len = tour.len() as u64;
        Arc::new(Self { sides, len, is_open, shape: Shape::Block { places, positions } })
    }

    /// Joins two parts, of which at most one is open. The whole starts where that one does.
    pub(super) fn join(parts: [Arc<Self>; 2], axis: usize) -> Arc<Self> {
        let ports = [far_port(parts[0].sides, axis), near_port(axis)];
        let ends = [0, 1].map(|part| ports[part].map(|place| parts[part].position(place)));
        // The host's tour runs up to its port, makes a detour through all of the guest, and goes on.
        let host = usize::from(parts[1].is_open);
        let guest = 1 - host;
        let host_len = parts[host].len();
        let guest_len = parts[1 - host].len();
        let exit = usize::from((ends[host][0] + 1) % host_len != ends[host][1]);
        let before = ends[host][exit] + 1;
        let entry = ends[guest][exit];
        let backwards = (entry + 1) % guest_len == ends[guest][1 - exit];
        let cut = entry + u64::from(backwards);
        let strand =
            |part, first, end: u64, backwards| Strand { part, first, len: end - first, backwards };
        let low = strand(guest, 0, cut, backwards);
        let high = strand(guest, cut, guest_len, backwards);
        let [second, third] = if backwards { [low, high] } else { [high, low] };
        let strands =
            [strand(host, 0, before, false), second, third, strand(host, before, host_len, false)];
        Self::of_strands(parts, axis, strands)
    }

    /// The open tour that follows the `host`'s for so many squares, then all of the other part's, and
    /// then the rest of the host's.
    pub(super) fn insert(parts: [Arc<Self>; 2], axis: usize, host: usize, after: u64) -> Arc<Self> {
        let guest = 1 - host;
        let runs = [
            (host, 0, after),
            (guest, 0, parts[guest].len()),
            (host, after, parts[host].len()),
            (host, 0, 0),
        ];
        let strands = runs.map(|(part, first, end)| Strand {
            part,
            first,
            len: end - first,
            backwards: false,
        });
        Self::of_strands(parts, axis, strands)
    }

    fn of_strands(parts: [Arc<Self>; 2], axis: usize, strands: [Strand; 4]) -> Arc<Self> {
        let mut sides = parts[0].sides;
        sides[axis] += parts[1].sides[axis];
        let is_open = parts[strands[0].part].is_open;
        let len = parts[0].len + parts[1].len;
        Arc::new(Self { sides, len, is_open, shape: Shape::Joined { parts, axis, strands } })
    }

    pub(super) fn len(&self) -> u64 {
        self.len
    }

    /// Where in the tour a free place comes.
    pub(super) fn position(&self, mut place: Place) -> u64 {
        let (parts, axis, strands) = match &self.shape {
            Shape::Block { positions, .. } => {
                return positions[(place[0] * self.sides[1] + place[1]) as usize].into();
            }
            Shape::Joined { parts, axis, strands } => (parts, *axis, strands),
        };
        let part = usize::from(place[axis] >= parts[0].sides[axis]);
        place[axis] -= part as i64 * parts[0].sides[axis];
        let inner = parts[part].position(place);
        let mut passed = 0;
        for strand in strands {
            let offset = inner.wrapping_sub(strand.first);
            if strand.part == part && offset < strand.len {
                return passed + if strand.backwards { strand.len - 1 - offset } else { offset };
            }
            passed += strand.len;
        }
        unreachable!("the strands cover both parts")
    }

    /// Appends the places at positions `first..end`, counted from `origin`, forwards or backwards.
    pub(super) fn read(
        &self,
        origin: Place,
        first: u64,
        end: u64,
        backwards: bool,
        out: &mut Vec<Place>,
    ) {
        match &self.shape {
            Shape::Block { places, .. } => {
                let places = places[first as usize..end as usize].iter();
                let places = places
                    .map(|&[row, col]| [origin[0] + i64::from(row), origin[1] + i64::from(col)]);
                if backwards { out.extend(places.rev()) } else { out.extend(places) }
            }
            Shape::Joined { parts, axis, strands } => {
                let mut boundary = if backwards { self.len() } else { 0 };
                for turn in 0..4 {
                    let strand = strands[if backwards { 3 - turn } else { turn }];
                    let low = if backwards { boundary - strand.len } else { boundary };
                    boundary = if backwards { low } else { low + strand.len };
                    let [from, to] =
                        [first, end].map(|position| position.clamp(low, low + strand.len) - low);
                    if from < to {
                        let (from, to) = if strand.backwards {
                            (strand.len - to, strand.len - from)
                        } else {
                            (from, to)
                        };
                        let mut origin = origin;
                        origin[*axis] += strand.part as i64 * parts[0].sides[*axis];
                        parts[strand.part].read(
                            origin,
                            strand.first + from,
                            strand.first + to,
                            backwards != strand.backwards,
                            out,
                        );
                    }
                }
            }
        }
    }
}
