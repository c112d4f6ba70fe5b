//! The answers to a stretch of a batch, which are found in any order and leave in theirs.

use std::time::{Duration, Instant};

use super::pairs::Pairs;
use crate::{
    error::Error,
    model::{Board, End},
};

const UNREACHABLE: i64 = -1;
/// One of the pair's squares is at fault. That is cheaper to find again than to keep.
const BAD: i64 = BatchPart::FAILED;
pub(super) const PENDING: i64 = -3;
/// This and the numbers below it are places in a band's `errors`.
const FIRST_ERROR: i64 = -4;

const PART_LEN: usize = 1 << 14;
const MOST_REASONS: usize = 100;
/// Past so many in a band, errors about one limit are taken to be alike, so that memory stays flat.
const MOST_ERRORS: usize = 256;
/// How long work may go on without a part, so that no proxy or client takes it for a dead stream.
const MOST_SILENCE: Duration = Duration::from_secs(1);

/// The next answers of a batch. While those are slow to come, a part may have none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BatchPart {
    /// The fewest moves for each pair: -1 where the target can't be reached, or [`Self::FAILED`].
    pub moves: Vec<i64>,
    /// Why those pairs failed, each with its index in the whole batch. Only a part of
    /// [`all_pairs`](crate::Batch::all_pairs) has more than 100 failures, and it explains the first 100.
    pub failed: Vec<(u64, Error)>,
    /// No more answers follow.
    pub is_last: bool,
}

impl BatchPart {
    /// In place of the moves of a pair that failed.
    pub const FAILED: i64 = -2;
}

/// How far the parts of a batch have got.
pub(super) struct Sent {
    answers: usize,
    of: usize,
    at: Instant,
}

impl Sent {
    pub(super) fn none_of(answers: usize) -> Self {
        Self { answers: 0, of: answers, at: Instant::now() }
    }
}

pub(super) struct Band<'a> {
    board: &'a Board,
    pub(super) pairs: Pairs<'a>,
    pub(super) answers: Vec<i64>,
    errors: Vec<Error>,
    /// The index of its first pair in the whole batch.
    first: usize,
}

impl<'a> Band<'a> {
    /// The band that follows what was `sent`.
    pub(super) fn new(board: &'a Board, pairs: Pairs<'a>, sent: &Sent) -> Self {
        let mut answers = vec![PENDING; pairs.len];
        if pairs.check_squares(board).and_then(|()| pairs.check_starts_are_free(board)).is_err() {
            let is_bad_start = |start| !board.admits(start) || board.is_blocked(start);
            let [rows, cols] = pairs.shape();
            for (row, start) in answers.chunks_mut(cols).zip(pairs.squares(End::Start)) {
                if is_bad_start(start) {
                    row.fill(BAD);
                }
            }
            let targets = pairs.squares(End::Target).enumerate();
            for (at, _) in targets.filter(|(_, target)| !board.admits(target)) {
                let column = answers[at..].iter_mut().step_by(cols);
                column.take(if pairs.is_table() { rows } else { 1 }).for_each(|own| *own = BAD);
            }
        }
        Self { board, pairs, answers, errors: Vec::new(), first: sent.answers }
    }

    pub(super) fn answer(&mut self, pair: usize, moves: Option<u64>) {
        self.answers[pair] = moves.map_or(UNREACHABLE, |moves| moves as i64);
    }

    pub(super) fn fail(&mut self, pair: usize, error: Error) {
        let is_full = self.errors.len() >= MOST_ERRORS;
        let is_alike = |own: &Error| *own == error || (is_full && own.limit() == error.limit());
        let place = self.errors.iter().position(is_alike).unwrap_or_else(|| {
            self.errors.push(error);
            self.errors.len() - 1
        });
        self.answers[pair] = FIRST_ERROR - place as i64;
    }

    pub(super) fn is_all(&self, sent: &Sent) -> bool {
        sent.answers == self.first + self.answers.len()
    }

    /// The answers that follow those `sent`, if there are any yet.
    pub(super) fn next_part(&self, sent: &mut Sent) -> Option<BatchPart> {
        let done = sent.answers - self.first;
        let next = &self.answers[done..self.answers.len().min(done + PART_LEN)];
        let mut part = BatchPart::default();
        // A test without branches, for the usual part.
        if next.iter().fold(0, |signs, moves| signs | moves.wrapping_add(1)) >= 0 {
            part.moves = next.to_vec();
        } else {
            for (pair, &moves) in (done..).zip(next).take_while(|&(_, &moves)| moves != PENDING) {
                part.moves.push(moves.max(BatchPart::FAILED));
                if moves < UNREACHABLE && part.failed.len() < MOST_REASONS {
                    part.failed
                        .extend(self.error(pair).map(|why| ((self.first + pair) as u64, why)));
                    if part.failed.len() == MOST_REASONS && !self.pairs.is_all_pairs() {
                        break;
                    }
                }
            }
        }
        if part.moves.is_empty() && (next.is_empty() || sent.at.elapsed() < MOST_SILENCE) {
            return None;
        }
        (sent.answers, sent.at) = (sent.answers + part.moves.len(), Instant::now());
        Some(BatchPart { is_last: sent.answers == sent.of, ..part })
    }

    /// What the pair would have got as a query of its own.
    fn error(&self, pair: usize) -> Option<Error> {
        let [start, target] = self.pairs.ends(pair);
        match self.answers[pair] {
            BAD => {
                self.board.check_start(start).and(self.board.check_square("target", target)).err()
            }
            code => self.errors.get((FIRST_ERROR - code) as usize).cloned(),
        }
    }
}
