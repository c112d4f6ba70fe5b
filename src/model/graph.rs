//! A piece on a board.

use std::{
    borrow::Cow,
    ops,
    sync::{Arc, OnceLock},
};

use super::{
    bits::Bits,
    blocked::Blocked,
    board::Board,
    end::End,
    extent::Extent,
    leaper::Leaper,
    move_set::{MoveSet, Stride},
    piece::Piece,
    square::Square,
    step::Step,
};
use crate::{
    error::{Error, Result},
    text::counted,
};

/// The free squares of a board, joined by the moves of a piece: what every query is about.
///
/// Build it once for many queries. Clones are cheap and share what was worked out.
#[derive(Clone, Debug)]
pub struct Graph(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    board: Board,
    piece: Piece,
    moves: Arc<MoveSet>,
    /// Whether each of the piece's moves is turned round. Never set if that changes nothing.
    is_reversed: bool,
    reversed: OnceLock<Graph>,
    /// The same with the piece's weights, or without them if this has them.
    twin: OnceLock<Graph>,
    digest: OnceLock<Digest>,
    map_digest: OnceLock<Digest>,
}

/// A 256-bit BLAKE3 hash, which stands for a board and piece of any size.
pub(crate) type Digest = [u8; 32];

impl Graph {
    /// `piece` on `board`.
    pub fn new(board: Board, piece: Piece) -> Self {
        let moves = Arc::new(MoveSet::new(&piece, &board, false));
        Self::of(board, piece, moves, false)
    }

    /// The same piece, in the same direction.
    fn remade(&self, board: Board, is_weighted: bool) -> Self {
        let moves = Arc::new(MoveSet::new(self.piece(), &board, is_weighted));
        let graph = Self::of(board, self.piece().clone(), moves, false);
        if self.0.is_reversed { graph.reversed().clone() } else { graph }
    }

    fn of(board: Board, piece: Piece, moves: Arc<MoveSet>, is_reversed: bool) -> Self {
        let (reversed, twin, digest, map_digest) = Default::default();
        Self(Arc::new(Parts {
            board,
            piece,
            moves,
            is_reversed,
            reversed,
            twin,
            digest,
            map_digest,
        }))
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

    /// The same moves, in the same direction, on another board.
    pub(crate) fn on(&self, board: Board) -> Self {
        self.remade(board, self.0.moves.weights.is_some())
    }

    /// The graph whose moves have the piece's weights, for queries that go by costs. A graph as it is
    /// built has none, so that counts of moves share everything with the plain piece. Ask before
    /// reversing: weights may differ by direction where the moves don't.
    pub(crate) fn weighted(&self) -> &Self {
        let lacks_them = self.0.moves.weights.is_none() && self.piece().has_weights();
        if lacks_them {
            self.0.twin.get_or_init(|| self.remade(self.board().clone(), true))
        } else {
            self
        }
    }

    /// The graph without weights again.
    pub(crate) fn plain(&self) -> &Self {
        let twin = || self.0.twin.get_or_init(|| self.remade(self.board().clone(), false));
        if self.0.moves.weights.is_some() { twin() } else { self }
    }

    /// The lightest move's weight, and the heaviest's.
    #[inline]
    pub(crate) fn weights(&self) -> [u64; 2] {
        self.0.moves.weights.unwrap_or([1, 1]).map(u64::from)
    }

    /// Whether any move may cost something else than 1.
    #[inline]
    pub(crate) fn has_costs(&self) -> bool {
        self.0.moves.weights.is_some() || self.board().has_costs()
    }

    /// Fails unless the piece's moves have one number for each of the board's axes.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        match self.piece().moves().first() {
            Some(first) if first.offset().len() != self.board().dimensions() => Err(self.misfit()),
            _ => Ok(()),
        }
    }

    #[cold]
    fn misfit(&self) -> Error {
        let board = self.board();
        let first = &self.piece().moves()[0];
        let numbers = counted(first.offset().len(), "number");
        let message = format!(
            "move {first} has {numbers}, and the {board} board needs {}",
            board.dimensions()
        );
        Error::invalid("piece.moves[0].offset", message)
    }

    /// This graph, if its board is finite. `purpose` says what needs that, as in "a tour".
    pub(crate) fn finite(&self, purpose: &str) -> Result<FiniteGraph> {
        self.check()?;
        Ok(FiniteGraph { extent: *self.board().finite_extent(purpose)?, graph: self.clone() })
    }

    /// The piece, if it is no more than a leaper here. All three assumptions then hold of its moves.
    #[inline]
    pub(crate) fn leaper(&self) -> Option<&Leaper> {
        self.unblockable_leaper().filter(|_| self.0.moves.listed.is_none())
    }

    /// The leaper that the piece would be if it passed over nothing, and which is so never slower.
    #[inline]
    pub(crate) fn unblockable_leaper(&self) -> Option<&Leaper> {
        self.0.moves.leaper.as_ref()
    }

    /// Whether each move has one that undoes it, over the same squares. If so, the distance from one
    /// square to another is the distance back.
    #[inline]
    pub(crate) fn is_reversible(&self) -> bool {
        self.0.moves.is_reversible
    }

    /// Whether the mirrors and turns of the board keep distances.
    #[inline]
    pub(crate) fn is_mirrorable(&self) -> bool {
        self.0.moves.is_mirrorable
    }

    /// Whether a move may depend on more than the square that it lands on.
    #[inline]
    pub(crate) fn is_blockable(&self) -> bool {
        self.0.moves.listed.as_ref().is_some_and(|listed| listed.is_blockable)
    }

    /// The graph with each move turned round, for code that walks backwards.
    #[inline]
    pub(crate) fn reversed(&self) -> &Self {
        if self.is_reversible() {
            return self;
        }
        let Parts { board, piece, moves, is_reversed, reversed, .. } = &*self.0;
        reversed
            .get_or_init(|| Self::of(board.clone(), piece.clone(), Arc::clone(moves), !is_reversed))
    }

    /// The graph that leads away from a query's start, or back from its target.
    #[inline]
    pub(crate) fn leaving(&self, end: End) -> &Self {
        if end == End::Start { self } else { self.reversed() }
    }

    #[inline]
    pub(crate) fn stride(&self) -> &Stride {
        &self.0.moves.stride
    }

    /// On one axis, no less than any move that fits spans, with the squares that it passes over.
    pub(crate) fn widest_along(&self, axis: usize) -> u32 {
        self.0.moves.widest_along(self.board(), axis)
    }

    /// The same on any axis, and at least 1.
    pub(crate) fn widest(&self) -> u32 {
        (0..self.board().dimensions()).map(|axis| self.widest_along(axis)).fold(1, u32::max)
    }

    /// The moves that fit on the board somewhere, one for each offset and weight, in sorted order.
    #[inline]
    pub(crate) fn moves(&self) -> &[Step] {
        self.0.moves.steps(self.board(), self.0.is_reversed)
    }

    /// How many squares those land on or pass over from one square: what it costs to try them all.
    #[inline]
    pub(crate) fn lookups(&self) -> usize {
        self.0.moves.listed.as_ref().map_or_else(|| self.moves().len(), |listed| listed.lookups)
    }

    /// No fewer, without listing the moves.
    pub(crate) fn most_lookups(&self) -> usize {
        self.0.moves.most_lookups(self.board().dimensions())
    }

    /// How many offsets the piece has, whether they fit on the board or not.
    pub(crate) fn choices(&self) -> usize {
        match self.leaper() {
            Some(leaper) => leaper.moves(self.board().dimensions()).len(),
            None => self.0.moves.listed.as_ref().map_or(0, |listed| listed.choices),
        }
    }

    /// The memory that the piece and its moves come to take.
    pub(crate) fn moves_bytes(&self) -> usize {
        let plain = self.0.moves.bytes(self.board().dimensions());
        // Weights list every move, which takes about eight times as much, and then there is a plain copy.
        self.piece().bytes() + plain * if self.piece().has_weights() { 10 } else { 1 }
    }

    /// The squares one move from `square`, blocked or not, in board order.
    #[inline]
    pub(crate) fn landings(&self, square: Square) -> impl Iterator<Item = Square> {
        self.moves().iter().filter_map(move |step| step.landing(self.board(), &square))
    }

    /// The free squares one move from `square`.
    #[inline]
    pub(crate) fn neighbours(&self, square: Square) -> impl Iterator<Item = Square> {
        self.landings(square).filter(|landing| !self.board().is_blocked(landing))
    }

    /// The move whose offset joins two squares of the board, whether its way is clear or not.
    pub(crate) fn step_between(&self, from: &Square, to: &Square) -> Option<&Step> {
        let offset = to.minus(from);
        let moves = self.moves();
        moves.binary_search_by(|step| step.offset.cmp(&offset)).ok().map(|found| &moves[found])
    }

    /// Whether one move leads from one square of the board to another, blocked or not.
    #[inline]
    pub(crate) fn is_move(&self, from: &Square, to: &Square) -> bool {
        match self.leaper() {
            Some(leaper) => leaper.is_move(from, to),
            None => {
                self.step_between(from, to).is_some_and(|step| step.is_clear(self.board(), from))
            }
        }
    }

    /// The same for equal boards and moves, however they were spelled, unless one is an edited map.
    #[inline]
    pub(crate) fn digest(&self) -> &Digest {
        self.0.digest.get_or_init(|| self.digest_on(self.board()))
    }

    /// The digest without the board's edits, which all the ticks of a game share.
    pub(crate) fn map_digest(&self) -> &Digest {
        if self.board().edits().is_none() {
            return self.digest();
        }
        self.0.map_digest.get_or_init(|| self.digest_on(&self.board().unedited()))
    }

    fn digest_on(&self, board: &Board) -> Digest {
        let mut hasher = blake3::Hasher::new();
        self.0.moves.digest_into(hasher.update(&[self.0.is_reversed.into()]));
        board.digest_into(&mut hasher);
        hasher.finalize().into()
    }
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
