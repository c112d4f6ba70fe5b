//! Checks a claimed tour as it arrives, with one bit a square.

use crate::{
    error::{Error, Result},
    model::{Bits, FiniteGraph, Square, Step},
    resources::{Budget, Reservation},
    text::{Sentence, counted, grouped, sentence},
};

/// What [`TourChecker`] made of a claimed tour.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TourCheck {
    /// It is a tour.
    #[non_exhaustive]
    Valid {
        /// It has at least three squares, and the last is a move away from the first.
        closed: bool,
    },
    /// It is not.
    #[non_exhaustive]
    Faulty {
        /// The first fault, in plain words.
        reason: String,
        /// The same, with its squares as values.
        sentence: Sentence,
        /// Where it is, counting the tour's squares from 1. `None` where squares are only missing.
        position: Option<u64>,
    },
}

impl TourCheck {
    fn faulty(sentence: Sentence, position: Option<u64>) -> Self {
        Self::Faulty { reason: sentence.to_string(), sentence, position }
    }
}

/// Checks a claimed tour a stretch at a time. See [`Solver::tour_checker`](crate::Solver::tour_checker).
#[derive(Debug)]
pub struct TourChecker {
    graph: FiniteGraph,
    reachable_only: bool,
    squares: usize,
    visited: Bits,
    count: u64,
    /// The first square and the latest.
    ends: Option<[Square; 2]>,
    /// The start of a square that the last stretch cut short.
    partial: Vec<i64>,
    /// The first square has come again, which only the very last may.
    is_back: bool,
    fault: Option<TourCheck>,
    _memory: Reservation,
}

impl TourChecker {
    pub(crate) fn new(
        graph: FiniteGraph,
        reachable_only: bool,
        squares: usize,
        _memory: Reservation,
    ) -> Self {
        let visited = Bits::zeros(squares);
        let partial = Vec::new();
        Self {
            graph,
            reachable_only,
            squares,
            visited,
            count: 0,
            ends: None,
            partial,
            is_back: false,
            fault: None,
            _memory,
        }
    }

    /// Checks the next squares, packed. Returns `false` once a fault is known.
    pub fn extend(&mut self, mut packed: &[i64]) -> bool {
        let dimensions = self.graph.board().dimensions();
        if !self.partial.is_empty() {
            let (completion, rest) =
                packed.split_at(packed.len().min(dimensions - self.partial.len()));
            let joined = [&std::mem::take(&mut self.partial), completion].concat();
            self.extend(&joined);
            packed = rest;
        }
        let mut squares = packed.chunks_exact(dimensions);
        while self.fault.is_none()
            && let Some(square) = squares.next()
        {
            self.fault = self.visit(Square::of(square)).err();
        }
        self.partial.extend(squares.remainder());
        self.fault.is_none()
    }

    #[inline]
    fn visit(&mut self, square: Square) -> Result<(), TourCheck> {
        let board = self.graph.board();
        let position = self.count + 1;
        let fault = |square: Square, what: Sentence| {
            let place = format!("square {} of the tour, ", grouped(position));
            Err(TourCheck::faulty(sentence![place, square, ", ", what], Some(position)))
        };
        let [first, last] = self.ends.unwrap_or([square; 2]);
        if self.is_back {
            return fault(first, "was visited before".into());
        }
        if !board.contains(&square) {
            return fault(square, format!("is off the {board} board").into());
        }
        if board.is_blocked(&square) {
            return fault(square, "is blocked".into());
        }
        if self.count > 0 && !self.graph.is_move(&last, &square) {
            return fault(square, self.why_no_move(last, square));
        }
        let index = self.graph.extent().index(&square);
        if self.visited.get(index) {
            self.is_back = square == first && self.count >= 3;
            return if self.is_back { Ok(()) } else { fault(square, "was visited before".into()) };
        }
        self.visited.set(index);
        self.count = position;
        self.ends = Some([first, square]);
        Ok(())
    }

    #[cold]
    fn why_no_move(&self, from: Square, to: Square) -> Sentence {
        let board = self.graph.board();
        let over = self.graph.step_between(&from, &to).into_iter().flat_map(Step::over);
        let cause = match over.map(|over| from.plus(over)).find(|square| !board.is_free(square)) {
            Some(square) if board.contains(&square) => sentence![", as ", square, " is in the way"],
            Some(_) => ", as it would pass over the edge".into(),
            None => "".into(),
        };
        sentence![format!("is not a move of the {} from ", self.graph.piece().noun()), from, cause]
    }

    pub(crate) fn graph(&self) -> &FiniteGraph {
        &self.graph
    }

    /// Whether [`Self::finish`] has to go over a large board.
    pub(crate) fn is_slow_to_finish(&self) -> bool {
        self.fault.is_none() && self.squares > 4096 && self.count < self.free_squares()
    }

    fn free_squares(&self) -> u64 {
        self.squares as u64 - self.graph.board().blocked_count()
    }

    pub(crate) fn finish(&self, budget: &Budget) -> Result<TourCheck> {
        let missing = |reason| Ok(TourCheck::faulty(reason, None));
        if let Some(fault) = &self.fault {
            return Ok(fault.clone());
        }
        if !self.partial.is_empty() {
            let given = counted(self.partial.len(), "coordinate");
            let needed = self.graph.board().dimensions();
            return Err(Error::invalid(
                "squares",
                format!("the last square has {given}, and each needs {needed}"),
            ));
        }
        let Some([first, last]) = self.ends else {
            return missing("the tour has no squares".into());
        };
        let left_out = self.free_squares() - self.count;
        if left_out > 0
            && let Some(square) = self.first_missed(budget)?
        {
            return missing(match self.reachable_only {
                true => sentence!["the tour misses ", square, ", which the piece can reach"],
                false => sentence![
                    "the tour misses ",
                    counted(left_out, "square"),
                    ", starting with ",
                    square
                ],
            });
        }
        Ok(TourCheck::Valid { closed: self.count >= 3 && self.graph.is_move(&last, &first) })
    }

    /// A tour has all that the piece can reach if no move leads out of it.
    fn first_missed(&self, budget: &Budget) -> Result<Option<Square>> {
        let board = self.graph.board();
        let extent = self.graph.extent();
        let is_missed =
            |square: &Square| !self.visited.get(extent.index(square)) && !board.is_blocked(square);
        for index in
            (0..self.squares).filter(|&index| self.visited.get(index) == self.reachable_only)
        {
            budget.spend(self.graph.lookups() + 1)?;
            let square = extent.square_at(index);
            let missed = if self.reachable_only {
                self.graph.neighbours(square).find(is_missed)
            } else {
                Some(square).filter(is_missed)
            };
            if missed.is_some() {
                return Ok(missed);
            }
        }
        Ok(None)
    }
}
