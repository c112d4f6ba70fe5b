"""What a stream of queries must remember in order to resume, with no I/O."""

from collections import deque
from dataclasses import dataclass

import grpc
from grpc import StatusCode

from ._attempts import Attempts
from ._board import BoardLike, as_board
from ._distances import moves_request
from ._errors import KnightError, Unavailable, from_query_error
from ._piece import PieceLike
from ._proto import solver_pb2 as pb
from ._results import DistanceMethod
from ._squares import SquareLike, coordinates

# The most queries that are taken ahead of their answers.
_WINDOW = 1024
_MOST_MAPS_REMEMBERED = 4096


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
        self._request = moves_request(start, target, piece, method)
        self.board = as_board(board)
        self.start = coordinates(self._request.start)
        self.target = coordinates(self._request.target)
        self.piece = piece

    def __repr__(self) -> str:
        return f"Query({self.board!r}, {self.start}, {self.target}, piece={self.piece!r})"


@dataclass(frozen=True)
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
    """The queries that have no answer yet, and how many of them the present call has sent."""

    def __init__(self, attempts: Attempts) -> None:
        self._attempts = attempts
        self.queries: deque[Query] = deque()
        # Set once the user's queries have run out, and to the exception if they ended in one.
        self.has_all = False
        self.source_error: BaseException | None = None
        self._sent = 0
        self._last_sent: Query | None = None
        # Once one map was missing, each call sends each map once. Otherwise every miss would open a
        # call, which a proxy may give to a replica that lacks the next map.
        self._sends_maps = False
        self._maps_sent: set[bytes] = set()

    def add(self, query: Query) -> None:
        if not isinstance(query, Query):
            raise TypeError(f"stream_min_moves takes Query objects, not {query!r}")
        self.queries.append(query)

    def begin_call(self) -> tuple[tuple[str, str], ...]:
        """Returns the call's metadata."""
        self._sent, self._last_sent = 0, None
        self._sends_maps |= self._attempts.whole_map
        self._maps_sent.clear()
        first = self.queries[0]
        return self._attempts.metadata(first.board._affinity(first.start))

    def may_take(self) -> bool:
        return self.has_all or len(self.queries) < _WINDOW

    def may_send(self) -> bool:
        """Whether there is a query to send, or else none is to come."""
        return self.has_all or self.has_unsent()

    def has_unsent(self) -> bool:
        return self._sent < len(self.queries)

    def next_request(self) -> pb.StreamMinMovesRequest:
        query, last = self.queries[self._sent], self._last_sent
        self._sent, self._last_sent = self._sent + 1, query
        request = pb.StreamMinMovesRequest(query=query._request)
        if last is None or last.board is not query.board or last.piece is not query.piece:
            whole = self._sends_maps and self._is_new(query.board._mask.hash)
            request.query.board.CopyFrom(query.board._message(whole=whole))
        return request

    def _is_new(self, map_hash: bytes) -> bool:
        if map_hash in self._maps_sent:
            return False
        if len(self._maps_sent) == _MOST_MAPS_REMEMBERED:
            self._maps_sent.clear()
        self._maps_sent.add(map_hash)
        return True

    def answer(self, reply: pb.StreamMinMovesResponse) -> Answer:
        """Raises an error that a new call may mend, and keeps its query for that call."""
        error = None if reply.HasField("answer") else from_query_error(reply.error)
        if error and error.code in (StatusCode.NOT_FOUND, StatusCode.UNAVAILABLE):
            raise error
        self._sent -= 1
        self._attempts.note_answer()
        self._attempts.start_afresh()
        return Answer(self.queries.popleft(), error, reply.answer.moves)

    def check_end(self) -> None:
        """For a call that ended with OK."""
        if self.queries:
            raise Unavailable("the stream ended before its last answer")

    def pause_after(self, failure: grpc.RpcError | KnightError) -> float:
        # An idle stream may be cut any number of times, and loses nothing.
        return self._attempts.pause_after(failure) if self.queries else 0.0
