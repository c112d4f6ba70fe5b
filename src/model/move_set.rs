//! What a piece comes to on one board, and which assumptions then hold of it.
//!
//! Each is worked out here, once, from the moves themselves. So it does not matter how the piece was
//! spelled: eight moves may be the knight, and so is the xiangqi horse where nothing can block it.

use std::sync::OnceLock;

use super::{
    board::Board, leaper::Leaper, offset::Offset, one_move::Move, piece::Piece, step::Step,
};

#[derive(Debug)]
pub(super) struct MoveSet {
    /// The leaper that has the same offsets. It is the piece itself, unless that is `listed`.
    pub(super) leaper: Option<Leaper>,
    pub(super) listed: Option<Listed>,
    /// Forwards, and then backwards.
    steps: [OnceLock<Vec<Step>>; 2],
    pub(super) stride: Stride,
    pub(super) is_reversible: bool,
    pub(super) is_mirrorable: bool,
    /// The lightest weight and the heaviest. Set only where weights count.
    pub(super) weights: Option<[u8; 2]>,
}

/// What is known of a piece that is no leaper.
#[derive(Debug)]
pub(super) struct Listed {
    /// Those that fit on the board somewhere, sorted.
    moves: Vec<Move>,
    /// The most that any of them spans on each axis.
    widths: Vec<i64>,
    /// Distinct offsets, whether they fit or not.
    pub(super) choices: usize,
    /// The squares that those which fit land on and pass over, from one square.
    pub(super) lookups: usize,
    pub(super) is_blockable: bool,
}

/// How far one move can go, and to which colour. It is the same backwards.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    /// On any one axis. Like the next, it is at least 1.
    pub(crate) longest_leg: u32,
    /// On all axes together.
    pub(crate) longest_leap: u32,
    pub(crate) alternates_colours: bool,
    pub(crate) keeps_colour: bool,
}

impl Stride {
    /// From each move's longest leg and sum of legs.
    pub(crate) fn of(moves: impl Iterator<Item = [u32; 2]>) -> Self {
        let least =
            Self { longest_leg: 1, longest_leap: 1, alternates_colours: true, keeps_colour: true };
        moves.fold(least, |stride, [leg, leap]| Self {
            longest_leg: stride.longest_leg.max(leg),
            longest_leap: stride.longest_leap.max(leap),
            alternates_colours: stride.alternates_colours && leap % 2 == 1,
            keeps_colour: stride.keeps_colour && leap % 2 == 0,
        })
    }
}

impl MoveSet {
    pub(super) fn new(piece: &Piece, board: &Board, is_weighted: bool) -> Self {
        if piece.only_leaps() && !is_weighted {
            return Self::leaping(piece.leaper().clone(), board);
        }
        let mut moves = piece.all_moves(board.dimensions());
        if !is_weighted {
            moves.iter_mut().for_each(|own| own.weight = 1);
        }
        if !board.has_obstacles() {
            moves.iter_mut().for_each(|own| forget_what_is_always_free(own, board));
        }
        let mut moves = canonical(moves);
        let mut offsets: Vec<_> = moves.iter().map(|own| own.offset).collect();
        offsets.dedup();
        let is_blockable = |moves: &[Move]| moves.iter().any(|own| !own.over.is_empty());
        let leaper = match Leaper::spelled_by(&offsets) {
            Some(leaper) if !is_blockable(&moves) && !is_weighted => {
                return Self::leaping(leaper, board);
            }
            leaper => leaper,
        };
        let is_mirrorable = !board.has_obstacles() && is_symmetric(&moves, board.dimensions());
        moves.retain(|own| fits(board, |axis| own.width(axis)));
        let widest = |axis| moves.iter().map(|own| own.width(axis)).fold(0, i64::max);
        let sizes = |own: &Move| {
            let legs = own.offset.iter().map(|leg| leg.unsigned_abs() as u32);
            [legs.clone().fold(0, u32::max), legs.sum()]
        };
        let weights = || moves.iter().map(|own| own.weight);
        Self {
            weights: is_weighted
                .then(|| [weights().min(), weights().max()].map(|own| own.unwrap_or(1))),
            leaper,
            steps: Default::default(),
            stride: Stride::of(moves.iter().map(sizes)),
            is_reversible: is_closed(&moves, Move::reversed),
            is_mirrorable,
            listed: Some(Listed {
                widths: (0..board.dimensions()).map(widest).collect(),
                choices: offsets.len(),
                lookups: moves.iter().map(|own| 1 + own.over.len()).sum(),
                is_blockable: is_blockable(&moves),
                moves,
            }),
        }
    }

    fn leaping(leaper: Leaper, board: &Board) -> Self {
        Self {
            stride: Stride::of(leaper.leaps().iter().map(|&(short, long)| [long, short + long])),
            leaper: Some(leaper),
            listed: None,
            weights: None,
            steps: Default::default(),
            is_reversible: true,
            is_mirrorable: !board.has_obstacles(),
        }
    }

    /// Those that fit on `board`, the one that this was made for, sorted.
    #[inline]
    pub(super) fn steps(&self, board: &Board, is_reversed: bool) -> &[Step] {
        self.steps[usize::from(is_reversed)].get_or_init(|| match &self.listed {
            Some(Listed { moves, .. }) if is_reversed => {
                Step::list(&canonical(moves.iter().map(Move::reversed).collect()))
            }
            Some(Listed { moves, .. }) => Step::list(moves),
            None => {
                let leaps = self.leaper.iter().flat_map(|leaper| leaper.moves(board.dimensions()));
                leaps.filter(|leap| fits(board, |axis| leap[axis].abs())).map(Step::leap).collect()
            }
        })
    }

    pub(super) fn widest_along(&self, board: &Board, axis: usize) -> u32 {
        if let Some(listed) = &self.listed {
            return listed.widths[axis] as u32;
        }
        let legs = self.leaper.iter().flat_map(Leaper::leaps).flat_map(|&(a, b)| [a, b]);
        let side = board.sides().map_or(i64::MAX, |sides| sides[axis]);
        legs.filter(|&leg| i64::from(leg) < side).max().unwrap_or(0)
    }

    /// No fewer than the squares that a search looks at from one square.
    pub(super) fn most_lookups(&self, dimensions: usize) -> usize {
        match &self.listed {
            Some(listed) => listed.lookups,
            None => self.leaper.as_ref().map_or(0, |leaper| leaper.most_moves(dimensions)),
        }
    }

    /// The most memory that it comes to take.
    pub(super) fn bytes(&self, dimensions: usize) -> usize {
        match &self.listed {
            // The list, a reversed copy for a moment, and steps each way that are twice as large.
            Some(listed) => 6 * listed.moves.iter().map(Move::bytes).sum::<usize>(),
            None => self.most_lookups(dimensions) * size_of::<Step>(),
        }
    }

    /// Feeds `hasher` bytes that differ for any two sets of moves on one board.
    pub(super) fn digest_into(&self, hasher: &mut blake3::Hasher) {
        let mut words = Vec::new();
        let tag = match &self.listed {
            None => {
                let leaps = self.leaper.iter().flat_map(Leaper::leaps);
                words
                    .extend(leaps.flat_map(|&(a, b)| [a, b].map(|leg| (leg as i16).to_le_bytes())));
                b"leaps"
            }
            Some(listed) => {
                for Move { offset, weight, over } in &listed.moves {
                    let legs =
                        [offset].into_iter().chain(over).flat_map(|legs| legs.iter().copied());
                    let count = over.len() as i64 + 32 * i64::from(*weight);
                    words.extend([count].into_iter().chain(legs).map(|n| (n as i16).to_le_bytes()));
                }
                b"moves"
            }
        };
        hasher.update(tag).update(&(words.len() as u32).to_le_bytes()).update(words.as_flattened());
    }
}

/// On a board without obstacles, a square that lies between two on the board is free.
fn forget_what_is_always_free(own: &mut Move, board: &Board) {
    let is_outside = |over: &Offset| {
        over.iter().zip(own.offset.iter()).any(|(&at, &leg)| at < leg.min(0) || at > leg.max(0))
    };
    own.over.retain(|over| board.sides().is_some() && is_outside(over));
}

/// Sorted, without repeats, and without the other ways to an offset that nothing can block.
fn canonical(mut moves: Vec<Move>) -> Vec<Move> {
    moves.sort_unstable();
    moves.dedup_by(|next, kept| {
        next == kept || (next.offset == kept.offset && kept.over.is_empty())
    });
    moves
}

fn fits(board: &Board, width: impl Fn(usize) -> i64) -> bool {
    board.sides().into_iter().flatten().enumerate().all(|(axis, &side)| width(axis) < side)
}

/// Whether these sorted moves include the image of each.
fn is_closed(moves: &[Move], image: impl Fn(&Move) -> Move) -> bool {
    moves.iter().all(|own| moves.binary_search(&image(own)).is_ok())
}

/// Under every mirror and turn of the axes. One flip, one swap and one rotation make them all.
fn is_symmetric(moves: &[Move], dimensions: usize) -> bool {
    let flipped = |legs: &Offset| legs.with(0, -legs[0]);
    let swapped = |legs: &Offset| legs.with(0, legs[1]).with(1, legs[0]);
    let rotated = |legs: &Offset| {
        (0..dimensions).fold(*legs, |turned, axis| turned.with(axis, legs[(axis + 1) % dimensions]))
    };
    let symmetries: [&dyn Fn(&Offset) -> Offset; 3] = [&flipped, &swapped, &rotated];
    symmetries.iter().all(|symmetry| is_closed(moves, |own| own.mapped(symmetry)))
}
