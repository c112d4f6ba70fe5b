"""Batches and tables of any size, which go on from their last answer after any break."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ._attempts import Attempts
from ._board import Board, BoardLike, as_board
from ._call import Call, Plan
from ._errors import FailedReply, InvalidRequest, KnightError, cut_short, from_query_error
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._squares import Integers, pack, squares, unpacked, varint_bytes

_MOST_SQUARES = 250_000
# Of a request's 16 MiB, two such lists leave room for the largest lists of a board.
_MOST_LIST_BYTES = 3 << 19


def min_moves_batch(
    board: BoardLike,
    starts: ArrayLike,
    targets: ArrayLike,
    *,
    piece: PieceLike = None,
    progress: Callable[[float], object] | None = None,
    on_error: Callable[[KnightError], object] | None = None,
) -> Plan[Integers]:
    """The fewest moves, or -1, for each pair. A single start or target goes with all the others.

    `progress` is called with the share that is answered, from 0 to 1. A bad pair raises its error,
    unless there is an `on_error` to give that to. Its answer is then -2.
    """
    board = as_board(board)
    ends = ends_on(board, starts, targets)
    check_counts(*ends)
    pairs = _Pairs(*ends, is_table=1 in map(len, ends), is_flat=True)
    return (yield from _answers(board, piece, pairs, progress, on_error))


def min_moves_table(
    board: BoardLike,
    starts: ArrayLike,
    targets: ArrayLike,
    *,
    piece: PieceLike = None,
    progress: Callable[[float], object] | None = None,
    on_error: Callable[[KnightError], object] | None = None,
) -> Plan[Integers]:
    """The fewest moves, or -1, from every start to every target, with one row a start.

    `progress` and `on_error` are as in `min_moves_batch`, except that a long run of bad pairs gives
    `on_error` only some of them.
    """
    board = as_board(board)
    pairs = _Pairs(*ends_on(board, starts, targets), is_table=True, is_flat=False)
    moves = yield from _answers(board, piece, pairs, progress, on_error)
    return moves.reshape(len(pairs.starts), pairs.cols)


def ends_on(board: Board, starts: ArrayLike, targets: ArrayLike) -> tuple[Integers, Integers]:
    dimensions = board.dimensions
    return squares("starts", starts, dimensions), squares("targets", targets, dimensions)


def check_counts(starts: Integers, targets: Integers) -> None:
    if len(starts) != len(targets) and 1 not in (len(starts), len(targets)):
        message = (
            f"there are {len(starts):,} starts and {len(targets):,} targets; "
            "give as many of each, or just one of either"
        )
        raise InvalidRequest(message, "targets")


def most_squares(array: Integers) -> int:
    """How many of these fit one list of a request."""
    return min(_MOST_SQUARES, _MOST_LIST_BYTES // (varint_bytes(array) * int(array.shape[1])))


class _Pairs:
    """A row for each start: with every target in a table, and otherwise with its own."""

    def __init__(self, starts: Integers, targets: Integers, *, is_table: bool, is_flat: bool):
        self.starts, self.targets = starts, targets
        self.cols = len(targets) if is_table else 1
        self._is_table, self._is_flat = is_table, is_flat
        self._most = min(most_squares(starts), most_squares(targets))

    def block(self, first: int, end: int) -> tuple[Integers, Integers, bool]:
        """The starts, targets and `all_pairs` of a request for the first of a range of pairs."""
        row, col = divmod(first, self.cols)
        rows = slice(row, min(row + self._most, end // self.cols))
        if not self._is_table:
            return self.starts[rows], self.targets[rows], False
        if col == 0 and self.cols <= self._most and rows.stop > row + 1:
            return self.starts[rows], self.targets, self.cols > 1
        cols = slice(col, col + min(self._most, end - first))
        return self.starts[row : row + 1], self.targets[cols], False

    def first_suspect(self, board: Board) -> int | None:
        start = board._first_suspect(self.starts, are_starts=True)
        target = board._first_suspect(self.targets, are_starts=False)
        suspects = [own for own in (start and start * self.cols, target) if own is not None]
        return min(suspects, default=None)

    def error(self, pair: int, wire: pb.QueryError) -> KnightError:
        """It names a bad square by its place in the caller's list."""
        row, col = divmod(pair, self.cols)
        places = {"start": row, "target": col if self._is_table else row}
        wire.field, wire.message = (
            re.sub(r"^(start|target)\b", lambda end: f"{end[0]}s[{places[end[0]]}]", text)
            for text in (wire.field, wire.message)
        )
        error = from_query_error(wire)
        error.index = pair if self._is_flat else (row, col)
        if not wire.field:
            error.args = (f"{error} (pair {error.index})",)
        return error


@dataclass(eq=False, kw_only=True)
class _Batch(Call):
    """Each attempt asks for the pairs from `done` on, up to `stop` or as many as fit a request."""

    board: Board
    pairs: _Pairs
    moves: Integers
    done: int = 0
    stop: int
    progress: Callable[[float], object] | None = None
    on_error: Callable[[KnightError], object] | None = None
    can_resume: ClassVar[bool] = True
    _first: int = field(default=0, init=False)

    def begin(self, whole_map: bool) -> pb.StreamBatchMinMovesRequest:
        self._first = self.done
        request = pb.StreamBatchMinMovesRequest(batch=self.request.batch)
        starts, targets, request.batch.all_pairs = self.pairs.block(self.done, self.stop)
        pack(request.batch, starts=starts, targets=targets)
        self.board._write(request.batch.board, whole=whole_map)
        self.start = tuple((targets if len(targets) == 1 < len(starts) else starts)[0].tolist())
        return request

    def take(self, reply: Any, attempts: Attempts) -> None:
        if reply.HasField("error"):
            raise FailedReply(reply.error)
        moves = unpacked(reply.moves)
        self.moves[self.done : self.done + len(moves)] = moves
        self.done += len(moves)
        for failed in reply.failed:
            error = self.pairs.error(self._first + failed.index, failed.error)
            if not self.on_error:
                raise error
            self.on_error(error)
        if self.progress:
            self.progress(self.done / self.stop)
        attempts.note_progress(has_answers=len(moves) > 0)

    def end(self) -> list[Any]:
        if self.done == self._first:
            raise cut_short()
        return []

    @property
    def is_over(self) -> bool:
        return self.done >= self.stop


def _answers(
    board: Board,
    piece: PieceLike,
    pairs: _Pairs,
    progress: Callable[[float], object] | None,
    on_error: Callable[[KnightError], object] | None,
) -> Plan[Integers]:
    for name, given in (("progress", progress), ("on_error", on_error)):
        if not (given is None or callable(given)):
            raise InvalidRequest(f"{name} must be a function, not {given!r}", name)
    moves = np.empty(len(pairs.starts) * pairs.cols, np.int64)
    batch = pb.BatchMinMovesRequest(piece=piece_message(piece), dimensions=board.dimensions)
    request = pb.StreamBatchMinMovesRequest(batch=batch)
    common: dict[str, Any] = {"board": board, "pairs": pairs, "moves": moves}
    # A bad square is asked about first, so that its error does not wait for all the pairs before it.
    if not on_error and len(moves) > 256 and (bad := pairs.first_suspect(board)):
        yield _Batch(request, done=bad, stop=bad + 1, **common)
    call = _Batch(request, stop=len(moves), progress=progress, on_error=on_error, **common)
    while not call.is_over:
        yield call
    return moves
