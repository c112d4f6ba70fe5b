"""What a stream of queries must remember in order to resume, with no I/O."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import grpc
from grpc import StatusCode

from ._attempts import Attempts
from ._board import Board, BoardLike, as_board
from ._call import method_name
from ._distances import moves_request
from ._errors import FailedReply, KnightError, cut_short, from_query_error
from ._piece import PieceLike, piece_message
from ._proto import solver_pb2 as pb
from ._results import DistanceMethod
from ._squares import SquareLike, point, unpacked

# The most queries that are taken ahead of their answers.
_WINDOW = 1024
_MOST_MAPS_REMEMBERED = 4096
_FAILED = -2


class Query:
    """One question for `stream_min_moves`, with the arguments of `min_moves`."""

    def __init__(
        self,
        board: BoardLike,
        start: SquareLike,
        target: SquareLike,
        *,
        piece: PieceLike = None,
        method: DistanceMethod | None = None,
    ) -> None:
        self.start, self.target = point("start", start), point("target", target)
        self.board = board if isinstance(board, Board) else as_board(board)
        self.piece, self._method = piece, method
        # These raise now what they would raise when the query is sent.
        if not (piece is None or isinstance(piece, str)):
            piece_message(piece)
        if method is not None:
            method_name(pb.DistanceMethod, method)
        self._fits_batch = (
            not method and len(self.start) == len(self.target) == self.board._dimensions
        )

    def __repr__(self) -> str:
        return f"Query({self.board!r}, {self.start}, {self.target}, piece={self.piece!r})"


@dataclass(frozen=True, slots=True)
class Answer:
    """A bad query fails alone: it has an `error`, which `moves` raises."""

    query: Query
    error: KnightError | None
    _moves: int

    @property
    def moves(self) -> int:
        """The fewest moves, or -1 if the target can't be reached."""
        if self.error:
            raise self.error
        return self._moves


class Backlog:
    """The queries that have no answer yet. Its `add` and `may_take` need no lock beside the rest.

    Whatever queries are waiting go as one batch. A batch has no method, and its squares are all of
    one length. So after a query that doesn't fit, a window of them go singly, on a call of that kind.
    """

    def __init__(self, attempts: Attempts) -> None:
        self._attempts = attempts
        self._unsent: deque[Query] = deque()
        self._sent: deque[Query] = deque()
        # How many of those are left of each batch.
        self._batches: deque[int] = deque()
        self._taken = self.given = 0
        # Set once the user's queries have run out, and to the exception if they ended in one.
        self.has_all = False
        self.source_error: BaseException | None = None
        self._singles_left = 0
        self._is_batched = self._has_closed = False
        self._last_sent: Query | None = None
        # Once one map was missing, each call sends each map once. Otherwise every miss would open a
        # call, which a proxy may give to a replica that lacks the next map.
        self._sends_maps = False
        self._maps_sent: set[bytes] = set()

    def add(self, query: Query) -> None:
        if not isinstance(query, Query):
            raise TypeError(f"stream_min_moves takes Query objects, not {query!r}")
        self._unsent.append(query)
        self._taken += 1

    def may_take(self) -> bool:
        return self.has_all or self._taken - self.given < _WINDOW

    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def may_send(self) -> bool:
        """Whether there is a query to send, or else none is to come."""
        return self.has_all or self.has_unsent()

    def begin_call(self) -> tuple[str, tuple[tuple[str, str], ...]]:
        """Returns the call's method and metadata."""
        first = self._unsent[0]
        self._is_batched = first._fits_batch and self._singles_left <= 0
        self._has_closed, self._last_sent = False, None
        self._sends_maps |= self._attempts.whole_map
        self._maps_sent.clear()
        method = "StreamBatchMinMoves" if self._is_batched else "StreamMinMoves"
        return method, self._attempts.begin(first.board._affinity(first.start))

    def next_request(self) -> Any:
        """None once the call is to have no more."""
        if self._unsent and not self._unsent[0]._fits_batch:
            self._singles_left = _WINDOW
        self._has_closed = not self._unsent or self._is_batched == (self._singles_left > 0)
        if self._has_closed:
            return None
        first, last = self._unsent[0], self._last_sent
        self._last_sent = first
        request: Any
        if self._is_batched:
            request = pb.StreamBatchMinMovesRequest(batch=self._next_batch())
            board = request.batch.board
        else:
            self._singles_left -= 1
            self._sent.append(self._unsent.popleft())
            query = moves_request(first.start, first.target, first.piece, first._method)
            request = pb.StreamMinMovesRequest(query=query)
            board = request.query.board
        if last is None or last.board is not first.board or last.piece != first.piece:
            whole = self._sends_maps and self._is_new(first.board._mask.hash)
            first.board._write(board, whole=whole)
        return request

    def _next_batch(self) -> pb.BatchMinMovesRequest:
        unsent, queries = self._unsent, []
        board, piece = unsent[0].board, unsent[0].piece
        while (
            unsent and (own := unsent[0]).board is board and own.piece == piece and own._fits_batch
        ):
            queries.append(unsent.popleft())
        self._sent.extend(queries)
        self._batches.append(len(queries))
        return pb.BatchMinMovesRequest(
            piece=piece_message(piece),
            starts=list(itertools.chain.from_iterable([own.start for own in queries])),
            targets=list(itertools.chain.from_iterable([own.target for own in queries])),
            dimensions=board.dimensions,
        )

    def _is_new(self, map_hash: bytes) -> bool:
        if map_hash in self._maps_sent:
            return False
        if len(self._maps_sent) == _MOST_MAPS_REMEMBERED:
            self._maps_sent.clear()
        self._maps_sent.add(map_hash)
        return True

    def answers(self, reply: Any) -> list[Answer]:
        """Raises an error that a new call may mend, and keeps its queries for that call."""
        errors: Iterator[KnightError]
        if reply.HasField("error"):
            error = from_query_error(reply.error)
            if error.code in (StatusCode.NOT_FOUND, StatusCode.UNAVAILABLE):
                raise FailedReply(reply.error)
            errors = itertools.repeat(error)
            moves = [_FAILED] * (self._batches[0] if self._is_batched else 1)
        elif self._is_batched:
            errors = (from_query_error(failed.error) for failed in reply.failed)
            moves = unpacked(reply.moves).tolist()
        elif reply.HasField("answer"):
            moves = [reply.answer.moves]
        else:
            raise cut_short()
        if self._is_batched:
            self._batches[0] -= len(moves)
            if reply.last:
                self._batches.popleft()
        self._attempts.note_answer()
        if moves:
            self._attempts.start_afresh()
        oldest = self._sent.popleft
        return [Answer(oldest(), next(errors) if own == _FAILED else None, own) for own in moves]

    def check_end(self) -> None:
        """For a call that ended with OK."""
        if self._sent or (self._unsent and not self._has_closed):
            raise cut_short()

    def pause_after(self, failure: grpc.RpcError) -> float:
        """For a call that sends no more."""
        self._unsent.extendleft(reversed(self._sent))
        self._sent.clear()
        self._batches.clear()
        # An idle stream may be cut any number of times, and loses nothing.
        if not self._unsent:
            return 0.0
        return self._attempts.pause_after(failure, self._unsent[0].board._upload())
