//! A piece on a board.

use std::{
    borrow::Cow,
    ops,
    sync::{Arc, OnceLock},
};

use super::{
    bits::Bits, blocked::Blocked, board::Board, extent::Extent, offset::Offset, piece::Piece,
    square::Square,
};
use crate::error::Result;

/// The free squares of a board, joined by the moves of a piece: what every query is about.
///
/// Build it once for many queries. Clones are cheap and share what was worked out.
#[derive(Clone, Debug)]
pub struct Graph(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    board: Board,
    piece: Piece,
    moves: OnceLock<Vec<Offset>>,
    digest: OnceLock<Digest>,
    map_digest: OnceLock<Digest>,
}

/// A 256-bit BLAKE3 hash, which stands for a board and piece of any size.
pub(crate) type Digest = [u8; 32];

impl Graph {
    /// `piece` on `board`.
    pub fn new(board: Board, piece: Piece) -> Self {
        let (moves, digest, map_digest) = Default::default();
        Self(Arc::new(Parts { board, piece, moves, digest, map_digest }))
    }

    /// The board.
    #[inline]
    pub fn board(&self) -> &Board {
        &self.0.board
    }

    /// The piece.
    #[inline]
    pub fn piece(&self) -> &Piece {
        &self.0.piece
    }

    /// This graph, if its board is finite. `purpose` says what needs that, as in "a tour".
    pub(crate) fn finite(&self, purpose: &str) -> Result<FiniteGraph> {
        Ok(FiniteGraph { extent: *self.board().finite_extent(purpose)?, graph: self.clone() })
    }

    /// The moves that fit on the board somewhere, in a fixed order.
    pub(crate) fn moves(&self) -> &[Offset] {
        self.0.moves.get_or_init(|| {
            let mut moves = self.piece().moves(self.board().dimensions());
            if let Some(sides) = self.board().sides() {
                moves.retain(|step| step.iter().zip(sides).all(|(leg, side)| leg.abs() < *side));
            }
            moves
        })
    }

    /// The memory that [`Self::moves`] takes, once it has been called.
    pub(crate) fn moves_bytes(&self) -> usize {
        self.piece().most_moves(self.board().dimensions()) * size_of::<Offset>()
    }

    /// The squares one move from `square`, blocked or not.
    #[inline]
    pub(crate) fn landings(&self, square: Square) -> impl Iterator<Item = Square> {
        let landings = self.moves().iter().map(move |step| square.plus(step));
        landings.filter(|landing| self.board().contains(landing))
    }

    /// The free squares one move from `square`.
    #[inline]
    pub(crate) fn neighbours(&self, square: Square) -> impl Iterator<Item = Square> {
        self.landings(square).filter(|landing| !self.board().is_blocked(landing))
    }

    /// The same for equal boards and pieces, however they were spelled, unless one is an edited map.
    #[inline]
    pub(crate) fn digest(&self) -> &Digest {
        self.0.digest.get_or_init(|| digest_of(self.board(), self.piece()))
    }

    /// The digest without the board's edits, which all the ticks of a game share.
    pub(crate) fn map_digest(&self) -> &Digest {
        if self.board().edits().is_none() {
            return self.digest();
        }
        self.0.map_digest.get_or_init(|| digest_of(&self.board().unedited(), self.piece()))
    }
}

fn digest_of(board: &Board, piece: &Piece) -> Digest {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&[piece.leaps().len() as u8]);
    for (a, b) in piece.leaps() {
        hasher.update(&a.to_le_bytes()).update(&b.to_le_bytes());
    }
    board.digest_into(&mut hasher);
    hasher.finalize().into()
}

/// A graph whose board is known to be finite.
#[derive(Clone, Debug)]
pub(crate) struct FiniteGraph {
    graph: Graph,
    extent: Extent,
}

impl FiniteGraph {
    /// `piece` on a box without obstacles.
    pub(crate) fn open(sides: &[i64], piece: Piece) -> Result<Self> {
        Ok(Self { graph: Graph::new(Board::new(sides)?, piece), extent: Extent::of(sides) })
    }

    #[inline]
    pub(crate) fn extent(&self) -> &Extent {
        &self.extent
    }

    /// The blocked squares as a mask, where there are `squares` in all.
    pub(crate) fn mask(&self, squares: usize) -> Cow<'_, Bits> {
        let mut mask = match self.board().blocked().map(Blocked::unedited) {
            Some(Blocked::Many(mask, _)) => Cow::Borrowed(mask),
            few => {
                let mut mask = Bits::zeros(squares);
                let blocked = few.into_iter().flat_map(Blocked::squares);
                blocked.for_each(|square| mask.set(self.extent.index(&square)));
                Cow::Owned(mask)
            }
        };
        self.board().flipped().iter().for_each(|&index| mask.to_mut().flip(index));
        mask
    }
}

impl ops::Deref for FiniteGraph {
    type Target = Graph;

    #[inline]
    fn deref(&self) -> &Graph {
        &self.graph
    }
}
